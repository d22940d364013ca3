// Runs some of LLVM's passes on a module.
#pragma once

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace offlink::device {

/// `pipeline` has the syntax of `opt -passes=`. Generic passes need no machine.
llvm::Error runPasses(llvm::Module &module, llvm::TargetMachine *machine, llvm::StringRef pipeline);

/// Also deletes the function, if it is local and has no other use.
void inlineEverywhere(llvm::Function &function);

} // namespace offlink::device
