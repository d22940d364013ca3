#!/usr/bin/env python3
"""Links generated programs with the stock wrapper and with offlink, and prints the ratios.

Times are wall seconds of the whole link command, the best of up to three runs. Every program is
then run on the interpreter, and must check its own results.
"""
import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from workloads import SHAPES

RUNS, ENOUGH_SECONDS = 3, 30
# The steps of a link that run on all of the linking machine's cores, as its trace names them.
LOCAL_STEPS = ("Index inputs", "Cut pieces")


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: int


def timed(command: Sequence[str | Path], cache: Path) -> Timing:
    start = time.perf_counter()
    child = subprocess.Popen(command, env=os.environ | {"OFFLINK_CACHE_DIR": str(cache)})
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed")
    return Timing(time.perf_counter() - start, usage.ru_utime + usage.ru_stime,
                  usage.ru_maxrss // 1024)


class Workload:
    def __init__(self, build: Path, shape: str, count: int, folder: Path) -> None:
        self.build, self.shape, self.count, self.folder = build, shape, count, folder
        self.offlink = [f"-B{build}/libexec/offlink"]
        version = subprocess.check_output([build / "bin/offlink", "version"], text=True)
        self.release = re.findall(r"LLVM (\d+)", version)[0]
        self.driver = [f"clang++-{self.release}", "-O2", "-w", "--offload-arch=gfx90a"]
        if shape.startswith("omp"):
            self.driver += ["-fopenmp", "-mcode-object-version=5",
                            "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode",
                            f"-Wl,-rpath,/usr/lib/llvm-{self.release}/lib"]
        else:
            self.driver += ["-fgpu-rdc", "--offload-new-driver", "--hip-link", "-nogpuinc",
                            "-nogpulib", f"-I{Path(__file__).parent.parent}/Inputs"]

    def compile(self, edited: str = "") -> None:
        def compile_if_changed(name: str, text: str) -> None:
            source = self.folder / name
            if not source.exists() or source.read_text() != text:
                source.write_text(text)
                driver = self.driver[:1] if name == "main.cpp" else self.driver
                subprocess.run([*driver, "-c", source, "-o", source.with_suffix(".o")], check=True)

        sources = SHAPES[self.shape](self.count, edited)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_if_changed, sources.keys(), sources.values()))

    def link(self, name: str, flags: list[str], warm: bool = False) -> Timing:
        """A warm link starts from the cache that the link called "cold" left."""
        cache = self.folder / f"{name}.cache"
        command: list[str | Path] = [*self.driver, *sorted(self.folder.glob("*.o")), *flags]
        timings: list[Timing] = []
        while len(timings) < RUNS and sum(t.seconds for t in timings) < ENOUGH_SECONDS:
            shutil.rmtree(cache, ignore_errors=True)
            if warm:
                shutil.copytree(self.folder / "cold.cache", cache)
            timings.append(timed([*command, "-o", self.folder / name], cache))
        return min(timings, key=lambda timing: timing.seconds)

    def quality(self, name: str) -> list[int]:
        """Image bytes, the sums of VGPRs, scratch and LDS, and executed instructions."""
        offlink, program = self.build / "bin/offlink", self.folder / name
        listing = json.loads(subprocess.check_output([offlink, "inspect", "--json", program]))
        image, = listing["images"]
        run = subprocess.run([offlink, "run", "--stats", program], capture_output=True, text=True)
        if run.stdout != "ok\n":
            raise SystemExit(f"{program} went wrong: {run.stderr}")
        return [image["bytes"], *(sum(kernel[key] for kernel in image["kernels"])
                                  for key in ("vgprs", "scratchBytes", "ldsBytes")),
                int(re.findall(r"(\d+) wave instructions", run.stderr)[-1])]


def ratio(ours: float, stock: float) -> str:
    return f"{ours / stock:.2f}" if stock else "0 in both" if not ours else f"{ours:g} for 0"


def compare(work: Workload, with_stock: bool) -> list[str]:
    stock = work.link("stock", []) if with_stock else None
    cold = work.link("cold", work.offlink)
    timings = [cold, work.link("again", work.offlink, warm=True)]
    work.compile(edited="node30" if work.shape == "hip-shared" else "step0")
    timings.append(work.link("edit", work.offlink, warm=True))
    ours = work.quality("cold")
    work.quality("edit")
    if not stock:
        return ["", *(f"{t.seconds:.2f} s" for t in timings), f"{cold.megabytes} MB", *[""] * 5]
    return [f"{stock.seconds:.1f} s", *(f"{stock.seconds / t.seconds:.1f}" for t in timings),
            ratio(cold.megabytes, stock.megabytes), *map(ratio, ours, work.quality("stock"))]


def project(work: Workload) -> list[str]:
    """Splits a link on one core into its parts, and adds them up again for larger machines."""
    trace = work.folder / "trace.json"
    one_core = [*work.offlink, "-Wl,--wrapper-jobs=1"]
    total = work.link("cold", [*one_core, f"-Wl,--wrapper-time-trace={trace}"]).seconds
    events = json.loads(trace.read_text())["traceEvents"]

    def spent(*names: str) -> list[float]:
        return [event["dur"] / 1e6 for event in events if event.get("name") in names]

    local, compiling = sum(spent(*LOCAL_STEPS)), sum(spent("Compile slices"))
    serial, slices = total - local - compiling, spent("Slice")
    distributor = Path(__file__).with_name("one-by-one.sh")
    distributed = work.link("distributed", [
        *one_core, f"-Wl,--offlink-distributor={distributor},--offlink-distributor-threshold=0"
    ]).seconds
    overhead = (distributed - total) / len(slices)
    remote = compiling + overhead * len(slices)
    return [f"{total:.1f} s", f"{serial:.2f} s ({serial / total:.1%})", f"{local:.2f} s",
            f"{overhead * 1000:.0f} ms",
            *(f"{serial + local / 8 + max(remote / cores, max(slices) + overhead):.1f} s"
              for cores in (64, 1000))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("shapes", nargs="*", metavar="shape", help=", ".join(SHAPES))
    parser.add_argument("--kernels", type=int, default=100)
    parser.add_argument("--no-stock", action="store_true", help="print seconds, not ratios")
    parser.add_argument("--old-driver", action="store_true", help="compare HIP links with lld's")
    parser.add_argument("--project", action="store_true", help="project the time on a cluster")
    options = parser.parse_intermixed_args()
    if unknown := set(options.shapes) - set(SHAPES):
        parser.error(f"unknown shape {unknown.pop()}")
    headings = (["One core", "Serial", "Local", "Overhead per job", "64 cores", "1,000 cores"]
                if options.project else
                ["Stock", "Cold", "Unchanged", "One edit", "Memory", "Size", "VGPRs", "Scratch",
                 "LDS", "Instructions"])
    print("| Workload |", " | ".join(headings), "|\n" + "|---" * (len(headings) + 1) + "|")
    for shape in options.shapes or SHAPES:
        with tempfile.TemporaryDirectory() as folder:
            work = Workload(options.build.resolve(), shape, options.kernels, Path(folder))
            if options.old_driver:
                work.driver.append("--no-offload-new-driver")
            work.compile()
            cells = project(work) if options.project else compare(work, not options.no_stock)
            print(f"| {shape} {options.kernels} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
