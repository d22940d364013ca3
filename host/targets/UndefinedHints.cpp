#include "host/targets/UndefinedHints.h"

#include "common/LlvmRelease.h"
#include "common/abi/Hip.h"
#include "common/abi/OpenMP.h"
#include "common/format/Bitcode.h"
#include "common/format/Symbols.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::host {
namespace {

constexpr StringLiteral sharedLibraryAdvice =
    "device code cannot call into a shared library, so link its objects or a static archive";

constexpr StringLiteral rocmCause =
    "it belongs to the ROCm device libraries, which were not found or do not have it for this "
    "target; name them with ROCM_PATH or -Wl,--rocm-device-lib-path=DIR";

constexpr StringLiteral openMPCause =
    "it belongs to the OpenMP device runtime (libompdevice.a; libomptarget.devicertl.a before "
    "LLVM 21), which is not on the link line or does not have it for this target; link with "
    "-fopenmp and --offload-arch, and without -nogpulib";

/// Symbols that belong to one library. `prefixes` are separated by spaces.
struct KnownFamily {
  StringLiteral prefixes, cause;
};

constexpr KnownFamily knownFamilies[] = {
    {"__asan_",
     "it belongs to the device's address sanitizer runtime, asanrtl.bc in the ROCm device "
     "libraries; name that with -Wl,--builtin-bitcode=FILE, or compile with -fno-gpu-sanitize"},
    {"__llvm_profile_ llvm_gcda_ llvm_gcov_",
     "device profiling needs a profile runtime built for the device; name it with "
     "-Xoffload-linker, or profile the host alone with -Xarch_host"},
    {"_FortranAio", "Fortran input and output cannot run on the device; move the statement out of "
                    "the target region, and map what it needs"},
    {"_FortranAAssign _FortranAInitialize _FortranADestroy _FortranACopy _FortranAShallowCopy",
     "this assignment or temporary of a whole array goes through the Fortran runtime, which has no "
     "device code; write a loop over the elements"},
    {"_FortranA", "this statement or intrinsic goes through the Fortran runtime, which has no "
                  "device code; write it out with scalars, or move it out of the target region"},
    {"__cxa_throw __cxa_rethrow __cxa_allocate_exception __cxa_begin_catch _Unwind_",
     "the device has no exceptions; return an error instead, or call abort"},
    {"__dynamic_cast", "dynamic_cast cannot run on the device; use a virtual function"},
    {"_ZNSo _ZSt4cout _ZSt4cerr _ZSt16__ostream_insert fprintf fopen fputs fwrite",
     "streams and files need a GPU C library; use printf"},
    {"__ubsan_ __tsan_ __msan_", "this sanitizer, or this form of it, has no device runtime; "
                                 "sanitize the host alone with -Xarch_host"},
    {"omp_get_ omp_set_", openMPCause},
    {"__nv_", "it belongs to CUDA's libdevice; name that with -Wl,--builtin-bitcode=TRIPLE=FILE"},
};

StringRef causeByName(StringRef symbol) {
  if (rocm::isLibrarySymbol(symbol))
    return rocmCause;
  if (symbol.starts_with(openmp::entryPointPrefix))
    return openMPCause;
  for (const KnownFamily &family : knownFamilies)
    for (StringRef prefix : split(family.prefixes, ' '))
      if (symbol.starts_with(prefix))
        return family.cause;
  return "";
}

} // namespace

void UndefinedHints::addDefinitions(StringRef contents, const Sighting &sighting) {
  for (const Symbol &symbol : readSymbols(contents))
    if (symbol.defined)
      sightings[symbol.name].push_back(sighting);
}

void UndefinedHints::indexInputs() {
  using Place = Sighting::Place;
  for (const HostObject &object : inputs.objects) {
    addDefinitions(object.bytes, {Place::HostCode, object.origin});
    // The OpenMP runtime has the same symbols for dozens of targets; none makes a useful hint.
    if (!StringRef(object.origin).contains(release::hostRuntimeArchive))
      for (const DeviceImage &image : object.offload.images)
        addDefinitions(image.contents, {Place::DeviceCode, object.origin, image});
  }
  for (const InputFile &file : inputs.files) {
    if (file.format != InputFile::Format::SharedLibrary)
      continue;
    StringRef bytes = file.buffer->getBuffer();
    auto images = expectedToOptional(readLinkedImages(bytes, storage));
    bool offloads = images && !images->empty();
    addDefinitions(bytes, {offloads ? Place::SharedDeviceCode : Place::HostCode, file.path});
    if (!offloads)
      continue;
    sharedDeviceLibraries.push_back(file.path);
    for (const DeviceImage &image : *images)
      addDefinitions(image.contents, {Place::SharedDeviceCode, file.path});
  }
}

std::string UndefinedHints::explain(StringRef symbol, const TargetId &target) {
  if (StringRef cause = causeByName(symbol); !cause.empty())
    return cause.str();
  if (!std::exchange(indexed, true))
    indexInputs();

  std::vector<Sighting> seen = sightings.lookup(symbol);
  // The symbols of newer bitcode cannot be read, but their names are plain text.
  for (const HostObject &object : inputs.objects)
    for (const DeviceImage &image : object.offload.images)
      if (bitcodeRelease(image.contents) > release::major && image.contents.contains(symbol))
        seen.push_back({Sighting::Place::DeviceCode, object.origin, image});
  if (seen.empty() && sharedDeviceLibraries.empty())
    return "";
  if (seen.empty())
    return "it may be in the shared library " + join(sharedDeviceLibraries, " or ") + ", but " +
           sharedLibraryAdvice.str();

  const Sighting &first = *std::ranges::min_element(seen, {}, &Sighting::place);
  if (first.place == Sighting::Place::HostCode)
    return "defined only on the host, in " + first.origin +
           "; device code needs a __device__ or 'declare target' definition, or a library built "
           "for " +
           target.name();
  if (first.place == Sighting::Place::SharedDeviceCode)
    return "defined only in the shared library " + first.origin + "; " + sharedLibraryAdvice.str();

  if (unsigned producer = bitcodeRelease(first.image->contents);
      !release::canLink(producer, first.image->kind))
    return "defined in " + first.origin + ", which was compiled by LLVM " +
           std::to_string(producer) + "; this offlink is built for LLVM " +
           std::to_string(release::major);
  std::vector<std::string> targets;
  for (const Sighting &sighting : seen)
    if (sighting.image && sighting.origin == first.origin)
      targets.push_back(sighting.image->target().name());
  return "defined only for " + join(targets, ", ") + ", in " + first.origin;
}

} // namespace offlink::host
