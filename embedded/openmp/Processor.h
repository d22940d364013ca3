// All that the OpenMP runtime knows of AMDGPU. A thread is a work-item, and a team a work-group.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// A variable of which each team has its own. It starts undefined.
#define TEAM_VARIABLE __attribute__((loader_uninitialized, address_space(3)))
/// Its type, if it is a pointer.
using Address = void *;
#define INLINED [[gnu::always_inline]] inline

/// Clang's own builtins for these need the wave's size, or the processor.
extern "C" uint64_t lanesWhere(bool condition) __asm__("llvm.amdgcn.ballot.i64");
extern "C" uint32_t moveInRow(uint32_t old, uint32_t value, uint32_t pattern, uint32_t rows,
                              uint32_t banks, bool zeroes) __asm__("llvm.amdgcn.update.dpp.i32");

namespace gpu {

constexpr uint32_t mostThreads = 1024, smallestWave = 32, mostWaves = mostThreads / smallestWave;

INLINED uint32_t waveSize() { return __builtin_amdgcn_wavefrontsize(); }
INLINED uint32_t thread() { return __builtin_amdgcn_workitem_id_x(); }
INLINED uint32_t lane() { return thread() & (waveSize() - 1); }
INLINED uint32_t wavesFor(uint32_t threads) { return (threads + waveSize() - 1) / waveSize(); }
INLINED uint32_t wave() { return thread() / waveSize(); }
INLINED uint32_t team() { return __builtin_amdgcn_workgroup_id_x(); }
INLINED uint64_t activeLanes() { return lanesWhere(true); }

INLINED uint32_t thread(int axis) {
  return axis == 0   ? thread()
         : axis == 1 ? __builtin_amdgcn_workitem_id_y()
                     : __builtin_amdgcn_workitem_id_z();
}

INLINED uint32_t team(int axis) {
  return axis == 0   ? team()
         : axis == 1 ? __builtin_amdgcn_workgroup_id_y()
                     : __builtin_amdgcn_workgroup_id_z();
}

/// The start of an HSA dispatch packet.
struct Packet {
  uint16_t header, setup, threads[4];
  uint32_t gridThreads[3];
};
/// The start of a kernel's hidden arguments, from code object version 5 on.
struct HiddenArguments {
  uint32_t teams[3];
  uint16_t threads[3];
};
#define READ_ONLY const __attribute__((address_space(4)))
INLINED READ_ONLY Packet *packet() { return (READ_ONLY Packet *)__builtin_amdgcn_dispatch_ptr(); }
INLINED READ_ONLY HiddenArguments *hiddenArguments() {
  return (READ_ONLY HiddenArguments *)__builtin_amdgcn_implicitarg_ptr();
}

using FlatAddress = const __attribute__((address_space(0))) void *;
INLINED bool isOnStack(const void *address) {
  return __builtin_amdgcn_is_private((FlatAddress)address);
}
INLINED bool isInTeamMemory(const void *address) {
  return __builtin_amdgcn_is_shared((FlatAddress)address);
}
INLINED void pause() { __builtin_amdgcn_s_sleep(2); }
INLINED uint64_t ticks() { return __builtin_readsteadycounter(); }

INLINED void releaseToTeam() { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); }
INLINED void acquireFromTeam() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); }
INLINED void releaseToDevice() { __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent"); }
INLINED void acquireFromDevice() { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent"); }
INLINED void flush() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }

/// It costs no instruction, and keeps the compiler from moving accesses past it.
INLINED void syncWave() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/// Waits for every wave of the work-group that has not ended.
INLINED void syncWorkGroup() {
  releaseToTeam();
  __builtin_amdgcn_s_barrier();
  acquireFromTeam();
}

/// RDNA cannot do this between the halves of a wave of 64.
INLINED uint32_t readInOwnHalf(uint32_t value, uint32_t lane) {
  return __builtin_amdgcn_ds_bpermute(static_cast<int>(lane * sizeof value),
                                      static_cast<int>(value));
}

/// Hides a value from the optimiser.
INLINED uint32_t opaque(uint32_t value) {
  __asm__ volatile("" : "+v"(value));
  return value;
}

/// A row is 16 lanes, all of which must be active.
template <uint32_t distance> INLINED uint32_t readAroundRow(uint32_t value) {
  constexpr uint32_t rotation = 0x120, all = 0xf;
  return moveInRow(0, value, rotation + distance, all, all, true);
}

INLINED uint32_t readInOtherRow(uint32_t value) {
  constexpr int keptLaneBits = 31, flippedLaneBits = 16;
  return __builtin_amdgcn_ds_swizzle(static_cast<int>(value), keptLaneBits | flippedLaneBits << 10);
}

/// All lanes must name the same one.
INLINED uint32_t readFromLane(uint32_t value, uint32_t lane) {
  return __builtin_amdgcn_readlane(static_cast<int>(value), static_cast<int>(lane));
}

// Atomic accesses that order nothing by themselves. They are volatile because OpenMPOpt drops a
// store that only a later launch will read.
enum Scope : uint8_t { inTeam = __MEMORY_SCOPE_WRKGRP, onDevice = __MEMORY_SCOPE_DEVICE };

template <Scope scope, class Word> INLINED auto load(volatile Word *word) {
  return __scoped_atomic_load_n(word, __ATOMIC_RELAXED, scope);
}

template <Scope scope, class Word, class Value>
INLINED void store(volatile Word *word, Value value) {
  __scoped_atomic_store_n(word, value, __ATOMIC_RELAXED, scope);
}

/// Returns the old value.
template <Scope scope, class Word, class Value> INLINED auto add(volatile Word *word, Value value) {
  return __scoped_atomic_fetch_add(word, value, __ATOMIC_RELAXED, scope);
}

/// If it fails, `seen` gets the value that is there.
template <Scope scope, class Word>
INLINED bool replace(volatile Word *word, Word &seen, Word value) {
  return __scoped_atomic_compare_exchange_n(word, &seen, value, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED, scope);
}

} // namespace gpu
