// Finds target regions that have one name and different bodies, of which only one is linked.
#pragma once

#include "device/index/Program.h"

namespace offlink::device {

/// A hash of the symbol's own code or value. Local symbols count without their names.
uint64_t hashContents(const llvm::GlobalValue &global);

/// A warning for each such region, which names both objects.
std::vector<std::string> describeNamesakes(const Program &program);

} // namespace offlink::device
