// The constructs of the device runtime, in SPMD and generic kernels with teams of 1, 37, 100 and
// 1,024 threads. Each check counts what went wrong.

// The host takes a wave for 32 threads there, so generic kernels get too few.
// UNSUPPORTED: rdna-wave64
// RUN: %{prepare}
// RUN: export WAYS=sliced RUN_FLAGS="--sanitize --compute-units 304"
// RUN: %{as-openmp} --config=%{build}/share/offlink/compile.cfg -O2 -fopenmp-version=52
// RUN: offlink inspect sliced | grep -c " generic " | grep -x 7
// RUN: grep -c "slice .* compiled: kernel" sliced.log | not grep -x 1
// RUN: timeout 120 offlink run --sanitize --seed 7 ./sliced | diff - expected

//--- checks.h
#pragma once
#include "offload.h"

BEGIN_DEVICE
constexpr int mostThreads = 1024, trips = 150;

/// What a team shares while it runs a check.
struct Board {
  int wrong, count, cells[mostThreads + trips];
  omp_lock_t lock;
  omp_nest_lock_t nestLock;
};

/// OpenMPOpt cannot guard assembly.
inline void keepGeneric() { asm volatile(""); }

inline void expect(Board &board, bool isRight) {
  if (!isRight)
    addAtomically(board.wrong, 1);
}
END_DEVICE

/// The body runs as a parallel region. In a generic kernel, the main thread takes a wave of the
/// work-group.
#define CHECK(name)                                                                                \
  BEGIN_DEVICE static void name##Region(Board &board, int me, int team);                           \
  END_DEVICE unsigned name() {                                                                     \
    unsigned wrong = 0;                                                                            \
    for (int threads : sizes) {                                                                    \
      Board spmd = {}, generic = {};                                                               \
      PRAGMA(omp target parallel num_threads(threads) thread_limit(mostThreads) map(spmd)          \
                 ompx_attribute(__attribute__((amdgpu_flat_work_group_size(1, 1024))))) {          \
        expect(spmd, omp_get_num_threads() == threads);                                            \
        name##Region(spmd, omp_get_thread_num(), threads);                                         \
      }                                                                                            \
      threads = threads == mostThreads ? mostThreads - 64 : threads;                               \
      PRAGMA(omp target teams num_teams(1) thread_limit(960) map(generic)) {                       \
        keepGeneric();                                                                             \
        PRAGMA(omp parallel num_threads(threads)) {                                                \
          expect(generic, omp_get_num_threads() == threads);                                       \
          name##Region(generic, omp_get_thread_num(), threads);                                    \
        }                                                                                          \
      }                                                                                            \
      wrong += spmd.wrong + generic.wrong;                                                         \
    }                                                                                              \
    return wrong;                                                                                  \
  }                                                                                                \
  static void name##Region(Board &board, [[maybe_unused]] int me, [[maybe_unused]] int team)

constexpr int sizes[] = {1, 37, 100, mostThreads};

//--- loops.cpp
#include "checks.h"

CHECK(schedules) {
#define VISIT(...)                                                                                 \
  PRAGMA(omp for __VA_ARGS__)                                                                      \
  for (int i = 0; i < trips; ++i)                                                                  \
    ++board.cells[i];
  VISIT(schedule(static))
  VISIT(schedule(static, 1 << 30))
  VISIT(schedule(dynamic, 7))
  VISIT(schedule(guided))
  omp_set_schedule(omp_sched_static, 0);
  VISIT(schedule(runtime))
#pragma omp for schedule(dynamic) nowait
  for (unsigned long i = 0; i < trips; ++i)
    expect(board, board.cells[i] == 5);
}

CHECK(inOrder) {
#pragma omp for ordered schedule(dynamic)
  for (int i = 0; i < 20; ++i) {
#pragma omp ordered
    expect(board, board.count++ == i);
  }
#pragma omp for ordered schedule(static, 3)
  for (unsigned i = 0; i < 20; ++i) {
#pragma omp ordered
    expect(board, board.count++ == 20 + int(i) &&
                      omp_get_thread_num() == int(i) / 3 % omp_get_num_threads());
  }
#pragma omp for ordered(1)
  for (int i = 1; i < 20; ++i) {
#pragma omp ordered doacross(sink : i - 1)
    board.cells[i] = board.cells[i - 1] + 2;
#pragma omp ordered doacross(source:)
  }
  expect(board, board.cells[19] == 38);
}

