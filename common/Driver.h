// What the clang that runs this process is doing, where its own command does not show that.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace offlink::driver {

/// offlink.cfg gives this flag to the device linker, so that offlink's lld and wrapper know of it.
constexpr llvm::StringLiteral configuredFlag = "--offlink-configured";

/// A program and its arguments.
using Job = std::vector<std::string>;

bool isParent();

/// The commands that the driver runs, in order. It is asked with `-###`, so it reads its flags,
/// configuration files and environment itself. Empty on any doubt. This takes as long as starting
/// clang does.
std::vector<Job> askForJobs();

bool runsWrapper(const Job &job);
/// Whether it is the old HIP driver's lld.
bool runsDeviceLld(const Job &job);
/// Whether it compiles HIP or CUDA without -fgpu-rdc. The device link is then part of the compile.
bool compilesFinalDeviceCode(const Job &job);

} // namespace offlink::driver
