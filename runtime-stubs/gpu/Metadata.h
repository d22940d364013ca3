#ifndef OFFLINK_RUNTIME_STUBS_GPU_METADATA_H
#define OFFLINK_RUNTIME_STUBS_GPU_METADATA_H

#include "llvm/Support/Error.h"

#include <map>

namespace offlink::stubs {

struct KernelArgument {
  /// Such as `by_value` or `hidden_block_count_x`.
  std::string kind;
  uint64_t offset, size;
};

struct KernelMetadata {
  /// `normal`, `init` or `fini`.
  std::string kind;
  std::vector<KernelArgument> arguments;
  uint64_t argumentSize, ldsSize, scratchSize, maxWorkgroupSize;
  /// Code object version 4 may leave this out.
  bool hasDynamicStack;
};

/// What an image's NT_AMDGPU_METADATA notes say.
struct Metadata {
  /// By the name of the descriptor's symbol.
  std::map<std::string, KernelMetadata> kernels;
  /// The formats of buffered printf calls, by their hash.
  std::map<uint64_t, std::string> printfFormats;

  llvm::Error addNote(llvm::StringRef note);
};

} // namespace offlink::stubs

#endif
