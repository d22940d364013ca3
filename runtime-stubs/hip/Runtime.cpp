#include "runtime-stubs/hip/Runtime.h"

#include "runtime-stubs/gpu/Bundle.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

const Symbol &requireVariable(const Image &image, StringRef name) {
  const Symbol *symbol = image.find(name);
  if (!symbol)
    stopProgram("variable " + quote(name) +
                " is registered by the host but missing from the image");
  return *symbol;
}

} // namespace

Runtime &Runtime::get() {
  static Runtime *const runtime = new Runtime;
  return *runtime;
}

Module *Runtime::addModule(StringRef file) {
  Gpu &gpu = Gpu::get();
  Expected<std::string> codeObject = extractCodeObject(file, gpu.target);
  Expected<Image *> image = codeObject ? gpu.load(*codeObject) : codeObject.takeError();
  return image ? new Module{*image} : new Module{nullptr, toString(image.takeError())};
}

void Runtime::removeModule(Module *module) {
  std::scoped_lock lock(mutex);
  if (module->isConstructed)
    runKernelsOfKind(*module->image, "fini");
  for (auto *registry : {&kernels, &variables})
    std::erase_if(*registry, [&](const auto &entry) { return entry.second.module == module; });
  if (module->image)
    Gpu::get().unload(module->image);
  delete module;
}

void Runtime::addKernel(Module &module, const void *host, StringRef name) {
  std::scoped_lock lock(mutex);
  if (module.image && !module.image->find(name + ".kd"))
    stopForMissingKernel(name);
  kernels.emplace(host, Registration{&module, name.str()});
}

void Runtime::addVariable(Module &module, const void *host, StringRef name) {
  std::scoped_lock lock(mutex);
  variables.emplace(host, Registration{&module, name.str()});
}

void Runtime::addManagedVariable(Module &module, void **host, StringRef name,
                                 StringRef initialValue, unsigned alignment) {
  std::scoped_lock lock(mutex);
  // Each module that has a copy of an inline variable registers it.
  if (!variables.contains(host)) {
    *host = Gpu::get().memory.allocate(initialValue.size(), MemoryKind::Managed,
                                       std::max(alignment, 1u));
    if (!*host)
      stopProgram("there is no room for managed variable " + quote(name));
    copy(initialValue, static_cast<char *>(*host));
    variables[host] = {&module, name.str(), Region{addressOf(*host), initialValue.size()}};
  }
  if (module.image)
    *pointerTo<void *>(requireVariable(*module.image, name).address) = *host;
}

void Runtime::runKernelsOfKind(const Image &image, StringRef kind) {
  for (const auto &[name, symbol] : image.symbols())
    if (symbol.kernel && symbol.kernel->kind == kind)
      launcher.launch(symbol, {}, {});
}

Image &Runtime::use(Module &module) {
  std::scoped_lock lock(mutex);
  if (!module.image)
    stopProgram(module.whyUnusable);
  if (!std::exchange(module.isConstructed, true))
    runKernelsOfKind(*module.image, "init");
  return *module.image;
}

const Symbol *Runtime::findKernel(const void *host) {
  std::scoped_lock lock(mutex);
  auto found = kernels.find(host);
  if (found != kernels.end())
    return use(*found->second.module).find(found->second.name + ".kd");
  warn("the program uses a kernel that no fat binary has registered");
  return nullptr;
}

std::optional<Region> Runtime::findVariable(const void *host) {
  std::scoped_lock lock(mutex);
  if (auto found = variables.find(host); found != variables.end()) {
    const auto &[module, name, managed] = found->second;
    const Symbol &symbol = requireVariable(use(*module), name);
    return managed.value_or(Region{symbol.address, symbol.size});
  }
  // Taking a managed variable's address gives its storage, not the pointer that was registered.
  if (auto region = Gpu::get().memory.find(addressOf(host));
      region && region->kind == MemoryKind::Managed)
    return region;
  warn("the program uses a device variable that no fat binary has registered");
  return std::nullopt;
}

hipError_t &lastError() {
  thread_local hipError_t error = hipSuccess;
  return error;
}

} // namespace offlink::stubs
