// An input, loaded and stripped of all that ties its symbols to each other.
#pragma once

#include "workarounds/Selection.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace offlink::device {

struct Source {
  static llvm::Expected<std::unique_ptr<Source>> load(llvm::MemoryBufferRef input,
                                                      const workarounds::Selection &selection);

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  /// In the order of the input's summary.
  std::vector<llvm::GlobalValue *> globals;
  /// Also those that hold only the locations for remarks.
  std::vector<llvm::DICompileUnit *> units;
  llvm::DenseMap<const llvm::GlobalValue *, std::vector<llvm::MDNode *>> annotations;
  llvm::DenseMap<const llvm::DIGlobalVariableExpression *, llvm::DICompileUnit *> unitOfVariable;
  /// What the units describe although no code refers to it. The slice with the types gets that.
  struct {
    std::vector<llvm::Metadata *> types, enumerations, constants, imports, macros;
  } unused;
  /// The static local variables that have been folded away, by their function.
  llvm::MapVector<llvm::DISubprogram *, llvm::SmallVector<llvm::DIGlobalVariableExpression *, 1>>
      foldedLocals;

private:
  void forgetTypeNames() const;
  void forgetScopeNames();
  void collectUnused(const llvm::DICompileUnit &unit);
  void collectFoldedLocals(const llvm::DICompileUnit &unit);
  void detachDebugLists();
  void indexAnnotations();
};

} // namespace offlink::device
