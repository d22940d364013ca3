// Says where a symbol is defined or used, for errors. This reads IR, so it is not for hot paths.
#pragma once

#include "device/index/Program.h"

namespace offlink::device {

/// "a.o", or with debug information "a.o (a.cpp:12)".
std::string describeDefinition(const Program &program, NodeId node);

/// The same for the first place where `user` refers to the symbol `used`.
std::string describeReference(const Program &program, NodeId user, llvm::StringRef used);

/// The whole message for a symbol that the image needs and nothing defines.
std::string explainUndefined(const Program &program, llvm::StringRef symbol);

/// The line that ends a list which was cut short, or "".
std::string andMore(size_t total, size_t listed, llvm::StringRef what);

} // namespace offlink::device
