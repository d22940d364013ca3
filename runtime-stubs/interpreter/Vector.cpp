// Reads a vector ALU instruction's operands and modifiers into a VectorInstruction.

#include "runtime-stubs/interpreter/VectorInstruction.h"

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
  if (name.consume_front("cmp_") || name.consume_front("cmpx_")) {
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
  instruction.flagGoesToExec = name.starts_with("cmpx_");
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

void resolveConstants(VectorInstruction &instruction) {
  for (Source &source : instruction.sources)
    source.operand = source.operand.as(source.widensHalf ? Type::F16 : source.type);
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
  resolveConstants(instruction);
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

/// The 16-bit instructions that are new in gfx9, or were revised for it, leave the other half of
/// their register alone. The older ones clear it.
bool keepsOtherHalf(StringRef name) {
  return name == "add_i16" || name == "sub_i16" ||
         (!name.contains("legacy") && (name.starts_with("mad_") || name.starts_with("fma_") ||
                                       name.starts_with("div_fixup") || name.contains("3_")));
}

void applyHalfSelection(StringRef name, Syntax &syntax, VectorInstruction &instruction) {
  const VectorOperation &operation = *instruction.operation;
  unsigned selects = syntax.takeList("op_sel").value_or(0);
  for (unsigned i = 0; i < operation.sourceCount; ++i)
    if (isNarrow(operation.sources[i]) && (selects >> i & 1))
      instruction.sources[i].field = Field::half(true);
  if (isNarrow(operation.result) && keepsOtherHalf(name)) {
    instruction.resultField = Field::half(selects >> operation.sourceCount & 1);
    instruction.rest = Rest::Preserve;
  }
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

/// A DPP control: the lane that `lane` reads, given the control's number. Rows have 16 lanes.
struct DppControl {
  StringLiteral name;
  int (*sourceLane)(int lane, int n);
};

constexpr int none = LanePermutation::noLane;
constexpr DppControl dppControls[] = {
    {"row_shl", [](int lane, int n) { return lane % 16 + n < 16 ? lane + n : none; }},
    {"row_shr", [](int lane, int n) { return lane % 16 >= n ? lane - n : none; }},
    {"row_ror", [](int lane, int n) { return (lane & ~15) | ((lane - n) & 15); }},
    {"wave_shl", [](int lane, int) { return lane < 63 ? lane + 1 : none; }},
    {"wave_shr", [](int lane, int) { return lane > 0 ? lane - 1 : none; }},
    {"wave_rol", [](int lane, int) { return (lane + 1) & 63; }},
    {"wave_ror", [](int lane, int) { return (lane - 1) & 63; }},
    {"row_mirror", [](int lane, int) { return lane ^ 15; }},
    {"row_half_mirror", [](int lane, int) { return lane ^ 7; }},
    {"row_newbcast", [](int lane, int n) { return (lane & ~15) | n; }},
    {"row_bcast", [](int lane, int n) { return lane > n ? (lane & ~n) - 1 : none; }},
    {"quad_perm", [](int lane, int n) { return (lane & ~3) | (n >> 2 * (lane & 3) & 3); }},
};

std::optional<int> takeDppNumber(Syntax &syntax, StringRef name) {
  if (name == "quad_perm")
    return syntax.takeList(name, 2);
  if (name.ends_with("mirror"))
    return syntax.takeFlag(name) ? std::optional(0) : std::nullopt;
  return syntax.takeNumber(name);
}

void applyDpp(Syntax &syntax, VectorInstruction &instruction) {
  for (const DppControl &control : dppControls) {
    std::optional<int> number = takeDppNumber(syntax, control.name);
    if (!number)
      continue;
    int64_t rows = syntax.takeNumber("row_mask").value_or(15);
    int64_t banks = syntax.takeNumber("bank_mask").value_or(15);
    LanePermutation permutation = {.missingIsZero = syntax.takeFlag("bound_ctrl")};
    for (int lane = 0; lane < int(maxWaveSize); ++lane) {
      permutation.from[lane] = control.sourceLane(lane, *number);
      permutation.writable |= uint64_t(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
    }
    instruction.permutation = permutation;
  }
}

void applyOutputScale(Syntax &syntax, VectorInstruction &instruction) {
  if (Type result = instruction.operation->result; isFloat(result) && result != Type::F16Pair)
    instruction.scale =
        float(syntax.takeNumber("mul").value_or(1)) / float(syntax.takeNumber("div").value_or(1));
}

} // namespace

Action bindVector(Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  if (!name.consume_front("v_"))
    return nullptr;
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
  else if (name.starts_with("dot2_"))
    applyPairSelection(syntax, instruction);
  else
    applyHalfSelection(name, syntax, instruction);
  applySdwa(syntax, instruction);
  applyDpp(syntax, instruction);
  applyOutputScale(syntax, instruction);
  resolveConstants(instruction);
  return instruction.toAction();
}

} // namespace offlink::stubs
