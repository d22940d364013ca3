#include "device/verify/Opcodes.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

using Flow = Instruction::Flow;
using Space = Access::Space;
using enum Step::Kind;

bool startsWithAny(StringRef name, std::initializer_list<StringLiteral> starts) {
  return any_of(starts, [&](StringRef start) { return name.starts_with(start); });
}

bool containsAny(StringRef name, std::initializer_list<StringLiteral> parts) {
  return any_of(parts, [&](StringRef part) { return name.contains(part); });
}

template <class List> typename List::value_type at(const List &list, size_t index) {
  return index < list.size() ? list[index] : typename List::value_type{};
}

Flow flowOf(StringRef name) {
  constexpr std::pair<StringLiteral, Flow> flows[] = {
      {"S_GETPC_", Flow::ReadPc},        {"S_GET_PC_", Flow::ReadPc},
      {"S_SWAPPC_", Flow::Call},         {"S_SWAP_PC_", Flow::Call},
      {"S_SETPC_", Flow::Jump},          {"S_SET_PC_", Flow::Jump},
      {"S_CALL_", Flow::RelativeCall},   {"S_BRANCH", Flow::Branch},
      {"S_CBRANCH_G_", Flow::Unknown},   {"S_CBRANCH_I_", Flow::Unknown},
      {"S_CBRANCH_JOIN", Flow::Unknown}, {"S_CBRANCH_", Flow::ConditionalBranch},
      {"S_SUBVECTOR_", Flow::Unknown},   {"S_RFE_", Flow::Unknown},
      {"S_ADD_PC_", Flow::Unknown},      {"S_ENDPGM", Flow::End},
      {"S_CODE_END", Flow::End},
  };
  if (name.starts_with("S_"))
    for (auto [start, flow] : flows)
      if (name.starts_with(start))
        return flow;
  return Flow::Next;
}

/// `name` has lost its "S_" or "V_".
Step::Kind kindOf(StringRef name, bool isScalar) {
  constexpr std::pair<StringLiteral, Step::Kind> kinds[] = {
      {"MOV_B32", Copy},        {"MOV_B64", Copy},        {"MOVK_", Copy},
      {"ACCVGPR_", Copy},       {"READFIRSTLANE_", Copy}, {"CSELECT_B", Select},
      {"CNDMASK_B32", Select},  {"ADD_U32", Add},         {"ADD_I32", Add},
      {"ADD_U64", Add},         {"ADDK_", Add},           {"ADD_CO_U32", Add},
      {"ADD_CO_I32", Add},      {"ADD_NC_U32", Add},      {"ADD_NC_U64", Add},
      {"SUB_U32", Subtract},    {"SUB_I32", Subtract},    {"SUB_CO_U32", Subtract},
      {"SUB_CO_I32", Subtract}, {"ADDC_", Index},         {"ADD_CO_CI_", Index},
      {"LSHL_ADD_", Index},     {"MAD_U64_", Index},      {"MAD_I64_", Index},
      {"MAD_CO_", Index},       {"ADD3_", Index},         {"AND_B32", And},
      {"OR_B32", Or},           {"LSHR_B32", ShiftRight}, {"LSHRREV_B32", ShiftRight},
      {"BFE_U32", BitField},    {"READLANE_", ReadLane},  {"WRITELANE_", WriteLane},
  };
  if (containsAny(name, {"_sdwa", "_dpp"}))
    return Compute;
  for (auto [start, kind] : kinds)
    if (name.starts_with(start))
      return kind;
  return isScalar && startsWithAny(name, {"AND", "OR", "XOR", "NAND", "NOR", "XNOR", "NOT"})
             ? Logic
             : Compute;
}

Step makeStep(StringRef name, bool isScalar, Operand result, ArrayRef<Operand> sources) {
  Step step{kindOf(name, isScalar), result, SmallVector<Operand, 3>(sources)};
  // The rules for the other kinds read a fixed number of sources.
  if (step.kind != Compute && step.kind != Logic && step.kind != Index)
    step.sources.resize(step.kind == Copy ? 1 : 2, {Operand::Kind::Untracked});
  if (name.starts_with("LSHRREV") && step.kind == ShiftRight)
    std::swap(step.sources[0], step.sources[1]);
  return step;
}

