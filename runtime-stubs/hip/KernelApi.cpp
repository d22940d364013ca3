// HIP's entry points for registration, modules and launches.

#include "runtime-stubs/gpu/Bundle.h"
#include "runtime-stubs/hip/Runtime.h"

#include "llvm/Support/MemoryBuffer.h"

using namespace offlink::stubs;

namespace {

/// What the host code of a HIP program passes to __hipRegisterFatBinary.
struct FatBinaryWrapper {
  static constexpr uint32_t expectedMagic = 0x48495046;

  uint32_t magic, version;
  const void *bundle;
};

struct CallConfiguration {
  dim3 blocks, threads;
  size_t dynamicLds;
  hipStream_t stream;
};

/// A stack, since the arguments of one `<<<>>>` call may make another.
std::vector<CallConfiguration> &pendingCalls() {
  // Never destroyed, so that the destructors of globals can still launch.
  thread_local auto *const calls = new std::vector<CallConfiguration>;
  return *calls;
}

Module &moduleOf(hipModule_t handle) { return *reinterpret_cast<Module *>(handle); }
const Symbol *kernelOf(hipFunction_t handle) { return reinterpret_cast<const Symbol *>(handle); }

hipError_t checkShape(const Symbol &kernel, const LaunchShape &shape) {
  uint64_t threads = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    uint64_t items = uint64_t(shape.blocks[axis]) * shape.threads[axis];
    threads *= shape.threads[axis];
    if (items == 0 || items > UINT32_MAX || threads > maxWorkgroupSize)
      return hipErrorInvalidConfiguration;
  }
  if (shape.dynamicLds > maxLdsSize || kernel.ldsSize() + shape.dynamicLds > maxLdsSize)
    return hipErrorInvalidValue;
  return threads > kernel.kernel->maxWorkgroupSize ? hipErrorLaunchFailure : hipSuccess;
}

hipError_t launch(const Symbol *kernel, const LaunchShape &shape, const ExplicitArguments &given) {
  if (!kernel)
    return fail(hipErrorInvalidDeviceFunction);
  if (hipError_t error = checkShape(*kernel, shape))
    return fail(error);
  Runtime::get().launcher.launch(*kernel, shape, given);
  return hipSuccess;
}

hipError_t loadModule(hipModule_t *handle, llvm::StringRef file) {
  Module *module = Runtime::get().addModule(file);
  Runtime::get().use(*module);
  return give(handle, reinterpret_cast<hipModule_t>(module));
}

/// As far as waves and LDS allow.
int blocksPerComputeUnit(const Symbol &kernel, unsigned threads, uint64_t dynamicLds) {
  return std::min<uint64_t>(
      threadsPerMultiprocessor /
          llvm::alignTo(std::max(threads, 1u), kernel.descriptor().waveSize()),
      maxLdsSize / std::max<uint64_t>(kernel.ldsSize() + dynamicLds, 1));
}

hipError_t checkKernel(const void *host) {
  return Runtime::get().findKernel(host) ? hipSuccess : fail(hipErrorInvalidDeviceFunction);
}

} // namespace

extern "C" {

Module *__hipRegisterFatBinary(const FatBinaryWrapper *wrapper) {
  if (wrapper->magic != FatBinaryWrapper::expectedMagic || wrapper->version != 1)
    stopProgram("the program registers a fat binary whose wrapper is not HIP's");
  return Runtime::get().addModule(withUnknownEnd(wrapper->bundle));
}

void __hipUnregisterFatBinary(Module *module) { Runtime::get().removeModule(module); }

// The arguments after those declared here say nothing that the image does not.

void __hipRegisterFunction(Module *module, const void *host, const char *, const char *name) {
  Runtime::get().addKernel(*module, host, name);
}

void __hipRegisterVar(Module *module, const void *host, const char *, const char *name) {
  Runtime::get().addVariable(*module, host, name);
}

void __hipRegisterSurface(Module *module, const void *host, const char *, const char *name) {
  Runtime::get().addVariable(*module, host, name);
}

void __hipRegisterTexture(Module *module, const void *host, const char *, const char *name) {
  Runtime::get().addVariable(*module, host, name);
}

void __hipRegisterManagedVar(Module *module, void **host, const char *initialValue,
                             const char *name, size_t size, unsigned alignment) {
  Runtime::get().addManagedVariable(*module, host, name, {initialValue, size}, alignment);
}

} // extern "C"

hipError_t __hipPushCallConfiguration(dim3 blocks, dim3 threads, size_t dynamicLds,
                                      hipStream_t stream) {
  pendingCalls().push_back({blocks, threads, dynamicLds, stream});
  return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *blocks, dim3 *threads, size_t *dynamicLds,
                                     hipStream_t *stream) {
  if (pendingCalls().empty())
    return fail(hipErrorMissingConfiguration);
  const CallConfiguration &call = pendingCalls().back();
  std::tie(*blocks, *threads, *dynamicLds, *stream) =
      std::tie(call.blocks, call.threads, call.dynamicLds, call.stream);
  pendingCalls().pop_back();
  return hipSuccess;
}

