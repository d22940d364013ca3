// The two places that tell the runtime what a kernel needs: its descriptor and its metadata.
#pragma once

#include "common/abi/Occupancy.h"
#include "device/link/Budgets.h"

#include "llvm/BinaryFormat/MsgPackDocument.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

namespace offlink::device {

/// The metadata of all objects as one document. The runtime does not cope with several notes.
class MergedMetadata {
public:
  /// Returns the kernels that `document` adds, with their names restored.
  llvm::Expected<std::vector<llvm::msgpack::MapDocNode>> add(llvm::StringRef document,
                                                             const Renaming &restoreNames);
  void addPrintfFormats(llvm::ArrayRef<std::string> formats);
  std::string write();

private:
  llvm::msgpack::Document merged;
  std::vector<std::unique_ptr<std::string>> documents;
};

/// Whether the kernel recurses although the back end saw no need for a dynamic stack.
bool missesDynamicStack(const Budget &budget, llvm::msgpack::MapDocNode metadata);

void writeBudget(const Budget &budget, const Processor &processor,
                 llvm::amdhsa::kernel_descriptor_t &descriptor, llvm::msgpack::MapDocNode metadata);

/// Lowers the largest work-group to what a compute unit has the registers for. Returns the new
/// size, or nothing if the old one fits or is required.
std::optional<uint32_t> limitWorkGroup(const Processor &processor,
                                       const llvm::amdhsa::kernel_descriptor_t &descriptor,
                                       llvm::msgpack::MapDocNode metadata);

/// Its registers and stack.
Resources readResources(llvm::msgpack::MapDocNode metadata);

} // namespace offlink::device
