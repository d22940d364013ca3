"""Draws expressions of the shapes that a back end has special code for, and inputs for them."""
import math
import random

from expression_model import COMPARISONS, INT, OPERATIONS, Node, Type, Undefined

# Each expression runs in GROUPS work-groups of LANES threads. A thread's inputs lie in one record,
# and the uniform ones in that of its group's first thread.
GROUPS, LANES, RECORD_BYTES = 4, 4, 128
WIDTHS = [1, 7, 8, 8, 15, 16, 16, 22, 23, 24, 24, 24, 25, 31, 32, 32, 33, 48, 63]
FLOATS = [0.0, 0.5, 1.0, 2.0, 4.0, 1.5, 2.5, 3.0, 0.1, 255.0, 65504.0, 2.0**-14, 2.0**-24, 2.0**24,
          2.0**31, 2.0**32, 2.0**63, 2.0**-126, 2.0**-149, 2.0**127, 2.0**-1074, 2.0**1023,
          0.5 / math.pi, math.inf, math.nan]
COMMON = ["+", "-", "*", "/", "%", "&", "|", "^", "negate", "min", "max"]


def draw_number(chance, type):
    if type.kind == "f":
        nudge = chance.choice([-1, 2]) * 2.0**-chance.choice([11, 24, 53])
        size = chance.choice([
            chance.choice(FLOATS), chance.choice(FLOATS), chance.uniform(0, 2),
            chance.uniform(0, 300), math.ldexp(chance.random(), chance.randint(-40, 66)),
            chance.choice(FLOATS) * (1 + nudge),
            # Just beside a tie of the next narrower type.
            1 + 2.0**-chance.choice([11, 24]) + chance.choice([-1, 1]) * 2.0**-45])
        return type.wrap(size * chance.choice([1, 1, -1]))
    power = 1 << chance.choice([width for width in WIDTHS if width < type.bits])
    return type.wrap(chance.choice([
        chance.randint(1, 12), chance.randint(0, 70), -1, chance.randint(-17, 0), type.least,
        type.greatest, -power, power + chance.randint(-3, 1), chance.randrange(power),
        chance.getrandbits(type.bits), chance.getrandbits(type.bits),
        int.from_bytes(bytes(chance.choices([0, 0, 1, 127, 128, 255, 255], k=16)), "little")]))


def draw_value(chance, type):
    return tuple(draw_number(chance, type) for _ in range(type.count))


