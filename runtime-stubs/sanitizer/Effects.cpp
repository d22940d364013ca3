#include "runtime-stubs/sanitizer/Effects.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

using Kind = Effects::Kind;

/// `s_waitcnt vmcnt(1) lgkmcnt(0)`, or `s_waitcnt_vscnt null, 0x0`.
Wait parseWait(StringRef text, const Syntax &syntax) {
  auto find = [&](StringRef counter) -> std::optional<unsigned> {
    if (syntax.mnemonic.ends_with(counter))
      return syntax.immediate16();
    StringRef rest = text.split(counter.str() + "(").second;
    unsigned count = 0;
    return rest.consumeInteger(10, count) ? std::nullopt : std::optional(count);
  };
  return {find("vmcnt"), find(syntax.isa.processor->countsStoresApart ? "vscnt" : "vmcnt"),
          find("lgkmcnt")};
}

std::optional<CacheControl> parseCacheControl(Syntax syntax) {
  StringRef name = syntax.mnemonic;
  bool reachesDevice = syntax.takeFlag("sc1");
  if (name.starts_with("buffer_wbinvl1"))
    return CacheControl{true, true};
  if (name == "buffer_inv")
    return CacheControl{reachesDevice || syntax.takeFlag("sc0"), reachesDevice};
  if (name == "buffer_gl0_inv" || name == "buffer_gl1_inv")
    return CacheControl{name.contains('0'), name.contains('1')};
  if (name == "buffer_wbl2" || name == "buffer_invl2")
    return CacheControl{.writesBack = reachesDevice};
  return std::nullopt;
}

std::unique_ptr<Comparison> parseComparison(const Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  const auto &operands = syntax.operands;
  if (!name.substr(1).starts_with("_cmp") || operands.size() < 2)
    return nullptr;
  bool isWide = name.ends_with("64");
  Type type = isWide ? Type::Unsigned64 : Type::Int32;
  Operand result = name.starts_with("v_cmpx")
                       ? Operand{.kind = Operand::Kind::Scalar, .index = Exec}
                   : operands.size() > 2 ? operands.front()
                                         : Operand();
  unsigned bytes = syntax.hasModifiersLeft() ? 0 : isWide ? 8 : name.ends_with("16") ? 2 : 4;
  StringRef predicate = name.rsplit('_').first.rsplit('_').second;
  return std::make_unique<Comparison>(
      Comparison{operands[operands.size() - 2].as(type), operands.back().as(type), result, bytes,
                 is_contained({"eq", "ne", "lg", "neq"}, predicate)});
}

Kind kindByName(StringRef name) {
  if (name.starts_with("s_waitcnt"))
    return Kind::Wait;
  if (is_contained({"s_memtime", "s_memrealtime", "ds_append", "ds_consume"}, name) ||
      name.starts_with("s_sendmsg_rtn"))
    return Kind::Reading;
  if (name.starts_with("ds_") && name != "ds_nop")
    return Kind::Shuffle;
  return name.starts_with("s_") ? Kind::Scalar : Kind::Vector;
}

} // namespace

Effects Effects::of(const Code &code, uint64_t pc) {
  std::string text = code.textAt(pc);
  const Syntax syntax(text, code.wordAt(pc), code.isa);
  Effects effects = {.kind = kindByName(syntax.mnemonic),
                     .readsVcc = syntax.mnemonic.starts_with("s_cbranch_vcc"),
                     .isRelative = syntax.mnemonic.contains("_movrel"),
                     .comparison = parseComparison(syntax)};
  bool hasLateResult = effects.kind == Kind::Shuffle || effects.kind == Kind::Reading;
  Syntax remaining = syntax;
  if (std::optional<CacheControl> cache = parseCacheControl(syntax)) {
    effects.kind = Kind::CacheControl;
    effects.cache = *cache;
  } else if (std::optional<ScalarLoad> load = ScalarLoad::parse(remaining)) {
    effects.kind = Kind::ScalarLoad;
    effects.scalarLoad = std::make_unique<ScalarLoad>(*load);
    hasLateResult = true;
  } else if (std::optional<MemoryInstruction> memory = MemoryInstruction::parse(remaining)) {
    effects.kind = Kind::Memory;
    effects.memory = std::make_unique<MemoryInstruction>(*memory);
    hasLateResult = memory->access() == Access::Read || memory->result.isVector();
  } else if (effects.kind == Kind::Wait) {
    effects.wait = parseWait(text, syntax);
  }

  if (hasLateResult)
    effects.late = syntax.operands.front();
  for (const Operand &operand : drop_begin(syntax.operands, hasLateResult))
    if (operand.isVector() || operand.kind == Operand::Kind::Scalar)
      effects.registers.push_back(operand);
  return effects;
}

} // namespace offlink::stubs
