// A linked code object as the verifier sees it: functions, data, relocations and kernels.
#pragma once

#include "common/Errors.h"
#include "common/abi/Processor.h"
#include "common/format/Elf.h"
#include "common/format/Metadata.h"

#include "llvm/Support/AMDHSAKernelDescriptor.h"

namespace offlink::device::verify {

/// Stands for a missing index.
constexpr uint32_t none = UINT32_MAX;

struct Range {
  uint64_t begin = 0, end = 0;

  bool contains(uint64_t address) const { return begin <= address && address < end; }
};

/// The index of the item whose `range` holds `address`, among sorted items that do not overlap.
template <class T> uint32_t indexAt(const std::vector<T> &items, uint64_t address) {
  auto after = llvm::partition_point(items, [&](const T &i) { return i.range.begin <= address; });
  return after != items.begin() && after[-1].range.contains(address) ? after - items.begin() - 1
                                                                     : none;
}

struct Section {
  Range range;
  /// Empty for a section of zeros.
  llvm::StringRef bytes;
  uint32_t type;
  bool isCode;
  /// False also where only the loader writes.
  bool isWritable;
};

struct Function {
  Range range;
  llvm::StringRef name, bytes;
  /// An index into the image's kernels, if one of them starts here.
  uint32_t kernel = none;
};

struct Variable {
  Range range;
  bool isExported;
};

/// A dynamic relocation.
struct Relocation {
  uint64_t place, target;
  uint32_t type;
  /// Empty unless the relocation names a symbol that the image does not define.
  llvm::StringRef undefined;
};

struct Kernel {
  llvm::StringRef name;
  uint64_t descriptorAddress, entry;
  llvm::amdhsa::kernel_descriptor_t descriptor;
  uint32_t function = none;
  /// More than one if several notes list the kernel.
  llvm::SmallVector<KernelMetadata, 1> metadata;

  bool has(uint32_t property) const { return descriptor.kernel_code_properties & property; }
  bool enables(uint32_t resource) const { return descriptor.compute_pgm_rsrc2 & resource; }
  uint32_t waveSize() const {
    return has(llvm::amdhsa::KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32) ? 32 : 64;
  }
};

struct Image {
  unsigned version = 0;
  bool isForHsa = false, hasSymbolTable = false;
  std::string processorName;
  /// Null if offlink does not know it.
  const Processor *processor = nullptr;
  /// That of most kernels. Other functions do not state theirs.
  uint32_t waveSize = 64;
  /// Whether the stack pointer counts a whole wave's bytes rather than one work-item's.
  bool hasWaveStack = false;

  /// Each of these is sorted by address, and its items do not overlap.
  std::vector<Section> sections;
  std::vector<Function> functions;
  std::vector<Variable> variables;
  std::vector<Relocation> relocations;

  std::vector<Kernel> kernels;
  std::vector<Metadata> notes;
};

/// The result points into `bytes`.
llvm::Expected<Image> readImage(llvm::StringRef bytes);

} // namespace offlink::device::verify
