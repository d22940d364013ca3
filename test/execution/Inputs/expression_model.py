"""C++ expressions as trees: their types, their text and their values.

A value is a tuple with one number for each element. No compiler takes part in finding it: integers
are Python's, and floating-point results are rounded once from a wider or exact one.
"""
import math
import operator
import struct
from dataclasses import dataclass
from fractions import Fraction
from typing import Callable


class Undefined(Exception):
    """The language leaves the result open for these operands."""


def require(condition):
    if not condition:
        raise Undefined


@dataclass(frozen=True)
class Type:
    kind: str  # "i", "u" or "f"
    bits: int
    count: int = 1

    def __str__(self):
        return f"{self.kind}{self.bits}" + (f"x{self.count}" if self.count > 1 else "")

    def times(self, count):
        return Type(self.kind, self.bits, count)

    @property
    def size(self):
        return self.bits // 8 * (4 if self.count == 3 else self.count)

    @property
    def least(self):
        return -(1 << self.bits - 1) if self.kind == "i" else 0

    @property
    def greatest(self):
        return self.least + (1 << self.bits) - 1

    def wrap(self, number):
        """Reduces an integer, or rounds a float, an integer or a fraction, to this type."""
        if self.kind != "f":
            return (number - self.least) % (1 << self.bits) + self.least
        if number == 0 or (isinstance(number, float) and not math.isfinite(number)):
            return float(number)
        digits, top = {16: (11, 15), 32: (24, 127), 64: (53, 1023)}[self.bits]
        size = abs(Fraction(number))
        exponent = size.numerator.bit_length() - size.denominator.bit_length()
        exponent -= size < Fraction(2) ** exponent
        step = Fraction(2) ** (max(exponent, 1 - top) - digits + 1)
        size = round(size / step) * step
        return (math.inf if size >= 2 << top else float(size)) * (-1 if number < 0 else 1)

    def encode(self, value):
        if self.kind == "f":
            return struct.pack(self.float_format(), *value)
        return b"".join(x.to_bytes(self.bits // 8, "little", signed=x < 0) for x in value)

    def decode(self, data):
        if self.kind == "f":
            return struct.unpack_from(self.float_format(), data)
        step = self.bits // 8
        return tuple(self.wrap(int.from_bytes(data[i * step:][:step], "little"))
                     for i in range(self.count))

    def float_format(self):
        return f"<{self.count}" + {16: "e", 32: "f", 64: "d"}[self.bits]

    def literal(self, value):
        def element(x):
            if self.kind != "f":
                low = f"{x % 2**min(self.bits, 64):#x}ul"
                return low if self.bits <= 64 else f"((u128){(x >> 64) % 2**64:#x}ul << 64 | {low})"
            if math.isfinite(x):
                return x.hex()
            return '__builtin_nan("")' if math.isnan(x) else "-" * (x < 0) + "__builtin_inf()"
        elements = ", ".join(f"({self.times(1)}){element(x)}" for x in value)
        return elements if self.count == 1 else f"{self}{{{elements}}}"


INT = Type("i", 32)


@dataclass(frozen=True)
class Node:
    """An operation of the table below, or else a "constant", whose detail is its value, or an
    "input", whose detail says whether it is uniform, and its offset in a record."""
    operation: str
    type: Type
    operands: tuple = ()
    detail: tuple = ()

    def walk(self):
        yield self
        for operand in self.operands:
            yield from operand.walk()

    def inputs(self):
        return list(dict.fromkeys(node for node in self.walk() if node.operation == "input"))

    def text(self):
        if self.operation == "constant":
            return self.type.literal(self.detail)
        if self.operation == "input":
            return f"{'UNIFORM' if self.detail[0] else 'LANE'}({self.type}, {self.detail[1]})"
        operands = [operand.text() for operand in self.operands]
        form = OPERATIONS[self.operation]
        text = form.vector_text if self.type.count > 1 and form.vector_text else form.text
        return text.format(*operands, T=self.type, all=", ".join(operands),
                           detail=", ".join(map(str, self.detail)))

    def value(self, inputs):
        if self.operation == "constant":
            return self.detail
        if self.operation == "input":
            return inputs[self]
        operands = [operand.value(inputs) for operand in self.operands]
        form = OPERATIONS[self.operation]
        if not form.by_element:
            return form.compute(self, *operands)
        return tuple(self.type.wrap(form.compute(self, *row)) for row in zip(*operands))


@dataclass(frozen=True)
class Operation:
    text: str
    compute: Callable
    # For those whose operands all have the result's type: the kinds of type, and how many operands.
    kinds: str = ""
    arity: int = 0
    vector_text: str = ""
    by_element: bool = True
    takes_vectors: bool = True
    widest: int = 128


def computed_in(node):
    return INT if node.type.bits < 32 and node.type.count == 1 else node.type


def without_overflow(node, result):
    wide = computed_in(node)
    require(wide.kind == "u" or wide.least <= result <= wide.greatest)
    return result


def arithmetic(function):
    return lambda node, *row: (function(*row) if node.type.kind == "f"
                               else without_overflow(node, function(*row)))


def divide(node, a, b):
    if node.type.kind == "f":
        return a / b if b else a * math.copysign(math.inf, b)
    require(b != 0)
    return without_overflow(node, abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1))


def shift(function):
    def compute(node, a, b):
        require(0 <= b < computed_in(node).bits)
        return function(a, b)
    return compute


def extreme(function):
    def compute(node, a, b):
        # Either zero may be taken for the smaller.
        require(a != 0 or b != 0 or repr(a) == repr(b))
        return b if a != a else a if b != b else function(a, b)
    return compute


def saturated(function):
    return lambda node, a, b: max(node.type.least, min(node.type.greatest, function(a, b)))


def overflows(function):
    return lambda node, a, b: int(not node.type.least <= function(a, b) <= node.type.greatest)


def to_whole(function):
    return lambda node, a: math.copysign(function(a), a) if math.isfinite(a) else a


def magnitude(node, a):
    require(node.type.kind == "f" or a != node.type.least)
    return abs(a)


def copy_sign(node, a, b):
    require(b == b)
    return math.copysign(a, b)


def fused(node, a, b, c):
    if not (math.isfinite(a) and math.isfinite(b)) or a == 0 or b == 0:
        return a * b + c
    return Fraction(a) * Fraction(b) + Fraction(c) if math.isfinite(c) else c


def scale(node, a, exponent):
    exponent = max(-3000, min(3000, exponent))
    return Fraction(a) * Fraction(2) ** exponent if a and math.isfinite(a) else a


def convert(node, a):
    if isinstance(a, float) and node.type.kind != "f":
        require(math.isfinite(a) and node.type.least <= int(a) <= node.type.greatest)
        return int(a)
    # Whether an integer beyond a floating-point type's range gives infinity is left open.
    require(isinstance(a, float) or math.isfinite(node.type.wrap(a)))
    return a


def reinterpret(node, a):
    result = node.type.decode(node.operands[0].type.encode(a))
    # A NaN's bits are not fixed.
    require(all(x == x for x in a + result))
    return result


def pick(node, a, index):
    require(0 <= index[0] < len(a))
    return (a[index[0]],)


def rotate(node, a, b):
    return (a << node.type.bits | a) << b % node.type.bits >> node.type.bits


def infix(symbol, compute, kinds="iu"):
    return Operation(f"({{T}})({{0}} {symbol} {{1}})", compute, kinds, 2)


def elementwise(name, compute, kinds, arity, **more):
    return Operation(f"({{T}})__builtin_elementwise_{name}({{all}})", compute, kinds, arity, **more)


def scalar(text, compute, kinds, arity, widest=64):
    return Operation(f"({{T}}){text}", compute, kinds, arity, takes_vectors=False, widest=widest)


def plain(function):
    return lambda node, *row: function(*row)


COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne,
               ">": operator.gt, ">=": operator.ge}
