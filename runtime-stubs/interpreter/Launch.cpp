#include "runtime-stubs/interpreter/Launch.h"

#include "runtime-stubs/interpreter/Types.h"

#include "llvm/Support/MathExtras.h"

#include <algorithm>

using namespace llvm;

namespace offlink::stubs {
namespace {

/// Scratch has no global address here. This one only shows whether a prologue did its sums.
constexpr uint64_t scratchAddress = 0x5c0000000000;
constexpr uint64_t swizzleEnabled = uint64_t(1) << 63;

/// The properties that ask for a buffer resource and for flat_scratch_init.
constexpr unsigned scratchSetUpInputs = 1 << 0 | 1 << 5;

/// Hands out scalar registers in order.
struct ScalarInputs {
  Wave &wave;
  unsigned next = 0;

  void add(bool enabled, unsigned count, uint64_t value) {
    for (unsigned i = 0; enabled && i < count; ++i)
      wave.scalars[next++] = i < 2 ? value >> 32 * i : 0;
  }
};

void setScalars(Wave &wave, const Launch &launch, const WavePosition &position, unsigned waveCount,
                uint64_t dispatchId) {
  const KernelDescriptor &descriptor = *launch.descriptor;
  auto wants = [&](unsigned bit) { return descriptor.properties >> bit & 1; };
  wave.scalars.fill(poison);
  ScalarInputs inputs = {wave};
  inputs.add(wants(0), 4, scratchAddress | swizzleEnabled);
  inputs.add(wants(1), 2, launch.packet);
  inputs.add(wants(2), 2, launch.queue);
  inputs.add(wants(3), 2, launch.arguments);
  inputs.add(wants(4), 2, dispatchId);
  inputs.add(wants(5), 2, scratchAddress);
  inputs.add(wants(6), 1, launch.scratchSize);
  const auto *preloaded =
      pointerTo<uint32_t>(launch.arguments) + (descriptor.preloadedArguments >> 7);
  for (unsigned i = 0; i < (descriptor.preloadedArguments & 15u); ++i)
    inputs.add(true, 1, preloaded[i]);

  inputs.next = extractField(descriptor.resources2, 1, 5);
  for (unsigned axis = 0; axis < 3; ++axis)
    inputs.add(descriptor.resources2 >> (7 + axis) & 1, 1, position.workgroup[axis]);
  inputs.add(descriptor.resources2 >> 10 & 1, 1, waveCount | uint32_t(position.index == 0) << 31);
  uint32_t scratchOffset = (position.index + 1) << 24;
  bool enablesScratch = descriptor.resources2 & 1;
  bool isSetUp = wave.shared->isa.processor->setsUpScratch;
  inputs.add(enablesScratch && !isSetUp, 1, scratchOffset);
  wave.scratchBase = isSetUp && !enablesScratch ? 0 : scratchAddress + scratchOffset;
}

} // namespace

RegisterCounts KernelDescriptor::registers(const Processor &processor) const {
  if (processor.isRdna)
    return {.scalars = Vcc,
            .vectors = std::min((extractField(resources1, 0, 6) + 1) * (256 / waveSize()),
                                firstAccumulator)};
  // Both kinds of vector register share one allocation, which is cut at the accumulator offset.
  unsigned both = (extractField(resources1, 0, 6) + 1) * 8;
  unsigned vectors = std::min(both, (extractField(resources3, 0, 6) + 1) * 4);
  return {.scalars = (extractField(resources1, 6, 4) + 1) * 8,
          .vectors = vectors,
          .accumulators = std::min(both - vectors, firstAccumulator)};
}

/// The bits are WGP_MODE and TG_SPLIT.
bool KernelDescriptor::spreadsWorkgroup(const Processor &processor) const {
  return processor.isRdna ? resources1 >> 29 & 1 : resources3 >> 16 & 1;
}

Extent Launch::workgroupAt(uint64_t number) const {
  uint64_t row = number / workgroupsAlong(0);
  return {uint32_t(number % workgroupsAlong(0)), uint32_t(row % workgroupsAlong(1)),
          uint32_t(row / workgroupsAlong(1))};
}

Extent Launch::sizeOf(const Extent &workgroup) const {
  Extent size = workgroupSize;
  for (unsigned axis = 0; axis < 3; ++axis)
    size[axis] = std::min(size[axis], gridSize[axis] - workgroup[axis] * size[axis]);
  return size;
}

Error Launch::check(const Processor &processor) const {
  unsigned waveSize = descriptor->waveSize();
  if (waveSize < processor.defaultWaveSize())
    return createStringError(Twine("its descriptor asks for waves of 32, which ") + processor.name +
                             " does not have");
  if (processor.setsUpScratch && (descriptor->properties & scratchSetUpInputs))
    return createStringError(
        Twine("its descriptor asks for registers to set scratch up with, which ") + processor.name +
        " does not provide");
  auto [width, height, depth] = workgroupSize;
  if (uint64_t items = uint64_t(width) * height * depth; items == 0 || items > maxWorkgroupSize)
    return createStringError("a workgroup cannot have " + Twine(items) + " work-items");
  RegisterCounts registers = descriptor->registers(processor);
  // An RDNA workgroup may take both compute units of a pair.
  unsigned simds = processor.simdsPerComputeUnit() *
                   (processor.isRdna && descriptor->spreadsWorkgroup(processor) ? 2 : 1);
  uint64_t perWave = alignTo((registers.vectors + registers.accumulators) * uint64_t(waveSize),
                             processor.registerGranule());
  if (divideCeil(width * height * depth, simds * waveSize) * perWave > processor.registersPerSimd())
    return createStringError("the registers of a workgroup of " + Twine(width * height * depth) +
                             " do not fit a compute unit");
  if (ldsSize > maxLdsSize)
    return createStringError("a workgroup cannot have " + Twine(ldsSize) + " bytes of LDS");
  // The hardware limits the sum over a wave.
  if (scratchSize > maxScratchSize * (maxWaveSize / waveSize))
    return createStringError("a work-item cannot have " + Twine(scratchSize) + " bytes of scratch");
  return Error::success();
}

void setInitialRegisters(Wave &wave, const Launch &launch, const WavePosition &position,
                         uint64_t dispatchId) {
  const KernelDescriptor &descriptor = *launch.descriptor;
  auto [width, height, depth] = position.workgroupSize;
  unsigned items = width * height * depth, waveSize = wave.shared->isa.waveSize;
  setScalars(wave, launch, position, divideCeil(items, waveSize), dispatchId);

  RegisterCounts counts = wave.shared->allotted;
  std::fill_n(wave.vectors[0].data(), counts.vectors * maxWaveSize, poison);
  std::fill_n(wave.vectors[firstAccumulator].data(), counts.accumulators * maxWaveSize, poison);
  unsigned first = position.index * waveSize, lanes = std::min(items - first, waveSize);
  uint32_t wantedIds =
      bitFieldMask<uint64_t>(10 * (extractField(descriptor.resources2, 11, 2) + 1), 0);
  for (unsigned lane = 0, item = first; lane < lanes; ++lane, ++item)
    wave.vectors[0][lane] =
        (item % width | item / width % height << 10 | item / width / height << 20) & wantedIds;
  wave.setPair(Exec, ~uint64_t(0) >> (maxWaveSize - lanes));

  // Rounding and denormals, then DX10 clamping and IEEE mode.
  wave.mode = extractField(descriptor.resources1, 12, 8) |
              extractField(descriptor.resources1, 21, 1) << 8 |
              extractField(descriptor.resources1, 23, 1) << 9;
  wave.scc = false;
  wave.scratchDigest = 0;
  // Firmware that preloads arguments skips the code that is there for firmware that does not.
  constexpr unsigned preloadHeaderBytes = 256;
  wave.pc = addressOf(&descriptor) + descriptor.entryOffset +
            (descriptor.preloadedArguments & 127 ? preloadHeaderBytes : 0);
  wave.state = Wave::State::Running;
}

} // namespace offlink::stubs
