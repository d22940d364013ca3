#!/usr/bin/env python3
"""Measures how many wave instructions the interpreter runs in a second.

With PROGRAM it measures that program. Otherwise it builds one in which thin HIP kernels each run
once through a tree of large, branching functions, so that most instructions have left the host's
caches by the time they recur. It reports the median by the CPU time of dispatches, with decoding.
"""
import argparse
import random
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

FUNCTIONS = 63
STATEMENTS = 80
KERNELS = 100


def statement(choices: random.Random) -> str:
    odd, shift = choices.getrandbits(30) | 1, choices.randint(3, 16)
    return choices.choice([
        f"a = (b >> {shift}) + a * {odd}u;",
        f"b ^= {odd}u + (a << {shift});",
        f"if (a >> {shift} & 1) b = a + {odd}u * b; else a ^= b / {shift};",
        f"for (unsigned i = b % 4; i > 0; --i) a = {odd}u * (a ^ i) + {shift};",
    ])


def source() -> str:
    choices = random.Random(1)
    lines = ['#include "mini-hip.h"', "__device__ unsigned sum;"]
    for node in range(FUNCTIONS, 0, -1):
        lines.append(f"__device__ __noinline__ unsigned node{node}(unsigned a, unsigned b) {{")
        lines += [statement(choices) for _ in range(STATEMENTS)]
        lines += [f"a += node{child}(b, a);" for child in (2 * node, 2 * node + 1)
                  if child <= FUNCTIONS]
        lines.append("return a ^ b; }")
    lines += [f"__global__ void kernel{k}() {{ atomicAdd(&sum, node1(threadIdx.x, {k})); }}"
              for k in range(KERNELS)]
    lines += ["int main() {", *(f"kernel{k}<<<1, 64>>>();" for k in range(KERNELS)), "}"]
    return "\n".join(lines)


def build(clang: str, folder: Path) -> Path:
    program = folder / "tree"
    program.with_suffix(".hip").write_text(source())
    subprocess.run([clang, "-O2", "--offload-arch=gfx90a", "-nogpuinc", "-nogpulib",
                    f"-I{Path(__file__).parent.parent / 'Inputs'}", program.with_suffix(".hip"),
                    "-lamdhip64", "-o", program], check=True)
    return program


def measure(offlink: Path, program: Path) -> tuple[int, float]:
    report = subprocess.run([offlink, "run", "--stats", program.resolve()], check=True, text=True,
                            capture_output=True).stderr
    total = re.search(r"total: .* (\d+) wave instructions in (\S+) s", report)
    if not total or total[1] == "0":
        raise SystemExit(f"{program} launched no kernel")
    return int(total[1]), float(total[2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("program", type=Path, nargs="?")
    parser.add_argument("--clang", default="clang++-19")
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = options.program or build(options.clang, Path(folder))
        runs = [measure(options.build / "bin/offlink", program) for _ in range(options.runs)]
    rates = [count / seconds / 1e6 for count, seconds in runs]
    print(f"{runs[0][0]} wave instructions, {statistics.median(rates):.1f} million a second "
          f"({min(rates):.1f} to {max(rates):.1f})")


if __name__ == "__main__":
    main()
