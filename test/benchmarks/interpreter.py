#!/usr/bin/env python3
"""Measures how many wave instructions the interpreter runs in a second.

With PROGRAM it measures that program. Otherwise it builds the hip-shared workload, whose kernels
each run once through a tree of large functions, so that most instructions have left the host's
caches by the time they recur. It reports the median by the CPU time of dispatches, with decoding.
"""
import argparse
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from link import Workload


def build(offlink_build: Path, folder: Path) -> Path:
    work = Workload(offlink_build, "hip-shared", 100, folder)
    work.compile()
    work.link("tree", work.offlink)
    return folder / "tree"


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
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = options.program or build(options.build.resolve(), Path(folder))
        runs = [measure(options.build / "bin/offlink", program) for _ in range(options.runs)]
    rates = [count / seconds / 1e6 for count, seconds in runs]
    print(f"{runs[0][0]} wave instructions, {statistics.median(rates):.1f} million a second "
          f"({min(rates):.1f} to {max(rates):.1f})")


if __name__ == "__main__":
    main()
