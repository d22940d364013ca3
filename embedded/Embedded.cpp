#include "embedded/Embedded.h"

namespace offlink::embedded {
namespace {

// The build compiles each source to bitcode, and lists its bytes.
constexpr char deviceFarewell[] =
#include "DeviceFarewell.inc"
    ;
constexpr char deviceHeap[] =
#include "DeviceHeap.inc"
    ;
constexpr char devicePrint[] =
#include "DevicePrint.inc"
    ;
constexpr char deviceSilence[] =
#include "DeviceSilence.inc"
    ;
constexpr char hostHeap[] =
#include "HostHeap.inc"
    ;
constexpr char hostMaps[] =
#include "HostMaps.inc"
    ;
constexpr char hostPrint[] =
#include "HostPrint.inc"
    ;
constexpr char openMPEntriesFirst[] =
#include "OpenMPEntriesFirst.inc"
    ;
constexpr char openMPRuntime[] =
#include "OpenMPRuntime.inc"
    ;

constexpr SupportPart supportParts[] = {
#include "SupportLibrary.inc"
};

template <size_t size> llvm::StringRef bytesOf(const char (&literal)[size]) {
  return {literal, size - 1};
}

} // namespace

llvm::ArrayRef<SupportPart> supportLibrary() { return supportParts; }
llvm::StringRef deviceFarewellBitcode() { return bytesOf(deviceFarewell); }
llvm::StringRef deviceHeapBitcode() { return bytesOf(deviceHeap); }
llvm::StringRef devicePrintBitcode() { return bytesOf(devicePrint); }
llvm::StringRef deviceSilenceBitcode() { return bytesOf(deviceSilence); }
llvm::StringRef hostHeapBitcode() { return bytesOf(hostHeap); }
llvm::StringRef hostMapsBitcode() { return bytesOf(hostMaps); }
llvm::StringRef hostPrintBitcode() { return bytesOf(hostPrint); }
llvm::StringRef openMPEntriesFirstBitcode() { return bytesOf(openMPEntriesFirst); }
llvm::StringRef openMPRuntimeBitcode() { return bytesOf(openMPRuntime); }

} // namespace offlink::embedded
