#ifndef OFFLINK_RUNTIME_STUBS_HIP_RUNTIME_H
#define OFFLINK_RUNTIME_STUBS_HIP_RUNTIME_H

#include "runtime-stubs/hip/Launcher.h"

#include <hip/hip_runtime_api.h>
// HIP's macro breaks the standard library's attribute of this name.
#undef __noinline__

namespace offlink::stubs {

/// What HIP calls a multiprocessor is on RDNA a pair of compute units, so this holds for all.
constexpr unsigned threadsPerMultiprocessor = Target::wavesPerComputeUnit * maxWaveSize;

/// A fat binary or code object that the program has handed over.
struct Module {
  /// Null if there is nothing for this GPU, which is an error only once the module is used.
  Image *image = nullptr;
  std::string whyUnusable;
  bool isConstructed = false;
};

/// The modules of the process, and which host address stands for which of their symbols.
class Runtime {
public:
  /// Never destroyed, since programs call HIP while they exit.
  static Runtime &get();

  Launcher launcher;

  Module *addModule(llvm::StringRef file);
  /// Runs the module's device destructors, and forgets its symbols.
  void removeModule(Module *module);

  void addKernel(Module &module, const void *host, llvm::StringRef name);
  void addVariable(Module &module, const void *host, llvm::StringRef name);
  /// Host and device both reach a managed variable through a pointer, which this sets.
  void addManagedVariable(Module &module, void **host, llvm::StringRef name,
                          llvm::StringRef initialValue, unsigned alignment);

  /// The module's image, once its device constructors have run.
  Image &use(Module &module);
  /// Each gives nothing, with a warning, for an address that was not registered as such.
  const Symbol *findKernel(const void *host);
  std::optional<Region> findVariable(const void *host);

private:
  struct Registration {
    Module *module;
    std::string name;
    std::optional<Region> managed;
  };

  void runKernelsOfKind(const Image &image, llvm::StringRef kind);

  std::recursive_mutex mutex;
  std::map<const void *, Registration> kernels, variables;
};

/// The calling thread's last error.
hipError_t &lastError();

inline hipError_t fail(hipError_t error) { return lastError() = error; }

/// Stores a query's result.
template <class T> hipError_t give(T *out, const std::type_identity_t<T> &value) {
  if (!out)
    return fail(hipErrorInvalidValue);
  *out = value;
  return hipSuccess;
}

} // namespace offlink::stubs

#endif
