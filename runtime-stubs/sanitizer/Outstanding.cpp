#include "runtime-stubs/sanitizer/Outstanding.h"

namespace offlink::stubs {

bool Outstanding::haveFinished(Queues queues, Time issued) const {
  for (unsigned queue : LanesOf(queues))
    if (counters[queue].finished < issued)
      return false;
  return true;
}

void Outstanding::issue(Queues queues) {
  ++time;
  for (unsigned queue : LanesOf(queues))
    counters[queue].recent[counters[queue].issued++ % longestQueue] = time;
}

void Outstanding::expect(const Operand &result, Queues queues, uint64_t pc) {
  for (unsigned slot = slotOf(result), end = slot + result.count; slot < end; ++slot) {
    loads[slot] = {time, queues};
    loadPcs[slot] = pc;
  }
}

void Outstanding::finishAllBut(Queue queue, unsigned count) {
  Counter &counter = counters[size_t(queue)];
  if (count == 0)
    counter.finished = time;
  else if (count < std::min<uint64_t>(counter.issued, longestQueue))
    counter.finished =
        std::max(counter.finished, counter.recent[(counter.issued - 1 - count) % longestQueue]);
}

void Outstanding::wait(const Wait &wait, const Processor &processor) {
  if (wait.loads)
    finishAllBut(Queue::Load, *wait.loads);
  if (!processor.countsStoresApart)
    counters[size_t(Queue::Store)].finished = finished(Queue::Load);
  else if (wait.stores)
    finishAllBut(Queue::Store, *wait.stores);
  if (wait.ldsAndScalar)
    finishAllBut(Queue::Lds, *wait.ldsAndScalar);
  if (wait.ldsAndScalar == 0)
    finishAllBut(Queue::Scalar, 0);
}

void Outstanding::waitForAll() {
  for (Counter &counter : counters)
    counter.finished = time;
}

std::optional<Outstanding::Unfilled>
Outstanding::findUnfilled(llvm::ArrayRef<Operand> registers) const {
  for (const Operand &operand : registers)
    for (unsigned slot = slotOf(operand), end = slot + operand.count; slot < end; ++slot)
      if (!haveFinished(loads[slot].queues, loads[slot].issued))
        return Unfilled{slot, loadPcs[slot]};
  return std::nullopt;
}

} // namespace offlink::stubs