OPERATIONS = {
    "+": infix("+", arithmetic(operator.add), "iuf"),
    "-": infix("-", arithmetic(operator.sub), "iuf"),
    "*": infix("*", arithmetic(operator.mul), "iuf"),
    "/": infix("/", divide, "iuf"),
    "%": infix("%", lambda node, a, b: a - divide(node, a, b) * b),
    "&": infix("&", plain(operator.and_)),
    "|": infix("|", plain(operator.or_)),
    "^": infix("^", plain(operator.xor)),
    "<<": infix("<<", shift(operator.lshift)),
    ">>": infix(">>", shift(operator.rshift)),
    "not": Operation("({T})~{0}", plain(operator.invert), "iu", 1),
    "negate": Operation("({T})-{0}", arithmetic(operator.neg), "iuf", 1),
    "abs": elementwise("abs", magnitude, "if", 1),
    "min": elementwise("min", extreme(min), "iuf", 2),
    "max": elementwise("max", extreme(max), "iuf", 2),
    # Some releases promote the scalar operands of these.
    "add_sat": Operation("saturatedSum<{T}>({all})", saturated(operator.add), "iu", 2,
                         "__builtin_elementwise_add_sat({all})", widest=64),
    "sub_sat": Operation("saturatedDifference<{T}>({all})", saturated(operator.sub), "iu", 2,
                         "__builtin_elementwise_sub_sat({all})", widest=64),
    "add_overflow": scalar("OVERFLOWS(add, {T}, ({0}), ({1}))", overflows(operator.add), "iu", 2),
    "sub_overflow": scalar("OVERFLOWS(sub, {T}, ({0}), ({1}))", overflows(operator.sub), "iu", 2),
    "mul_overflow": scalar("OVERFLOWS(mul, {T}, ({0}), ({1}))", overflows(operator.mul), "iu", 2),
    "popcount": scalar("__builtin_popcountg({0})", lambda node, a: bin(a).count("1"), "u", 1),
    "clz": scalar("__builtin_clzg({0}, -1)",
                  lambda node, a: node.type.bits - a.bit_length() if a else -1, "u", 1),
    "ctz": scalar("__builtin_ctzg({0}, 8 * (int)sizeof({T}))",
                  lambda node, a: (a & -a).bit_length() - 1 if a else node.type.bits, "u", 1),
    "bitreverse": scalar("(__builtin_bitreverse64({0}) >> (64 - 8 * sizeof({T})))",
                         lambda node, a: int(f"{a:0{node.type.bits}b}"[::-1], 2), "u", 1),
    "bswap": scalar("(__builtin_bswap64({0}) >> (64 - 8 * sizeof({T})))",
                    lambda node, a: int.from_bytes(node.type.encode((a,)), "big"), "u", 1),
    "rotate": scalar("rotated<{T}>({all})", rotate, "u", 2),
    "floor": elementwise("floor", to_whole(math.floor), "f", 1),
    "ceil": elementwise("ceil", to_whole(math.ceil), "f", 1),
    "trunc": elementwise("trunc", to_whole(math.trunc), "f", 1),
    "rint": elementwise("rint", to_whole(round), "f", 1),
    "round": elementwise("round", to_whole(lambda a: int(abs(Fraction(a)) + Fraction(1, 2))),
                         "f", 1),
    "sqrt": elementwise("sqrt", lambda node, a: math.sqrt(a) if a >= 0 else math.nan, "f", 1),
    "copysign": elementwise("copysign", copy_sign, "f", 2),
    "fma": elementwise("fma", fused, "f", 3),
    "ldexp": Operation("scaled({all})", scale),
    "convert": Operation("({T}){0}", convert, vector_text="__builtin_convertvector({0}, {T})"),
    "select": Operation("({0} ? {1} : {2})", lambda node, test, a, b: a if test[0] else b,
                        by_element=False),
    # The assembly keeps this a branch.
    "branch": Operation('({0} ? ({{ asm volatile(""); {1}; }}) : {2})',
                        lambda node, test, a, b: a if test[0] else b, by_element=False),
    "reinterpret": Operation("__builtin_bit_cast({T}, {0})", reinterpret, by_element=False),
    "pack": Operation("{T}{{{all}}}", lambda node, *parts: sum(parts, ()), by_element=False),
    "shuffle": Operation("({T})__builtin_shufflevector({all}, {detail})",
                         lambda node, a, b: tuple((a + b)[i] for i in node.detail),
                         by_element=False),
    "element": Operation("({T})({0})[{1}]", pick, by_element=False),
    **{symbol: Operation(f"({{T}})({{0}} {symbol} {{1}})",
                         lambda node, a, b, test=test: int(test(a, b)),
                         vector_text=f"__builtin_convertvector(-({{0}} {symbol} {{1}}), {{T}})")
       for symbol, test in COMPARISONS.items()},
}
