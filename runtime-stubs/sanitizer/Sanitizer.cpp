#include "runtime-stubs/sanitizer/Sanitizer.h"

#include "runtime-stubs/sanitizer/WatchedWave.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

class WatchedWorkgroup : public WorkgroupObserver {
public:
  WatchedWorkgroup(ArrayRef<Wave *> started, Clock::Key key, WatchedLaunch &launch,
                   Sanitizer::EffectsTable &table)
      : key(key), launch(launch), table(table) {
    size_t words = (started.front()->lds.size() + overrunPadding) / 4;
    lds.cells.resize(words);
    lds.differences.resize(words, unwritten);
    for (Wave *wave : started)
      waves.push_back(std::make_unique<WatchedWave>(*wave, waves.size(), key, lds, launch));
  }
  WatchedWorkgroup(const WatchedWorkgroup &) = delete;
  WatchedWorkgroup &operator=(const WatchedWorkgroup &) = delete;
  ~WatchedWorkgroup() override { launch.races.forget(lds.cells); }

  void execute(unsigned wave, const Instruction &instruction, uint64_t pc) override {
    if (instruction.number >= table.size())
      table.resize(instruction.number + 1);
    std::unique_ptr<Effects> &effects = table[instruction.number];
    if (!effects)
      effects = std::make_unique<Effects>(Effects::of(launch.scene.code, pc));
    waves[wave]->execute(instruction.action, *effects, pc);
  }

  void passBarrier() override {
    SmallVector<Ordering *, 32> arrived;
    for (const auto &wave : waves)
      arrived.push_back(&wave->arriveAtBarrier());
    Ordering::meetAtBarrier(arrived, key);
  }

private:
  Clock::Key key;
  WatchedLaunch &launch;
  Sanitizer::EffectsTable &table;
  WatchedLds lds;
  std::vector<std::unique_ptr<WatchedWave>> waves;
};

} // namespace

Expected<InstructionCounts> Sanitizer::dispatch(const Scene &scene, DispatchOptions options,
                                                Reports::Print print) {
  reports.print = std::move(print);
  WatchedLaunch watched = {scene, reports, shadow, spare, {scene, reports}};
  EffectsTable &table = effects[&scene.code];
  options.observe = [&](ArrayRef<Wave *> waves, uint64_t workgroup) {
    const Launch &launch = scene.launch;
    uint64_t count =
        uint64_t(launch.workgroupsAlong(0)) * launch.workgroupsAlong(1) * launch.workgroupsAlong(2);
    return std::make_unique<WatchedWorkgroup>(waves, Clock::Key::of(workgroup, count), watched,
                                              table);
  };
  return stubs::dispatch(scene, options);
}

} // namespace offlink::stubs
