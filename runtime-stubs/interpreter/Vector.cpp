// Reads a vector ALU instruction's operands and modifiers into a VectorInstruction.

#include "runtime-stubs/interpreter/VectorInstruction.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

using Rest = VectorInstruction::Rest;

constexpr uint32_t singleSign = 0x80000000, halfSign = 0x8000;

/// The name of the operation that an instruction performs. A comparison without an operation
/// of its own gets its predicate as one more operand.
std::string operationName(StringRef name, Syntax &syntax) {
  if (VectorTable::find(name))
    return name.str();
  // In these, neg_lo says which sources are signed.
  if (name.contains("_iu"))
    return name.str() + " " + std::to_string(syntax.takeList("neg_lo").value_or(0));
  if (name.consume_front("cmp_") || name.consume_front("cmpx_")) {
    if (std::string plain = "cmp_" + name.str(); VectorTable::find(plain))
      return plain;
    auto [predicateName, type] = name.split('_');
    if (std::optional<uint32_t> predicate = parsePredicate(predicateName)) {
      syntax.operands.push_back(Operand::constant(*predicate));
      return "compare_" + type.str();
    }
  }
  name.consume_front("pk_");
  return name.str();
}

bool selectOperation(StringRef name, Syntax &syntax, VectorInstruction &instruction) {
  std::string key = operationName(name, syntax);
  const VectorOperation *operation = VectorTable::find(key);
  if (!operation)
    return false;
  // On a comparison or a conversion to integer, `clamp` only concerns exceptions.
  if (syntax.takeFlag("clamp")) {
    if (operation->result == Type::F16Pair)
      return false;
    if (isFloat(operation->result))
      instruction.clampsFloat = true;
    else if (!isFloat(operation->sources[0]))
      operation = VectorTable::find(key + " clamp");
  }
  instruction.operation = operation;
  instruction.flagGoesToExec = name.starts_with("cmpx_") && !syntax.isa.processor->isRdna;
  instruction.obeysDenormalMode = !name.contains("class") && !name.starts_with("div_scale");
  return operation;
}

bool assignOperands(const Syntax &syntax, VectorInstruction &instruction) {
  const VectorOperation &operation = *instruction.operation;
  const Operand *next = syntax.operands.begin(), *end = syntax.operands.end();
  size_t resultCount = (operation.result != Type::Mask) + operation.hasFlag;
  size_t total = resultCount + operation.sourceCount;
  // An instruction that accumulates does not name its last source, which is its result.
  bool accumulates = operation.sourceCount == maxSources && syntax.operands.size() + 1 == total;
  if (syntax.operands.size() != total && !accumulates)
    return false;
  if (operation.result != Type::Mask)
    instruction.result = *next++;
  if (operation.hasFlag)
    instruction.flag = *next++;
  for (unsigned i = 0; i < operation.sourceCount; ++i) {
    Source &source = instruction.sources[i];
    source.type = operation.sources[i];
    source.operand = next == end ? instruction.result : *next++;
    uint32_t sign = isNarrow(source.type) ? halfSign : singleSign;
    source.cleared = source.operand.absolute ? sign : 0;
    source.flipped = source.operand.negate ? sign : 0;
  }
  return true;
}

void resolveConstants(StringRef name, VectorInstruction &instruction) {
  for (Source &source : instruction.sources) {
    if (source.operand.kind == Operand::Kind::Real && name.ends_with("bf16") &&
        !isFloat(source.type))
      source.operand = Operand::constant(source.operand.as(Type::F32).value >> 16);
    source.operand = source.operand.as(source.widensHalf ? Type::F16 : source.type);
  }
}

/// Makes a source of a packed instruction stand for one of its two elements.
void selectElement(Source &source, bool high, bool negated) {
  if (isNarrow(source.type)) {
    source.field = Field::half(high);
    source.flipped = negated ? halfSign : 0;
    return;
  }
  source.operand.index += high;
  source.operand.count = 1;
  source.operand.value >>= high ? 32 : 0;
  source.flipped = negated ? singleSign : 0;
}

struct PackedModifiers {
  explicit PackedModifiers(Syntax &syntax, unsigned defaultHighSelects = ~0u)
      : lowSelects(syntax.takeList("op_sel").value_or(0)),
        highSelects(syntax.takeList("op_sel_hi").value_or(defaultHighSelects)),
        lowNegations(syntax.takeList("neg_lo").value_or(0)),
        highNegations(syntax.takeList("neg_hi").value_or(0)) {}

  unsigned lowSelects, highSelects, lowNegations, highNegations;
};

