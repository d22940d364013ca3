// libamdhip64.so.6, for a stand-in that is built with HIP 5's headers. It has the entry points that
// HIP 6 added or changed, and leaves the others to libamdhip64.so.5, which it loads.

#include "runtime-stubs/hip/Runtime.h"

#include <cstring>
#include <dlfcn.h>

using namespace offlink::stubs;

namespace {

/// 6.3.42134.
constexpr int version = 60342134;

/// HIP 6's hipMemoryType.
enum MemoryType : uint8_t { Unregistered, Host, Device, Managed };

/// HIP 6's hipDeviceProp_t, which is filled in by the offsets of its fields.
struct Properties {
  std::array<char, 1472> bytes;

  template <class T> void set(size_t offset, const T &value) {
    std::memcpy(&bytes[offset], &value, sizeof value);
  }
};

Properties convert(const hipDeviceProp_t &old) {
  Properties result = {};
  result.set(0, old.name);
  result.set(288, old.totalGlobalMem);
  result.set(296, old.sharedMemPerBlock);
  result.set(304, old.regsPerBlock);
  result.set(308, old.warpSize);
  result.set(312, old.memPitch);
  result.set(320, old.maxThreadsPerBlock);
  result.set(324, old.maxThreadsDim);
  result.set(336, old.maxGridSize);
  result.set(348, old.clockRate);
  result.set(352, old.totalConstMem);
  result.set(360, old.major);
  result.set(364, old.minor);
  result.set(388, old.multiProcessorCount);
  result.set(400, old.canMapHostMemory);
  result.set(580, old.ECCEnabled);
  result.set(604, 1); // unifiedAddressing
  result.set(608, old.memoryClockRate);
  result.set(612, old.memoryBusWidth);
  result.set(616, old.l2CacheSize);
  result.set(624, old.maxThreadsPerMultiProcessor);
  result.set(640, old.maxSharedMemoryPerMultiProcessor); // sharedMemPerMultiprocessor
  result.set(648, old.regsPerBlock);                     // regsPerMultiprocessor
  result.set(652, old.managedMemory);
  result.set(672, old.pageableMemoryAccess);
  result.set(676, old.concurrentManagedAccess);
  result.set(1160, old.gcnArchName);
  result.set(1416, old.maxSharedMemoryPerMultiProcessor);
  result.set(1424, old.clockInstructionRate);
  return result;
}

} // namespace

extern "C" hipError_t hipGetDevicePropertiesR0600(void *properties, int device) {
  hipDeviceProp_t old;
  hipError_t status = hipGetDeviceProperties(properties ? &old : nullptr, device);
  if (status == hipSuccess)
    *static_cast<Properties *>(properties) = convert(old);
  return status;
}

hipError_t hipRuntimeGetVersion(int *result) {
  if (!result)
    return hipErrorInvalidValue;
  *result = version;
  return hipSuccess;
}

hipError_t hipDriverGetVersion(int *result) { return hipRuntimeGetVersion(result); }

/// The types are numbered anew, and memory that HIP does not know is no longer an error.
hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
  static auto *const inHip5 = reinterpret_cast<decltype(&hipPointerGetAttributes)>(
      dlsym(RTLD_NEXT, "hipPointerGetAttributes"));
  if (attributes && pointer && !Gpu::get().memory.find(addressOf(pointer))) {
    *attributes = {hipMemoryType(Unregistered), /*device=*/-2};
    return hipSuccess;
  }
  hipError_t status = inHip5(attributes, pointer);
  if (attributes && status == hipSuccess)
    attributes->memoryType = hipMemoryType(attributes->isManaged     ? Managed
                                           : attributes->hostPointer ? Host
                                                                     : Device);
  return status;
}
