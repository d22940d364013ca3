#include "runtime-stubs/sanitizer/Races.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

using Kind = Event::Kind;

constexpr uint8_t wholeWord = 0xf;

bool isLoad(const Event &event) {
  return event.kind == Kind::Load || event.kind == Kind::ScalarLoad;
}

std::string describe(const Event &event) {
  return formatv("{0} of {1} {2}",
                 isLoad(event)               ? "read"
                 : event.kind == Kind::Store ? "write"
                                             : "atomic",
                 unsigned(event.bytes), event.bytes == 1 ? "byte" : "bytes");
}

} // namespace

/// Checks one event against each word that it touches, and records it there.
class Races::Check {
public:
  Check(Races &races, const Event &event, Ordering &ordering)
      : races(races), event(event), ordering(ordering) {}
  Check(const Check &) = delete;
  Check &operator=(const Check &) = delete;
  ~Check() { races.release(own); }

  void visit(Cell &cell, const Touch &touch) {
    if (event.kind == Kind::Store)
      return touch.changes ? write(cell, touch) : writeAgain(cell, touch);
    if (event.kind == Kind::Atomic || event.isCoherent)
      checkSetUp(cell, touch);
    if (event.kind == Kind::Atomic && touch.changes)
      write(cell, touch);
    else
      read(cell, touch);
    cell.isFlag |= event.kind == Kind::Atomic || event.isCoherent;
  }

private:
  const Event &eventOf(Visit visit) const { return races.records[visit.number].event; }

  /// Neighbouring words mostly have the same history, so the last answer is kept.
  bool isOrdered(Visit visit) {
    if (visit.number != lastAsked) {
      lastAsked = visit.number;
      const Event &earlier = eventOf(visit);
      lastAnswer = earlier.isBySameWave(event) || ordering.isOrdered(earlier, event);
    }
    return lastAnswer;
  }

  /// Compilers widen scalar loads, so the rest of the word may not be meant.
  static bool overlap(const Event &a, uint8_t aBytes, const Event &b, uint8_t bBytes) {
    if (a.kind == Kind::ScalarLoad || b.kind == Kind::ScalarLoad)
      return (aBytes & bBytes) == wholeWord;
    return aBytes & bBytes;
  }

  bool mayBeAtomicWrite(const Event &write, const Event &other) const {
    bool wouldBeMarked =
        races.scene.code.isa.processor->hasSeveralL2 && !write.isBySameGroup(other);
    return write.kind == Kind::Atomic || write.isCoherent || (write.bytes <= 8 && !wouldBeMarked);
  }

  bool mayBeAtomicRead(const Event &read, const Event &write, const Cell &cell) const {
    if (read.kind == Kind::Atomic || read.isCoherent)
      return true;
    const Idiom &idiom = races.idiomOf(read);
    if (read.bytes > 8)
      return false;
    if (idiom.leadsToCompareAndSwap &&
        (write.kind == Kind::Atomic || write.isCoherent || cell.isFlag))
      return true;
    return read.isBySameGroup(write) && (idiom.polls || idiom.hasGroupScope ||
                                         (idiom.mayPoll && !races.places.lookup(read.pc).hasMoved));
  }

  bool mayBeSignal(const Event &store, const Event &other) const {
    return store.isCoherent || (store.isBySameGroup(other) && races.idiomOf(store).hasGroupScope) ||
           (other.returnsValue && races.idiomOf(other).polls);
  }

  /// A store that sets a counter up, with no barrier before the atomics, must not pass for a
  /// signal.
  bool mayBothBeAtomic(const Event &earlier, const Cell &cell) const {
    if (!mayBeAtomicWrite(earlier, event) || !mayBeAtomicWrite(event, earlier))
      return false;
    if (earlier.kind == event.kind)
      return event.kind == Kind::Atomic || cell.isFlag || (earlier.isCoherent && event.isCoherent);
    bool storeIsEarlier = earlier.kind == Kind::Store;
    const Event &store = storeIsEarlier ? earlier : event,
                &atomic = storeIsEarlier ? event : earlier;
    return (storeIsEarlier && cell.wasFlagAtWrite) || mayBeSignal(store, atomic);
  }

