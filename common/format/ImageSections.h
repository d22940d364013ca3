// Finds where a host file keeps device code. Both the link and the tools start from here.
#pragma once

#include "common/format/DeviceImage.h"
#include "common/format/Elf.h"

namespace llvm {
class GlobalVariable;
class Module;
} // namespace llvm

namespace offlink {

/// Holds the offload binaries of an object: the inputs of a device link.
constexpr llvm::StringRef imageSection = ".llvm.offloading";

/// The section of a program that holds the finished images for a runtime.
llvm::StringRef fatBinarySection(OffloadKind kind);

/// A section of an ELF file, or a variable of host bitcode that will become one.
struct ImageSection {
  llvm::StringRef name, contents;
  /// Holds offload binaries that are still to be linked.
  bool isLinkInput = false;
  /// Set if the section is one entry of a bundle, as the old HIP driver writes them.
  std::optional<DeviceImage> entry;

  /// For ELF: the section is part of the running program, whose code holds offsets into it.
  bool isLoaded = false;
  /// For ELF: the offset in the file of the section's sh_size.
  size_t sizeField = 0;
  /// For bitcode.
  llvm::GlobalVariable *variable = nullptr;
};

llvm::Expected<std::vector<ImageSection>> findImageSections(llvm::StringRef elf);
/// The result lasts as long as `module`.
std::vector<ImageSection> findImageSections(llvm::Module &module);

} // namespace offlink
