#!/usr/bin/env python3
"""usage: random-loops.py SEED FOLDER

Writes a random program of work-sharing loops in target regions. It varies what decides whether and
how a kernel is made lean: the construct, its clauses, the counters' types, the trip counts, the
launch, and where the body's pointers lead. Built without OpenMP, it has to print the same.
"""
import random
import sys
from dataclasses import dataclass, field
from pathlib import Path

KERNELS, LAUNCHES, MOST_ITERATIONS = 2, 3, 2500
# Each with its least and greatest value.
COUNTERS = {"int": (-2**31, 2**31 - 1), "unsigned": (0, 2**32 - 1), "short": (-2**15, 2**15 - 1),
            "long": (-2**63 + 1, 2**63 - 1), "unsigned long": (0, 2**64 - 1)}
TEAM_SIZES = [1, 2, 31, 37, 64, 65, 100, 128, 256, 300, 1024]

HEADER = """\
extern "C" int printf(const char *, ...);
#ifdef _OPENMP
extern "C" int omp_get_team_num(), omp_get_num_teams(), omp_get_thread_num(), omp_get_num_threads();
#define ON_DEVICE(test) (test)
#else
#define ON_DEVICE(test) false
#endif
// Only with offlink's flags does a last value come back without a map clause.
#ifdef CONFIGURED
#define MAP_LAST
#else
#define MAP_LAST map(last)
#endif
#pragma omp begin declare target
struct Span { unsigned low = ~0u, high = 0; unsigned char count = 0; };
inline void join(Span &to, const Span &from) {
  to.low = from.low < to.low ? from.low : to.low;
  to.high = from.high > to.high ? from.high : to.high;
  to.count += from.count;
}
struct View { unsigned *words; };
unsigned elsewhere(unsigned *word, unsigned x);
void keep(View *view, unsigned *words);
#pragma omp end declare target
#pragma omp declare reduction(join : Span : join(omp_out, omp_in))
"""
OTHER_FILE = """\
#include "loops.h"
unsigned elsewhere(unsigned *word, unsigned x) { return *word += x * 5; }
__attribute__((noinline)) void keep(View *view, unsigned *words) { view->words = words; }
"""
# The clause, the variable, the statement, and the number that stands for the result.
REDUCTIONS = [
    ("+: sum", "unsigned sum = 7", "sum += x", "sum"),
    ("max: most", "long most = -5", "most = most < x ? x : most", "most"),
    ("^: bits", "unsigned char bits = 1", "bits ^= x", "bits"),
    ("+: real", "double real = 2", "real += x % 1024", "real"),
    ("min: least", "float least = 1e6", "least = x % 999 < least ? x % 999 : least", "least"),
    ("+: bins", "unsigned bins[3] = {}", "bins[x % 3] += x", "bins[0] + 3 * bins[1] - bins[2]"),
    ("join: span", "Span span", "join(span, Span{x, x, 1})", "span.low + span.high + span.count"),
]
STEPS = [
    "x += in[at] ^ in[x % 64];",
    "{ unsigned own[4] = {1, 2, 3, 4}; x += (x & 4 ? own : in)[x % 4]; }",
    "{ unsigned own = at; x += elsewhere(x & 1 ? &own : &out[at], x); x ^= own; }",
    "{ unsigned own[2] = {x, 9}; View view; keep(&view, x & 2 ? own : in); x += view.words[1]; }",
    "{ View views[2] = {{in}, {&x}}; x += *views[x >> 3 & 1].words; }",
    "x += (long)at / divisor + (long)at % divisor;",
    "x += [=](unsigned k) { return in[k % 50] * scale; }(x);",
    "for (unsigned k = at; k < at + x % 3; ++k) scale2 ^= in[k % 9];",
]


