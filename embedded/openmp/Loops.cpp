// Work-sharing loops. Compilers count their iterations upwards in steps of one.
//
// No thread waits for another to get its iterations. A dynamic or guided schedule deals its chunks
// out in turn, which is one of the orders that it allows.
//
// The lanes of a wave cannot wait for each other, so the iterations of an `ordered` or doacross
// loop run one after another. Where the schedule leaves the choice, one thread gets them all. Under
// a static one the team goes through one round for each chunk, with a barrier between the rounds,
// and all threads but the chunk's owner get an empty range.
#include "embedded/openmp/Barrier.h"

namespace {

/// One of `count` threads or teams.
struct Share {
  uint32_t number, count;
};

INLINED Share shareOfThread() { return {threadNumber(), teamSize()}; }
INLINED Share shareOfTeam() { return {gpu::team(), teamCount()}; }
INLINED Share shareOfAllThreads() {
  return {gpu::team() * teamSize() + threadNumber(), teamCountAtOnce() * teamSize()};
}

/// A share's first chunk, counted from the loop's start, and the distance to its next. If it has
/// none, `first` lies past the loop's end.
template <class Count> struct Deal {
  Count first, size, stride;
  bool hasLast;
};

/// Its stride only just passes the loop's end, as the compiler's sum may not overflow.
template <class Count> INLINED Deal<Count> onlyChunk(Count trips, Count first, Count size) {
  return {first, size, __builtin_elementwise_max(trips - first, Count(1)),
          size != 0 && first + size == trips};
}

template <class Count> INLINED Deal<Count> dealBlocks(Count trips, Share share) {
  Count size = trips / share.count, longer = trips % share.count;
  Count first = share.number * size + __builtin_elementwise_min(Count(share.number), longer);
  return onlyChunk(trips, first, size + (share.number < longer));
}

template <class Count> INLINED Deal<Count> dealSmallChunks(Count trips, Count size, Share share) {
  return {share.number * size, size, share.count * size,
          (trips - 1) / size % share.count == share.number};
}

template <class Count> INLINED Deal<Count> dealChunks(Count trips, Count size, Share share) {
  // Products with a large chunk could overflow.
  if (size <= gpu::mostThreads || (trips - 1) / size >= share.count)
    return dealSmallChunks(trips, size, share);
  Count first = share.number > (trips - 1) / size ? trips : share.number * size;
  return onlyChunk(trips, first, __builtin_elementwise_min(size, trips - first));
}

template <class Count> INLINED Deal<Count> dealAllToFirst(Count trips, Share share) {
  return share.number == 0 ? onlyChunk<Count>(trips, 0, trips) : onlyChunk<Count>(trips, trips, 0);
}

template <class Count> INLINED Count validChunk(Count chunk) {
  return __builtin_elementwise_max(static_cast<__make_signed(Count)>(chunk),
                                   static_cast<__make_signed(Count)>(1));
}

/// Narrows the bounds, which include their ends, to the first chunk.
template <class Count>
INLINED void narrowBounds(Deal<Count> deal, int32_t *hasLast, Count *lower, Count *upper,
                          Count *stride) {
  *hasLast = deal.hasLast;
  *lower += deal.first;
  *upper = *lower + deal.size - 1;
  *stride = deal.stride;
}

/// The link has fused the two loops of `distribute parallel for`. A team's chunks are then as long
/// as its region has threads, which `distribute` is asked for as the region is.  The inner loop is
/// given all iterations.
template <class Count> INLINED bool isFused(Count increment) { return increment == 0; }

template <class Count>
INLINED Deal<Count> dealToTeams(Schedule schedule, Count trips, Count increment, Count chunk) {
  Deal<Count> deal =
      isFused(increment) ? dealSmallChunks<Count>(trips, teamSizeFor(chunk), shareOfTeam())
      : schedule.kind == Schedule::allThreadsInTurn
          ? dealChunks<Count>(trips, 1, shareOfAllThreads())
      : schedule.kind == Schedule::teamChunks ? dealChunks(trips, validChunk(chunk), shareOfTeam())
                                              : dealBlocks(trips, shareOfTeam());
  // Among very many teams, a start far past the end would look negative.
  deal.first = __builtin_elementwise_min(deal.first, trips);
  return deal;
}

template <class Count>
INLINED Deal<Count> dealStatic(Schedule schedule, Count trips, Count increment, Count chunk) {
  if (isFused(increment))
    return dealSmallChunks<Count>(trips, 1, shareOfAllThreads());
  if (schedule.kind >= Schedule::teamChunks && schedule.kind <= Schedule::allThreadsInTurn)
    return dealToTeams(schedule, trips, increment, chunk);
  if (currentTask().isInDoacrossLoop)
    return dealAllToFirst(trips, shareOfThread());
  return schedule.kind == Schedule::staticBlocks
             ? dealBlocks(trips, shareOfThread())
             : dealChunks(trips, validChunk(chunk), shareOfThread());
}

/// The chunks of a dynamic loop that a thread has yet to ask for. The link makes room for it on the
/// caller's stack, and passes it in place of the source location.
template <class Count> struct Chunks {
  Count first, last, size, stride;
  bool areLeft, hasRounds;
  Count roundsLeft;
  uint32_t roundsUntilOwn;
};

template <class Count>
INLINED Chunks<Count> findChunks(Schedule schedule, Count lower, Count upper, Count chunk) {
  Task task = currentTask();
  bool hasBlocks = schedule.kind == Schedule::staticBlocks;
  if (schedule.kind == Schedule::atRunTime || schedule.kind == Schedule::simdAtRunTime) {
    chunk = task.settings.chunk;
    hasBlocks = chunk == 0;
  }
  Count trips = upper - lower + 1;
  Share share = shareOfThread();
  bool isSerial = schedule.isOrdered || task.isInDoacrossLoop;
  bool hasRounds = isSerial && schedule.mayBeStatic();
  Deal<Count> deal = isSerial && !hasRounds ? dealAllToFirst(trips, share)
                     : hasBlocks            ? dealBlocks(trips, share)
                                            : dealChunks(trips, validChunk(chunk), share);
  Count rounds = hasBlocks ? __builtin_elementwise_min(trips, Count(share.count))
                           : (trips - 1) / validChunk(chunk) + 1;
  return {lower + deal.first, upper,     deal.size,          deal.stride,
          deal.first < trips, hasRounds, trips ? rounds : 0, share.number};
}

template <class Count>
INLINED bool takeChunk(Chunks<Count> &chunks, int32_t *isLast, Count *lower, Count *upper,
                       Count *stride) {
  if (!chunks.areLeft)
    return false;
  Count beyondFirst = chunks.last - chunks.first;
  *isLast = beyondFirst < chunks.size;
  *lower = chunks.first;
  *upper = chunks.first + __builtin_elementwise_min(beyondFirst, chunks.size - 1);
  *stride = 1;
  chunks.areLeft = beyondFirst >= chunks.stride;
  chunks.first += chunks.stride;
  return true;
}

template <class Count>
INLINED bool takeChunkOrWait(Chunks<Count> &chunks, int32_t *isLast, Count *lower, Count *upper,
                             Count *stride) {
  if (!chunks.hasRounds)
    return takeChunk(chunks, isLast, lower, upper, stride);
  if (chunks.roundsLeft == 0)
    return false;
  --chunks.roundsLeft;
  waitForTeam();
  *lower = *stride = 1;
  *upper = 0;
  if (chunks.roundsUntilOwn-- == 0) {
    takeChunk(chunks, isLast, lower, upper, stride);
    chunks.roundsUntilOwn = teamSize() - 1;
  }
  return true;
}

/// Flang's loops pass their body. A chunk of 0 leaves the choice to the runtime.
template <class Count> using Body = void (*)(Count iteration, void *captures);

template <class Count, class Visit>
INLINED void forEachChunk(Count trips, Count chunk, Share share, Visit visit) {
  if (trips == 0)
    return;
  Deal<Count> deal = dealChunks(trips, validChunk(chunk), share);
  for (Count first = deal.first; first < trips; first += deal.stride) {
    visit(first, __builtin_elementwise_min(deal.size, trips - first));
    if (trips - first <= deal.stride)
      break;
  }
}

template <class Count>
INLINED void runShare(Body<Count> body, void *captures, Count start, Count trips, Count chunk,
                      Share share) {
  forEachChunk(trips, chunk, share, [&] [[gnu::always_inline]] (Count first, Count size) {
    for (Count i = 0; i < size; ++i)
      body(start + first + i, captures);
  });
}

template <class Count>
INLINED void runOnAllThreads(Body<Count> body, void *captures, Count trips, Count teamChunk,
                             Count threadChunk) {
  if (teamChunk == 0)
    return runShare<Count>(body, captures, 0, trips, threadChunk, shareOfAllThreads());
  forEachChunk(trips, teamChunk, shareOfTeam(),
               [&] [[gnu::always_inline]] (Count first, Count size) {
                 runShare(body, captures, first, size, threadChunk, shareOfThread());
               });
}

} // namespace