  /// All that came with a word's value, and that this wave has not had in another way.
  const Clock &clockOf(Visit write) {
    if (write.number != lastReceived) {
      const Record &record = races.records[lastReceived = write.number];
      received = record.inherited;
      if (!record.event.isBySameWave(event))
        received.join(record.message.toClock(record.event.workgroup, record.event.wave));
    }
    return received;
  }

  void receive(Visit write) {
    if (write.number != lastReceived && event.returnsValue)
      ordering.receive(clockOf(write), event.isInLds);
  }

  bool conflicts(Visit visit, const Touch &touch) {
    return visit.number && overlap(eventOf(visit), visit.bytes, event, touch.bytes) &&
           !isOrdered(visit);
  }

  /// It must come before the word's value is received, which may tell of that very store.
  void checkSetUp(const Cell &cell, const Touch &touch) {
    if (conflicts(cell.setUp, touch) && (event.isInLds || !mayBeSignal(eventOf(cell.setUp), event)))
      report(cell.setUp, touch);
  }

  void keepAsSetUp(Cell &cell) {
    ++races.records[cell.write.number].uses;
    races.release(std::exchange(cell.setUp, cell.write).number);
  }

  void checkRead(Cell &cell, const Touch &touch) {
    const Event &write = eventOf(cell.write);
    if (!overlap(write, cell.write.bytes, event, touch.bytes))
      return;
    bool isMarked = event.kind == Kind::Atomic || event.isCoherent;
    if (isMarked)
      receive(cell.write);
    if (isOrdered(cell.write) &&
        (isMarked || write.isBySameWave(event) || ordering.isVisible(write, event)))
      return;
    if (mayBeAtomicRead(event, write, cell) && mayBeAtomicWrite(write, event)) {
      cell.isFlag = true;
      checkSetUp(cell, touch);
      receive(cell.write);
    } else if (!cell.hasSeveralWriters) {
      report(cell.write, touch);
    }
  }

  void read(Cell &cell, const Touch &touch) {
    if (cell.write.number)
      checkRead(cell, touch);
    // A read that is ordered before this one needs no place of its own. Otherwise the first stays,
    // unless only the second is from another workgroup.
    auto &[first, second] = cell.reads;
    bool replacesFirst = !first.number || (isOrdered(first) && !(first.bytes & ~touch.bytes)) ||
                         (second.number && eventOf(first).isBySameGroup(event) &&
                          !eventOf(second).isBySameGroup(event));
    remember(replacesFirst ? first : second, touch, {});
  }

  void write(Cell &cell, const Touch &touch) {
    if (conflicts(cell.write, touch) && !mayBothBeAtomic(eventOf(cell.write), cell))
      report(cell.write, touch);
    for (Visit &read : cell.reads) {
      if (conflicts(read, touch)) {
        if (mayBeAtomicRead(eventOf(read), event, cell) && mayBeAtomicWrite(event, eventOf(read)))
          cell.isFlag = true;
        else
          report(read, touch);
      }
      // What follows a store follows these reads too, but an atomic need not follow an atomic.
      if (event.kind == Kind::Store)
        read.bytes &= ~touch.bytes;
      if (!read.bytes)
        races.release(std::exchange(read, {}).number);
    }

    Clock inherited;
    if (event.kind == Kind::Atomic && cell.write.number) {
      receive(cell.write);
      inherited = clockOf(cell.write);
      if (eventOf(cell.write).kind == Kind::Store && !cell.wasFlagAtWrite &&
          !cell.hasSeveralWriters)
        keepAsSetUp(cell);
    }
    bool isFirstInLds = event.isInLds && event.kind == Kind::Store && !cell.write.number;
    remember(cell.write, touch, inherited);
    if (isFirstInLds)
      keepAsSetUp(cell);
    cell.wasFlagAtWrite = cell.isFlag;
    cell.hasSeveralWriters = false;
  }

  void writeAgain(Cell &cell, const Touch &touch) {
    if (!cell.write.number || isOrdered(cell.write))
      return;
    cell.hasSeveralWriters = true;
    if (cell.setUp.number == cell.write.number)
      races.release(std::exchange(cell.setUp, {}).number);
    else if (!cell.isFlag)
      checkSetUp(cell, touch);
  }

