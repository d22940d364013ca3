#!/usr/bin/env python3
"""usage: random-program.py SEED FOLDER

Writes a random program of several files, on top of offload.h. It builds as OpenMP, as HIP and for
the host alone, and has to print the same each time.

Its functions all map (lane, x) to a number, and call only functions made before them, directly, by
recursion, through tables or through virtual functions. What keeps the output determined:
- A function that reaches a barrier is `collective`, and is called only where all lanes go together.
- Kernels alternate between two banks of variables, and only read the one while they only add to the
  other. Tables and objects are changed by kernels that do nothing else.
"""
import random
import sys
from dataclasses import dataclass
from pathlib import Path

SIGNATURE = "(unsigned lane, unsigned x)"


@dataclass
class Function:
    name: str
    # The one file that can name it, if it is static.
    only_in: int | None = None
    collective: bool = False
    # The bank that it reads, if it uses variables.
    bank: int | None = None
    # Bounds on the calls that it makes and on its words of stack, which keep a run small.
    calls: int = 1
    stack: int = 64


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.files = range(self.random.randint(2, 4))
        self.header = []
        self.device = [[] for _ in self.files]
        self.host = [[] for _ in self.files]
        self.functions = []
        self.variables = [[], []]
        self.constants = []
        self.kernels = []
        self.first_kernels = []
        self.count = 0

    def chance(self, probability):
        return self.random.random() < probability

    def name(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def number(self):
        return f"{self.random.getrandbits(31) | 1}u"

    def any_file(self):
        return self.random.choice(self.files)

    def define(self, declaration, value):
        self.header.append(f"extern DEVICE {declaration};")
        self.device[self.any_file()].append(f"DEVICE {declaration} = {value};")

    def add_variables(self):
        for bank in 2 * self.variables:
            name = self.name("variable")
            if self.chance(0.6):
                self.define(f"unsigned {name}", self.number())
                bank.append(name)
                continue
            accessor = f"unsigned &{name}() {{ static unsigned value = 5; return value; }}"
            if self.chance(0.5):
                self.header.append(f"DEVICE inline {accessor}")
            else:
                self.header.append(f"DEVICE unsigned &{name}();")
                self.device[self.any_file()].append(f"DEVICE {accessor}")
            bank.append(f"{name}()")
        for _ in range(2):
            self.constants.append(self.name("constant"))
            self.define(f"const unsigned {self.constants[-1]}[8]",
                        "{" + ", ".join(self.number() for _ in range(8)) + "}")

    def callees(self, caller, file, count):
        """Picks up to `count` functions that `caller` may call, and adds their needs to its own."""
        chosen = []
        for callee in self.random.sample(self.functions, len(self.functions)):
            if (len(chosen) < count and callee.only_in in (None, file)
                    and (caller.collective or not callee.collective)
                    and callee.bank in (None, caller.bank)
                    and caller.calls + callee.calls < 40 and callee.stack < 1500):
                chosen.append(callee.name)
                caller.calls += callee.calls
                caller.stack = max(caller.stack, callee.stack + 400)
        return chosen

    def statement(self, function):
        pick, shift = self.random.choice, self.random.randint(1, 15)
        choices = [
            f"x = x * {self.number()} + (x >> {shift});",
            f"if (x & {1 << shift}) x ^= x / {shift + 2}; else x += lane;",
            f"for (unsigned i = 0; i < (x & 3); ++i) x = x * 33 + {self.number()};",
            f"x += {pick(self.constants)}[{pick(['x % 8', shift % 8])}];",
            f"x ^= unsigned(x * {self.number()}l >> 29) + unsigned(float(x % 4096) * 0.25f);",
            f"x = pressRegisters<{pick([8, 30, 70, 120])}, {pick([1, 2, 6])}>(x);",
            f"x += pressStack<{pick([4, 40, 150])}>(x);",
        ]
        if function.bank is not None:
            choices += [f"x ^= {pick(self.variables[function.bank])};",
                        f"addAtomically({pick(self.variables[1 - function.bank])}, x);"]
        if function.collective:
            tile, rows = self.name("tile"), self.random.randint(1, 2)
            choices += 2 * [f"TILE({tile}, {rows} * lanes);\n"
                            f"  x += mirror({tile} + {rows - 1} * lanes, lane, x);"]
        return pick(choices)

    def body(self, function, file, call_count):
        steps = [self.statement(function) for _ in range(self.random.randint(1, 3))]
        steps += [f"x += {name}(lane, x);" for name in self.callees(function, file, call_count)]
        self.random.shuffle(steps)
        if function.collective and self.chance(0.4):
            # A tile that has to survive the calls.
            tile = self.name("kept")
            steps = [f"TILE({tile}, lanes);", f"{tile}[lane] = x;", "BARRIER();", *steps,
                     f"x ^= {tile}[lanes - 1 - lane];", "BARRIER();"]
        return "{\n" + "".join(f"  {step}\n" for step in steps) + "  return x;\n}"

    def new_function(self, stem):
        return Function(self.name(stem), collective=self.chance(0.3),
                        bank=self.random.choice([None, None, 0, 1]))

    def publish(self, function, file, body, attributes=""):
        self.header.append(f"DEVICE unsigned {function.name}{SIGNATURE};")
        self.device[file].append(f"DEVICE {attributes}unsigned {function.name}{SIGNATURE} {body}")
        self.functions.append(function)

    def add_plain(self):
        function, file = self.new_function("plain"), self.any_file()
        linkage = self.random.choice(["external", "external", "static", "inline", "weak"])
        attributes = "NOINLINE " if self.chance(0.6) else ""
        body = self.body(function, None if linkage == "inline" else file, self.random.randint(0, 2))
        if linkage in ("external", "weak"):
            self.publish(function, file, body, attributes)
            if linkage == "weak":
                self.device[(file + 1) % len(self.files)].append(
                    f"DEVICE __attribute__((weak)) unsigned {function.name}{SIGNATURE} "
                    "{ return 0; }")
            return
        function.only_in = file if linkage == "static" else None
        (self.device[file] if linkage == "static" else self.header).append(
            f"{linkage} DEVICE {attributes}unsigned {function.name}{SIGNATURE} {body}")
        self.functions.append(function)

    def add_recursion(self):
        function, files = self.new_function("recursion"), [self.any_file(), self.any_file()]
        function.collective = False
        names = [self.name("cycle"), self.name("cycle")]
        for name, other, file in zip(names, reversed(names), files):
            self.header.append(f"DEVICE unsigned {name}(unsigned depth, unsigned x);")
            self.device[file].append(
                f"DEVICE NOINLINE unsigned {name}(unsigned depth, unsigned x) {{\n"
                f"  unsigned lane = depth;\n  {self.statement(function)}\n"
                f"  return depth ? {other}(depth - 1, x + lane) * 3 + x : x;\n}}")
        function.calls, function.stack = 4, 1200
        self.publish(function, files[0], f"{{ return {names[0]}(lane % 4, x); }}")

    def selector(self, function, count):
        return f"opaque({self.random.randrange(count)})" if function.collective else f"x % {count}"

    def add_setter(self, statement):
        name = self.name("set")
        self.host[self.any_file()].append(
            f"KERNEL({name}) {{\n  if (lane == 0)\n    {statement};\n  return 0;\n}}")
        return name

    def add_table(self):
        function, file, table = self.new_function("dispatch"), self.any_file(), self.name("table")
        kind = self.random.choice(["private", "constant", "mutable"])
        targets = self.callees(function, file if kind == "private" else None, 3)
        if not targets:
            return
        declaration = f"Function {'' if kind == 'mutable' else 'const '}{table}[{len(targets)}]"
        entries = "{" + ", ".join(targets) + "}"
        if kind == "private":
            self.device[file].append(f"static DEVICE {declaration} = {entries};")
        else:
            self.define(declaration, entries)
        if kind == "mutable":
            for target in self.callees(function, None, 1):
                self.kernels.append(self.add_setter(f"{table}[0] = {target}"))
        same = f"(opaque({table}[0]) == {targets[0]})"
        chosen = f"{table}[{self.selector(function, len(targets))}]"
        self.publish(function, file, f"{{ return {chosen}(lane, x) + {same}; }}")

    def add_classes(self):
        function, base = self.new_function("callVirtual"), self.name("Base")
        self.header.append(f"struct {base} {{\n"
                           "  DEVICE static void *operator new(unsigned long, void *at) "
                           "{ return at; }\n"
                           f"  DEVICE virtual unsigned run{SIGNATURE} {{ return x; }}\n}};")
        self.define(f"void *storage{base}[2]", "{}")
        for slot in range(2):
            derived, file = self.name("Derived"), self.any_file()
            self.header.append(
                f"struct {derived} : {base} {{ DEVICE unsigned run{SIGNATURE} override; }};")
            self.device[file].append(
                f"DEVICE unsigned {derived}::run{SIGNATURE} {self.body(function, file, 1)}")
            self.first_kernels.append(self.add_setter(f"new (&storage{base}[{slot}]) {derived}"))
        function.stack += 400
        chosen = f"({base} *)&storage{base}[{self.selector(function, 2)}]"
        self.publish(function, self.any_file(),
                     f"{{ return __builtin_launder({chosen})->run(lane, x); }}")

    def add_kernel(self):
        function, file = self.new_function("kernel"), self.any_file()
        function.bank = self.random.randrange(2)
        function.collective = self.chance(0.6)
        self.kernels.append(function.name)
        body = self.body(function, file, self.random.randint(0, 3))
        step = f"{function.name}Step"
        self.device[file].append(f"static DEVICE unsigned {step}{SIGNATURE} {body}")
        call = f"{step}(lane, lane + {self.number()})"
        usual = f"KERNEL({function.name}) {{ return {call}; }}"
        if not function.collective:
            usual = (f"#ifdef _OPENMP\nunsigned {function.name}() {{\n  unsigned sum = 0;\n"
                     f"{self.random.choice(OPENMP_LOOPS).replace('CALL', call)}\n"
                     f"  return sum;\n}}\n#else\n{usual}\n#endif")
        self.host[file].append(usual)

    def main(self):
        launches = 2 * self.kernels
        self.random.shuffle(launches)
        everything = " + 3 * ".join(self.variables[0] + self.variables[1])
        return (f"KERNEL(finalState) {{ return {everything}; }}\nint main() {{\n"
                + "".join(f"  RUN({name});\n" for name in self.first_kernels + launches)
                + "  RUN(finalState);\n}")

    def write(self, folder):
        self.add_variables()
        makers = 4 * [self.add_plain] + [self.add_recursion, self.add_table, self.add_classes]
        # Some programs lack a feature, so that their kernels are not all drawn into one slice.
        makers = [self.add_plain] + self.random.sample(makers, self.random.randint(2, len(makers)))
        for _ in range(self.random.randint(5, 14)):
            self.random.choice(makers)()
        for _ in range(self.random.randint(3, 7)):
            self.add_kernel()
        self.host[0].append(self.main())

        folder.mkdir(parents=True, exist_ok=True)
        (folder / "program.h").write_text("\n".join([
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
]

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Program(int(sys.argv[1])).write(Path(sys.argv[2]))
