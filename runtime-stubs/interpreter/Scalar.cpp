// The scalar ALU. Each operation is a function of SCC and up to three values.

#include "runtime-stubs/interpreter/Syntax.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

using Function = uint64_t (*)(bool &scc, uint64_t a, uint64_t b);

struct Operation {
  Function function;
  std::array<Type, 2> sources;
  /// Whether SCC afterwards says that the result is not zero.
  bool testsResult;
};

class ScalarTable {
public:
  ScalarTable();
  const Operation *find(const Twine &name) const {
    auto found = operations.find(name.str());
    return found == operations.end() ? nullptr : &found->second;
  }

private:
  /// An operation with one source is given it twice.
  template <class F, class R, class A, class B>
  static Operation describe(R (F::*)(bool &, A, B) const, bool testsResult) {
    return {[](bool &scc, uint64_t a, uint64_t b) -> uint64_t { return F()(scc, A(a), B(b)); },
            {typeOf<A>(), typeOf<B>()},
            testsResult};
  }
  template <class F, class R, class A, class B>
  static Operation describe(R (F::*)(A, B) const, bool testsResult) {
    return {[](bool &, uint64_t a, uint64_t b) -> uint64_t { return F()(A(a), B(b)); },
            {typeOf<A>(), typeOf<B>()},
            testsResult};
  }
  template <class F, class R, class A>
  static Operation describe(R (F::*)(A) const, bool testsResult) {
    return {[](bool &, uint64_t, uint64_t a) -> uint64_t { return F()(A(a)); },
            {typeOf<A>(), typeOf<A>()},
            testsResult};
  }

  [[gnu::noinline]] void insert(const Twine &name, const Operation &operation) {
    operations[name.str()] = operation;
  }
  template <class F> void add(const Twine &name, F) {
    insert(name, describe(&F::operator(), false));
  }
  template <class F> void addTesting(const Twine &name, F) {
    insert(name, describe(&F::operator(), true));
  }

  void addRdnaNames();
  void addArithmetic();
  template <unsigned Shift> void addShiftedSum();
  template <class T> void addOrdering(const char *suffix);
  template <class T> void addLogic(const char *width);
  template <class T> void addBitOperations(const char *width);

  StringMap<Operation> operations;
};

uint32_t withCarry(bool &scc, uint64_t exact) {
  scc = exact >> 32;
  return exact;
}

uint32_t withOverflow(bool &scc, int64_t exact) {
  scc = exact != int32_t(exact);
  return exact;
}

/// Puts `mark`, `stride` bits apart, for each group of four bits that is not all zero.
template <class T> T anyInQuads(T value, unsigned stride, T mark) {
  T result = 0;
  for (unsigned quad = 0; quad < 2 * sizeof(T); ++quad)
    result |= (value >> 4 * quad & 15) ? mark << stride * quad : 0;
  return result;
}

template <unsigned Shift> void ScalarTable::addShiftedSum() {
  add("lshl" + Twine(Shift) + "_add_u32",
      [](bool &scc, uint32_t a, uint32_t b) { return withCarry(scc, (uint64_t(a) << Shift) + b); });
}

void ScalarTable::addArithmetic() {
  add("add_u32", [](bool &scc, uint32_t a, uint32_t b) { return withCarry(scc, uint64_t(a) + b); });
  add("sub_u32", [](bool &scc, uint32_t a, uint32_t b) { return withCarry(scc, uint64_t(a) - b); });
  add("addc_u32",
      [](bool &scc, uint32_t a, uint32_t b) { return withCarry(scc, uint64_t(a) + b + scc); });
  add("subb_u32",
      [](bool &scc, uint32_t a, uint32_t b) { return withCarry(scc, uint64_t(a) - b - scc); });
  add("add_i32", [](bool &scc, int32_t a, int32_t b) { return withOverflow(scc, int64_t(a) + b); });
  add("sub_i32", [](bool &scc, int32_t a, int32_t b) { return withOverflow(scc, int64_t(a) - b); });
  add("mul_i32", [](uint32_t a, uint32_t b) { return a * b; });
  add("mul_hi_u32", [](uint32_t a, uint32_t b) { return uint64_t(a) * b >> 32; });
  add("mul_hi_i32", [](int32_t a, int32_t b) { return int64_t(a) * b >> 32; });
  addTesting("abs_i32", [](int32_t a) { return std::abs(int64_t(a)); });
  addTesting("absdiff_i32",
             [](uint32_t a, uint32_t b) { return std::abs(int64_t(int32_t(a - b))); });
  addShiftedSum<1>();
  addShiftedSum<2>();
  addShiftedSum<3>();
  addShiftedSum<4>();
}

template <class T> void ScalarTable::addOrdering(const char *suffix) {
  add(Twine("min_") + suffix, [](bool &scc, T a, T b) {
    scc = a < b;
    return std::min(a, b);
  });
  add(Twine("max_") + suffix, [](bool &scc, T a, T b) {
    scc = a > b;
    return std::max(a, b);
  });
}

