"""Generates the programs that link.py measures. Each checks its kernels against the host."""
import random
from collections.abc import Callable, Iterable

KERNELS_PER_FILE = 5
HELPERS = 12
TREE_FUNCTIONS = 63
# Later entries of the table share these tiles, as a kernel has only 64 KiB of LDS.
TILES = 100

Sources = dict[str, str]

REGIONS = [
    ("teams distribute parallel for", "for (int i = 0; i < 128; ++i) out[i] = STEP(i);"),
    ("teams distribute parallel for reduction(max : most)",
     "for (int i = 0; i < 128; ++i) { out[i] = STEP(i); most = most < out[i] ? out[i] : most; }"),
    ("teams distribute",
     "for (int row = 0; row < 4; ++row) { unsigned start = same(row * 32);\n"
     "#pragma omp parallel for\nfor (int i = 0; i < 32; ++i) out[start + i] = STEP(start + i); }"),
    ("teams distribute reduction(^ : most)",
     "for (int row = 0; row < 4; ++row) { unsigned bits = 0;\n"
     "#pragma omp parallel for reduction(^ : bits)\n"
     "for (int i = row * 32; i < row * 32 + 32; ++i) bits ^= out[i] = STEP(i);\nmost ^= bits; }"),
    ("teams distribute parallel for collapse(2) map(most)",
     "for (int row = 0; row < 8; ++row) for (int i = 0; i < 16; ++i) {\n"
     "out[row * 16 + i] = STEP(row * 16 + i);\n#pragma omp atomic\n++most; }"),
]

HIP_PRELUDE = """#include "mini-hip.h"
#define ANYWHERE __host__ __device__
__device__ inline unsigned rotated(unsigned *tile, unsigned value) {
  tile[threadIdx.x] = value;
  __syncthreads();
  return tile[(threadIdx.x + 1) % 64];
}
template <class Launch> bool agrees(unsigned (*step)(unsigned), Launch launch) {
  unsigned out[64], *device;
  hipMalloc(&device, sizeof out), launch(device), hipMemcpy(out, device, sizeof out);
  for (unsigned i = 0; i < 64; ++i)
    if (out[i] != step((i + 1) % 64)) return false;
  return true;
}
"""
OPENMP_PRELUDE = '#define ANYWHERE\n'


def function(name: str, statements: int, callees: Iterable[str], edited: str) -> str:
    """Random arithmetic with branches and loops, which depends only on the function's name."""
    choices = random.Random(name)
    lines = [f"unsigned {name}(unsigned a) {{ unsigned b = a + {1001 + (name == edited)};"]
    for _ in range(statements):
        odd, shift = choices.getrandbits(30) | 1, choices.randint(3, 16)
        lines.append(choices.choice([
            f"a = (b >> {shift}) + a * {odd}u;",
            f"b ^= {odd}u + (a << {shift});",
            f"if (a >> {shift} & 1) b = a + {odd}u * b; else a ^= b / {shift};",
            f"for (unsigned i = b % 4; i > 0; --i) a = {odd}u * (a ^ i) + {shift};",
        ]))
    lines += [f"a += {callee}(a ^ b);" for callee in callees]
    return "\n".join([*lines, "return a ^ b; }\n"])


def declare(names: Iterable[str]) -> str:
    return "".join(f"ANYWHERE unsigned {name}(unsigned);\n" for name in names)


def on_device(text: str) -> str:
    return f"#pragma omp declare target\n{text}#pragma omp end declare target\n"


def spread(prelude: str, units: list[str], suffix: str) -> Sources:
    """Each unit defines check0, check1 and so on, which main.cpp calls."""
    main = ['extern "C" int puts(const char *);', *(f"bool check{k}();" for k in range(len(units))),
            "int main() {", *(f"if (!check{k}()) return 1;" for k in range(len(units))),
            'puts("ok"); }']
    return {"main.cpp": "\n".join(main)} | {
        f"kernels{start:04}{suffix}": prelude + "".join(units[start:start + KERNELS_PER_FILE])
        for start in range(0, len(units), KERNELS_PER_FILE)}


