// Instructions that move values between lanes, or that depend on a lane's number.

#include "runtime-stubs/interpreter/Syntax.h"

#include <algorithm>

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
Action bindSingleLane(const Syntax &syntax, const Operand &result, const Operand &a,
                      const Operand &b) {
  StringRef name = syntax.mnemonic;
  unsigned last = syntax.isa.waveSize - 1;
  if (name == "v_readfirstlane_b32")
    return [=](Wave &wave) {
      result.writeScalar(wave, a.readLane(wave, std::countr_zero(wave.exec()) & last));
    };
  if (name == "v_readlane_b32")
    return [=](Wave &wave) { result.writeScalar(wave, a.readLane(wave, b.read(wave) & last)); };
  if (name == "v_writelane_b32")
    return [=](Wave &wave) { wave.vectors[result.index][b.read(wave) & last] = a.read(wave); };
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
  // RDNA treats a wave of 64 as two of 32.
  unsigned reach = syntax.isa.processor->isRdna ? 31 : 63;
  return [=](Wave &wave) {
    Row values = {};
    for (unsigned lane : LanesOf(wave.exec())) {
      unsigned addressed = (lane & ~reach) | ((a.readLane(wave, lane) + offset) / 4 & reach);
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

/// Each lane reads the one that four bits of two scalars choose, in its own row of 16 or the next.
Action bindRowPermutation(Syntax &syntax, const Operand &result, const Operand &data) {
  if (syntax.operands.size() != 4)
    return nullptr;
  unsigned flags = syntax.takeList("op_sel").value_or(0);
  bool readsInactive = flags & 1, missingIsZero = flags & 2;
  return [=, low = syntax.operands[2].as(Type::Int32), high = syntax.operands[3].as(Type::Int32),
          crossing = syntax.mnemonic.contains('x') ? 16 : 0](Wave &wave) {
    uint64_t choices = uint32_t(low.read(wave)) | high.read(wave) << 32;
    Row values = wave.vectors[result.index];
    for (unsigned lane : LanesOf(wave.exec())) {
      unsigned other = ((lane & ~15u) ^ crossing) | (choices >> 4 * (lane & 15) & 15);
      if (readsInactive || (wave.exec() >> other & 1))
        values[lane] = data.readLane(wave, other);
      else if (missingIsZero)
        values[lane] = 0;
    }
    wave.vectors[result.index] = values;
  };
}

/// Does nothing in a wave of 32.
Action bindHalfWaveExchange(const Syntax &syntax, const Operand &result, const Operand &data) {
  if (syntax.isa.waveSize == 32)
    return [](Wave &) {};
  return [=](Wave &wave) {
    Row values = wave.vectors[data.index];
    std::rotate(values.begin(), values.begin() + 32, values.end());
    writeActiveLanes(wave, result, values);
  };
}

Action bindHalfSwap(const Operand &a, const Operand &b) {
  return [=, atA = 16 * a.isHighHalf, atB = 16 * b.isHighHalf](Wave &wave) {
    for (unsigned lane : LanesOf(wave.exec())) {
      uint32_t &first = wave.vectors[a.index][lane], &second = wave.vectors[b.index][lane];
      uint32_t difference = (first >> atA ^ second >> atB) & 0xffff;
      first ^= difference << atA;
      second ^= difference << atB;
    }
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
  if (name == "v_swap_b16")
    return bindHalfSwap(result, a);
  if (name == "v_permlane16_b32" || name == "v_permlanex16_b32")
    return bindRowPermutation(syntax, result, a);
  if (name == "v_permlane64_b32")
    return bindHalfWaveExchange(syntax, result, a);
  if (name.starts_with("ds_"))
    return bindShuffle(syntax, result, a, b);
  return bindSingleLane(syntax, result, a, b);
}

} // namespace offlink::stubs
