#ifndef OFFLINK_RUNTIME_STUBS_GPU_IMAGE_H
#define OFFLINK_RUNTIME_STUBS_GPU_IMAGE_H

#include "runtime-stubs/gpu/Metadata.h"
#include "runtime-stubs/gpu/Target.h"
#include "runtime-stubs/interpreter/Launch.h"

#include "llvm/Support/Memory.h"

namespace offlink::stubs {

class Code;
class Image;
class SourceMap;

/// An exported variable or kernel.
struct Symbol {
  std::string name;
  uint64_t address, size;
  Image *image;
  /// Set for a kernel, whose symbol is its descriptor.
  const KernelMetadata *kernel;

  const KernelDescriptor &descriptor() const { return *pointerTo<KernelDescriptor>(address); }
  llvm::StringRef kernelName() const { return llvm::StringRef(name).drop_back(3); }

  // Runtimes differ in whether they believe the descriptor or the metadata. A kernel gets the less
  // generous of the two, so that it works here only if it works with each.
  uint32_t ldsSize() const { return std::min<uint64_t>(descriptor().ldsSize, kernel->ldsSize); }
  uint32_t scratchSize() const {
    return std::min<uint64_t>(descriptor().scratchSize, kernel->scratchSize);
  }
  bool hasDynamicStack() const { return descriptor().hasDynamicStack() && kernel->hasDynamicStack; }
};

/// A code object, loaded and relocated.
class Image {
public:
  static llvm::Expected<std::unique_ptr<Image>> load(llvm::StringRef file, const Target &target,
                                                     Memory &memory);
  /// The length of the ELF file that starts at `file`, for interfaces that pass none.
  static uint64_t measure(const char *file);
  /// From the header that `file` starts with. Nothing if that is not one of AMDGPU.
  static std::optional<TargetId> targetOf(llvm::StringRef file);
  ~Image();

  const Symbol *find(const llvm::Twine &name) const;
  const std::map<std::string, Symbol> &symbols() const { return exported; }
  const Metadata &metadata() const { return notes; }
  /// Some instructions mean one thing in waves of 32 and another in waves of 64.
  Code &code(Isa isa);
  const SourceMap &sources() const { return *sourceMap; }

private:
  class Loader;

  explicit Image(Memory &memory);

  Memory &memory;
  llvm::sys::OwningMemoryBlock mapping;
  std::vector<Region> segments;
  Metadata notes;
  std::map<std::string, Symbol> exported;
  Region text;
  std::map<unsigned, std::unique_ptr<Code>> codeByWaveSize;
  std::unique_ptr<SourceMap> sourceMap;
};

} // namespace offlink::stubs

#endif