  void remember(Visit &visit, const Touch &touch, const Clock &inherited) {
    if (!own || !races.records[own].inherited.isSameAs(inherited)) {
      races.release(own);
      own = races.addRecord(
          {event, 1, isLoad(event) ? Message() : ordering.message(event.isInLds), inherited});
      // A number that has been released may be this one now.
      lastAsked = lastReceived = 0;
    }
    if (visit.number == own) {
      visit.bytes |= touch.bytes;
      return;
    }
    ++races.records[own].uses;
    races.release(std::exchange(visit, {own, touch.lane, touch.bytes}).number);
  }

  /// Says which step is missing, where a barrier or flag lies between the two.
  StringRef explain(const Event &earlier) const {
    Event issued = earlier;
    issued.isInLds = false;
    issued.kind = Kind::ScalarLoad;
    if (!ordering.isOrdered(issued, event))
      return "nothing orders them";
    if (ordering.isOrdered(earlier, event))
      return "the reader has not invalidated its cache since: an acquire fence is missing";
    return "the earlier one was not complete at the barrier or atomic that orders them: a wait or "
           "release fence is missing";
  }

  void report(Visit visit, const Touch &touch) const {
    const Event &earlier = eventOf(visit);
    const Scene &scene = races.scene;
    races.reports.add(Reports::Kind::Race, scene, earlier.pc, event.pc, [&]() -> std::string {
      uint64_t address = touch.address + std::countr_zero<uint8_t>(touch.bytes & visit.bytes);
      return formatv(
          "race in {0}: {1}{2}\nand an earlier {3}{4}\n{5}{6}",
          event.isInLds ? "LDS" : "global memory", describe(event),
          scene.describe({event.pc, event.workgroup.workgroup, event.wave, touch.lane}),
          describe(earlier),
          scene.describe({earlier.pc, earlier.workgroup.workgroup, earlier.wave, visit.lane}),
          explain(earlier),
          event.isInLds ? scene.describeLds(address) : scene.describeAddress(address));
    });
  }

  Races &races;
  const Event &event;
  Ordering &ordering;
  /// The event's own record.
  uint32_t own = 0;
  uint32_t lastAsked = 0, lastReceived = 0;
  bool lastAnswer = false;
  Clock received;
};

void Races::check(const Event &event, Ordering &ordering, ArrayRef<Touch> touches,
                  std::span<Cell> lds) {
  if (event.kind == Kind::Load)
    notePlace(event, touches.front().address,
              touches.back().address - touches.front().address < event.bytes);
  Check check(*this, event, ordering);
  for (const Touch &touch : touches)
    check.visit(event.isInLds ? lds[touch.address / 4] : globalCell(touch.address), touch);
}

void Races::forget(std::span<Cell> cells) {
  for (const Cell &cell : cells)
    for (Visit visit : {cell.write, cell.reads[0], cell.reads[1], cell.setUp})
      release(visit.number);
}

Races::Cell &Races::globalCell(uint64_t address) {
  uint64_t word = address / 4;
  if (lastPage.first != word / wordsPerPage) {
    std::unique_ptr<Page> &page = pages[word / wordsPerPage];
    if (!page)
      page = std::make_unique<Page>();
    lastPage = {word / wordsPerPage, page.get()};
  }
  return (*lastPage.second)[word % wordsPerPage];
}

uint32_t Races::addRecord(Record record) {
  if (unusedRecords.empty()) {
    records.push_back(std::move(record));
    return records.size() - 1;
  }
  uint32_t number = unusedRecords.back();
  unusedRecords.pop_back();
  records[number] = std::move(record);
  return number;
}

void Races::release(uint32_t number) {
  if (number && --records[number].uses == 0)
    unusedRecords.push_back(number);
}

const Idiom &Races::idiomOf(const Event &event) {
  auto [entry, isNew] = idioms.try_emplace(event.pc);
  if (isNew)
    entry->second = Idiom::at(scene.code, event.pc);
  return entry->second;
}

void Races::notePlace(const Event &load, uint64_t address, bool isUniform) {
  Place &place = places.try_emplace(load.pc, Place{load, address}).first->second;
  bool moves = !isUniform || (place.event.isBySameWave(load) && place.address != address);
  place = {load, address, place.hasMoved || moves};
}

} // namespace offlink::stubs
