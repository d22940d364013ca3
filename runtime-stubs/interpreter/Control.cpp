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
      "s_nop",          "s_wait",         "s_setprio",
      "s_wakeup",       "s_icache_inv",   "s_dcache_",
      "s_gl1_inv",      "s_incperflevel", "s_ttracedata",
      "s_decperflevel", "s_cbranch_cdbg", "s_delay_alu",
      "s_clause",       "s_version",      "s_set_inst_prefetch_distance",
      "buffer_wbinvl1", "buffer_wbl2",    "buffer_inv",
      "buffer_gl0_inv", "buffer_gl1_inv", "v_nop",
      "v_pipeflush",    "ds_nop"};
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
    return [=, mask = name.contains("vcc") ? Vcc : Exec, lanes = syntax.isa.allLanes(),
            wanted = name.ends_with("nz")](Wave &wave) {
      wave.pc += ((wave.pair(mask) & lanes) != 0) == wanted ? distance : 0;
    };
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

/// The real-time counter ticks at 100 MHz, and the shader clock is given 1 GHz.
uint64_t readClock(Wave &wave, bool isRealTime) {
  std::chrono::nanoseconds now = std::chrono::steady_clock::now().time_since_epoch();
  wave.shared->progressed = true;
  return now.count() / (isRealTime ? 10 : 1);
}

Action bindClock(Syntax &syntax) {
  constexpr uint8_t realTimeMessage = 131;
  bool isRealTime =
      syntax.mnemonic == "s_memrealtime" || (syntax.mnemonic.starts_with("s_sendmsg_rtn_") &&
                                             uint8_t(syntax.immediate16()) == realTimeMessage);
  if (syntax.mnemonic != "s_memtime" && !isRealTime)
    return nullptr;
  syntax.ignoreModifiers();
  return [=, result = syntax.operands[0]](Wave &wave) {
    result.writeScalar(wave, readClock(wave, isRealTime));
  };
}

enum HardwareRegister : uint8_t { Mode = 1, MemoryBases = 15, ShaderCycles = 29 };

/// The others read as zero: no exception has been raised, and the wave is on the first compute
/// unit.
uint32_t readHardwareRegister(Wave &wave, unsigned number) {
  if (number == MemoryBases)
    return sharedAperture >> 32 | privateAperture >> 48;
  if (number == ShaderCycles && wave.shared->isa.processor->isRdna)
    return extractField(readClock(wave, /*isRealTime=*/false), 0, 20);
  return number == Mode ? wave.mode : 0;
}

Action setModeField(uint32_t mask, const Operand &value) {
  return [=, offset = std::countr_zero(mask)](Wave &wave) {
    wave.mode = (wave.mode & ~mask) | (value.read(wave) << offset & mask);
  };
}

/// Only MODE can be written.
Action bindHardwareRegister(Syntax &syntax) {
  unsigned field = syntax.immediate16();
  if (bool rounds = syntax.mnemonic == "s_round_mode"; rounds || syntax.mnemonic == "s_denorm_mode")
    return setModeField(rounds ? RoundingBits : DenormalBits, Operand::constant(field));
  bool reads = syntax.mnemonic == "s_getreg_b32";
  if (!reads && !syntax.mnemonic.starts_with("s_setreg_"))
    return nullptr;
  syntax.ignoreModifiers();
  unsigned number = field & 63, offset = field >> 6 & 31;
  uint32_t mask = bitFieldMask<uint64_t>((field >> 11) + 1, offset);
  Operand operand = (reads ? syntax.operands.front() : syntax.operands.back()).as(Type::Int32);
  if (reads)
    return [=](Wave &wave) {
      operand.writeScalar(wave, (readHardwareRegister(wave, number) & mask) >> offset);
    };
  return number == Mode ? setModeField(mask, operand) : nullptr;
}

} // namespace

Action bindControl(Syntax &syntax) {
  if (hasNoEffect(syntax.mnemonic)) {
    syntax.ignoreModifiers();
    return [](Wave &) {};
  }
  for (auto *bindGroup : {bindBranch, bindJump, bindStateChange, bindClock, bindHardwareRegister})
    if (Action action = bindGroup(syntax))
      return action;
  return nullptr;
}

} // namespace offlink::stubs