template <class T> void ScalarTable::addLogic(const char *width) {
  addTesting(Twine("and_b") + width, [](T a, T b) { return a & b; });
  addTesting(Twine("or_b") + width, [](T a, T b) { return a | b; });
  addTesting(Twine("xor_b") + width, [](T a, T b) { return a ^ b; });
  addTesting(Twine("andn1_b") + width, [](T a, T b) { return ~a & b; });
  addTesting(Twine("andn2_b") + width, [](T a, T b) { return a & ~b; });
  addTesting(Twine("orn1_b") + width, [](T a, T b) { return ~a | b; });
  addTesting(Twine("orn2_b") + width, [](T a, T b) { return a | ~b; });
  addTesting(Twine("nand_b") + width, [](T a, T b) { return ~(a & b); });
  addTesting(Twine("nor_b") + width, [](T a, T b) { return ~(a | b); });
  addTesting(Twine("xnor_b") + width, [](T a, T b) { return ~(a ^ b); });
  addTesting(Twine("not_b") + width, [](T a) { return ~a; });
  add(Twine("mov_b") + width, [](T a) { return a; });
  add(Twine("cselect_b") + width, [](bool &scc, T a, T b) { return scc ? a : b; });
  add(Twine("cmov_b") + width, [](bool &scc, T old, T a) { return scc ? a : old; });
}

template <class T> void ScalarTable::addBitOperations(const char *width) {
  using Signed = std::make_signed_t<T>;
  addTesting(Twine("lshl_b") + width, [](T a, uint32_t n) { return a << shiftCount<T>(n); });
  addTesting(Twine("lshr_b") + width, [](T a, uint32_t n) { return a >> shiftCount<T>(n); });
  addTesting(Twine("ashr_i") + width, [](Signed a, uint32_t n) { return a >> shiftCount<T>(n); });
  addTesting(Twine("bfe_u") + width,
             [](T a, uint32_t field) { return extractField(a, field, field >> 16 & 127); });
  addTesting(Twine("bfe_i") + width,
             [](Signed a, uint32_t field) { return extractField(a, field, field >> 16 & 127); });
  add(Twine("bfm_b") + width, [](uint32_t n, uint32_t at) { return bitFieldMask<T>(n, at); });
  add(Twine("brev_b") + width, [](T a) { return reverseBits(a); });
  addTesting(Twine("bcnt0_i32_b") + width, [](T a) { return std::popcount(T(~a)); });
  addTesting(Twine("bcnt1_i32_b") + width, [](T a) { return std::popcount(a); });
  add(Twine("ff0_i32_b") + width, [](T a) { return lowestSetBit(T(~a)); });
  add(Twine("ff1_i32_b") + width, [](T a) { return lowestSetBit(a); });
  add(Twine("flbit_i32_b") + width, [](T a) { return leadingZeros(a); });
  add(sizeof(T) == 4 ? "flbit_i32" : "flbit_i32_i64", [](Signed a) { return leadingSignBits(a); });
  add(Twine("bitset0_b") + width, [](T old, uint32_t n) { return old & ~bitFieldMask<T>(1, n); });
  add(Twine("bitset1_b") + width, [](T old, uint32_t n) { return old | bitFieldMask<T>(1, n); });
  addTesting(Twine("bitcmp0_b") + width,
             [](T a, uint32_t n) { return ~a & bitFieldMask<T>(1, n); });
  addTesting(Twine("bitcmp1_b") + width, [](T a, uint32_t n) { return a & bitFieldMask<T>(1, n); });
  addTesting(Twine("wqm_b") + width, [](T a) { return anyInQuads<T>(a, 4, 15); });
  addTesting(Twine("quadmask_b") + width, [](T a) { return anyInQuads<T>(a, 1, 1); });
}

void ScalarTable::addRdnaNames() {
  auto alias = [&](const Twine &name, const Twine &existing) {
    insert(name, Operation(*find(existing)));
  };
  for (StringRef width : {"32", "64"}) {
    alias("and_not0_b" + width, "andn1_b" + width);
    alias("and_not1_b" + width, "andn2_b" + width);
    alias("or_not0_b" + width, "orn1_b" + width);
    alias("or_not1_b" + width, "orn2_b" + width);
    alias("ctz_i32_b" + width, "ff1_i32_b" + width);
    alias("clz_i32_u" + width, "flbit_i32_b" + width);
  }
  alias("cls_i32", "flbit_i32");
  alias("cls_i32_i64", "flbit_i32_i64");
}

