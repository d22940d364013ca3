// What a kernel finds in its registers when it starts, as LLVM's AMDGPUUsage defines it.

#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_LAUNCH_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_LAUNCH_H

#include "runtime-stubs/interpreter/Wave.h"

#include "llvm/Support/Error.h"

namespace offlink::stubs {

/// The 64 bytes at a kernel's `.kd` symbol.
struct KernelDescriptor {
  uint32_t ldsSize;
  uint32_t scratchSize;
  uint32_t argumentSize;
  uint32_t reserved0;
  int64_t entryOffset;
  std::array<uint32_t, 5> reserved1;
  uint32_t resources3;
  uint32_t resources1;
  uint32_t resources2;
  uint16_t properties;
  uint16_t preloadedArguments;
  uint32_t reserved2;

  bool hasDynamicStack() const { return properties >> 11 & 1; }
  unsigned waveSize() const { return properties >> 10 & 1 ? 32 : 64; }
  /// Whether the waves of a workgroup may be on several compute units, each with its own cache.
  bool spreadsWorkgroup(const Processor &processor) const;
  RegisterCounts registers(const Processor &processor) const;
};
static_assert(sizeof(KernelDescriptor) == 64);

using Extent = std::array<uint32_t, 3>;

constexpr uint32_t maxLdsSize = 64 << 10;
constexpr uint32_t maxScratchSize = (128 << 10) - 16;
constexpr uint32_t maxWorkgroupSize = 1024;

struct Launch {
  const KernelDescriptor *descriptor;
  /// Both in work-items.
  Extent gridSize, workgroupSize;
  /// Bytes for each workgroup, and for each work-item.
  uint32_t ldsSize, scratchSize;
  uint64_t arguments, packet, queue;
  /// AMD's HIP runtime sets `__constant__` variables with a kernel of its own.
  bool mayWriteConstants;

  uint32_t workgroupsAlong(unsigned axis) const {
    return (uint64_t(gridSize[axis]) + workgroupSize[axis] - 1) / workgroupSize[axis];
  }
  /// Workgroups are numbered along x first.
  Extent workgroupAt(uint64_t number) const;
  /// Less than `workgroupSize` where the grid ends.
  Extent sizeOf(const Extent &workgroup) const;

  /// Fails if the processor could not start it.
  llvm::Error check(const Processor &processor) const;
};

/// A wave's place in its launch.
struct WavePosition {
  Extent workgroup;
  /// Less than the launch's where the grid ends.
  Extent workgroupSize;
  unsigned index;
};

/// Sets the registers that the descriptor asks for, and poisons the others.
void setInitialRegisters(Wave &wave, const Launch &launch, const WavePosition &position,
                         uint64_t dispatchId);

} // namespace offlink::stubs

#endif
