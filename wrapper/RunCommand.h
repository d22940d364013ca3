// offlink run: starts a program on the stand-in GPU runtimes.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace offlink {

/// `offlink run`: replaces this process by the given program, with the stand-in GPU runtimes ahead
/// of the system's. Returns only after `--help`, or if the program cannot be started.
llvm::Error runCommand(llvm::ArrayRef<const char *> arguments);

} // namespace offlink