@dataclass
class Kernel:
    choose: random.Random
    clauses: list[str] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)

    def maybe(self, chance: float) -> bool:
        return self.choose.random() < chance

    def size(self, variable: str) -> str:
        return self.choose.choice([variable, str(self.choose.choice(TEAM_SIZES))])

    def loop(self, level: int) -> tuple[str, str]:
        """Its header, and the number of the current iteration."""
        kind = self.choose.choice(["int", "int", *COUNTERS])
        least, most = COUNTERS[kind]
        step = self.choose.choice([1, 1, 1, 3, -1, -2])
        room = (MOST_ITERATIONS + 2) * 3
        start = self.choose.choice([0, 5, most - room, least] if step > 0 else [room, most])
        first, name = f"({kind}){start % 2**64}ul", f"i{level}"
        end = f"({kind})({first} + ({kind})(n{level} * {step}))"
        test, change, distance = (("<", "+=", f"{name} - {first}") if step > 0
                                  else (">", "-=", f"{first} - {name}"))
        return (f"for ({kind} {name} = {first}; {name} {test} {end}; {name} {change} {abs(step)})",
                f"(unsigned)({distance}) / {abs(step)}")

    def nest(self, depth: int, first: int = 0) -> tuple[list[str], str]:
        headers, at = [], "at0" if first else "0"
        for level in range(first, first + depth):
            header, number = self.loop(level)
            headers.append(header)
            at = f"({at}) * n{level} + {number}"
        return headers, at

    def add_reductions(self, choices: list[tuple[str, str, str, str]]) -> None:
        for clause, variable, statement, result in self.choose.sample(
                choices, self.choose.choice([0, 0, 1, 1, 2, 3])):
            self.clauses.append(f"reduction({clause})")
            self.variables.append(f"{variable};")
            self.statements.append(f"{statement};")
            self.results.append(result)

    def add_region_clauses(self) -> None:
        if self.maybe(0.3):
            self.clauses.append(f"num_threads({self.size('threads')})")
        if self.maybe(0.15):
            self.clauses.append("if(parallel: scale % 2)")
        if self.maybe(0.25):
            kinds = ["static", "static, 1", "static, 1", "static, 3", "dynamic"]
            self.clauses.append(f"schedule({self.choose.choice(kinds)})")

    def team_clauses(self) -> str:
        teams = self.choose.choice(["", "num_teams(teams)", "num_teams(3)"])
        return teams + (f" thread_limit({self.size('limit')})" if self.maybe(0.5) else "")

    def body(self, at: str) -> str:
        steps = self.choose.sample(STEPS, self.choose.randint(0, 3))
        return (f"{{ unsigned at = {at}, x = at * 2654435761u + 1, scale2 = 0;\n  "
                + "\n  ".join([*steps, "x ^= scale2;", *self.statements, "out[at] += x; }"]))

    def combined(self) -> tuple[int, list[str]]:
        construct = self.choose.choice(4 * ["teams distribute parallel for"] + [
            "teams distribute parallel for simd", "parallel for", "teams loop"])
        depth = self.choose.choice([1, 1, 2, 2, 3])
        headers, at = self.nest(depth)
        self.add_reductions(REDUCTIONS)
        if construct != "teams loop":
            if self.maybe(0.4):
                self.variables.append("unsigned last = 0;")
                mapping = self.choose.choice(["MAP_LAST", "map(last)"])
                self.clauses.append(f"lastprivate(last) {mapping}")
                self.statements.append("last = x;")
                self.results.append("(n0 * n1 * n2 ? last : 0)")
            self.add_region_clauses()
        if "distribute" in construct and self.maybe(0.2):
            chunk = self.choose.choice([7, 64, 256])
            self.clauses.append(f"dist_schedule(static, {chunk})")
            self.statements.append(
                f"x += ON_DEVICE(omp_get_team_num() != at / {chunk} % omp_get_num_teams());")
        elif construct == "parallel for" and "schedule(static, 1)" in self.clauses:
            self.statements.append(
                "x += ON_DEVICE(omp_get_thread_num() != at % omp_get_num_threads());")
        if "teams" in construct:
            self.clauses.append(self.team_clauses())
        return depth, [f"#pragma omp target {construct} collapse({depth}) MAPS "
                       + " ".join(self.clauses), *headers, self.body(at)]

    def bare(self) -> tuple[int, list[str]]:
        """The optimiser folds the whole body into the loop's phis."""
        construct = self.choose.choice(["parallel for", "teams distribute parallel for"])
        clause, statement = self.choose.choice([
            ("lastprivate(last) map(last)", "last = i;"), ("reduction(|: last)", "last |= 1;")])
        self.variables.append("int last = 0;")
        self.results.append("(n0 ? last : 0)")
        self.add_region_clauses()
        return 1, [f"#pragma omp target {construct} {clause} " + " ".join(self.clauses),
                   "for (int i = 0; i < n0; ++i)", statement]

    def rows(self) -> tuple[int, list[str]]:
        """A team for each row, which clang compiles as a generic kernel."""
        (outer,), row = self.nest(1)
        depth = self.choose.choice([1, 1, 2])
        headers, at = self.nest(depth, first=1)
        self.add_reductions(REDUCTIONS)
        self.add_region_clauses()
        variables, results, self.variables, self.results = self.variables, self.results, [], []
        return depth + 1, [
            f"#pragma omp target teams distribute MAPS {self.team_clauses()}", outer,
            f"{{ unsigned at0 = {row}, bias = in[at0 % 64];", *variables,
            self.choose.choice(["", "if (n1 * n2) { unsigned &first = out[at0 * n1 * n2];"
                                " bias += first; first += 7; }"]),
            f"#pragma omp parallel for collapse({depth}) " + " ".join(self.clauses), *headers,
            self.body(at).replace("x ^= scale2;", "x ^= scale2 + bias;"),
            "if (n1 * n2) out[at0 * n1 * n2] += 1"
            + "".join(f" + (unsigned)(long)({result})" for result in results) + "; }"]

    def sequence(self) -> tuple[int, list[str]]:
        """Teams run other code beside the loop, which makes the kernel generic."""
        chunk = self.choose.choice([64, 256])
        schedule = self.choose.choice(["", f"dist_schedule(static, {chunk})"])
        (header,), at = self.nest(1)
        before = self.choose.choice([
            'if (n0 < 0) printf("never");',
            f"#pragma omp distribute dist_schedule(static, {chunk})\n"
            "for (int k = 0; k < 90; ++k) side[k] = k;"])
        self.variables.append("unsigned side[90] = {};")
        self.results.append("side[89]")
        limit = self.choose.choice([chunk, "limit"])
        return 1, [f"#pragma omp target teams MAPS num_teams(teams) thread_limit({limit})", "{",
                   before, f"#pragma omp distribute parallel for {schedule}", header,
                   self.body(at), "}"]

    def tiles(self) -> tuple[int, list[str]]:
        """Two regions and sequential code exchange values through a team's variables."""
        loop = "for (int k = 0; k < n1; ++k)"
        self.add_region_clauses()
        region = "#pragma omp parallel for " + " ".join(self.clauses)
        return 2, [
            f"#pragma omp target teams distribute MAPS {self.team_clauses()}",
            "for (int row = 0; row < n0; ++row) {",
            "unsigned tile[64], *from = row % 2 ? tile : in, offset = row * scale;", region,
            "for (int k = 0; k < 64; ++k) tile[k] = in[k] + offset;",
            self.choose.choice(["", "offset += tile[5];", "tile[row % 64] = 3; from = tile;"]),
            region, loop, self.body("row * n1 + k").replace(
                "x ^= scale2;", "x ^= scale2 + from[63 - k % 64] + offset;"), "}"]