BEGIN_DEVICE
int count;
double real;
END_DEVICE

CHECK(reductions) {
#pragma omp single
  count = 0, real = -1;
#pragma omp for reduction(+ : count) reduction(max : real) schedule(static, 1)
  for (int i = 0; i < team; ++i)
    count += i + 1, real = i;
  expect(board, count == team * (team + 1) / 2 && real == team - 1);
}

// More teams than the host gives slots to.
unsigned manyTeams() {
  unsigned long sum = 0;
#pragma omp target teams distribute reduction(+ : sum) num_teams(1100) thread_limit(1)
  for (int i = 0; i < 1100; ++i)
    sum += i;
  return sum;
}

//--- teams.cpp
#include "checks.h"

CHECK(barriers) {
  for (int round = 1; round < 4; ++round) {
    board.cells[me] = round * me;
#pragma omp barrier
    expect(board, board.cells[team - 1 - me] == round * (team - 1 - me));
#pragma omp barrier
  }
  int chosen = me + 5;
#pragma omp single copyprivate(chosen)
  board.count = chosen;
  expect(board, chosen == board.count);
}

CHECK(locks) {
  // Most threads of a large team sit out, as the others take turns.
  bool takesPart = me % 16 < 2;
  if (takesPart) {
    omp_set_lock(&board.lock);
    ++board.cells[0];
    omp_unset_lock(&board.lock);
    while (!omp_test_lock(&board.lock))
      ;
    ++board.cells[0];
    omp_unset_lock(&board.lock);
    omp_set_nest_lock(&board.nestLock);
    omp_set_nest_lock(&board.nestLock);
    omp_unset_nest_lock(&board.nestLock);
    ++board.cells[1];
    omp_unset_nest_lock(&board.nestLock);
    addAtomically(board.count, 1);
  }
#pragma omp barrier
  expect(board, board.cells[0] == 2 * board.count && board.cells[1] == board.count);
}

CHECK(settings) {
  int inherited = omp_get_max_threads();
  if (me % 3 == 0)
    omp_set_num_threads(me + 2);
#pragma omp parallel
  {
    expect(board, omp_get_level() == 2 && omp_get_num_threads() == 1);
    expect(board, omp_get_ancestor_thread_num(1) == me && omp_get_team_size(1) == team);
    omp_set_num_threads(7);
  }
  expect(board, omp_get_max_threads() == (me % 3 == 0 ? me + 2 : inherited));
  expect(board, omp_in_parallel() == (team > 1) && omp_get_thread_num() == me);
}

//--- tasks.cpp
#include "checks.h"

BEGIN_DEVICE
struct Counted {
  int *living;
  explicit Counted(int *living) : living(living) { ++*living; }
  Counted(const Counted &other) : Counted(other.living) {}
  ~Counted() { --*living; }
};
END_DEVICE

CHECK(tasks) {
#pragma omp single
  {
    int sum = 0, last = 0, firsts = 0, isFirst = 1;
#pragma omp taskloop reduction(+ : sum, firsts) lastprivate(last) firstprivate(isFirst) num_tasks(4)
    for (int i = 0; i < 10; ++i)
      sum += i, last = i, firsts += isFirst, isFirst = 0;
    expect(board, sum == 45 && last == 9 && firsts == 4 && !omp_in_final());
    {
      Counted counted(&board.count);
#pragma omp task firstprivate(counted) final(true) untied shared(board) depend(out : sum)
      {
#pragma omp taskyield
        board.cells[0] = omp_in_final() + (*counted.living >= 2);
      }
#pragma omp taskwait depend(in : sum)
    }
    expect(board, board.cells[0] == 2 && board.count == 0 && !omp_in_final());
    omp_event_handle_t event;
#pragma omp task detach(event) shared(sum)
    sum = 3, omp_fulfill_event(event);
#pragma omp taskwait
    expect(board, sum == 3);
  }
}

//--- main.cpp
#include "offload.h"

int main() {
  RUN(schedules);
  RUN(inOrder);
  RUN(reductions);
  RUN(manyTeams);
  RUN(barriers);
  RUN(locks);
  RUN(settings);
  RUN(tasks);
}

//--- expected
// schedules 0
// inOrder 0
// reductions 0
// manyTeams 604450
// barriers 0
// locks 0
// settings 0
// tasks 0
