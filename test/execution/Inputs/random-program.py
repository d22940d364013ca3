#!/usr/bin/env python3
"""usage: random-program.py SEED FOLDER

Writes a random program of several files, on top of offload.h. It builds as OpenMP, as HIP and for
the host alone, and has to print the same each time. Each program has only a few of the features,
which the first line of program.h lists.

Its functions all map (lane, x) to a number, and call only functions made before them. What keeps
the output determined:
- A function that reaches a barrier is `collective`, and is called only where all lanes go together.
- Kernels alternate between two banks of variables, and only read the one while they only add to the
  other. Tables and objects are changed by kernels that do nothing else.
- Constructors call only `early` functions, which need nothing to have run before them.
"""
import random
import sys
from dataclasses import dataclass
from pathlib import Path

SIGNATURE = "(unsigned lane, unsigned x)"
# Bytes of stack: a bound on a frame without arrays, and on all the frames below a function.
FRAME, MAX_STACK = 320, 8000
MAX_CALLS = 24

# Features that change the bodies of functions and kernels, and the share of programs with each.
# `Program.makers` has the others.
TRAITS = {"big code": 0.15, "large frames": 0.4, "tasks": 0.2, "mixed LDS": 0.4,
          "LDS pointers": 0.2, "common LDS": 0.3, "dynamic LDS": 0.3, "used variables": 0.2}


@dataclass
class Function:
    name: str
    # The one file that can name it, if it is static.
    only_in: int | None = None
    collective: bool = False
    early: bool = False
    # The bank that it reads, if it uses variables.
    bank: int | None = None
    # Its calls and stack, summed over all its callees since any may be inlined.
    calls: int = 1
    stack: int = FRAME
    called: bool = False

    def may_call(self, callee, file):
        return (callee.only_in in (None, file) and callee.bank in (None, self.bank)
                and (self.collective or not callee.collective) and (callee.early or not self.early)
                and self.calls + callee.calls <= MAX_CALLS
                and self.stack + callee.stack <= MAX_STACK)

    def call(self, callee):
        self.calls += callee.calls
        self.stack += callee.stack
        callee.called = True
        return callee.name


def block(steps):
    return "{\n" + "".join(f"  {line}\n" for step in steps for line in step.split("\n")) + "}"


def braces(items):
    return "{" + ", ".join(items) + "}"


