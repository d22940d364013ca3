// HIP's entry points for the device's properties, and for errors.

#include "runtime-stubs/hip/Runtime.h"

#include "llvm/ADT/StringExtras.h"

using namespace offlink::stubs;

namespace {

/// hipLimitStackSize, which is newer than the installed headers.
constexpr int stackSizeLimit = 0;

hipError_t checkDevice(int device) {
  return device == 0 ? hipSuccess : fail(hipErrorInvalidDevice);
}

template <class T> hipError_t giveFor(int device, T *out, const std::type_identity_t<T> &value) {
  return device == 0 ? give(out, value) : checkDevice(device);
}

hipDeviceProp_t describeDevice() {
  constexpr int threads = maxWorkgroupSize, kilohertz = Target::megahertz * 1000;
  const Target &target = Gpu::get().target;
  const Processor &processor = target.settle();
  // HIP 5 and 6 order the fields differently, so no initialiser list suits both.
  hipDeviceProp_t device = {};
  device.totalGlobalMem = Memory::capacity;
  device.sharedMemPerBlock = maxLdsSize;
  device.regsPerBlock = 64 << 10;
  device.warpSize = int(processor.defaultWaveSize());
  device.maxThreadsPerBlock = threads;
  std::fill_n(device.maxThreadsDim, 3, threads);
  std::fill_n(device.maxGridSize, 3, INT32_MAX);
  device.clockRate = kilohertz;
  device.memoryClockRate = kilohertz;
  device.memoryBusWidth = processor.memoryBusWidth;
  device.totalConstMem = INT32_MAX;
  device.major = processor.major;
  device.minor = processor.minor;
  device.multiProcessorCount = int(target.computeUnits);
  device.l2CacheSize = int(processor.l2Size);
  device.maxThreadsPerMultiProcessor = threadsPerMultiprocessor;
  device.clockInstructionRate = kilohertz;
  device.maxSharedMemoryPerMultiProcessor = maxLdsSize;
  device.canMapHostMemory = true;
#if HIP_VERSION_MAJOR < 6
  device.gcnArch = 100 * processor.major + 10 * processor.minor +
                   int(llvm::hexDigitValue(llvm::StringRef(processor.name).back()));
#endif
  device.memPitch = INT32_MAX;
  device.ECCEnabled = processor.hasSramEcc;
  device.managedMemory = true;
  device.concurrentManagedAccess = true;
  device.pageableMemoryAccess = target.xnack;
  target.productName().copy(device.name, sizeof device.name - 1);
  target.id().text().copy(device.gcnArchName, sizeof device.gcnArchName - 1);
  return device;
}

/// Zero for what the device does not have.
int attributeOf(const hipDeviceProp_t &device, hipDeviceAttribute_t attribute) {
  const std::pair<hipDeviceAttribute_t, int> attributes[] = {
      {hipDeviceAttributeEccEnabled, device.ECCEnabled},
      {hipDeviceAttributeCanMapHostMemory, device.canMapHostMemory},
      {hipDeviceAttributeClockRate, device.clockRate},
      {hipDeviceAttributeClockInstructionRate, device.clockInstructionRate},
      {hipDeviceAttributeComputeCapabilityMajor, device.major},
      {hipDeviceAttributeComputeCapabilityMinor, device.minor},
      {hipDeviceAttributeConcurrentManagedAccess, device.concurrentManagedAccess},
#if HIP_VERSION_MAJOR < 6
      {hipDeviceAttributeGcnArch, device.gcnArch},
#endif
      {hipDeviceAttributeL2CacheSize, device.l2CacheSize},
      {hipDeviceAttributeManagedMemory, device.managedMemory},
      {hipDeviceAttributeMaxBlockDimX, device.maxThreadsDim[0]},
      {hipDeviceAttributeMaxBlockDimY, device.maxThreadsDim[1]},
      {hipDeviceAttributeMaxBlockDimZ, device.maxThreadsDim[2]},
      {hipDeviceAttributeMaxGridDimX, device.maxGridSize[0]},
      {hipDeviceAttributeMaxGridDimY, device.maxGridSize[1]},
      {hipDeviceAttributeMaxGridDimZ, device.maxGridSize[2]},
      {hipDeviceAttributeMaxPitch, device.memPitch},
      {hipDeviceAttributeMaxRegistersPerBlock, device.regsPerBlock},
      {hipDeviceAttributeMaxSharedMemoryPerBlock, device.sharedMemPerBlock},
      {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, device.maxSharedMemoryPerMultiProcessor},
      {hipDeviceAttributeMaxThreadsPerBlock, device.maxThreadsPerBlock},
      {hipDeviceAttributeMaxThreadsPerMultiProcessor, device.maxThreadsPerMultiProcessor},
      {hipDeviceAttributeMemoryBusWidth, device.memoryBusWidth},
      {hipDeviceAttributeMemoryClockRate, device.memoryClockRate},
      {hipDeviceAttributeMultiprocessorCount, device.multiProcessorCount},
      {hipDeviceAttributePageableMemoryAccess, device.pageableMemoryAccess},
      {hipDeviceAttributeTotalConstantMemory, device.totalConstMem},
      {hipDeviceAttributeUnifiedAddressing, true},
      {hipDeviceAttributeWarpSize, device.warpSize},
  };
  for (auto [key, value] : attributes)
    if (key == attribute)
      return value;
  return 0;
}

} // namespace