/// The first half's sources lead the list, and the second half's end it.
void interpretDual(const Opcode &opcode, Instruction &instruction) {
  auto [first, second] = opcode.name.drop_front(strlen("V_DUAL_")).split("_X_");
  auto count = [&](StringRef half) {
    return std::min<size_t>(half.starts_with("MOV") ? 1 : 2, opcode.sources.size());
  };
  ArrayRef<Operand> sources = opcode.sources;
  instruction.steps = {
      makeStep(first, false, at(opcode.results, 0), sources.take_front(count(first))),
      makeStep(second, false, at(opcode.results, 1), sources.take_back(count(second)))};
}

/// Each source's modifier chooses one of its words.
void interpretPackedMove(const Opcode &opcode, Instruction &instruction) {
  constexpr int32_t takesHighWord = 4;
  for (unsigned word : {0, 1})
    instruction.steps.push_back(
        {Copy,
         at(opcode.results, 0).word(word),
         {at(opcode.sources, word).word(at(opcode.fields, word) & takesHighWord ? 1 : 0)}});
}

void interpretArithmetic(const Opcode &opcode, Instruction &instruction) {
  StringRef name = opcode.name;
  if (name.starts_with("V_DUAL_"))
    return interpretDual(opcode, instruction);
  if (name.starts_with("V_PK_MOV_B32"))
    return interpretPackedMove(opcode, instruction);
  SmallVector<Operand, 4> sources = opcode.sources;
  if (startsWithAny(name, {"S_MOVK_", "S_ADDK_"}))
    sources.push_back({.kind = Operand::Kind::Constant, .constant = int16_t(at(opcode.fields, 0))});
  if (!sources.empty() || !opcode.results.empty())
    instruction.steps.push_back(
        makeStep(name.substr(2), name.starts_with("S_"), at(opcode.results, 0), sources));
  for (size_t i = 1; i < opcode.results.size(); ++i)
    instruction.steps.push_back({.result = opcode.results[i]});
}

Space spaceOf(StringRef name) {
  if (name.starts_with("V_"))
    return Space::None;
  if (name.starts_with("DS_"))
    return containsAny(name, {"SWIZZLE", "PERMUTE", "GWS", "APPEND", "CONSUME", "ORDERED", "NOP",
                              "ADDTID", "BVH", "GS_REG", "PARAM", "DIRECT"})
               ? Space::None
               : Space::Lds;
  if (name.starts_with("FLAT_"))
    return Space::Flat;
  if (name.starts_with("SCRATCH_"))
    return Space::Scratch;
  if (startsWithAny(name, {"BUFFER_LOAD", "BUFFER_STORE", "BUFFER_ATOMIC"}))
    return Space::Buffer;
  return startsWithAny(name, {"GLOBAL_", "S_LOAD_", "S_STORE_", "S_ATOMIC_"}) ? Space::Global
                                                                              : Space::None;
}

/// Sorts the sources into the parts of the address and the data. Their order depends on the space.
void assignOperands(const Opcode &opcode, Access &access) {
  SmallVector<Operand, 4> vectors, scalars;
  for (const Operand &source : opcode.sources)
    (source.isVector() ? vectors : scalars).push_back(source);
  StringRef name = opcode.name;
  bool stores = opcode.mayStore && !name.contains("LOAD");
  if (name.starts_with("S_")) {
    if (stores)
      access.stored = {at(scalars, 0)};
    access.base = at(scalars, stores);
    access.index = at(scalars, stores + 1);
  } else if (access.space == Space::Scratch || access.space == Space::Buffer) {
    bool isBuffer = access.space == Space::Buffer;
    if (stores)
      access.stored = {at(vectors, 0)};
    access.resource = isBuffer ? at(scalars, 0) : Operand();
    access.base = at(scalars, isBuffer);
    if (containsAny(name, {"IDXEN", "BOTHEN", "ADDR64"}))
      access.index.kind = Operand::Kind::Untracked;
    else if (isBuffer ? name.contains("OFFEN") : !containsAny(name, {"_SADDR", "_ST_"}))
      access.index = at(vectors, stores);
  } else {
    access.base = at(scalars.empty() ? vectors : scalars, 0);
    access.index = scalars.empty() ? Operand() : at(vectors, 0);
    if (stores && !vectors.empty())
      access.stored.assign(vectors.begin() + 1, vectors.end());
  }
}

