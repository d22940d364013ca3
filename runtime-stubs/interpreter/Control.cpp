// Scalar instructions that steer a wave: branches, calls, barriers, modes, and those with no effect
// on a machine that finishes each instruction before it starts the next.

#include "runtime-stubs/interpreter/Syntax.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/Twine.h"

#include <chrono>

using namespace llvm;

namespace offlink::stubs {
namespace {

bool hasNoEffect(StringRef mnemonic) {
  static constexpr StringLiteral prefixes[] = {
      "s_nop",          "s_waitcnt",      "s_setprio",    "s_wakeup",       "s_icache_inv",
      "s_dcache_",      "s_incperflevel", "s_ttracedata", "s_decperflevel", "s_cbranch_cdbg",
      "buffer_wbinvl1", "buffer_wbl2",    "buffer_invl2", "v_nop",          "ds_nop"};
  return std::any_of(std::begin(prefixes), std::end(prefixes),
                     [&](StringRef prefix) { return mnemonic.starts_with(prefix); });
}

Action bindBranch(Syntax &syntax) {
  int64_t distance = int64_t(int16_t(syntax.immediate16())) * 4;
  StringRef name = syntax.mnemonic;
  if (name == "s_branch")
    return [=](Wave &wave) { wave.pc += distance; };
  if (name == "s_call_b64")
    return [=, link = syntax.operands[0]](Wave &wave) {
      link.writeScalar(wave, wave.pc);
      wave.pc += distance;
    };
  if (name == "s_cbranch_scc0" || name == "s_cbranch_scc1")
    return [=, wanted = name.ends_with("1")](Wave &wave) {
      wave.pc += wave.scc == wanted ? distance : 0;
    };
  if (name.starts_with("s_cbranch_vcc") || name.starts_with("s_cbranch_exec"))
    return [=, mask = name.contains("vcc") ? Vcc : Exec, wanted = name.ends_with("nz")](
               Wave &wave) { wave.pc += (wave.pair(mask) != 0) == wanted ? distance : 0; };
  return nullptr;
}

Action bindJump(Syntax &syntax) {
  if (syntax.operands.empty())
    return nullptr;
  Operand link = syntax.operands.front(), target = syntax.operands.back();
  if (syntax.mnemonic == "s_getpc_b64")
    return [=](Wave &wave) { link.writeScalar(wave, wave.pc); };
  if (syntax.mnemonic == "s_setpc_b64")
    return [=](Wave &wave) { wave.pc = target.read(wave); };
  if (syntax.mnemonic == "s_swappc_b64")
    return [=](Wave &wave) { link.writeScalar(wave, std::exchange(wave.pc, target.read(wave))); };
  return nullptr;
}

Action bindStateChange(Syntax &syntax) {
  constexpr unsigned debugTrap = 3;
  if (syntax.mnemonic == "s_trap" && syntax.immediate16() == debugTrap)
    return [](Wave &) {};
  if (syntax.mnemonic == "s_trap")
    return [](Wave &wave) { wave.stop("the kernel trapped (an abort or a failed assertion)"); };
  // A message to the host is a request to look at memory, which it does between time slices.
  Wave::State state = StringSwitch<Wave::State>(syntax.mnemonic)
                          .Case("s_endpgm", Wave::State::Ended)
                          .Case("s_barrier", Wave::State::AtBarrier)
                          .Case("s_sleep", Wave::State::Sleeping)
                          .Case("s_sendmsg", Wave::State::Sleeping)
                          .Default(Wave::State::Running);
  if (state == Wave::State::Running)
    return nullptr;
  syntax.ignoreModifiers();
  return [=](Wave &wave) { wave.state = state; };
}

Action bindClock(Syntax &syntax) {
  if (syntax.mnemonic != "s_memtime" && syntax.mnemonic != "s_memrealtime")
    return nullptr;
  // The real-time counter ticks at 100 MHz, and the shader clock is given 1 GHz.
  unsigned nanosecondsPerTick = syntax.mnemonic == "s_memtime" ? 1 : 10;
  return [=, result = syntax.operands[0]](Wave &wave) {
    std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
    result.writeScalar(wave, now.count() / nanosecondsPerTick);
    wave.shared->progressed = true;
  };
}

/// Only MODE is modelled. The other registers read as zero: no exception has been raised, and the
/// wave is on the first compute unit.
Action bindHardwareRegister(Syntax &syntax) {
  bool reads = syntax.mnemonic == "s_getreg_b32";
  if (!reads && !syntax.mnemonic.starts_with("s_setreg_"))
    return nullptr;
  syntax.ignoreModifiers();
  constexpr unsigned modeRegister = 1;
  unsigned field = syntax.immediate16(), offset = field >> 6 & 31;
  bool isMode = (field & 63) == modeRegister;
  uint32_t mask = isMode ? bitFieldMask<uint64_t>((field >> 11) + 1, offset) : 0;
  Operand operand = (reads ? syntax.operands.front() : syntax.operands.back()).as(Type::Int32);
  if (reads)
    return [=](Wave &wave) { operand.writeScalar(wave, (wave.mode & mask) >> offset); };
  if (!isMode)
    return nullptr;
  return
      [=](Wave &wave) { wave.mode = (wave.mode & ~mask) | (operand.read(wave) << offset & mask); };
}

/// M0 holds the index in bits 0-7, and in bits 12-15 the operands that it applies to.
Action bindRegisterIndexing(Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  if (!name.consume_front("s_set_gpr_idx_"))
    return nullptr;
  syntax.ignoreModifiers();
  if (name == "off")
    return [](Wave &wave) { wave.mode &= ~IndexVectorRegisters; };
  bool turnsOn = name == "on";
  Operand index = name == "mode" ? Operand() : syntax.operands[0].as(Type::Int32);
  uint32_t applies = (turnsOn ? syntax.immediate16() >> 8 : syntax.immediate16()) << 12;
  uint32_t changed = (name == "mode" ? 0 : 0xff) | (name == "idx" ? 0 : 0xf000);
  return [=](Wave &wave) {
    uint32_t fields = (index.read(wave) & 0xff) | applies;
    wave.scalars[M0] = (wave.scalars[M0] & ~changed) | (fields & changed);
    if (turnsOn)
      wave.mode |= IndexVectorRegisters;
  };
}

/// Moves to or from the scalar register that lies M0 places after the one named.
Action bindRelativeMove(Syntax &syntax) {
  if (!syntax.mnemonic.starts_with("s_movrel"))
    return nullptr;
  bool movesSource = syntax.mnemonic.starts_with("s_movrels");
  Operand result = syntax.operands[0];
  Operand source = syntax.operands[1].as(result.count == 2 ? Type::Unsigned64 : Type::Int32);
  return [=](Wave &wave) {
    Operand to = result, from = source;
    Operand &moved = movesSource ? from : to;
    uint64_t index = uint64_t(moved.index) + wave.scalars[M0];
    if (index + moved.count > wave.shared->allotted.scalars)
      return wave.stop("indexed register s" + Twine(index) + " is beyond the descriptor's count");
    moved.index = index;
    to.writeScalar(wave, from.read(wave));
  };
}

} // namespace

Action bindControl(Syntax &syntax) {
  if (hasNoEffect(syntax.mnemonic)) {
    syntax.ignoreModifiers();
    return [](Wave &) {};
  }
  for (auto *bindGroup : {bindBranch, bindJump, bindStateChange, bindClock, bindHardwareRegister,
                          bindRegisterIndexing, bindRelativeMove})
    if (Action action = bindGroup(syntax))
      return action;
  return nullptr;
}

} // namespace offlink::stubs
