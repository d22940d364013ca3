#include "runtime-stubs/sanitizer/WatchedWave.h"

#include "runtime-stubs/sanitizer/WatchedAccess.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

using Kind = Effects::Kind;

std::string nameOfRegister(unsigned slot) {
  if (slot >= firstScalarSlot)
    return "s" + std::to_string(slot - firstScalarSlot);
  return (slot >= firstAccumulator ? "a" : "v") + std::to_string(slot % firstAccumulator);
}

} // namespace

WatchedWave::WatchedWave(Wave &wave, unsigned index, Clock::Key workgroup, WatchedLds &lds,
                         WatchedLaunch &launch)
    : wave(wave), index(index), workgroup(workgroup), lds(lds), launch(launch),
      ordering(outstanding, *wave.shared->isa.processor,
               !launch.scene.launch.descriptor->spreadsWorkgroup(*wave.shared->isa.processor)) {}

void WatchedWave::execute(const Action &action, const Effects &effects, uint64_t address) {
  pc = address;
  checkWaits(effects);
  switch (effects.kind) {
  case Kind::Vector:
  case Kind::Scalar:
    return compute(action, effects);
  case Kind::Shuffle:
    outstanding.issue(only(Queue::Lds));
    outstanding.expect(effects.late, only(Queue::Lds), pc);
    return compute(action, effects);
  case Kind::Memory:
    Access(*this, *effects.memory).run(effects.late);
    break;
  case Kind::ScalarLoad:
    loadScalars(*effects.scalarLoad);
    break;
  case Kind::Reading: {
    Queues queues = only(effects.late.isVector() ? Queue::Lds : Queue::Scalar);
    outstanding.issue(queues);
    outstanding.expect(effects.late, queues, pc);
    twin.clear(effects.late, effects.late.isVector() ? wave.exec() : 1);
    break;
  }
  case Kind::Wait:
    outstanding.wait(effects.wait, *wave.shared->isa.processor);
    ordering.noteWait();
    break;
  case Kind::CacheControl:
    outstanding.issue(only(Queue::Load));
    ordering.noteCacheControl(effects.cache);
    break;
  }
  action(wave);
}

Ordering &WatchedWave::arriveAtBarrier() {
  if (wave.state == Wave::State::Ended)
    outstanding.waitForAll();
  return ordering;
}

void WatchedWave::checkWaits(const Effects &effects) {
  std::optional<Outstanding::Unfilled> unfilled = outstanding.findUnfilled(effects.registers);
  if (!unfilled)
    return;
  const Scene &scene = launch.scene;
  unsigned lane = std::countr_zero(wave.exec()) % maxWaveSize;
  // All uses of one load are one finding.
  launch.reports.add(
      Reports::Kind::MissingWait, scene, unfilled->loadPc, unfilled->loadPc, [&]() -> std::string {
        return formatv(
            "missing wait: register {0} is used{1}\nbefore its load has been waited for{2}",
            nameOfRegister(unfilled->slot), scene.describe(siteOf(pc, lane)),
            scene.describe(siteOf(unfilled->loadPc, lane)));
      });
}

void WatchedWave::compute(const Action &action, const Effects &effects) {
  if (!twin.isConcerned(effects, wave))
    action(wave);
  else if (std::optional<Twin::Finding> finding = twin.execute(action, effects, wave, launch.spare))
    report(*finding);
}

Event WatchedWave::eventOf(Event::Kind kind, unsigned bytes) const {
  return {.kind = kind,
          .bytes = uint8_t(bytes),
          .returnsValue = kind != Event::Kind::Store,
          .wave = uint8_t(index),
          .time = outstanding.now(),
          .workgroup = workgroup,
          .pc = pc};
}

void WatchedWave::loadScalars(const ScalarLoad &load) {
  checkAddress(load.base, 1);
  checkAddress(load.offset, 1);
  outstanding.issue(only(Queue::Scalar));
  outstanding.expect(load.result, only(Queue::Scalar), pc);
  twin.clear(load.result, 1);
  uint64_t address = load.address(wave);
  if (!wave.globalAt(address, 4, stubs::Access::Read))
    return;
  if (MemoryKind kind = wave.shared->recentRegions.front().kind;
      kind == MemoryKind::Runtime || kind == MemoryKind::ReadOnlyImage)
    return;

  auto lane = uint8_t(std::countr_zero(wave.exec()) % maxWaveSize);
  unsigned words = load.result.count;
  SmallVector<Touch, 16> touches;
  auto lock = launch.shadow.lock();
  for (unsigned word = 0; word < words; ++word, address += 4) {
    if (const uint32_t *difference = launch.shadow.wordAt(address); difference && *difference)
      twin.set(slotOf(load.result) + word, 1, {*difference}, {pc, address, Space::Global, lane});
    // The compiler rounds a load's size up to a power of two.
    if (word <= words / 2)
      touches.push_back({address, lane, 0xf});
  }
  launch.races.check(eventOf(Event::Kind::ScalarLoad, 4 * words), ordering, touches, {});
}

void WatchedWave::checkAddress(const Operand &operand, uint64_t lanes) {
  if (twin.differs(operand))
    for (unsigned lane : LanesOf(lanes))
      if (twin.difference(operand, 0, lane) || twin.difference(operand, 1, lane))
        return report({"an address", lane, twin.originOf(operand)});
}

void WatchedWave::report(const Twin::Finding &finding) {
  const Scene &scene = launch.scene;
  const Origin &origin = finding.origin;
  // All uses of one load are one finding.
  launch.reports.add(Reports::Kind::Unwritten, scene, origin.pc, origin.pc, [&]() -> std::string {
    std::string place = origin.space == Space::Global ? scene.describeAddress(origin.address)
                        : origin.space == Space::Lds
                            ? scene.describeLds(origin.address)
                            : formatv("\n  offset {0} in the work-item's {1} bytes of stack",
                                      origin.address, wave.scratchSize)
                                  .str();
    return formatv("an uninitialised value decides {0}{1}\nit was read from {2}{3}{4}",
                   finding.what, scene.describe(siteOf(pc, finding.lane)),
                   origin.space == Space::Global ? "global memory"
                   : origin.space == Space::Lds  ? "LDS"
                                                 : "the stack",
                   scene.describe(siteOf(origin.pc, origin.lane)), place);
  });
}

} // namespace offlink::stubs