void applyPacking(StringRef name, Syntax &syntax, VectorInstruction &instruction) {
  PackedModifiers modifiers(syntax);
  // RDNA gives both halves of this one its built-in float.
  if (name == "pk_fmac_f16" && syntax.isa.processor->isRdna &&
      instruction.sources[0].operand.kind == Operand::Kind::Real)
    modifiers.highSelects &= ~1u;
  resolveConstants(name, instruction);
  Sources &lower = instruction.sources, &upper = instruction.upperSources.emplace(lower);
  if (name == "pk_mov_b32") {
    upper[0].operand = syntax.operands.back().as(Type::Int32);
    modifiers.highSelects = modifiers.lowSelects >> 1;
  }
  for (unsigned i = 0; i < instruction.operation->sourceCount; ++i) {
    selectElement(lower[i], modifiers.lowSelects >> i & 1, modifiers.lowNegations >> i & 1);
    selectElement(upper[i], modifiers.highSelects >> i & 1, modifiers.highNegations >> i & 1);
  }
}

void applyPairSelection(Syntax &syntax, VectorInstruction &instruction) {
  PackedModifiers modifiers(syntax);
  for (unsigned i = 0; i < 2; ++i) {
    Source &source = instruction.sources[i];
    source.field = Field::half(modifiers.lowSelects >> i & 1);
    source.upperField = Field::half(modifiers.highSelects >> i & 1);
    source.flipped ^= (modifiers.lowNegations >> i & 1) * halfSign |
                      (modifiers.highNegations >> i & 1) * singleSign;
  }
  instruction.sources[2].flipped ^= (modifiers.lowNegations >> 2 & 1) * singleSign;
}

/// In the mixed-precision forms, op_sel_hi says which sources are halves.
void applyMixedPrecision(StringRef name, Syntax &syntax, VectorInstruction &instruction) {
  PackedModifiers modifiers(syntax, 0);
  for (unsigned i = 0; i < maxSources; ++i)
    if (modifiers.highSelects >> i & 1) {
      instruction.sources[i].widensHalf = true;
      instruction.sources[i].field = Field::half(modifiers.lowSelects >> i & 1);
    }
  if (isNarrow(instruction.operation->result)) {
    instruction.resultField = Field::half(name.contains("mixhi"));
    instruction.rest = Rest::Preserve;
  }
}

/// On CDNA, the 16-bit instructions that are new in gfx9, or were revised for it, leave the other
/// half of their register alone. The older ones clear it.
bool keepsOtherHalf(StringRef name, const Processor &processor) {
  return processor.isRdna || name == "add_i16" || name == "sub_i16" || name.ends_with("8_f32") ||
         (!name.contains("legacy") && (name.starts_with("mad_") || name.starts_with("fma_") ||
                                       name.starts_with("div_fixup") || name.contains("3_")));
}

constexpr unsigned resultIsHigh = 1 << maxSources;

/// A bit for each source that is the upper half of its register, and `resultIsHigh`. The encoding
/// is asked where it can be, since LLVM 19 prints op_sel for only some of RDNA's instructions.
unsigned takeHighHalves(Syntax &syntax, const VectorInstruction &instruction) {
  const VectorOperation &operation = *instruction.operation;
  // These have their carry's register in that field.
  if (operation.hasFlag && operation.result != Type::Mask)
    return 0;
  if (std::optional<unsigned> encoded = syntax.encodedHalves()) {
    syntax.takeText("op_sel");
    bool accumulates = syntax.mnemonic == "v_fmac_f16";
    return accumulates ? (*encoded & ~4u) | (*encoded & resultIsHigh) >> 1 : *encoded;
  }
  unsigned halves = instruction.result.isHighHalf ? resultIsHigh : 0;
  for (unsigned i = 0; i < operation.sourceCount; ++i)
    halves |= instruction.sources[i].operand.isHighHalf << i;
  return halves;
}

/// False if it selects half of an operand that has 32 bits.
bool applyHalfSelection(StringRef name, Syntax &syntax, VectorInstruction &instruction) {
  const VectorOperation &operation = *instruction.operation;
  unsigned halves = takeHighHalves(syntax, instruction);
  for (unsigned i = 0; i < operation.sourceCount; ++i) {
    if (!(halves >> i & 1))
      continue;
    if (!isNarrow(operation.sources[i]))
      return false;
    instruction.sources[i].field = Field::half(true);
  }
  if (!isNarrow(operation.result) || !keepsOtherHalf(name, *syntax.isa.processor))
    return !(halves & resultIsHigh);
  instruction.resultField = name.starts_with("cvt_sr_") ? Field{uint8_t(8 * (halves >> 2)), 8}
                                                        : Field::half(halves & resultIsHigh);
  instruction.rest = Rest::Preserve;
  return true;
}

