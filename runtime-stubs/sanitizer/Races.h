// Finds accesses of two waves to one byte, one of them a write, that nothing orders.
//
// Each word remembers its last write, two reads since and the store that set it up, so memory grows
// with the words touched. A race is a pair of which at least one cannot be atomic. Machine code
// shows that only in part: most processors have no atomic store of its own, so a store counts as
// atomic where it meets a load that is. A store of the value that is there already races with
// nothing.

#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_RACES_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_RACES_H

#include "runtime-stubs/sanitizer/Idioms.h"
#include "runtime-stubs/sanitizer/Ordering.h"
#include "runtime-stubs/sanitizer/Reports.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace offlink::stubs {

/// A lane's share of an event, within one aligned word.
struct Touch {
  /// In global memory, or an offset in LDS.
  uint64_t address;
  uint8_t lane;
  /// A bit for each.
  uint8_t bytes;
  /// Whether a store or atomic gives the word a new value.
  bool changes;
};

/// Of one launch.
class Races {
public:
  struct [[gnu::packed]] Visit {
    /// Of a record. Zero for none.
    uint32_t number = 0;
    uint8_t lane = 0, bytes = 0;
  };
  /// The history of one word.
  struct Cell {
    Visit write;
    std::array<Visit, 2> reads;
    /// A store that cannot be a signal, so that atomics must follow it too: the first to a word of
    /// LDS, or a plain one that an atomic has replaced.
    Visit setUp;
    /// It has been used atomically, and it had been so when it was last written.
    bool isFlag : 1 = false, wasFlagAtWrite : 1 = false;
    /// Several waves have given it its value, and any of them may be the one that a reader follows.
    bool hasSeveralWriters : 1 = false;
  };

  Races(const Scene &scene, Reports &reports) : scene(scene), reports(reports), records(1) {}

  /// `lds` has a cell for each word of the workgroup's LDS.
  void check(const Event &event, Ordering &ordering, llvm::ArrayRef<Touch> touches,
             std::span<Cell> lds);
  void forget(std::span<Cell> cells);

private:
  class Check;

  /// An event, for as long as a cell remembers it.
  struct Record {
    Event event;
    uint32_t uses = 0;
    Message message;
    /// An atomic also passes on what came with the value that it replaced.
    Clock inherited;
  };

  /// Where a load last read, and whether any wave has used it for two places.
  struct Place {
    Event event;
    uint64_t address;
    bool hasMoved = false;
  };

  static constexpr size_t wordsPerPage = 256;
  using Page = std::array<Cell, wordsPerPage>;

  Cell &globalCell(uint64_t address);
  uint32_t addRecord(Record record);
  void release(uint32_t number);
  const Idiom &idiomOf(const Event &event);
  void notePlace(const Event &load, uint64_t address, bool isUniform);

  const Scene &scene;
  Reports &reports;
  std::deque<Record> records;
  std::vector<uint32_t> unusedRecords;
  llvm::DenseMap<uint64_t, std::unique_ptr<Page>> pages;
  std::pair<uint64_t, Page *> lastPage = {};
  llvm::DenseMap<uint64_t, Idiom> idioms;
  llvm::DenseMap<uint64_t, Place> places;
};

} // namespace offlink::stubs

#endif
