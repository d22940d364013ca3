#!/usr/bin/env python3
"""Builds the programs of test/execution for this machine's AMD GPU, links each with the stock
wrapper and with offlink, runs both, and prints a summary for a bug report.

The exit status is 0 if offlink's programs all give the right answer, and 1 if one does not, or
if none could be compiled.
"""
from __future__ import annotations

import argparse
import os
import platform
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Mapping, NoReturn, Sequence

ROOT = Path(__file__).resolve().parent.parent
TESTS = ROOT / "test" / "execution"
BUILD_SECONDS = 600
PASSED, NOT_COMPILED = "ok", "not compiled"


def stop(message: str) -> NoReturn:
    print(f"test-gpu: {message}", file=sys.stderr)
    sys.exit(2)


@dataclass(frozen=True)
class Program:
    """A test in one language, as its RUN lines build it."""
    source: Path
    language: str
    flags: list[str]
    environment: dict[str, str]
    needs_device_libraries: bool

    @property
    def name(self) -> str:
        return f"{self.source.stem}.{self.language}"

    @property
    def suits_stock(self) -> bool:
        return "stock" in self.environment.get("WAYS", "stock")


def read_programs(source: Path, prefix: Path) -> Iterator[Program]:
    """The first build in each language. Later ones vary what does not depend on the GPU."""
    environment: dict[str, str] = {}
    seen = set()
    for line in re.findall(r"^// RUN: (.*)", source.read_text(), re.M):
        if line.startswith("export "):
            for setting in shlex.split(line)[1:]:
                name, _, value = setting.partition("=")
                environment[name] = value
        build = re.search(r"%\{as-(hip|openmp)(-with-device-libs)?\}(.*?)( %\})?$", line)
        if build and build[1] not in seen:
            seen.add(build[1])
            flags = [flag.replace("%{build}", str(prefix)) for flag in build[3].split()]
            yield Program(source, build[1], flags, dict(environment),
                          build[1] == "openmp" or bool(build[2]))


def unpack(source: Path, folder: Path) -> None:
    """Writes out the files of a test, one of which is its `expected` output."""
    _, *parts = re.split(r"^//--- (\S+)\n", source.read_text(), flags=re.M)
    folder.mkdir()
    for name, text in zip(parts[::2], parts[1::2]):
        if name == "expected":
            text = "".join(line[len("// "):] + "\n" for line in text.splitlines() if line)
        (folder / name).write_text(text)


def execute(command: Sequence[str], stem: Path, seconds: float,
            environment: Mapping[str, str] | None = None) -> str | None:
    """Runs a command in the folder of `stem`, and gives the reason if it fails.

    Its output goes to STEM.out. The command itself and its errors are added to STEM.log.
    """
    with open(f"{stem}.out", "w") as output, open(f"{stem}.log", "a") as log:
        settings = [f"{name}={value}" for name, value in (environment or {}).items()]
        print("$", shlex.join([*settings, *command]), file=log, flush=True)
        try:
            process = subprocess.Popen(
                command, cwd=stem.parent, env={**os.environ, **(environment or {})},
                stdin=subprocess.DEVNULL, stdout=output, stderr=log, start_new_session=True)
        except OSError as error:
            print(error, file=log)
            return "not started"
    try:
        status = process.wait(seconds)
    except subprocess.TimeoutExpired:
        return "timed out"
    finally:
        # No wait follows, as a process that is stuck in the GPU's driver may never end.
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
    if status < 0:
        return f"signal {-status}"
    return f"status {status}" if status else None


