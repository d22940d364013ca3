// Reads a memory instruction's name and operands. RDNA 3 has renamed most of them: `dwordx2` is
// `b64` there, `ds_read2st64` is `ds_load_2addr_stride64`, and so on.

#include "runtime-stubs/interpreter/MemoryInstruction.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

using Kind = Addressing::Kind;
using Operation = MemoryInstruction::Operation;

/// From the end of a mnemonic: `dwordx2`, `sbyte_d16_hi`, `b96`, `d16_hi_u8`. No bytes if unknown.
Width parseWidth(StringRef name, const Processor &processor) {
  Width width;
  for (StringRef word : split(name, '_')) {
    unsigned bits = 0;
    if (word == "d16" || word == "hi") {
      width.part = word == "hi" ? Width::HighHalf : Width::LowHalf;
      continue;
    }
    width.isSigned = word == "sbyte" || word == "sshort" || word.starts_with("i");
    if (word.ends_with("byte") || word.ends_with("short"))
      width.bytes = word.ends_with("byte") ? 1 : 2;
    else if (word.consume_front("dword"))
      width.bytes = word.empty() ? 4 : 4 * (word.back() - '0');
    else if (!word.substr(1).getAsInteger(10, bits))
      width.bytes = bits / 8;
    else
      return {};
  }
  if (width.part != Width::Whole && !processor.hasSramEcc)
    width.kept = width.part == Width::HighHalf ? 0xffff : 0xffff0000;
  return width;
}

MemoryInstruction makeAtomic(const Addressing &addressing, Atomic atomic, unsigned first,
                             unsigned second, const Operand &result) {
  return {.operation = Operation::Atomic,
          .width = {atomic.size},
          .transfers = {{addressing, first}},
          .atomic = atomic,
          .secondArgument = second,
          .result = result};
}

std::optional<MemoryInstruction> parseLds(StringRef name, Syntax &syntax) {
  const auto &operands = syntax.operands;
  bool isPacked = name.consume_front("pk_");
  auto [operation, type] = name.split('_');
  bool reads = operation.starts_with("read") || operation == "load";
  bool returns = type.consume_front("rtn_") || reads;
  if (operands.size() < 2)
    return std::nullopt;
  Addressing addressing = {.kind = Kind::Lds,
                           .vectorPart = operands[returns],
                           .offset = int32_t(syntax.takeNumber("offset").value_or(0))};
  unsigned first = operands[reads ? 0 : returns + 1].index, second = operands.back().index;
  if (std::optional<Atomic> atomic =
          isPacked ? Atomic::packedSum(type) : Atomic::forLds(operation, type))
    return makeAtomic(addressing, *atomic, first, second, returns ? operands[0] : Operand());
  if (!reads && !operation.starts_with("write") && operation != "store")
    return std::nullopt;

  bool isPair = type.consume_front("2addr_") || operation.contains('2');
  unsigned stride = type.consume_front("stride64_") || operation.ends_with("st64") ? 64 : 1;
  MemoryInstruction instruction = {reads ? Operation::Load : Operation::Store,
                                   parseWidth(type, *syntax.isa.processor),
                                   {{addressing, first}}};
  if (auto &transfers = instruction.transfers; isPair) {
    unsigned bytes = instruction.width.bytes;
    transfers.push_back({addressing, reads ? first + bytes / 4 : second});
    transfers[0].addressing.offset = syntax.takeNumber("offset0").value_or(0) * bytes * stride;
    transfers[1].addressing.offset = syntax.takeNumber("offset1").value_or(0) * bytes * stride;
  }
  return instruction;
}

struct CacheBits {
  /// On an atomic, this bit asks for the old value instead.
  bool first;
  bool isCoherent;

  explicit CacheBits(Syntax &syntax) : first(syntax.takeFlag("glc") || syntax.takeFlag("sc0")) {
    // With `slc` it only says that the data will not be needed again.
    bool streams = syntax.takeFlag("slc");
    isCoherent = syntax.isa.processor->hasSeveralL2 ? syntax.takeFlag("sc1") : first && !streams;
    for (StringRef hint : {"scc", "dlc", "nt"})
      syntax.takeFlag(hint);
  }
};

/// The flat, global, scratch and buffer families differ only in the order of their operands.
std::optional<MemoryInstruction> parseVectorMemory(Kind kind, StringRef name, Syntax &syntax) {
  auto [operation, type] = name.split('_');
  const auto &operands = syntax.operands;
  CacheBits bits(syntax);
  bool loads = operation == "load", returns = bits.first && operation == "atomic";
  if (operands.size() < (kind == Kind::Buffer ? 4 : 2))
    return std::nullopt;

  Addressing addressing = {.kind = kind,
                           .offset = int32_t(syntax.takeNumber("offset").value_or(0))};
  Operand data = operands[0];
  if (kind != Kind::Flat)
    addressing.scalarPart = operands.back().as(Type::Int32);
  if (kind == Kind::Buffer) {
    addressing.vectorPart = operands[1];
    addressing.resource = operands[2];
    addressing.hasIndex = syntax.takeFlag("idxen");
    addressing.hasVectorOffset = syntax.takeFlag("offen");
  } else {
    addressing.vectorPart = operands[loads || returns];
    data = operands[loads ? 0 : returns + 1];
  }

  if (operation != "atomic")
    return MemoryInstruction{loads ? Operation::Load : Operation::Store,
                             parseWidth(type, *syntax.isa.processor),
                             {{addressing, data.index}},
                             bits.isCoherent};
  std::optional<Atomic> atomic = Atomic::forGlobal(type);
  if (!atomic)
    return std::nullopt;
  return makeAtomic(addressing, *atomic, data.index, data.index + data.count - atomic->size / 4,
                    returns ? operands[0] : Operand());
}

} // namespace

std::optional<MemoryInstruction> MemoryInstruction::parse(Syntax &syntax) {
  auto [family, name] = syntax.mnemonic.split('_');
  std::optional<Kind> kind = StringSwitch<std::optional<Kind>>(family)
                                 .Case("ds", Kind::Lds)
                                 .Case("flat", Kind::Flat)
                                 .Case("global", Kind::Global)
                                 .Case("scratch", Kind::Scratch)
                                 .Case("buffer", Kind::Buffer)
                                 .Default(std::nullopt);
  if (!kind)
    return std::nullopt;
  auto parsed = kind == Kind::Lds ? parseLds(name, syntax) : parseVectorMemory(*kind, name, syntax);
  return parsed && parsed->width.bytes != 0 ? parsed : std::nullopt;
}

std::optional<ScalarLoad> ScalarLoad::parse(Syntax &syntax) {
  if (!syntax.mnemonic.starts_with("s_load_") || syntax.operands.size() != 3)
    return std::nullopt;
  syntax.takeFlag("glc");
  syntax.takeFlag("dlc");
  return ScalarLoad{syntax.operands[0], syntax.operands[1], syntax.operands[2].as(Type::Int32),
                    uint64_t(syntax.takeNumber("offset").value_or(0))};
}

} // namespace offlink::stubs
