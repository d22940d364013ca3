#include "runtime-stubs/sanitizer/Ordering.h"

using namespace llvm;

namespace offlink::stubs {

using enum Release;

/// A wave's release covers what its group has released to it, as they have the same L2. Its own
/// accesses it must have waited for, whatever barriers lie between.
void Message::addTo(Clock::Leaf &leaf, Clock::Key workgroup, unsigned wave) const {
  leaf.resize(std::max<size_t>(leaf.size(), wave + 1));
  Marks before = leaf[wave];
  for (auto [marks, known] : zip(leaf, learnt.leaf(workgroup)))
    marks[LoadsToDevice] = std::max(marks[LoadsToDevice], known[LoadsToGroup]);
  for (auto [marks, known] : zip(leaf, writtenBack.leaf(workgroup)))
    marks[StoresToDevice] = std::max(marks[StoresToDevice], known[StoresToGroup]);
  leaf[wave] = before;
  leaf[wave].raiseTo(own);
}

Clock Message::toClock(Clock::Key workgroup, unsigned wave) const {
  Clock::Leaf leaf(learnt.leaf(workgroup));
  addTo(leaf, workgroup, wave);
  return learnt.withLeaf(workgroup, std::move(leaf));
}

Release Ordering::releaseNeeded(const Event &earlier, const Event &current) const {
  if (earlier.isInLds)
    return Lds;
  // Compilers do not wait for these at a release, as they use them only for what stays constant.
  if (earlier.kind == Event::Kind::ScalarLoad)
    return Issued;
  // Atomics and coherent stores go past L2, so they need only the wait that a load does.
  bool goesPastL2 = earlier.isCoherent || earlier.kind == Event::Kind::Atomic;
  bool isLikeLoad = earlier.returnsValue || (processor.hasSeveralL2 && goesPastL2);
  if (earlier.isBySameGroup(current))
    return isLikeLoad ? LoadsToGroup : StoresToGroup;
  return isLikeLoad ? LoadsToDevice : StoresToDevice;
}

bool Ordering::isVisible(const Event &write, const Event &current) const {
  bool isBySameGroup = write.isBySameGroup(current);
  if (write.isInLds || current.isCoherent || current.kind == Event::Kind::ScalarLoad ||
      (isBySameGroup && groupSharesCache))
    return isOrdered(write, current);
  return covers(atNearInvalidation, write, current) &&
         (isBySameGroup || covers(atFarInvalidation, write, current));
}

Message Ordering::message(bool goesThroughLds) const {
  Time now = outstanding.now(), loads = outstanding.finished(Queue::Load),
       stores = outstanding.finished(Queue::Store);
  Message message = {.learnt = learnt,
                     .writtenBack = processor.hasSeveralL2 ? atWriteBack : learnt};
  message.own[Issued] = now;
  // One LDS, or one vector cache, serves its requests in order.
  message.own[Lds] = goesThroughLds ? now : outstanding.finished(Queue::Lds);
  message.own[LoadsToGroup] = groupSharesCache ? now : loads;
  message.own[StoresToGroup] = groupSharesCache ? now : stores;
  message.own[LoadsToDevice] = loads;
  message.own[StoresToDevice] = processor.hasSeveralL2 ? std::min(stores, lastWriteBack) : stores;
  return message;
}

void Ordering::receive(const Clock &clock, bool comesThroughLds) {
  constexpr size_t mostArriving = 16;
  if (comesThroughLds)
    learnt.join(clock);
  else if (!arriving.empty() &&
           (arriving.back().first == outstanding.now() || arriving.size() == mostArriving))
    arriving.back().second.join(clock);
  else
    arriving.emplace_back(outstanding.now(), clock);
}

void Ordering::noteWait() {
  while (!arriving.empty() && arriving.front().first <= outstanding.finished(Queue::Load)) {
    learnt.join(arriving.front().second);
    arriving.erase(arriving.begin());
  }
}

void Ordering::noteCacheControl(const CacheControl &control) {
  if (control.invalidatesNear)
    atNearInvalidation = learnt;
  if (control.invalidatesFar)
    atFarInvalidation = learnt;
  if (control.writesBack) {
    atWriteBack = learnt;
    lastWriteBack = outstanding.now();
  }
}

/// One wave's invalidation serves the others that have the same cache.
void Ordering::meetAtBarrier(ArrayRef<Ordering *> waves, Clock::Key workgroup) {
  Clock learnt, near, far;
  for (const Ordering *wave : waves) {
    learnt.join(wave->learnt);
    near.join(wave->atNearInvalidation);
    far.join(wave->atFarInvalidation);
  }
  Clock::Leaf leaf(learnt.leaf(workgroup));
  for (auto [index, wave] : enumerate(waves))
    wave->message(/*goesThroughLds=*/false).addTo(leaf, workgroup, index);
  learnt = learnt.withLeaf(workgroup, std::move(leaf));
  for (Ordering *wave : waves) {
    wave->learnt = learnt;
    wave->atFarInvalidation = far;
    if (wave->groupSharesCache)
      wave->atNearInvalidation = near;
  }
}

} // namespace offlink::stubs