class Drawing:
    """Draws one expression."""

    def __init__(self, chance):
        self.chance = chance
        self.uniform_share = chance.choice([0, 0, 0.3, 1])
        self.next_offset = 0
        self.drawn = []

    def scalar_type(self, kinds="iuuf"):
        kind = self.chance.choice(kinds)
        sizes = [16, 32, 32, 64] if kind == "f" else [8, 16, 32, 32, 64] * 6 + [128]
        return Type(kind, self.chance.choice(sizes))

    def type_like(self, type, kinds="iuuf"):
        other = self.scalar_type(kinds)
        return Type(other.kind, min(other.bits, 64) if type.count > 1 else other.bits, type.count)

    def root(self):
        count = self.chance.choice([1] * 12 + [2, 2, 3, 4])
        type = self.type_like(Type("u", 8, count))
        return self.expression(type, self.chance.choice([1, 2, 2, 3]))

    def input(self, type):
        offset = -(-self.next_offset // type.size) * type.size
        self.next_offset = offset + type.size
        return Node("input", type, detail=(self.chance.random() < self.uniform_share, offset))

    @staticmethod
    def splat(type, number):
        return Node("constant", type, detail=(type.wrap(number),) * type.count)

    def constant(self, type):
        if self.chance.random() < 0.4:
            return self.splat(type, draw_number(self.chance, type))
        return Node("constant", type, detail=draw_value(self.chance, type))

    @staticmethod
    def apply(operation, *operands):
        return Node(operation, operands[0].type, operands)

    @staticmethod
    def converted(node, type):
        return node if node.type == type else Node("convert", type, (node,))

    def expression(self, type, depth):
        chance = self.chance
        # A value with several uses is folded differently.
        earlier = [node for node in self.drawn if node.type == type]
        if earlier and chance.random() < 0.2:
            return chance.choice(earlier)
        if depth <= 0:
            shapes = [self.leaf] if type.kind == "f" else [self.leaf, self.narrow]
        else:
            shapes = [self.operation] * 6 + [self.conversion] * 2 + [self.choice, self.clamp,
                                                                     self.from_parts]
            shapes += [self.float_idiom] * 2 if type.kind == "f" else [
                self.narrow, self.narrow, self.shift, self.shift, self.comparison, self.division,
                self.division, self.products, self.products, self.bytes, self.integer_idiom]
        self.drawn.append(chance.choice(shapes)(type, depth - 1))
        return self.drawn[-1]

    def operand(self, type, depth):
        if self.chance.random() < 0.25:
            return self.constant(type)
        return self.expression(type, depth - self.chance.choice([0, 0, 1]))

    def leaf(self, type, _depth):
        if self.chance.random() < 0.75:
            return self.input(type)
        return self.converted(self.input(self.type_like(type, "iuf" if type.kind == "f" else "iu")),
                              type)

    def narrow(self, type, depth, width=None):
        """A value whose upper bits a compiler can work out."""
        chance = self.chance
        width = min(width or chance.choice(WIDTHS), type.bits - 1)
        if width in (8, 16, 32) and chance.random() < 0.7:
            small = Type(chance.choice("iu"), width, type.count)
            return self.converted(self.expression(small, depth) if depth >= 0 else
                                  self.input(small), type)
        value = self.expression(type, depth) if depth >= 0 else self.input(type)
        mask, rest = self.splat(type, (1 << width) - 1), self.splat(type, type.bits - width)
        place = self.splat(type, chance.choice([chance.randrange(type.bits), type.bits // 2]))
        low = chance.randrange(width)
        return chance.choice([
            self.apply("&", value, mask), self.apply("&", value, mask),
            self.apply("&", self.apply(">>", value, place), mask), self.apply(">>", value, rest),
            self.apply(">>", self.apply("<<", value, rest), rest),
            self.apply("<<", self.apply("&", value, self.splat(type, (1 << width - low) - 1)),
                       self.splat(type, low)),
            self.apply("not", self.apply("&", value, mask)), self.apply("min", value, mask)])

    def operation(self, type, depth):
        names = [name for name in list(OPERATIONS) + COMMON
                 if type.kind in OPERATIONS[name].kinds and type.bits <= OPERATIONS[name].widest
                 and (type.count == 1 or OPERATIONS[name].takes_vectors)
                 and name not in ("<<", ">>")]
        name = self.chance.choice(names)
        operands = [self.expression(type, depth)]
        operands += [self.operand(type, depth) for _ in range(OPERATIONS[name].arity - 1)]
        self.chance.shuffle(operands)
        return self.apply(name, *operands)

    def conversion(self, type, depth):
        return self.converted(self.expression(self.type_like(type), depth), type)

    def shift(self, type, depth):
        amount = self.splat(type, self.chance.choice([self.chance.randrange(type.bits),
                                                      self.chance.randrange(0, type.bits, 8)]))
        if self.chance.random() < 0.4:
            mask = self.splat(type, type.bits - 1)
            amount = self.apply("&", self.expression(type, depth - 1), mask)
        return self.apply(self.chance.choice(["<<", ">>"]), self.operand(type, depth), amount)

    def comparison(self, type, depth):
        compared = self.type_like(type)
        return Node(self.chance.choice(list(COMPARISONS)), type,
                    (self.expression(compared, depth), self.operand(compared, depth)))

    def choice(self, type, depth):
        arms = self.operand(type, depth), self.operand(type, depth)
        test = self.comparison(INT, depth - 1)
        if type.count == 1 and self.chance.random() < 0.3:
            test = Node(test.operation, INT, arms)
        return Node(self.chance.choice(["select", "select", "branch"]), type, (test, *arms))

    def clamp(self, type, depth):
        chance = self.chance
        bounds = chance.choice([(self.constant(type), self.constant(type)),
                                (self.splat(type, 0), self.splat(type, chance.choice([1, 255]))),
                                (self.operand(type, 0), self.operand(type, 0))])
        inner, outer = chance.choices(["min", "max"], k=2)
        first, second = bounds if inner == "max" else reversed(bounds)
        return self.apply(outer, self.apply(inner, self.expression(type, depth), first), second)

    def from_parts(self, type, depth):
        chance = self.chance
        alike = [Type(kind, bits, count) for kind in "iuf" for bits in (8, 16, 32, 64)
                 for count in (1, 2, 4)
                 if bits * count == type.bits * type.count and (kind, bits) != ("f", 8)]
        if alike and chance.random() < 0.4:
            return Node("reinterpret", type, (self.expression(chance.choice(alike), depth),))
        if type.bits > 64:
            return self.leaf(type, depth)
        whole = type.times(chance.choice([2, 4]))
        if type.count == 1:
            index = chance.choice([self.splat(INT, chance.randrange(whole.count))] * 2 + [
                self.apply("&", self.input(INT), self.splat(INT, whole.count - 1))])
            return Node("element", type, (self.expression(whole, depth), index))
        if chance.random() < 0.5:
            return Node("pack", type,
                        tuple(self.operand(type.times(1), depth) for _ in range(type.count)))
        return Node("shuffle", type, (self.expression(whole, depth), self.operand(whole, depth)),
                    tuple(chance.choices(range(2 * whole.count), k=type.count)))

    def division(self, type, depth):
        chance = self.chance
        width = chance.choice([8, 16, 24, 24, 32, chance.choice(WIDTHS)])
        operands = [self.narrow(type, depth - 1, width) for _ in range(2)]
        if chance.random() < 0.25:
            operands[chance.choice([0, 1, 1])] = self.constant(type)
        return self.apply(chance.choice("//%"), *operands)

    def products(self, type, depth):
        """Multiply-adds and dot products."""
        chance = self.chance
        width = chance.choice([8, 8, 16, 24, 24, 32, chance.choice(WIDTHS)])
        small = Type(chance.choice("iu"), width, 4)
        sources = [self.input(small) for _ in range(chance.choice([2, 3]))] \
            if width in (8, 16) and type.count == 1 and chance.random() < 0.7 else []

        def factor():
            if not sources:
                return self.narrow(type, depth - 2, width)
            source = chance.choice(sources)
            part = Node("element", small.times(1), (source, self.splat(INT, chance.randrange(4))))
            return self.converted(part, type)
        total = self.operand(type, depth - 1)
        for _ in range(chance.choice([2, 3, 4, 4] if sources else [1, 1, 2])):
            total = self.apply(chance.choice("+++++-"), total, self.apply("*", factor(), factor()))
        return total

    def bytes(self, type, depth):
        """A word that is put together from the bytes or halves of others."""
        chance = self.chance
        sources = [self.expression(chance.choice([type, self.type_like(type, "iu")]), depth - 1)
                   for _ in range(2)]
        unit = min(chance.choice([8, 8, 16]), type.bits)
        result = self.splat(type, 0)
        for place in range(0, min(type.bits, 4 * unit), unit):
            source = chance.choice(sources)
            amount = self.splat(source.type, chance.randrange(0, source.type.bits, 8))
            part = self.converted(self.apply(">>", source, amount), type)
            if chance.random() < 0.9:
                part = self.apply("&", part, self.splat(type, (1 << unit) - 1))
            if chance.random() < 0.9:
                result = self.apply("|", result, self.apply("<<", part, self.splat(type, place)))
        return result

    def integer_idiom(self, type, depth):
        chance = self.chance
        a, b, c = (self.operand(type, depth - 1) for _ in range(3))
        apply = self.apply
        shapes = [
            lambda: apply("|", apply("&", a, c), apply("&", b, apply("not", c))),
            lambda: apply("+", apply("-", apply("max", a, b), apply("min", a, b)), c),
            lambda: apply(chance.choice("+-"), apply(chance.choice("+-"), a, b),
                          Node("<", type, (apply("+", a, c), a))),
            lambda: apply(chance.choice("&|^"), a, apply("not", self.narrow(type, depth - 1))),
            lambda: apply("max", apply("min", a, b), apply("min", apply("max", a, b), c))]
        if type.bits < (128 if type.count == 1 else 64):
            wide = Type(type.kind, 2 * type.bits, type.count)
            shapes.append(lambda: self.converted(apply(
                ">>", apply("*", self.converted(a, wide), self.converted(b, wide)),
                self.splat(wide, type.bits)), type))
        return chance.choice(shapes)()

    def float_idiom(self, type, depth):
        chance = self.chance
        a = self.expression(type, depth)
        half = Type("f", 16, type.count)
        shapes = [
            lambda: self.apply("negate", self.apply(chance.choice(["abs", "negate"]), a)),
            lambda: self.apply("*", a, self.splat(type, chance.choice([0.5, 2, 4, -1]))),
            lambda: self.apply("/", self.splat(type, chance.choice([1, -1])),
                               chance.choice([a, self.apply("sqrt", a)])),
            lambda: self.apply("min", self.apply("-", a, self.apply("floor", a)),
                               self.splat(type, 1 - 2.0**-{16: 11, 32: 24, 64: 53}[type.bits])),
            lambda: self.converted(self.narrow(self.type_like(type, "iu"), depth - 1), type),
            lambda: self.converted(self.converted(self.apply(
                "fma", a, *(self.converted(self.input(half), type) for _ in range(2))), half),
                type)]
        if type.count == 1:
            shapes.append(lambda: Node("ldexp", type, (a, self.operand(INT, depth - 1))))
        return chance.choice(shapes)()


def draw_rows(chance, tree):
    """Inputs for each thread with which the tree has a value, or None if they are too rare."""
    inputs, rows = tree.inputs(), []
    for _ in range(6 * GROUPS * LANES):
        row = {node: rows[-1][node] if node.detail[0] and len(rows) % LANES
               else draw_value(chance, node.type) for node in inputs}
        try:
            tree.value(row)
        except Undefined:
            continue
        rows.append(row)
        if len(rows) == GROUPS * LANES:
            return rows
    return None


def draw_case(seed, number):
    """A tree and its rows, which depend on nothing but the two numbers."""
    chance = random.Random(f"{seed} {number}")
    while True:
        drawing = Drawing(chance)
        tree = drawing.root()
        if tree.inputs() and drawing.next_offset <= RECORD_BYTES and len(list(tree.walk())) <= 80:
            if rows := draw_rows(chance, tree):
                return tree, rows