class Bench:
    """The compiler, the GPU and the folder that all programs share."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.prefix: Path = options.prefix.resolve()
        self.runner = shlex.split(options.runner)
        self.seconds: float = options.timeout
        self.wrappers = self.prefix / "libexec" / "offlink"
        if not (self.wrappers / "clang-linker-wrapper").exists():
            stop(f"no offlink in {self.prefix}; run scripts/build, or give --prefix")
        self.clang = self.find_clang(options.clang or self.configured("CMAKE_CXX_COMPILER"))
        self.flags = shlex.split(self.configured("CMAKE_HIP_FLAGS_INIT"))
        self.flags += shlex.split(options.flags)
        self.folder = Path(tempfile.mkdtemp(prefix="offlink-gpu-")).resolve()
        self.arch: str = options.arch or self.find_arch()

    def configured(self, variable: str) -> str:
        """What offlink's own build found out about the toolchain."""
        text = (self.prefix / "share" / "offlink" / "toolchain.cmake").read_text()
        found = re.search(rf'^set\({variable} (?:"|\[\[)(.*)(?:"|\]\])\)$', text, re.M)
        return found[1] if found else ""

    @staticmethod
    def find_clang(name: str) -> str:
        return os.path.abspath(shutil.which(name) or stop(f"no compiler '{name}'; give --clang"))

    def first_line(self, *command: str) -> str:
        execute(command, self.folder / "setup", BUILD_SECONDS)
        return (self.folder / "setup.out").read_text(errors="replace").partition("\n")[0]

    def find_arch(self) -> str:
        tool = self.first_line(self.clang, "-print-prog-name=amdgpu-arch")
        arch = self.first_line(*self.runner, tool)
        if not arch.startswith("gfx"):
            stop(f"amdgpu-arch finds no GPU (see {self.folder}/setup.log); check that /dev/kfd "
                 "is yours to open, or give --arch")
        return arch

    def driver(self, language: str, device_libraries: bool) -> list[str]:
        command = [self.clang, f"--offload-arch={self.arch}", "-Wno-unused-command-line-argument",
                   f"-I{TESTS}/Inputs", f"-I{ROOT}/test/Inputs", *self.flags]
        # The build makes this only where clang finds no ROCm.
        default_rocm = self.prefix / "share" / "offlink" / "system-rocm"
        if not device_libraries:
            command.append("-nogpulib")
        elif default_rocm.is_dir() and not any("--rocm-" in flag for flag in self.flags):
            command.append(f"--rocm-path={default_rocm}")
        if language == "openmp":
            return [*command, "-fopenmp",
                    f"-Wl,-rpath,{Path(self.clang).resolve().parent.parent}/lib"]
        rocm = Path(os.environ.get("ROCM_PATH", "/opt/rocm")) / "lib"
        if rocm.is_dir():
            command += [f"-L{rocm}", f"-Wl,-rpath,{rocm}"]
        return [*command, "-fgpu-rdc", "--offload-new-driver", "--hip-link", "-nogpuinc"]

    def describe(self) -> dict[str, str]:
        probe = str(self.folder / "describe-gpu")
        self.first_line(*self.driver("hip", False), f"{TESTS}/Inputs/describe-gpu.hip",
                        "-lamdhip64", "-o", probe)
        module = Path("/sys/module/amdgpu/version")
        facts = {
            "offlink": self.first_line(f"{self.wrappers}/clang-linker-wrapper", "--version"),
            "Tests": self.first_line("git", "-C", str(ROOT), "describe", "--always", "--dirty"),
            "Compiler": self.first_line(self.clang, "--version"),
            "Flags": shlex.join(self.flags),
            "System": platform.platform(),
            "Driver": module.read_text().strip() if module.exists() else "",
            "GPU": self.arch,
            "HIP": self.first_line(*self.runner, probe) or "unknown; see setup.log",
            "Runner": shlex.join(self.runner),
        }
        return {name: value for name, value in facts.items() if value}

    def try_program(self, program: Program) -> tuple[str, str]:
        """The outcomes with the stock wrapper and with offlink."""
        folder = self.folder / program.name
        unpack(program.source, folder)
        is_hip = program.language == "hip"
        driver = self.driver(program.language, program.needs_device_libraries) + program.flags
        sources = sorted(path.name for path in folder.glob("*.cpp"))
        if execute([*driver, "-c", "-xhip" if is_hip else "-xc++", *sources],
                   folder / "compile", BUILD_SECONDS):
            return NOT_COMPILED, NOT_COMPILED
        link = [*driver, *(f"{Path(source).stem}.o" for source in sources)]
        if is_hip:
            link.append("-lamdhip64")
        # Any other wrapper rejects these flags, so a driver that bypasses offlink cannot pass.
        offlink = [f"-B{self.wrappers}", "-Wl,--offlink-no-cache,--offlink-report=report.txt"]
        return (self.link_and_run(program, link, folder / "stock"),
                self.link_and_run(program, link + offlink, folder / "offlink"))

    def link_and_run(self, program: Program, link: list[str], output: Path) -> str:
        if execute([*link, "-o", output.name], output, BUILD_SECONDS):
            return "not linked"
        # A region that fell back to the host would give the right answer.
        environment = {**program.environment, "OMP_TARGET_OFFLOAD": "mandatory"}
        environment.pop("WAYS", None)
        failure = execute([*self.runner, f"./{output.name}"], output, self.seconds, environment)
        expected = (output.parent / "expected").read_bytes()
        is_right = Path(f"{output}.out").read_bytes() == expected
        return failure or (PASSED if is_right else "wrong answer")

    def time_kernels(self, elements: int) -> int:
        """Prints microseconds by kernel and by link. Returns the exit status."""
        source = ROOT / "test" / "benchmarks" / "timed-kernels.cpp"
        offlink = f"-B{self.wrappers}"
        links: dict[str, list[str]] = {
            "stock": [], "general": [offlink, "-Wl,--offlink-no-lean-kernels"], "lean": [offlink]}
        times: dict[str, dict[str, str]] = {}
        for name, flags in links.items():
            program = self.folder / name
            build = [*self.driver("openmp", True), "-O3", str(source), *flags, "-o", name]
            failure = execute(build, program, BUILD_SECONDS) or execute(
                [*self.runner, f"./{name}", str(elements)], program, self.seconds,
                {"OMP_TARGET_OFFLOAD": "mandatory"})
            lines = [] if failure else Path(f"{program}.out").read_text().splitlines()
            times[name] = dict(line.split() for line in lines)
        print(f"{'Microseconds':<16}" + "".join(f"{name:>12}" for name in links))
        for kernel in times["lean"]:
            print(f"{kernel:<16}" + "".join(f"{row.get(kernel, 'failed'):>12}"
                                            for row in times.values()))
        print(f"\nCommands and output: {self.folder}")
        return 0 if times["lean"] else 1


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("tests", nargs="*", metavar="TEST",
        help="such as recursion, recursion.hip, or a test's file (default: all)")
    add("--prefix", type=Path, default=ROOT / "build",
        help="where offlink is built or installed (default: build)")
    add("--clang", help="the clang++ to use (default: the one that offlink was built for)")
    add("--arch", help="such as gfx1030 (default: the first GPU's)")
    add("--language", choices=["hip", "openmp"], help="leave the other out")
    add("--flags", default="", help="more for clang, as in --flags='-mcode-object-version=4'")
    add("--timeout", type=float, default=60, metavar="SECONDS", help="for each run (default: 60)")
    add("--runner", default="", metavar="COMMAND",
        help="put before each program, such as 'srun --gpus=1' or 'offlink run'")
    add("--time", type=int, nargs="?", const=2**24, metavar="ELEMENTS",
        help="instead, time a few OpenMP kernels with both wrappers (default: 2^24 elements)")
    return parser.parse_args()


