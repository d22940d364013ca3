// Turns target groups and flags into requests for the device link.
#pragma once

#include "host/targets/DevicePrinting.h"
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
  explicit DevicePlan(FileLedger &ledger) : libraries(ledger) {}

  std::vector<device::ImageRequest> requests;
  /// One for each request.
  std::vector<ImageUse> uses;
  /// Whether the images hold the device's side of offlink's printf.
  embedded::Printing printing = embedded::Printing::None;
  host::DeviceLibraries libraries;
  llvm::BumpPtrAllocator storage;
  std::unique_ptr<host::UndefinedHints> hints;
};

/// The plan points into `inputs`, whose ledger gains the files of the device link.
llvm::Expected<DevicePlan> planDeviceLink(const Options &options, host::HostInputs &inputs,
                                          const host::Selection &selection, Console &console);

} // namespace offlink::wrapper
