// On AMDGPU an address on the stack has a type of its own, which cannot point anywhere else. So
// code that uses a local variable must change types when the variable moves.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <map>

namespace offlink::workarounds {

/// Whether it has the stack's type, but may have been cast from an address elsewhere.
bool mayBeMiscast(const llvm::Value *pointer);

class Flattener {
public:
  /// Before the link, a call of another file's function keeps its cast, for the link to mend.
  explicit Flattener(bool isBeforeLink = false) : isBeforeLink(isBeforeLink) {}

  /// The address that `pointer` was cast from, for use at `place`.
  llvm::Value *undoCast(llvm::Value *pointer, llvm::Instruction &place);
  /// Has the call use `flat` for this argument, once `finish` has run.
  void pass(llvm::Use &argument, llvm::Value &flat);
  /// Makes all uses of `address` use `flat`, and deletes it. Some calls are left to `finish`.
  Outcome replace(llvm::Instruction &address, llvm::Value &flat);
  /// Mends the calls whose parameters take an address on the stack.
  Outcome finish(llvm::Module &module);

private:
  llvm::PHINode *undoCasts(llvm::PHINode &phi);
  Outcome mendCall(llvm::Use &argument, llvm::Value &flat);
  Outcome callFlatCopy(llvm::CallInst &call, unsigned parameter, llvm::Value &flat);

  /// By function and parameter: a copy in which that parameter is flat.
  std::map<std::pair<llvm::Function *, unsigned>, llvm::Function *> copies;
  llvm::DenseMap<const llvm::PHINode *, llvm::PHINode *> flatPhis;
  bool isBeforeLink, hasCallsToMend = false;
};

} // namespace offlink::workarounds