ScalarTable::ScalarTable() {
  addArithmetic();
  addOrdering<int32_t>("i32");
  addOrdering<uint32_t>("u32");
  addLogic<uint32_t>("32");
  addLogic<uint64_t>("64");
  addBitOperations<uint32_t>("32");
  addBitOperations<uint64_t>("64");
  add("sext_i32_i8", [](int32_t a) { return extractField(a, 0, 8); });
  add("sext_i32_i16", [](int32_t a) { return extractField(a, 0, 16); });
  add("pack_ll_b32_b16", [](uint32_t a, uint32_t b) { return (a & 0xffff) | b << 16; });
  add("pack_lh_b32_b16", [](uint32_t a, uint32_t b) { return (a & 0xffff) | (b & 0xffff0000); });
  add("pack_hl_b32_b16", [](uint32_t a, uint32_t b) { return a >> 16 | b << 16; });
  add("pack_hh_b32_b16", [](uint32_t a, uint32_t b) { return a >> 16 | (b & 0xffff0000); });
  add("bitreplicate_b64_b32", [](uint32_t a) {
    uint64_t doubled = 0;
    for (unsigned bit : LanesOf(a))
      doubled |= uint64_t(3) << 2 * bit;
    return doubled;
  });
  add("relation_i32", [](int32_t a, int32_t b) { return relationOf(a, b); });
  add("relation_u32", [](uint32_t a, uint32_t b) { return relationOf(a, b); });
  add("relation_u64", [](uint64_t a, uint64_t b) { return relationOf(a, b); });
  addRdnaNames();
}

const Operation *findOperation(const Twine &name) {
  // Never destroyed, since kernels still run while the process exits.
  static const ScalarTable &table = *new ScalarTable;
  return table.find(name);
}

/// `s_cmp_lt_i32` and the like; `name` is what follows `s_cmp_`.
Action bindComparison(StringRef name, const Operand &left, const Operand &right) {
  auto [predicateName, type] = name.split('_');
  std::optional<uint32_t> predicate = parsePredicate(predicateName);
  const Operation *relation = findOperation("relation_" + type);
  if (!predicate || !relation)
    return nullptr;
  return [function = relation->function, predicate = *predicate, a = left.as(relation->sources[0]),
          b = right.as(relation->sources[1])](Wave &wave) {
    wave.scc = function(wave.scc, a.read(wave), b.read(wave)) & predicate;
  };
}

/// `s_and_saveexec_b64` and the like: logic on EXEC, whose old or new value is kept.
Action bindExecUpdate(const Twine &logic, bool keepsOld, const Syntax &syntax) {
  const Operation *operation = findOperation(logic);
  if (!operation)
    return nullptr;
  Type type = operation->sources[0];
  Operand exec = {
      .kind = Operand::Kind::Scalar, .index = Exec, .count = uint16_t(1 + isWide(type))};
  return [=, function = operation->function, result = syntax.operands[0],
          source = syntax.operands[1].as(type)](Wave &wave) {
    uint64_t old = exec.read(wave), updated = function(wave.scc, source.read(wave), old);
    result.writeScalar(wave, keepsOld ? old : updated);
    exec.writeScalar(wave, updated);
    wave.scc = updated != 0;
  };
}

/// The last two operands are the sources, so in a form with two the first is also the result.
Action bindOperation(StringRef name, const Syntax &syntax) {
  const Operation *operation = findOperation(name);
  if (!operation)
    return nullptr;
  const auto &operands = syntax.operands;
  return [operation = *operation, hasResult = !name.starts_with("bitcmp"), result = operands[0],
          a = operands[operands.size() - 2].as(operation->sources[0]),
          b = operands.back().as(operation->sources[1])](Wave &wave) {
    uint64_t value = operation.function(wave.scc, a.read(wave), b.read(wave));
    if (hasResult)
      result.writeScalar(wave, value);
    if (operation.testsResult)
      wave.scc = value != 0;
  };
}

} // namespace

Action bindScalar(Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  if (!name.consume_front("s_") || syntax.operands.size() < 2)
    return nullptr;

  // The forms with a `k` are ordinary operations on a 16-bit constant.
  std::string ordinary;
  if (auto [stem, rest] = name.split("k_");
      stem == "mov" || stem == "cmov" || stem == "add" || stem == "mul" || stem == "cmp") {
    uint16_t bits = syntax.immediate16();
    syntax.operands[1] = Operand::constant(rest.ends_with("u32") ? bits : int64_t(int16_t(bits)));
    ordinary = (stem + "_" + (stem.ends_with("mov") ? "b32" : rest)).str();
    name = ordinary;
  }

  if (name.consume_front("cmp_"))
    return bindComparison(name, syntax.operands[0], syntax.operands[1]);
  for (StringRef update : {"_saveexec", "_wrexec"})
    if (auto [logic, width] = name.split(update); !width.empty())
      return bindExecUpdate(logic + width, update == "_saveexec", syntax);
  return bindOperation(name, syntax);
}

} // namespace offlink::stubs