def helpers(kernel: int, count: int) -> list[str]:
    return random.Random(kernel).sample([f"helper{n}" for n in range(HELPERS)], count)


def hip_unit(k: int, step: str) -> str:
    return (f"static ANYWHERE {step}__global__ void kernel{k}(unsigned *out) {{\n"
            f"__shared__ unsigned tile[64];\n"
            f"out[threadIdx.x] = rotated(tile, step{k}(threadIdx.x)); }}\n"
            f"bool check{k}() {{\n"
            f"return agrees(step{k}, [](unsigned *out) {{ kernel{k}<<<1, 64>>>(out); }}); }}\n")


def omp_many(count: int, edited: str) -> Sources:
    names = helpers(0, HELPERS)
    units = []
    for k in range(count):
        construct, body = REGIONS[k % len(REGIONS)]
        units.append(on_device("static " + function(f"step{k}", 8, helpers(k, 2), edited))
                     + f"bool check{k}() {{ unsigned out[128], most = 0;\n"
                     f"#pragma omp target {construct} map(from : out)\n"
                     + body.replace("STEP", f"step{k}")
                     + f"\nfor (int i = 0; i < 128; ++i) if (out[i] != step{k}(i)) return false;\n"
                     "return true; }\n")
    library = "".join(function(name, 4, [], edited) for name in names)
    return spread(OPENMP_PRELUDE + on_device(declare([*names, "same"])), units, ".cpp") | {
        "library.cpp": on_device(library + "unsigned same(unsigned a) { return a; }\n")}


def hip_many(count: int, edited: str) -> Sources:
    names = helpers(0, HELPERS)
    units = [hip_unit(k, function(f"step{k}", 80, helpers(k, 3), edited)) for k in range(count)]
    return spread(HIP_PRELUDE + declare(names), units, ".hip") | {
        "library.hip": HIP_PRELUDE + "".join("ANYWHERE " + function(name, 4, [], edited)
                                             for name in names)}


def hip_shared(count: int, edited: str) -> Sources:
    names = [f"node{n}" for n in range(TREE_FUNCTIONS)]
    prelude = HIP_PRELUDE + declare(names)
    units = [hip_unit(k, function(f"step{k}", 6, names[:1], edited)) for k in range(count)]
    return spread(prelude, units, ".hip") | {"library.hip": prelude + "".join(
        "ANYWHERE __noinline__ " + function(name, 80, names[2 * n + 1:][:2], edited)
        for n, name in enumerate(names))}


def hip_table(count: int, edited: str) -> Sources:
    prelude = HIP_PRELUDE + (
        "template <int> __device__ unsigned *tile() { __shared__ unsigned t[64]; return t; }\n"
        "__global__ void dispatch(unsigned *, int);\n")
    units = [f"static ANYWHERE {function(f'step{k}', 80, [], edited)}"
             f"__device__ unsigned entry{k}() {{\n"
             f"return rotated(tile<{k % TILES}>(), step{k}(threadIdx.x)); }}\n"
             f"bool check{k}() {{\n"
             f"return agrees(step{k}, [](unsigned *out) {{ dispatch<<<1, 64>>>(out, {k}); }}); }}\n"
             for k in range(count)]
    entries = [f"entry{k}" for k in range(count)]
    return spread(prelude, units, ".hip") | {"library.hip": prelude + (
        f"__device__ unsigned {'(), '.join(entries)}();\n"
        f"__device__ unsigned (*table[])() = {{{', '.join(entries)}}};\n"
        "__global__ void dispatch(unsigned *out, int k) { out[threadIdx.x] = table[k](); }\n")}


# Each takes the number of kernels, and the name of the function in which to change a constant.
SHAPES: dict[str, Callable[[int, str], Sources]] = {
    "omp-many": omp_many, "hip-many": hip_many, "hip-shared": hip_shared, "hip-table": hip_table}