hipError_t hipInit(unsigned flags) { return flags == 0 ? hipSuccess : fail(hipErrorInvalidValue); }
hipError_t hipRuntimeGetVersion(int *version) { return give(version, HIP_VERSION); }
hipError_t hipDriverGetVersion(int *version) { return give(version, HIP_VERSION); }
hipError_t hipGetDeviceCount(int *count) { return give(count, 1); }
hipError_t hipGetDevice(int *device) { return give(device, 0); }
hipError_t hipSetDevice(int device) { return checkDevice(device); }
hipError_t hipDeviceGet(hipDevice_t *device, int ordinal) { return giveFor(ordinal, device, 0); }

// These tune how the host waits, or free what a process that is about to end would free anyway.
hipError_t hipSetDeviceFlags(unsigned) { return hipSuccess; }
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t) { return hipSuccess; }
hipError_t hipDeviceReset() { return hipSuccess; }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  return giveFor(device, properties, describeDevice());
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device) {
  return giveFor(device, value, attributeOf(describeDevice(), attribute));
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device) {
  return giveFor(device, bytes, Memory::capacity);
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device) {
  if (!name || size <= 0)
    return fail(hipErrorInvalidValue);
  std::snprintf(name, size, "%s", Gpu::get().target.productName().c_str());
  return checkDevice(device);
}

hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit) {
  if (int(limit) == stackSizeLimit)
    return give(value, Runtime::get().launcher.stackSize);
  if (limit == hipLimitPrintfFifoSize)
    return give(value, PrintfBuffer::capacity);
  return limit == hipLimitMallocHeapSize ? give(value, Memory::capacity)
                                         : fail(hipErrorUnsupportedLimit);
}

extern "C" hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value) {
  if (int(limit) != stackSizeLimit)
    return fail(hipErrorUnsupportedLimit);
  if (value > maxScratchSize)
    return fail(hipErrorInvalidValue);
  Runtime::get().launcher.stackSize = value;
  return hipSuccess;
}

hipError_t hipPeekAtLastError() { return lastError(); }
hipError_t hipGetLastError() { return std::exchange(lastError(), hipSuccess); }

/// Knows the errors that this runtime gives.
const char *hipGetErrorName(hipError_t error) {
#define NAMED(code)                                                                                \
  case code:                                                                                       \
    return #code
  switch (error) {
    NAMED(hipSuccess);
    NAMED(hipErrorFileNotFound);
    NAMED(hipErrorHostMemoryNotRegistered);
    NAMED(hipErrorInvalidConfiguration);
    NAMED(hipErrorInvalidDevice);
    NAMED(hipErrorInvalidDeviceFunction);
    NAMED(hipErrorInvalidHandle);
    NAMED(hipErrorInvalidMemcpyDirection);
    NAMED(hipErrorInvalidPitchValue);
    NAMED(hipErrorInvalidSymbol);
    NAMED(hipErrorInvalidValue);
    NAMED(hipErrorLaunchFailure);
    NAMED(hipErrorMissingConfiguration);
    NAMED(hipErrorNotFound);
    NAMED(hipErrorOutOfMemory);
    NAMED(hipErrorUnsupportedLimit);
  default:
    return "hipErrorUnknown";
  }
#undef NAMED
}

/// HIP 5 describes an error by its name.
const char *hipGetErrorString(hipError_t error) { return hipGetErrorName(error); }
