// What a link hands over for --offlink-report.
#pragma once

#include "device/DeviceLink.h"
#include "host/inputs/Selection.h"

namespace offlink::wrapper {

/// When each step of the link ran.
class Timeline {
public:
  struct Phase {
    llvm::StringRef name;
    /// Counted from the start of the link.
    std::chrono::microseconds start, duration;
  };

  /// The slices count their time from the start of this phase.
  static constexpr llvm::StringLiteral devicePhase = "device link";

  llvm::Error time(llvm::StringRef name, llvm::function_ref<llvm::Error()> step);
  std::chrono::microseconds deviceStart() const;

  std::vector<Phase> phases;

private:
  std::chrono::steady_clock::time_point origin = std::chrono::steady_clock::now();
};

/// The results of the link's steps, as far as they ran.
struct LinkRecord {
  llvm::StringRef output;
  bool usesCache;
  const Timeline &timeline;
  const host::HostInputs &inputs;
  const host::Selection &selection;
  llvm::ArrayRef<device::ImageRequest> requests;
  /// One for each request, or none.
  llvm::ArrayRef<device::Image> results;
};

/// The extension of each path chooses its format. Returns `outcome`, and its own errors.
llvm::Error writeReports(llvm::ArrayRef<std::string> paths, const LinkRecord &link,
                         llvm::Error outcome);

} // namespace offlink::wrapper