def draw_counts(choose: random.Random, depth: int, has_rows: bool) -> list[int]:
    counts, room = [], MOST_ITERATIONS
    for level in range(depth):
        most = min(room, 9) if has_rows and level == 0 else room
        counts.append(min(most, choose.choice([1, 2, 3, 7, 33, 64, 65, choose.randint(0, most)])))
        room //= max(counts[-1], 1)
    return counts + [1] * (3 - depth)


def write_kernel(choose: random.Random, name: str) -> tuple[list[str], list[str]]:
    """Its definition, and its calls."""
    kernel = Kernel(choose)
    form = choose.choice(5 * [Kernel.combined] + 2 * [Kernel.rows]
                         + [Kernel.tiles, Kernel.sequence, Kernel.bare])
    depth, region = form(kernel)
    definition = [
        f"void {name}(int n0, int n1, int n2, int teams, int limit, int threads, unsigned scale,",
        "    long divisor) {", "unsigned *in = fill(0), *out = fill(1);", *kernel.variables,
        *region, f'printf("{name} %u", digest(out));',
        *(f'printf(" %ld", (long)({result}));' for result in kernel.results), 'printf("\\n"); }']
    calls = []
    for _ in range(LAUNCHES):
        arguments = [*draw_counts(choose, depth, form in (Kernel.rows, Kernel.tiles)),
                     choose.choice([1, 2, 5, 70]), choose.choice(TEAM_SIZES),
                     choose.choice(TEAM_SIZES), choose.randint(1, 9),
                     choose.choice([-7, 1, 3, 2**33])]
        calls.append(f"{name}({', '.join(map(str, arguments))});")
    return definition, calls


def main() -> None:
    choose, folder = random.Random(int(sys.argv[1])), Path(sys.argv[2])
    kernels = [write_kernel(choose, f"kernel{number}") for number in range(KERNELS)]
    (folder / "loops.h").write_text(HEADER)
    (folder / "other.cpp").write_text(OTHER_FILE)
    (folder / "main.cpp").write_text("\n".join([
        '#include "loops.h"', f"enum {{ words = {MOST_ITERATIONS} }};",
        "#define MAPS map(to: in[:words]) map(out[:words])", "unsigned arrays[2][words];",
        "unsigned *fill(int which) {",
        "  for (unsigned i = 0; i < words; ++i) arrays[which][i] = i * i + which;",
        "  return arrays[which]; }", "unsigned digest(unsigned *all) { unsigned sum = 0;",
        "  for (unsigned i = 0; i < words; ++i) sum = sum * 31 + all[i];", "  return sum; }",
        *(line for definition, _ in kernels for line in definition),
        "int main() {", *(call for _, calls in kernels for call in calls), "}\n"]))


main()