void interpretAccess(const Opcode &opcode, Access &access) {
  StringRef name = opcode.name;
  assignOperands(opcode, access);
  access.loaded = at(opcode.results, 0);
  access.offset = at(opcode.fields, 0);
  if (startsWithAny(name, {"GLOBAL_", "SCRATCH_"}))
    access.offset = SignExtend32(access.offset, opcode.generation >= 12   ? 24
                                                : opcode.generation == 10 ? 12
                                                                          : 13);
  if (name.starts_with("S_") && name.contains("_SGPR") && !name.contains("_IMM"))
    access.offset = 0;

  constexpr uint32_t wordBytes = 4;
  Operand data = access.loaded ? access.loaded : at(access.stored, 0);
  if (access.space == Space::Lds && containsAny(name, {"READ2", "WRITE2", "XCHG2", "2ADDR"})) {
    // Two elements, whose offsets are counted in elements.
    access.bytes = name.contains("_B64") ? 2 * wordBytes : wordBytes;
    access.offset = std::max(at(opcode.fields, 0), at(opcode.fields, 1)) * access.bytes *
                    (containsAny(name, {"ST64", "STRIDE64"}) ? 64 : 1);
  } else if (!containsAny(name, {"BYTE", "SHORT", "8_", "16_", "FORMAT"})) {
    access.bytes = data.words * wordBytes;
  }
}

Instruction::Indexing indexingOf(StringRef name) {
  using enum Instruction::Indexing;
  if (name.starts_with("S_SET_GPR_IDX_O"))
    return name.starts_with("S_SET_GPR_IDX_ON") ? On : Off;
  if (!name.substr(2).starts_with("MOVREL"))
    return None;
  return name.substr(2).starts_with("MOVRELS_") ? Read : Write;
}

/// A plain move tells nothing: assembly may set one half of the mask, or both in a wave of 32.
uint8_t maskBitsOf(const Opcode &opcode) {
  if (!opcode.writesExec || !startsWithAny(opcode.name, {"S_AND", "S_OR", "S_XOR"}))
    return 0;
  return opcode.namesExecHigh || opcode.name.contains("_B64") ? 64 : 32;
}

} // namespace

void interpretOpcode(const Opcode &opcode, Instruction &instruction) {
  StringRef name = opcode.name;
  instruction.flow = flowOf(name);
  if (instruction.flow != Flow::Next) {
    instruction.distance = int16_t(at(opcode.fields, 0)) * 4;
    instruction.target = at(opcode.sources, 0);
    for (const Operand &result : opcode.results)
      instruction.steps.push_back({.result = result});
    return;
  }
  instruction.isFiller = startsWithAny(name, {"S_NOP", "S_WAIT", "S_DELAY_ALU", "S_SEXT_I32_I16"});
  instruction.indexing = indexingOf(name);
  instruction.maskBits = maskBitsOf(opcode);
  if (opcode.writesExec)
    instruction.exec = startsWithAny(name, {"S_AND_", "V_CMPX"}) ? Instruction::Exec::Narrowed
                                                                 : Instruction::Exec::Changed;
  instruction.access.space = spaceOf(name);
  if (instruction.access.space != Space::None)
    interpretAccess(opcode, instruction.access);
  else
    interpretArithmetic(opcode, instruction);
}

} // namespace offlink::device::verify