// Unsigned arithmetic serves signed counters too. Flang puts no barrier after a loop that it hands
// over, so the runtime does.
#define LOOP_ENTRIES(suffix, Count)                                                                \
  ENTRY void __kmpc_for_static_init_##suffix(Location *, int32_t, int32_t schedule,                \
                                             int32_t *hasLast, Count *lower, Count *upper,         \
                                             Count *stride, Count increment, Count chunk) {        \
    narrowBounds(dealStatic<Count>(Schedule(schedule), *upper - *lower + 1, increment, chunk),     \
                 hasLast, lower, upper, stride);                                                   \
  }                                                                                                \
  ENTRY void __kmpc_distribute_static_init_##suffix(Location *, int32_t, int32_t schedule,         \
                                                    int32_t *hasLast, Count *lower, Count *upper,  \
                                                    Count *stride, Count increment, Count chunk) { \
    narrowBounds(dealToTeams<Count>(Schedule(schedule), *upper - *lower + 1, increment, chunk),    \
                 hasLast, lower, upper, stride);                                                   \
  }                                                                                                \
  ENTRY void __kmpc_dispatch_init_##suffix(Chunks<Count> &chunks, int32_t, int32_t schedule,       \
                                           Count lower, Count upper, Count, Count chunk) {         \
    chunks = findChunks(Schedule(schedule), lower, upper, chunk);                                  \
  }                                                                                                \
  ENTRY int32_t __kmpc_dispatch_next_##suffix(Chunks<Count> &chunks, int32_t, int32_t *isLast,     \
                                              Count *lower, Count *upper, Count *stride) {         \
    return takeChunkOrWait(chunks, isLast, lower, upper, stride);                                  \
  }                                                                                                \
  ENTRY void __kmpc_dispatch_fini_##suffix(Location *, int32_t) {}                                 \
  ENTRY [[gnu::always_inline]] void __kmpc_for_static_loop_##suffix(                               \
      Location *, Body<Count> body, void *captures, Count trips, Count,                            \
      Count chunk LOOP_OPTIONS) {                                                                  \
    runShare<Count>(body, captures, 0, trips, chunk, shareOfThread());                             \
    waitForTeam();                                                                                 \
  }                                                                                                \
  ENTRY [[gnu::always_inline]] void __kmpc_distribute_static_loop_##suffix(                        \
      Location *, Body<Count> body, void *captures, Count trips, Count chunk LOOP_OPTIONS) {       \
    runShare<Count>(body, captures, 0, trips, chunk, shareOfTeam());                               \
  }                                                                                                \
  ENTRY [[gnu::always_inline]] void __kmpc_distribute_for_static_loop_##suffix(                    \
      Location *, Body<Count> body, void *captures, Count trips, Count, Count teamChunk,           \
      Count threadChunk LOOP_OPTIONS) {                                                            \
    runOnAllThreads(body, captures, trips, teamChunk, threadChunk);                                \
  }

LOOP_ENTRIES(4, uint32_t)
LOOP_ENTRIES(4u, uint32_t)
LOOP_ENTRIES(8, uint64_t)
LOOP_ENTRIES(8u, uint64_t)

ENTRY void __kmpc_for_static_fini(Location *, int32_t) {}
ENTRY void __kmpc_distribute_static_fini(Location *, int32_t) {}
ENTRY void __kmpc_dispatch_deinit(Location *, int32_t) {}

ENTRY void __kmpc_ordered(Location *, int32_t) {}
ENTRY void __kmpc_end_ordered(Location *, int32_t) {}

ENTRY void __kmpc_doacross_init(Location *, int32_t, int32_t, void *) {
  ownTask().isInDoacrossLoop = true;
}
ENTRY void __kmpc_doacross_fini(Location *, int32_t) { ownTask().isInDoacrossLoop = false; }
ENTRY void __kmpc_doacross_wait(Location *, int32_t, int64_t *) {}
ENTRY void __kmpc_doacross_post(Location *, int32_t, int64_t *) {}