void applySdwa(Syntax &syntax, VectorInstruction &instruction) {
  auto takeField = [&](StringRef name, Field &field) {
    if (std::optional<StringRef> text = syntax.takeText(name); text && *text != "DWORD") {
      field.width = text->starts_with("BYTE") ? 8 : 16;
      field.offset = (text->back() - '0') * field.width;
    }
  };
  takeField("src0_sel", instruction.sources[0].field);
  takeField("src1_sel", instruction.sources[1].field);
  takeField("dst_sel", instruction.resultField);
  if (std::optional<StringRef> unused = syntax.takeText("dst_unused"))
    instruction.rest = StringSwitch<Rest>(*unused)
                           .Case("UNUSED_SEXT", Rest::SignExtend)
                           .Case("UNUSED_PRESERVE", Rest::Preserve)
                           .Default(Rest::Zero);
}

void applyOutputScale(Syntax &syntax, VectorInstruction &instruction) {
  if (Type result = instruction.operation->result; isFloat(result) && result != Type::F16Pair)
    instruction.scale =
        float(syntax.takeNumber("mul").value_or(1)) / float(syntax.takeNumber("div").value_or(1));
}

/// `name` is the mnemonic without its prefix.
Action bindOperation(StringRef name, Syntax &syntax) {
  // RDNA leaves these operands unnamed.
  Operand mask = {.kind = Operand::Kind::Scalar, .count = uint16_t(syntax.isa.waveSize / 32)};
  if (name.starts_with("cmpx_") && syntax.isa.processor->isRdna) {
    mask.index = Exec;
    syntax.operands.insert(syntax.operands.begin(), mask);
  } else if (syntax.mnemonic == "v_dual_cndmask_b32") {
    mask.index = Vcc;
    syntax.operands.push_back(mask);
  }
  VectorInstruction instruction;
  if (!selectOperation(name, syntax, instruction))
    return nullptr;
  // v_pk_mov_b32 is two moves, of which the first is described by the usual rules.
  Syntax usual = syntax;
  if (name == "pk_mov_b32")
    usual.operands.pop_back();
  if (!assignOperands(usual, instruction))
    return nullptr;

  if (name.starts_with("pk_"))
    applyPacking(name, syntax, instruction);
  else if (name.starts_with("fma_mix"))
    applyMixedPrecision(name, syntax, instruction);
  else if (name.starts_with("dot2_") && !isNarrow(instruction.operation->result))
    applyPairSelection(syntax, instruction);
  else if (!applyHalfSelection(name, syntax, instruction))
    return nullptr;
  applySdwa(syntax, instruction);
  instruction.permutation = LanePermutation::parse(syntax);
  applyOutputScale(syntax, instruction);
  resolveConstants(name, instruction);
  return instruction.toAction();
}

/// VOPD: two operations, both of which read their sources before either writes.
Action bindDual(const Syntax &syntax) {
  std::array<Action, 2> halves;
  bool secondReadsFirst = false;
  unsigned firstResult = syntax.operands[0].index;
  for (unsigned i = 0; i < 2; ++i) {
    Syntax half(syntax.dualHalves[i], 0, syntax.isa);
    secondReadsFirst = any_of(half.operands, [&](const Operand &operand) {
      return operand.isVector() && operand.index == firstResult;
    });
    halves[i] = bindOperation(half.mnemonic.substr(StringRef("v_dual_").size()), half);
    if (!halves[i] || half.hasModifiersLeft())
      return nullptr;
  }
  if (!secondReadsFirst)
    return [halves](Wave &wave) {
      halves[0](wave);
      halves[1](wave);
    };
  return [halves, firstResult](Wave &wave) {
    Row other = wave.vectors[firstResult];
    halves[0](wave);
    std::swap(other, wave.vectors[firstResult]);
    halves[1](wave);
    wave.vectors[firstResult] = other;
  };
}

} // namespace

Action bindVector(Syntax &syntax) {
  if (!syntax.dualHalves[0].empty())
    return syntax.isa.waveSize == 32 ? bindDual(syntax) : nullptr;
  StringRef name = syntax.mnemonic;
  return name.consume_front("v_") ? bindOperation(name, syntax) : nullptr;
}

} // namespace offlink::stubs
