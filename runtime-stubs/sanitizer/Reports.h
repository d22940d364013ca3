#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_REPORTS_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_REPORTS_H

#include "runtime-stubs/interpreter/Describe.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <set>

namespace offlink::stubs {

/// Prints each finding once, however many lanes, waves, launches or unrolled copies repeat it.
class Reports {
public:
  enum class Kind : uint8_t { Race, MissingWait, Unwritten };
  using Print = std::function<void(const std::string &)>;

  /// `first` and `second` are the instructions concerned.
  void add(Kind kind, const Scene &scene, uint64_t first, uint64_t second,
           llvm::function_ref<std::string()> describe);
  size_t count() const { return byLines.size(); }

  /// Set for each launch.
  Print print;

private:
  std::set<std::tuple<Kind, uint64_t, uint64_t>> byAddresses;
  std::set<std::tuple<Kind, std::string, std::string>> byLines;
};

} // namespace offlink::stubs

#endif
