// Turns target groups and flags into requests for the device link.
#pragma once

#include "host/targets/UndefinedHints.h"
#include "wrapper/Console.h"
#include "wrapper/Options.h"

namespace offlink::wrapper {

/// What becomes of the result of one request.
struct ImageUse {
  std::set<OffloadKind> kinds;
  /// Empty unless optimisation records are wanted.
  std::string recordFile;
};

struct DevicePlan {
  std::vector<device::ImageRequest> requests;
  /// One for each request.
  std::vector<ImageUse> uses;
  /// The images hold the device's side of offlink's printf.
  bool addsPrinting = false;
  host::DeviceLibraries libraries;
  llvm::BumpPtrAllocator storage;
  std::unique_ptr<host::UndefinedHints> hints;
};

/// The plan points into `inputs`.
llvm::Expected<DevicePlan> planDeviceLink(const Options &options, const host::HostInputs &inputs,
                                          const host::Selection &selection, Console &console);

} // namespace offlink::wrapper
