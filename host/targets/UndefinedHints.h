// Finds the likely cause of an undefined device symbol.
#pragma once

#include "common/abi/TargetId.h"
#include "host/inputs/InputFiles.h"

#include "llvm/ADT/StringMap.h"

namespace offlink::host {

class UndefinedHints {
public:
  explicit UndefinedHints(const HostInputs &inputs) : inputs(inputs) {}

  /// Says where else `symbol` was seen, or returns "". The first call reads every input's symbols.
  std::string explain(llvm::StringRef symbol, const TargetId &target);

private:
  /// A definition that the device link could not use. The earlier place makes the better hint.
  struct Sighting {
    enum class Place { DeviceCode, SharedDeviceCode, HostCode } place;
    std::string origin;
    std::optional<DeviceImage> image;
  };

  void indexInputs();
  void addDefinitions(llvm::StringRef contents, const Sighting &sighting);

  const HostInputs &inputs;
  bool indexed = false;
  llvm::StringMap<std::vector<Sighting>> sightings;
  std::vector<std::string> sharedDeviceLibraries;
  llvm::BumpPtrAllocator storage;
};

} // namespace offlink::host
