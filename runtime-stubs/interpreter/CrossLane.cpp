// Instructions that move values between lanes, or that depend on a lane's number.

#include "runtime-stubs/interpreter/Syntax.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

void writeActiveLanes(Wave &wave, const Operand &result, const Row &values) {
  for (unsigned lane : LanesOf(wave.exec()))
    wave.vectors[result.index][lane] = values[lane];
}

/// An inactive lane offers zero.
uint32_t offeredBy(const Wave &wave, const Operand &data, unsigned lane) {
  return wave.exec() >> lane & 1 ? data.readLane(wave, lane) : 0;
}

/// These three ignore EXEC.
Action bindSingleLane(StringRef name, const Operand &result, const Operand &a, const Operand &b) {
  if (name == "v_readfirstlane_b32")
    return [=](Wave &wave) {
      result.writeScalar(wave, a.readLane(wave, std::countr_zero(wave.exec()) % maxWaveSize));
    };
  if (name == "v_readlane_b32")
    return
        [=](Wave &wave) { result.writeScalar(wave, a.readLane(wave, b.read(wave) % maxWaveSize)); };
  if (name == "v_writelane_b32")
    return
        [=](Wave &wave) { wave.vectors[result.index][b.read(wave) % maxWaveSize] = a.read(wave); };
  return nullptr;
}

unsigned swizzledLane(unsigned pattern, unsigned lane) {
  if (pattern & 0x8000)
    return (lane & ~3u) | (pattern >> 2 * (lane & 3) & 3);
  return (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
}

Action bindShuffle(Syntax &syntax, const Operand &result, const Operand &a, const Operand &b) {
  unsigned offset = syntax.immediate16();
  // Patterns from 0xc000 on rotate or serve Fourier transforms; only the plain two are modelled.
  bool swizzles = syntax.mnemonic == "ds_swizzle_b32" && offset < 0xc000;
  bool pushes = syntax.mnemonic == "ds_permute_b32";
  if (!swizzles && !pushes && syntax.mnemonic != "ds_bpermute_b32")
    return nullptr;
  syntax.takeText("offset");
  return [=](Wave &wave) {
    Row values = {};
    for (unsigned lane : LanesOf(wave.exec())) {
      unsigned addressed = (a.readLane(wave, lane) + offset) / 4 % maxWaveSize;
      if (swizzles)
        values[lane] = offeredBy(wave, a, swizzledLane(offset, lane));
      else if (pushes)
        values[addressed] = b.readLane(wave, lane);
      else
        values[lane] = offeredBy(wave, b, addressed);
    }
    writeActiveLanes(wave, result, values);
  };
}

} // namespace

Action bindCrossLane(Syntax &syntax) {
  if (syntax.operands.size() < 2)
    return nullptr;
  StringRef name = syntax.mnemonic;
  Operand result = syntax.operands[0];
  Operand a = syntax.operands[1].as(Type::Int32), b = syntax.operands.back().as(Type::Int32);
  if (name.starts_with("v_mbcnt_"))
    return [=, shift = name.contains("_hi_") ? 32 : 0](Wave &wave) {
      for (unsigned lane : LanesOf(wave.exec())) {
        uint32_t lanesBelow = bitFieldMask<uint64_t>(lane, 0) >> shift;
        wave.vectors[result.index][lane] =
            std::popcount(a.readLane(wave, lane) & lanesBelow) + b.readLane(wave, lane);
      }
    };
  if (name == "v_swap_b32")
    return [=](Wave &wave) {
      for (unsigned lane : LanesOf(wave.exec()))
        std::swap(wave.vectors[result.index][lane], wave.vectors[a.index][lane]);
    };
  if (name.starts_with("ds_"))
    return bindShuffle(syntax, result, a, b);
  return bindSingleLane(name, result, a, b);
}

} // namespace offlink::stubs
