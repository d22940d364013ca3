// The routines of LLVM's <ompx.h>, for kernels that are written as in CUDA.
#include "embedded/openmp/Team.h"

namespace {

template <class Value> INLINED Value shuffleDown(Value value, uint32_t distance, uint32_t width) {
  uint32_t source = gpu::lane() % width + distance < width ? gpu::lane() + distance : gpu::lane();
  uint32_t words[sizeof value / sizeof(uint32_t)];
  __builtin_memcpy(words, &value, sizeof value);
  bool isOutOfReach = gpu::readInOwnHalf(gpu::lane(), source) != source;
  for (uint32_t &word : words) {
    uint32_t fetched = gpu::readInOwnHalf(word, source);
    for (uint64_t left = lanesWhere(isOutOfReach); left; left &= left - 1) {
      uint32_t reader = __builtin_ctzl(left);
      uint32_t far = gpu::readFromLane(word, gpu::readFromLane(source, reader));
      fetched = gpu::lane() == reader ? far : fetched;
    }
    word = fetched;
  }
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

} // namespace

ROUTINE int ompx_thread_id(int axis) { return gpu::thread(axis); }
ROUTINE int ompx_block_id(int axis) { return gpu::team(axis); }
ROUTINE int ompx_block_dim(int axis) { return workGroupSize(axis); }
ROUTINE int ompx_grid_dim(int axis) { return teamCount(axis); }

ROUTINE void ompx_sync_block(int) { gpu::syncWorkGroup(); }
ROUTINE void ompx_sync_block_acq_rel() { gpu::syncWorkGroup(); }
ROUTINE void ompx_sync_block_divergent(int) { gpu::syncWorkGroup(); }

ROUTINE uint64_t ompx_ballot_sync(uint64_t lanes, int vote) { return lanes & lanesWhere(vote); }

#define SHUFFLE(suffix, Value)                                                                     \
  ROUTINE Value ompx_shfl_down_sync_##suffix(uint64_t, Value value, uint32_t distance,             \
                                             int width) {                                          \
    return shuffleDown(value, distance, width);                                                    \
  }
SHUFFLE(i, int)
SHUFFLE(f, float)
SHUFFLE(l, long)
SHUFFLE(d, double)
