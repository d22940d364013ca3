#include "runtime-stubs/interpreter/Syntax.h"

#include "llvm/ADT/StringSwitch.h"

#include <algorithm>

using namespace llvm;

namespace offlink::stubs {
namespace {

using Kind = Operand::Kind;

/// Cuts off the text up to the next comma or blank that is not in brackets.
StringRef takeToken(StringRef &text) {
  text = text.ltrim(" \t,");
  size_t length = 0;
  for (int depth = 0; length < text.size(); ++length) {
    char c = text[length];
    depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (depth == 0 && (c == ' ' || c == ','))
      break;
  }
  StringRef token = text.take_front(length);
  text = text.drop_front(length);
  return token;
}

bool unwrap(StringRef &token, StringRef open, StringRef close) {
  return token.ends_with(close) && token.consume_front(open) && token.consume_back(close);
}

std::optional<Operand> parseNamed(StringRef token) {
  bool high = token.consume_back("_hi");
  bool half = high || token.consume_back("_lo");
  unsigned pair = StringSwitch<unsigned>(token)
                      .Case("vcc", Vcc)
                      .Case("exec", Exec)
                      .Case("flat_scratch", FlatScratch)
                      .Case("xnack_mask", XnackMask)
                      .Default(0);
  if (pair)
    return Operand{
        .kind = Kind::Scalar, .index = uint16_t(pair + high), .count = uint16_t(half ? 1 : 2)};
  return StringSwitch<std::optional<Operand>>(token)
      .Case("off", Operand{})
      .Case("null", Operand{})
      .Case("m0", Operand{.kind = Kind::Scalar, .index = M0, .count = 1})
      .Case("src_scc", Operand{.kind = Kind::Scc})
      .Case("src_vccz", Operand{.kind = Kind::VccZero})
      .Case("src_execz", Operand{.kind = Kind::ExecZero})
      .Case("src_shared_base", Operand::constant(sharedAperture))
      .Case("src_shared_limit", Operand::constant(sharedAperture | ~0u))
      .Case("src_private_base", Operand::constant(privateAperture))
      .Case("src_private_limit", Operand::constant(privateAperture | ~0u))
      .Default(std::nullopt);
}

/// `s4`, `v[2:3]`, `a7`, `v1.h`.
std::optional<Operand> parseNumbered(StringRef token) {
  bool scalar = token.consume_front("s");
  bool accumulator = !scalar && token.consume_front("a");
  if (!scalar && !accumulator && !token.consume_front("v"))
    return std::nullopt;
  bool isHighHalf = token.consume_back(".h");
  token.consume_back(".l");
  auto [from, to] = unwrap(token, "[", "]") ? token.split(':') : std::pair(token, token);
  unsigned first = 0, last = 0;
  if (from.getAsInteger(10, first) || to.getAsInteger(10, last))
    return std::nullopt;
  return Operand{.kind = scalar ? Kind::Scalar : Kind::Vector,
                 .isHighHalf = isHighHalf,
                 .index = uint16_t(first + (accumulator ? firstAccumulator : 0)),
                 .count = uint16_t(last - first + 1)};
}

std::optional<Operand> parseNumber(StringRef token) {
  if (uint64_t bits = 0; token.starts_with("0x") && !token.getAsInteger(0, bits))
    return Operand{.kind = Kind::Literal, .value = bits};
  if (int64_t integer = 0; !token.getAsInteger(0, integer))
    return Operand::constant(integer);
  // 1/(2 pi) is printed with too few digits to give back its bits.
  if (token.starts_with("0.15915494"))
    return Operand{.kind = Kind::Real, .value = 0x3fc45f306dc9c882};
  if (double real = 0; token.contains('.') && !token.getAsDouble(real))
    return Operand{.kind = Kind::Real, .value = toBits(real)};
  return std::nullopt;
}

std::optional<Operand> parseOperand(StringRef token) {
  if (std::optional<Operand> number = parseNumber(token))
    return number;
  bool negate = token.consume_front("-") || unwrap(token, "neg(", ")");
  bool absolute = unwrap(token, "|", "|");
  bool signExtend = unwrap(token, "sext(", ")");
  unwrap(token, "lit(", ")");
  for (auto *parse : {parseNamed, parseNumbered, parseNumber})
    if (std::optional<Operand> operand = parse(token)) {
      operand->negate = negate;
      operand->absolute = absolute;
      operand->signExtend = signExtend;
      return operand;
    }
  return std::nullopt;
}

uint64_t realAs(Type type, double real) {
  if (isWide(type))
    return toBits(real);
  return type == Type::F16 || type == Type::F16Pair ? Half(real).bits : toBits(float(real));
}

uint64_t literalAs(Type type, uint64_t bits) {
  if (bits >> 32)
    return bits;
  if (type == Type::F64)
    return bits << 32;
  return type == Type::Signed64 ? uint64_t(int32_t(bits)) : bits;
}

} // namespace

Operand Operand::as(Type type) const {
  if (kind != Kind::Real && kind != Kind::Literal)
    return *this;
  Operand result = *this;
  result.kind = Kind::Constant;
  result.value =
      kind == Kind::Real ? realAs(type, fromBits<double>(value)) : literalAs(type, value);
  return result;
}

bool Operand::readCondition(const Wave &wave) const {
  if (kind == Kind::Scc)
    return wave.scc;
  return (wave.pair(kind == Kind::VccZero ? Vcc : Exec) & wave.shared->isa.allLanes()) == 0;
}

Syntax::Syntax(StringRef text, uint32_t firstWord, Isa isa) : isa(isa), firstWord(firstWord) {
  if (auto [first, second] = text.split(" :: "); !second.empty()) {
    dualHalves = {first, second};
    Syntax x(first, firstWord, isa), y(second, firstWord, isa);
    mnemonic = x.mnemonic;
    operands = x.operands;
    if (!x.operands.empty() && !y.operands.empty()) {
      operands.insert(operands.begin() + 1, y.operands.front());
      operands.append(y.operands.begin() + 1, y.operands.end());
    }
    return;
  }
  mnemonic = takeToken(text);
  for (StringRef encoding : {"_dpp", "_e32", "_e64", "_sdwa"})
    mnemonic.consume_back(encoding);
  for (StringRef token = takeToken(text); !token.empty(); token = takeToken(text)) {
    if (std::optional<Operand> operand = parseOperand(token))
      operands.push_back(*operand);
    else
      modifiers.push_back(token);
  }
}

std::optional<unsigned> Syntax::encodedHalves() const {
  // CDNA's packed encoding lies within that range.
  bool isVop3 = isa.processor->isRdna
                    ? firstWord >> 26 == 0b110101
                    : firstWord >> 26 == 0b110100 && firstWord >> 23 != 0b110100111;
  return isVop3 ? std::optional(firstWord >> 11 & 15) : std::nullopt;
}

RegisterCounts Syntax::registersUsed() const {
  RegisterCounts used;
  auto raise = [](unsigned &count, unsigned to) { count = std::max(count, to); };
  for (const Operand &operand : operands) {
    unsigned end = operand.index + operand.count;
    if (operand.isVector() && operand.index >= firstAccumulator)
      raise(used.accumulators, end - firstAccumulator);
    else if (operand.isVector())
      raise(used.vectors, end);
    else if (operand.index < (isa.processor->isRdna ? Vcc : FlatScratch))
      raise(used.scalars, end);
    else if (operand.index < Vcc + 2 && !isa.processor->isRdna)
      raise(used.specialScalars, Vcc + 2 - (operand.index & ~1u));
  }
  return used;
}

std::optional<StringRef> Syntax::takeText(StringRef name) {
  for (const StringRef &modifier : modifiers)
    if (auto [key, value] = modifier.split(':'); key == name) {
      modifiers.erase(&modifier);
      return value;
    }
  return std::nullopt;
}

std::optional<int64_t> Syntax::takeNumber(StringRef name) {
  int64_t number = 0;
  std::optional<StringRef> text = takeText(name);
  if (text && text->getAsInteger(0, number))
    modifiers.push_back(*text);
  return text ? std::optional(number) : std::nullopt;
}

std::optional<unsigned> Syntax::takeList(StringRef name, unsigned bitsEach) {
  std::optional<StringRef> text = takeText(name);
  if (!text)
    return std::nullopt;
  unsigned packed = 0;
  for (size_t element = 0; 2 * element + 1 < text->size(); ++element)
    packed |= ((*text)[2 * element + 1] - '0') << (element * bitsEach);
  return packed;
}

std::optional<uint32_t> parsePredicate(StringRef name) {
  // In the order of their sets of relations.
  static constexpr StringLiteral names[] = {"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                            "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
  name = name == "ne" ? "lg" : name == "t" ? "tru" : name;
  const auto *found = std::find(std::begin(names), std::end(names), name);
  return found == std::end(names) ? std::nullopt : std::optional<uint32_t>(found - names);
}

} // namespace offlink::stubs
