// Device code that comes in files of its own, rather than inside host objects.
#pragma once

#include "common/FileLedger.h"
#include "host/targets/Rocm.h"
#include "host/targets/TargetGroups.h"

namespace offlink::host {

/// Adds members to target groups, and keeps their bytes.
class DeviceLibraries {
public:
  explicit DeviceLibraries(FileLedger &ledger) : ledger(&ledger) {}

  /// Adds bitcode or an object whole, and the members of an archive lazily unless `whole`.
  llvm::Error addFile(TargetGroup &group, llvm::StringRef path, bool whole = false);
  /// Adds a bitcode library of which only the needed definitions count, and none is exported.
  llvm::Error addBuiltin(TargetGroup &group, llvm::StringRef path, bool predatesProcessor = false);
  /// Adds the ROCm device libraries, if the group leaves any of their symbols undefined.
  llvm::Error addRocm(TargetGroup &group, const RocmLocation &location);

  /// Every file that was read.
  std::vector<std::string> paths() const;

private:
  llvm::Expected<llvm::StringRef> open(llvm::StringRef path);
  llvm::Error addObject(TargetGroup &group, const std::string &origin, llvm::StringRef bytes,
                        bool lazy);

  FileLedger *ledger;
  std::map<std::string, std::unique_ptr<llvm::MemoryBuffer>> files;
  std::map<std::pair<std::string, bool>, std::string> builtins;
  llvm::BumpPtrAllocator storage;
};

/// Finds "-lNAME" in `folders`, or in this LLVM's own folders for the target.
std::optional<std::string> findDeviceLibrary(llvm::StringRef name,
                                             llvm::ArrayRef<std::string> folders,
                                             const TargetId &target);

} // namespace offlink::host
