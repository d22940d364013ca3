// What the clang that runs this process is doing, where its own command does not show that.
#pragma once

#include "llvm/ADT/ArrayRef.h"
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

/// The driver's compile of one source to finished device code.
struct Compile {
  std::string source;
  unsigned targets = 0;
  /// The driver's process.
  unsigned process = 0;
};
/// `file` is the source, or a temporary file that the driver has named after it. The result has no
/// targets if there is no such compile.
Compile findCompile(llvm::ArrayRef<Job> jobs, llvm::StringRef file);

} // namespace offlink::driver
