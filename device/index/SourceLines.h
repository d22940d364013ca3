// Says where a symbol is defined or used, for errors. This reads IR, so it is not for hot paths.
#pragma once

#include "device/index/Program.h"

namespace offlink::device {

/// "a.o", or with debug information "a.o (a.cpp:12)".
std::string describeDefinition(const Program &program, NodeId node);

/// The same for the first place where `user` refers to the symbol `used`.
std::string describeReference(const Program &program, NodeId user, llvm::StringRef used);

} // namespace offlink::device
