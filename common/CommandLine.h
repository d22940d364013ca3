// Command lines and response files.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <sys/types.h>

namespace offlink {

llvm::Expected<std::vector<std::string>> expandResponseFiles(llvm::ArrayRef<const char *> words);

/// That of a running process. Empty if it cannot be read.
std::vector<std::string> commandLineOf(pid_t process);

/// That of this process, with its response files expanded.
std::vector<std::string> ownCommandLine();

} // namespace offlink