def choose_programs(options: argparse.Namespace) -> list[Program]:
    prefix = options.prefix.resolve()
    known = [program for source in sorted(TESTS.glob("*.cpp"))
             for program in read_programs(source, prefix)]
    chosen = [] if options.tests else known
    for name in options.tests:
        found = [program for program in known if name in (program.name, program.source.stem)]
        if not found and Path(name).is_file():
            found = list(read_programs(Path(name), prefix))
        chosen += found or stop(f"no test '{name}' in {TESTS}")
    return list({program.name: program for program in chosen
                 if options.language in (None, program.language)}.values())


def print_row(name: str, stock: str, offlink: str) -> None:
    print(f"{name:<34}{stock:<16}{offlink}", flush=True)


def main() -> int:
    options = parse_options()
    programs = choose_programs(options)
    bench = Bench(options)
    for name, value in bench.describe().items():
        print(f"{name + ':':<10}{value}")
    print()
    if options.time:
        return bench.time_kernels(options.time)
    print_row("Program", "Stock", "offlink")
    outcomes: Counter[str] = Counter()
    any_excused = False
    for program in programs:
        stock, offlink = bench.try_program(program)
        excused = stock not in (PASSED, NOT_COMPILED) and not program.suits_stock
        any_excused |= excused
        print_row(program.name, stock + " *" * excused, offlink)
        outcomes[offlink] += 1

    failed = len(programs) - outcomes[PASSED] - outcomes[NOT_COMPILED]
    print()
    if any_excused:
        print("* The test suite does not expect the stock wrapper to pass this.")
    print(f"With offlink: {outcomes[PASSED]} passed, {failed} failed, "
          f"{outcomes[NOT_COMPILED]} not compiled")
    print(f"Sources, commands and output: {bench.folder}")
    return 1 if failed or not outcomes[PASSED] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