def unless_joined(apart, joined):
    """Chooses by whether the file is compiled alone, or included with all the others."""
    return f"#if __INCLUDE_LEVEL__ == 0\n{apart}\n#else\n{joined}\n#endif"


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.files = range(self.pick([2, 2, 2, 3]))
        self.traits = [trait for trait, share in TRAITS.items() if self.chance(share)]
        self.header = []
        self.device = [[] for _ in self.files]
        self.host = [[] for _ in self.files]
        # What each file's first kernel does, on one lane.
        self.set_up = [[] for _ in self.files]
        self.functions = []
        self.variables = [[], []]
        self.constant = None
        self.kernels = []
        self.count = 0

    def chance(self, probability):
        return self.random.random() < probability

    def uses(self, trait, probability):
        return trait in self.traits and self.chance(probability)

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def number(self):
        return f"{self.random.getrandbits(31) | 1}u"

    def any_file(self):
        return self.pick(self.files)

    def other_file(self, file):
        return self.pick([other for other in self.files if other != file])

    def define(self, declaration, value, file=None):
        self.header.append(f"extern DEVICE {declaration};")
        self.device[self.any_file() if file is None else file].append(
            f"DEVICE {declaration} = {value};")

    def define_function(self, declaration, body, file, attributes=""):
        self.header.append(f"DEVICE {declaration};")
        self.device[file].append(f"DEVICE {attributes}{declaration} {body}")

    # Variables

    def add_variable(self):
        name, file = self.name("variable"), self.any_file()
        if self.uses("used variables", 0.7):
            self.device[file].append(
                f"static DEVICE __attribute__((used)) unsigned {name}Value = {self.number()};")
            self.define_function(f"unsigned &{name}()", f"{{ return {name}Value; }}", file)
            return f"{name}()"
        if self.chance(0.6):
            self.define(f"unsigned {name}", self.number())
            return name
        body = "{ static unsigned value = 5; return value; }"
        if self.chance(0.5):
            self.header.append(f"DEVICE inline unsigned &{name}() {body}")
        else:
            self.define_function(f"unsigned &{name}()", body, file)
        return f"{name}()"

    def add_variables(self):
        for bank in self.variables:
            bank += [self.add_variable() for _ in range(self.random.randint(1, 2))]
        self.constant = self.name("constant")
        self.define(f"const unsigned {self.constant}[8]", braces(self.number() for _ in range(8)))
        if "used variables" in self.traits:
            for code in self.device:
                code.append(f"static DEVICE __attribute__((used)) unsigned own = {self.number()};")
        if "common LDS" in self.traits:
            self.define_function("unsigned *commonTile()", "{ TILE(tile, lanes); return tile; }",
                                 self.any_file(), self.pick(["", "NOINLINE "]))

    # Statements

    def arithmetic(self):
        shift = self.random.randint(1, 15)
        return self.pick([
            f"x = x * {self.number()} + (x >> {shift});",
            f"if (x & {1 << shift}) x ^= x / {shift + 2}; else x += lane;",
            f"for (unsigned i = 0; i < (x & 3); ++i) x = x * 33 + {self.number()};",
            f"x += {self.constant}[{self.pick(['x % 8', shift % 8, f'x & 2 ? {shift % 8} : 3'])}];",
            f"x ^= unsigned(x * {self.number()}l >> 29) + unsigned(float(x % 4096) * 0.25f);",
        ])

    def pressure(self, function):
        if self.chance(0.5):
            words = self.pick([4, 12, 40])
            function.stack += 4 * words
            return f"x += pressStack<{words}>(x);"
        count, rounds = self.pick([(70, 2), (120, 1), (30, 6)] if self.uses("big code", 0.5)
                                  else [(4, 1), (8, 2), (8, 2), (36, 1)])
        function.stack += 4 * count
        return f"x = pressRegisters<{count}, {rounds}>(x);"

    def tasks(self):
        def task():
            return f"PRAGMA(omp task shared(result))\nresult = x * {self.number()} + lane;"
        start = task()
        if self.chance(0.6):
            start = f"if (x & 4) {block([start])} else {block([task()])}"
        return block(["unsigned result;", start, "PRAGMA(omp taskwait)", "x ^= result;"])

    def lds_pointers(self):
        # An array with LDS in its initialiser has to fold away, so the callee is always inlined.
        name, tiles = self.name("exchange"), [self.name("tile"), self.name("tile")]
        self.define_function(
            f"unsigned {name}(unsigned **tiles, unsigned lane, unsigned x)",
            block(["tiles[1][lane] = ~x;", "return mirror(tiles[0], lane, x) + tiles[1][lane];"]),
            self.any_file(), "__attribute__((always_inline)) ")
        return block([*(f"TILE({tile}, lanes);" for tile in tiles),
                      f"unsigned *tiles[] = {braces(tiles)};", f"x += {name}(tiles, lane, x);"])

    def statement(self, function, file):
        if function.collective and self.chance(0.5):
            if self.uses("LDS pointers", 0.6):
                function.stack += 32
                return self.lds_pointers()
            if self.uses("common LDS", 0.6):
                return "x += mirror(commonTile(), lane, x);"
            tile, rows = self.name("tile"), self.random.randint(1, 2)
            return (f"TILE({tile}, {rows} * lanes);\n"
                    f"x += mirror({tile} + {rows - 1} * lanes, lane, x);")
        if function.bank is not None and self.chance(0.5):
            return self.pick([f"x ^= {self.pick(self.variables[function.bank])};",
                              f"addAtomically({self.pick(self.variables[1 - function.bank])}, x);"])
        if not function.early and self.uses("tasks", 0.3):
            function.stack += FRAME
            return self.tasks()
        if file is not None and self.uses("used variables", 0.2):
            return "x += own;"
        return self.pressure(function) if self.chance(0.35) else self.arithmetic()

    # Each of these gives the steps that fill some memory, and those that read it after the calls.

    def kept_scalars(self):
        names = [self.name("scalar") for _ in range(self.pick([1, 3, 3]))]
        store = self.pick(["{} = x;", "__atomic_exchange_n(&{}, x, 0);"])
        return ([f"SHARED({name}, unsigned {name});\n"
                 f"if (lane == {self.random.randrange(128)}) {store.format(name)}"
                 for name in names],
                [f"x = x * 3 + {name};" for name in names])

    def kept_array(self):
        name, size = self.name("kept"), self.pick([2, 3, 5, 17, 128])
        element, alignment = self.pick([("unsigned char", 1), ("unsigned short", 2), ("double", 8),
                                        ("unsigned", 16), ("unsigned char", 64)])
        return ([f"SHARED({name}, {element} {name}[{size}] __attribute__((aligned({alignment}))));",
                 f"if (lane < {size}) {name}[lane] = x;"],
                [f"x += unsigned({name}[(lane + 1) % {size}]);",
                 f"x += (unsigned long)opaque(&{name}[0]) % {alignment};"])

    def kept_tile(self):
        tile = self.name("kept")
        return ([f"TILE({tile}, lanes);", f"{tile}[lane] = x;"],
                [f"x ^= {tile}[lanes - 1 - lane];"])

    def kept_frame(self, function):
        words = self.pick([100, 300, 700, 1200])
        if function.stack + 4 * words > MAX_STACK - 2000:
            return [], []
        function.stack += 4 * words
        return ([f"volatile unsigned frame[{words}];", f"unsigned at = x % {words};",
                 f"frame[0] = x, frame[{words - 1}] = ~x, frame[at] = lane;"],
                [f"x += frame[0] + 3 * frame[at] + 5 * frame[{words - 1}];"])

    def kept_lds(self):
        kinds = [self.kept_tile]
        if "mixed LDS" in self.traits:
            kinds = self.random.choices([self.kept_scalars, self.kept_array, self.kept_array],
                                        k=self.random.randint(1, 3))
        parts = [kind() for kind in kinds]
        return ([step for fill, _ in parts for step in fill] + ["BARRIER();"],
                [step for _, read in parts for step in read] + ["BARRIER();"])

    def steps(self, function, file, call_count, calls=(), frame_chance=0.3):
        """Makes a body for `file`, or for the header if that is None."""
        kept = []
        if function.collective and self.chance(0.8 if "mixed LDS" in self.traits else 0.4):
            kept.append(self.kept_lds())
        if self.uses("large frames", frame_chance):
            kept.append(self.kept_frame(function))
        steps = [self.statement(function, file) for _ in range(self.random.randint(1, 2))]
        names = self.callees(function, file, call_count)
        steps += [*calls, *(f"x += {name}(lane, x);" for name in names)]
        self.random.shuffle(steps)
        for fill, read in kept:
            steps = fill + steps + read
        return steps

    def body(self, *arguments, **options):
        return block([*self.steps(*arguments, **options), "return x;"])

    # Functions

    def new_function(self, stem, early=True):
        function = Function(self.name(stem), collective=self.chance(0.35),
                            bank=self.pick([None, None, None, 0, 1]))
        function.early = (early and not function.collective and function.bank is None
                          and self.chance(0.5))
        return function

    def callees(self, caller, file, count):
        """Picks up to `count` functions that `caller` may call, first those that nothing calls."""
        chosen = []
        shuffled = self.random.sample(self.functions, len(self.functions))
        for callee in sorted(shuffled, key=lambda function: function.called):
            if len(chosen) < count and caller.may_call(callee, file):
                chosen.append(caller.call(callee))
        return chosen

    def targets(self, caller, file, count):
        """Gives `count` functions for a table. Some are new, so that nothing else names them."""
        chosen = self.callees(caller, file, self.random.randint(0, count))
        while len(chosen) < count:
            leaf = Function(self.name("target"), collective=caller.collective and self.chance(0.7),
                            early=caller.early, bank=caller.bank, stack=caller.stack + FRAME)
            body = self.body(leaf, file, 0, frame_chance=0.6)
            # Starting from the caller's stack kept the sum of the two within the limit.
            leaf.stack -= caller.stack
            if file is None:
                self.define_function(f"unsigned {leaf.name}{SIGNATURE}", body, self.any_file())
            else:
                self.device[file].append(f"static DEVICE unsigned {leaf.name}{SIGNATURE} {body}")
            chosen.append(caller.call(leaf))
        self.random.shuffle(chosen)
        return chosen

    def inlining(self):
        return "NOINLINE " if self.chance(0.6) else ""

    def publish(self, function, file, body):
        self.define_function(f"unsigned {function.name}{SIGNATURE}", body, file, self.inlining())
        self.functions.append(function)

    def publish_result(self, function, file, result):
        function.stack += FRAME
        self.publish(function, file, f"{{ return {result}; }}")

    def add_plain(self):
        function, file = self.new_function("plain"), self.any_file()
        linkage = self.pick(["external", "external", "static", "inline"])
        body = self.body(function, None if linkage == "inline" else file, self.random.randint(0, 2))
        if linkage == "external":
            self.publish(function, file, body)
            return
        function.only_in = file if linkage == "static" else None
        (self.device[file] if linkage == "static" else self.header).append(
            f"{linkage} DEVICE {self.inlining()}unsigned {function.name}{SIGNATURE} {body}")
        self.functions.append(function)

    def add_weak(self):
        function, file = self.new_function("weak"), self.any_file()
        weak = f"DEVICE __attribute__((weak)) unsigned {function.name}{SIGNATURE}"
        body = self.body(function, file, 1)
        if self.chance(0.6):
            self.publish(function, file, body)
            self.device[self.other_file(file)].append(unless_joined(f"{weak} {{ return 0; }}", ""))
        else:
            self.define_function(f"unsigned {function.name}{SIGNATURE}", body, file,
                                 "__attribute__((weak)) ")
            self.functions.append(function)

    def add_hook(self):
        """Calls a weak function if it exists, which mostly it does not."""
        function, file, hook = self.new_function("tryHook"), self.any_file(), self.name("hook")
        self.device[file].append(f"DEVICE __attribute__((weak)) unsigned {hook}{SIGNATURE};")
        if self.chance(0.3):
            other = self.other_file(file)
            body = self.body(function, other, 1)
            self.device[other].append(f"DEVICE unsigned {hook}{SIGNATURE} {body}")
        self.publish_result(function, file, f"{hook} ? {hook}(lane, x) : x + {self.number()}")

    def add_alias(self):
        function, file, target = self.new_function("alias"), self.any_file(), self.name("aliased")
        body = self.body(function, file, 1)
        self.header.append(f"DEVICE unsigned {function.name}{SIGNATURE};")
        self.device[file] += [
            f'extern "C" DEVICE {self.inlining()}unsigned {target}{SIGNATURE} {body}',
            "#if defined(__HIP_DEVICE_COMPILE__) || !defined(__HIP__)",
            f'DEVICE unsigned {function.name}{SIGNATURE} __attribute__((alias("{target}")));',
            "#endif"]
        self.functions.append(function)

    def add_unprototyped(self):
        """As with C's `unsigned f();`, the call has the definition's type and not the declared."""
        function, file, name = self.new_function("callOld"), self.any_file(), self.name("old")
        body, other = self.body(function, file, 1), self.other_file(file)
        self.device[file].append(f'extern "C" DEVICE NOINLINE unsigned {name}{SIGNATURE} {body}')
        self.device[other].append(unless_joined(f'extern "C" DEVICE unsigned {name}();',
                                                f'extern "C" DEVICE unsigned {name}{SIGNATURE};'))
        self.publish_result(function, other, f"((Function){name})(lane, x)")

    def add_recursion(self):
        function, files = self.new_function("recursion"), [self.any_file(), self.any_file()]
        function.collective = False
        names = [self.name("cycle"), self.name("cycle")]
        for name, other, file in zip(names, reversed(names), files):
            step = self.pressure(function) if self.chance(0.4) else self.arithmetic()
            kept = self.pick(["x", "*opaque(&kept)"])
            self.define_function(
                f"unsigned {name}(unsigned lane, unsigned x)",
                block([step, "unsigned kept = x;",
                       f"if (lane) kept += {other}(lane - 1, {kept} + lane) * 3;", "return kept;"]),
                file, "NOINLINE ")
        function.calls, function.stack = 5, 2 * (function.stack + FRAME)
        self.publish_result(function, files[0], f"{names[0]}(lane % 4, x)")

    def add_empty_result(self):
        function, file, kind = self.new_function("callEmpty"), self.any_file(), self.name("Empty")
        function.early, function.bank = False, self.random.randrange(2)
        total = self.pick(self.variables[1 - function.bank])
        # A destructor makes the caller pass an address for the result.
        destructor = f" DEVICE ~{kind}() {{ addAtomically({total}, 1u); }} "
        self.header.append(f"struct {kind} {{{destructor if self.chance(0.6) else ''}}};")
        steps = [*self.steps(function, file, 1), f"addAtomically({total}, x);", "return {};"]
        self.define_function(f"{kind} make{kind}{SIGNATURE}", block(steps), file, "NOINLINE ")
        self.publish_result(function, self.other_file(file), f"make{kind}(lane, x), x + 1")

    def add_large_result(self):
        function, file, kind = self.new_function("callLarge"), self.any_file(), self.name("Large")
        words = self.pick([2, 13, 20, 40])
        function.stack += 3 * (4 * words + 24)
        self.header.append(
            f"struct {kind} {{ unsigned char tag; double real; unsigned words[{words}]; }};")
        steps = [*self.steps(function, file, 1),
                 f"return {{(unsigned char)x, double(lane), {{x, {self.number()}}}}};"]
        self.define_function(f"{kind} make{kind}{SIGNATURE}", block(steps), file, "NOINLINE ")
        self.define_function(
            f"unsigned fold{kind}({kind} value)",
            "{ return value.tag + unsigned(value.real) + value.words[0] + "
            f"value.words[value.tag % {words}]; }}", self.any_file(), self.inlining())
        self.publish_result(function, self.other_file(file), f"fold{kind}(make{kind}(lane, x))")

    # Indirect calls

    def selector(self, function, count):
        return f"opaque({self.random.randrange(count)})" if function.collective else f"x % {count}"

    def add_setter(self, file, statements):
        name = self.name("set")
        self.host[file].append(
            f"KERNEL({name}) " + block([f"if (lane == 0) {block(statements)}", "return 0;"]))
        return name

    def add_select(self):
        function, file = self.new_function("select"), self.any_file()
        first, second = self.targets(function, file, 2)
        which = self.selector(function, 2)
        self.publish(function, file, block(self.pick([
            [f"return ({which} ? {first} : {second})(lane, x);"],
            [f"Function chosen = {first};", f"if ({which}) chosen = {second}, x += 3;",
             "return opaque(chosen)(lane, x);"],
            [f"Function local[] = {{{first}, {second}}};", f"return local[{which}](lane, x);"],
        ])))

    def add_table(self):
        function, file, table = self.new_function("dispatch"), self.any_file(), self.name("table")
        kind, count = self.pick(["private", "constant", "mutable"]), self.random.randint(1, 3)
        targets = self.targets(function, file if kind == "private" else None, count)
        const = "" if kind == "mutable" else "const "

        def define(declaration, value):
            if kind == "private":
                self.device[file].append(f"static DEVICE {declaration} = {value};")
            else:
                self.define(declaration, value)

        shape = self.pick(["flat", "structs", "nested"])
        if shape == "structs":
            self.header.append(f"struct {table}Entry {{ unsigned char tag; Function run; }};")
            define(f"{const}{table}Entry {table}[{count}]",
                   braces(f"{{{i}, {target}}}" for i, target in enumerate(targets)))
        else:
            define(f"{const}Function {table}[{count}]", braces(targets))
        member = ".run" if shape == "structs" else ""
        first, row = f"{table}[0]{member}", table
        if shape == "nested":
            define(f"{const}Function {table}Other[{count}]", braces(reversed(targets)))
            define(f"{const}Function *const {table}Rows[2]", f"{{{table}, {table}Other}}")
            row = f"{table}Rows[{'opaque(1)' if function.collective else 'lane % 2'}]"
        if kind == "mutable":
            target, = self.targets(function, None, 1)
            self.kernels.append(self.add_setter(self.any_file(), [f"{first} = {target};"]))
        result = f"{row}[{self.selector(function, count)}]{member}(lane, x)"
        if self.chance(0.4):
            result += f" + (opaque({first}) == {targets[0]})"
        self.publish_result(function, file, result)

    def add_copied_pointer(self):
        """One kernel copies an address out of a table as plain data, and later ones call it."""
        function, file = self.new_function("callCopy", early=False), self.any_file()
        table, slot = self.name("table"), self.name("slot")
        targets = self.targets(function, file, 2)
        self.header.append(f"struct {slot}Box {{ unsigned long tag; Function run; }};")
        self.device[file].append(f"static DEVICE const {slot}Box {table}[] = "
                                 + braces(f"{{7, {target}}}" for target in targets) + ";")
        self.define(f"{slot}Box {slot}", "{}")
        source = f"{table}[opaque({self.random.randrange(2)})]"
        self.set_up[file].append(block([f"const {slot}Box &from = {source};", self.pick([
            "for (unsigned i = 0; i < sizeof from; ++i)\n"
            f"  (({self.pick(['', 'volatile '])}char *)&{slot})[i] = ((const char *)&from)[i];",
            f"__builtin_memcpy(&{slot}.run, &from.run, sizeof from.run);",
            f"{slot}.run = (Function)(opaque((unsigned long)from.run ^ 85) ^ 85);",
            "unsigned long bits;\n__builtin_memcpy(&bits, &from.run, sizeof bits);\n"
            f"{slot}.run = (Function)opaque(bits);",
            f"{slot} = from;",
        ])]))
        self.publish_result(function, self.any_file(), f"{slot}.run(lane, x) + {slot}.tag")

    def add_classes(self):
        function, base = self.new_function("callVirtual", early=False), self.name("Base")
        self.header.append(f"struct {base} {{\n"
                           "  DEVICE static void *operator new(unsigned long, void *at) "
                           "{ return at; }\n"
                           f"  DEVICE virtual unsigned run{SIGNATURE} {{ return x; }}\n}};")
        count, parent, set_up = self.pick([2, 2, 3]), base, self.set_up[self.any_file()]
        self.define(f"void *storage{base}[{count}]", "{}")

        def call(slot):
            return f"__builtin_launder(({base} *)&storage{base}[{slot}])->run(lane, x)"

        for slot in range(count):
            derived, file = self.name("Derived"), self.any_file()
            self.header.append(
                f"struct {derived} : {parent} {{ DEVICE unsigned run{SIGNATURE} override; }};")
            # A chain, through the object before or through the parent class.
            links = [call(slot - 1), f"{parent}::run(lane, x)"]
            calls = [f"x += {self.pick(links)};"] if slot and self.chance(0.6) else []
            function.stack += FRAME
            body = self.body(function, file, self.random.randint(0, 1), calls, frame_chance=0.7)
            self.device[file].append(f"DEVICE unsigned {derived}::run{SIGNATURE} {body}")
            set_up.append(f"new (&storage{base}[{slot}]) {derived};")
            parent = self.pick([base, derived])
        self.publish_result(function, self.any_file(), call(self.selector(function, count)))

    # Start-up

    def start_up_value(self, file):
        function = Function(self.name("initial"), early=True)
        body = self.body(function, file, 1)
        self.define_function(f"unsigned {function.name}{SIGNATURE}", body, file, self.inlining())
        return f"{function.name}(opaque(3), opaque({self.number()}))"

    def add_reader(self, value):
        self.publish_result(Function(self.name("read")), self.any_file(), f"x * 3 + {value}")

    def add_constructor(self):
        name, file = self.name("constructed"), self.any_file()
        self.define(f"unsigned {name}", "1")
        self.define_function(f"void {name}Start()",
                             f"{{ {name} = {name} * 5 + {self.start_up_value(file)}; }}", file,
                             "__attribute__((constructor)) ")
        if self.chance(0.6):
            self.define(f"void (*{name}Again)()", f"{name}Start")
            if self.chance(0.6):
                self.set_up[self.any_file()].append(f"{name}Again();")
        self.add_reader(name)

    def add_dynamic_constant(self):
        """HIP has no dynamic initialisers, so there a constructor function fills a variable."""
        name, file = self.name("dynamic"), self.any_file()
        value = f"{self.start_up_value(file)} | 1"
        self.header += ["#ifdef __HIP__", f"extern DEVICE unsigned {name};", "#else",
                        f"extern const unsigned {name};", "#endif"]
        self.device[file] += [
            "#ifdef __HIP__", f"DEVICE unsigned {name};",
            f"DEVICE __attribute__((constructor)) void {name}Start() {{ {name} = {value}; }}",
            "#else", f"const unsigned {name} = {value};", "#endif"]
        # Another file's initialiser reads it, and gets the same whichever runs first.
        self.header.append(f"extern DEVICE unsigned {name}Seen;")
        self.device[self.other_file(file)] += [
            "#ifdef __HIP__", f"DEVICE unsigned {name}Seen = 1;", "#else",
            f"unsigned {name}Seen = {name} == 0 || {name} % 2;", "#endif"]
        self.add_reader(f"{name} + {name}Seen")

    # Kernels

    def dynamic_lds(self, call):
        """Keeps values in dynamic LDS across a call. Only HIP has it."""
        name, element = self.name("pool"), self.pick(["unsigned char", "unsigned", "double"])
        return ["#ifdef __HIP__", f"extern __shared__ {element} {name}[];", "#else",
                f"SHARED({name}, {element} {name}[lanes]);", "#endif",
                f"{name}[lane] = lane * {self.number()};", "BARRIER();", f"unsigned x = {call};",
                f"x += (unsigned long)opaque(&{name}[0]) % sizeof({element});",
                f"return x + unsigned({name}[lanes - 1 - lane]);"]

    def add_kernel(self):
        function, file = Function(self.name("kernel"), stack=2 * FRAME), self.any_file()
        function.bank, function.collective = self.random.randrange(2), self.chance(0.5)
        calls = []
        # It suits the last function that nothing calls yet, so that little of the program is dead.
        for callee in [callee for callee in self.functions if not callee.called][-1:]:
            function.collective |= callee.collective
            function.bank = function.bank if callee.bank is None else callee.bank
            file = file if callee.only_in is None else callee.only_in
            calls.append(f"x += {function.call(callee)}(lane, x);")
        self.kernels.append(function.name)
        body = self.body(function, file, self.random.randint(0, 2), calls)
        step = f"{function.name}Step"
        self.device[file].append(f"static DEVICE unsigned {step}{SIGNATURE} {body}")
        call = f"{step}(lane, lane + {self.number()})"
        dynamic = function.collective and self.uses("dynamic LDS", 0.7)
        steps = self.dynamic_lds(call) if dynamic else [f"return {call};"]
        if dynamic and self.chance(0.5):
            self.define_function(f"unsigned {function.name}Pool(unsigned lane)", block(steps), file,
                                 "NOINLINE ")
            steps = [f"return {function.name}Pool(lane);"]
        usual = f"KERNEL({function.name}) {block(steps)}"
        if not function.collective:
            loop, = self.random.choices(OPENMP_LOOPS, weights=[3, 2, 1, 1])
            usual = (f"#ifdef _OPENMP\nunsigned {function.name}() {{\n  unsigned sum = 0;\n"
                     f"{loop.replace('CALL', call)}\n"
                     f"  return sum;\n}}\n#else\n{usual}\n#endif")
        self.host[file].append(usual)

    def main(self):
        first = [self.add_setter(file, self.set_up[file]) for file in self.files
                 if self.set_up[file]]
        launches = 2 * self.kernels
        self.random.shuffle(launches)
        everything = " + 3 * ".join(self.variables[0] + self.variables[1])
        return (f"KERNEL(finalState) {{ return {everything}; }}\nint main() "
                + block(f"RUN({name});" for name in first + launches + ["finalState"]))

    def makers(self):
        return [self.add_weak, self.add_hook, self.add_alias, self.add_unprototyped,
                self.add_recursion, self.add_empty_result, self.add_large_result, self.add_select,
                self.add_table, self.add_table, self.add_copied_pointer, self.add_copied_pointer,
                self.add_classes, self.add_constructor, self.add_dynamic_constant]

    def write(self, folder):
        self.add_variables()
        makers = self.random.sample(self.makers(), self.random.randint(1, 4))
        features = self.traits + [maker.__name__[4:].replace("_", " ") for maker in makers]
        makers += self.random.randint(1, 3) * [self.add_plain]
        self.random.shuffle(makers)
        for maker in makers:
            maker()
        for count in range(4):
            if count < 2 or not all(function.called for function in self.functions):
                self.add_kernel()
        main = self.main()
        self.host[0].append(main)

        folder.mkdir(parents=True, exist_ok=True)
        (folder / "program.h").write_text("\n".join([
            f"// {', '.join(features)}",
            f"#define DYNAMIC_LDS {1024 if 'dynamic LDS' in self.traits else 0}",
            '#include "offload.h"', f"using Function = unsigned (*){SIGNATURE};",
            "BEGIN_DEVICE", *self.header, "END_DEVICE\n"]))
        for file in self.files:
            (folder / f"file{file}.cpp").write_text("\n".join([
                '#include "program.h"', "BEGIN_DEVICE", *self.device[file], "END_DEVICE",
                *self.host[file], ""]))


OPENMP_LOOPS = [
    """#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (unsigned lane = 0; lane < lanes; ++lane)
    sum += CALL;""",
    """#pragma omp target teams distribute reduction(+ : sum)
  for (unsigned first = 0; first < lanes; first += 32) {
    unsigned part = 0;
#pragma omp parallel for reduction(+ : part)
    for (unsigned lane = first; lane < first + 32; ++lane)
      part += CALL;
    sum += part;
  }""",
    """#pragma omp target map(sum)
#pragma omp parallel for
  for (unsigned first = 0; first < lanes; first += 2) {
#pragma omp parallel for
    for (unsigned lane = first; lane < first + 2; ++lane)
      addAtomically(sum, CALL);
  }""",
    """#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (unsigned first = 0; first < lanes; first += 2) {
#pragma omp parallel for reduction(+ : sum)
    for (unsigned lane = first; lane < first + 2; ++lane)
      sum += CALL;
  }""",
]

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Program(int(sys.argv[1])).write(Path(sys.argv[2]))
