// The sub-commands of `offlink`, but for `run` and `cache`. Each gets the arguments after its name.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace offlink::wrapper {

llvm::Error inspectCommand(llvm::ArrayRef<const char *> arguments);
llvm::Error extractCommand(llvm::ArrayRef<const char *> arguments);
llvm::Error packCommand(llvm::ArrayRef<const char *> arguments);
llvm::Error pruneCommand(llvm::ArrayRef<const char *> arguments);
llvm::Error diffCommand(llvm::ArrayRef<const char *> arguments);
llvm::Error reportCommand(llvm::ArrayRef<const char *> arguments);
llvm::Error verifyCommand(llvm::ArrayRef<const char *> arguments);
llvm::Error workaroundsCommand(llvm::ArrayRef<const char *> arguments);

} // namespace offlink::wrapper
