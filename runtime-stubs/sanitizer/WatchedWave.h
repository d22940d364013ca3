#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_WATCHEDWAVE_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_WATCHEDWAVE_H

#include "runtime-stubs/sanitizer/DeviceShadow.h"
#include "runtime-stubs/sanitizer/Races.h"
#include "runtime-stubs/sanitizer/Twin.h"

namespace offlink::stubs {

/// What the waves of a launch have in common.
struct WatchedLaunch {
  const Scene &scene;
  Reports &reports;
  DeviceShadow &shadow;
  /// Room for a twin's registers.
  Wave &spare;
  Races races;
};

/// What the waves of a workgroup have in common, with an element for each word of LDS.
struct WatchedLds {
  std::vector<Races::Cell> cells;
  std::vector<uint32_t> differences;
};

/// Executes one wave's instructions, with every check.
class WatchedWave {
public:
  WatchedWave(Wave &wave, unsigned index, Clock::Key workgroup, WatchedLds &lds,
              WatchedLaunch &launch);

  void execute(const Action &action, const Effects &effects, uint64_t pc);
  Ordering &arriveAtBarrier();

private:
  class Access;

  void checkWaits(const Effects &effects);
  void compute(const Action &action, const Effects &effects);
  void loadScalars(const ScalarLoad &load);
  void checkAddress(const Operand &operand, uint64_t lanes);
  void report(const Twin::Finding &finding);
  Site siteOf(uint64_t address, unsigned lane) const {
    return {address, workgroup.workgroup, index, lane};
  }
  Event eventOf(Event::Kind kind, unsigned bytes) const;

  Wave &wave;
  unsigned index;
  Clock::Key workgroup;
  WatchedLds &lds;
  WatchedLaunch &launch;
  /// Of the instruction in hand.
  uint64_t pc = 0;

  Outstanding outstanding;
  Ordering ordering;
  Twin twin;
  /// A row for each word of the stacks, up to the highest that has been touched.
  std::vector<Row> scratchDifferences;
};

} // namespace offlink::stubs

#endif
