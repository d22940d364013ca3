// A shared function has no OpenMP runtime beside it. If it only asks the runtime about its thread,
// its callers ask instead, and pass the answers as further arguments. No parallel region lies
// between them, so the answers are the same.
#pragma once

#include "device/cut/Job.h"

#include "llvm/IR/Module.h"

namespace offlink::device {

/// The attribute of such a function. It lists the queries, in the order of the arguments.
constexpr llvm::StringLiteral queriesAttribute = "offlink-queries";

/// Rewrites both the slice's calls of such functions and, if it has some, their definitions.
void passQueriesAsArguments(const Job &job, llvm::Module &slice);

} // namespace offlink::device
