// Links an image's compiled slices with its native objects.
#pragma once

#include "common/abi/Occupancy.h"
#include "device/schedule/CompileSlices.h"

namespace offlink::device {

/// By kernel, for those whose budgets the link rewrote: their registers and stack.
using FinalResources = llvm::StringMap<Resources>;

struct LinkedImage {
  std::unique_ptr<llvm::MemoryBuffer> contents;
  FinalResources finalResources;
  /// By kernel.
  llvm::StringMap<BudgetCauses> causes;
  std::vector<std::string> warnings;
};

/// An error of the link that can be traced to some of the program's symbols.
class LinkError : public llvm::ErrorInfo<LinkError> {
public:
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): only its address is used.
  static inline char ID = 0;

  LinkError(std::string text, std::vector<NodeId> symbols)
      : text(std::move(text)), symbols(std::move(symbols)) {}
  void log(llvm::raw_ostream &out) const override { out << text; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  std::string text;
  std::vector<NodeId> symbols;
};

/// The error for a symbol that the linker has found undefined.
llvm::Error undefinedSymbol(const Plan &plan, llvm::StringRef name);

/// Calls whichever of the others suits the target.
llvm::Expected<LinkedImage> linkImage(const CompiledImage &image, const Tools &tools);

llvm::Expected<LinkedImage> linkCodeObject(const CompiledImage &image, const Tools &tools);
llvm::Expected<LinkedImage> linkCubin(const CompiledImage &image, const Tools &tools);
llvm::Expected<LinkedImage> linkSharedLibrary(const CompiledImage &image, const Tools &tools);

} // namespace offlink::device