hipError_t hipLaunchKernel(const void *host, dim3 blocks, dim3 threads, void **arguments,
                           size_t dynamicLds, hipStream_t) {
  return launch(Runtime::get().findKernel(host),
                {{blocks.x, blocks.y, blocks.z}, {threads.x, threads.y, threads.z}, dynamicLds},
                {arguments});
}

hipError_t hipExtLaunchKernel(const void *host, dim3 blocks, dim3 threads, void **arguments,
                              size_t dynamicLds, hipStream_t stream, hipEvent_t start,
                              hipEvent_t stop, int) {
  hipError_t status = start ? hipEventRecord(start, stream) : hipSuccess;
  if (status == hipSuccess)
    status = hipLaunchKernel(host, blocks, threads, arguments, dynamicLds, stream);
  return status == hipSuccess && stop ? hipEventRecord(stop, stream) : status;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocksX, unsigned blocksY,
                                 unsigned blocksZ, unsigned threadsX, unsigned threadsY,
                                 unsigned threadsZ, unsigned dynamicLds, hipStream_t,
                                 void **arguments, void **extra) {
  ExplicitArguments given = {arguments};
  if (extra) {
    if (arguments || extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER ||
        extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE)
      return fail(hipErrorInvalidValue);
    given.packed = {static_cast<const char *>(extra[1]), *static_cast<size_t *>(extra[3])};
  }
  return launch(kernelOf(function),
                {{blocksX, blocksY, blocksZ}, {threadsX, threadsY, threadsZ}, dynamicLds}, given);
}

hipError_t hipModuleLoad(hipModule_t *module, const char *path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  return file ? loadModule(module, (*file)->getBuffer()) : fail(hipErrorFileNotFound);
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *file) {
  return file ? loadModule(module, withUnknownEnd(file)) : fail(hipErrorInvalidValue);
}

hipError_t hipModuleUnload(hipModule_t module) {
  if (!module)
    return fail(hipErrorInvalidHandle);
  Runtime::get().removeModule(&moduleOf(module));
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  const Symbol *kernel = module ? moduleOf(module).image->find(llvm::Twine(name) + ".kd") : nullptr;
  return kernel ? give(function, pointerTo<ihipModuleSymbol_t>(addressOf(kernel)))
                : fail(hipErrorNotFound);
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *address, size_t *size, hipModule_t module,
                              const char *name) {
  const Symbol *variable = module ? moduleOf(module).image->find(name) : nullptr;
  if (!variable)
    return fail(hipErrorNotFound);
  if (size)
    *size = variable->size;
  return address ? give(address, pointerTo(variable->address)) : hipSuccess;
}

hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *host) {
  const Symbol *kernel = Runtime::get().findKernel(host);
  if (!kernel)
    return fail(hipErrorInvalidDeviceFunction);
  const Processor &processor = *Gpu::get().target.model;
  RegisterCounts registers = kernel->descriptor().registers(processor);
  return give(attributes, {.binaryVersion = 10 * processor.major + processor.minor,
                           .localSizeBytes = kernel->scratchSize(),
                           .maxDynamicSharedSizeBytes = int(maxLdsSize - kernel->ldsSize()),
                           .maxThreadsPerBlock = int(kernel->kernel->maxWorkgroupSize),
                           .numRegs = int(registers.vectors + registers.accumulators),
                           .sharedSizeBytes = kernel->ldsSize()});
}

// AMD GPUs have none of these settings, and AMD's runtime accepts them likewise.

hipError_t hipFuncSetAttribute(const void *host, hipFuncAttribute, int) {
  return checkKernel(host);
}
hipError_t hipFuncSetCacheConfig(const void *host, hipFuncCache_t) { return checkKernel(host); }

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *host, int threads,
                                                        size_t dynamicLds) {
  const Symbol *kernel = Runtime::get().findKernel(host);
  return kernel ? give(blocks, blocksPerComputeUnit(*kernel, threads, dynamicLds))
                : fail(hipErrorInvalidDeviceFunction);
}

hipError_t hipOccupancyMaxPotentialBlockSize(int *blocks, int *threads, const void *host,
                                             size_t dynamicLds, int limit) {
  const Symbol *kernel = Runtime::get().findKernel(host);
  if (!kernel)
    return fail(hipErrorInvalidDeviceFunction);
  int most = std::min<int>(kernel->kernel->maxWorkgroupSize, limit > 0 ? limit : maxWorkgroupSize);
  if (hipError_t error = give(threads, most))
    return error;
  return give(blocks,
              Gpu::get().target.computeUnits * blocksPerComputeUnit(*kernel, most, dynamicLds));
}
