#!/usr/bin/env python3
"""Counts how many missing barriers, waits and cache controls `offlink run --sanitize` catches.

It builds the right programs of test/sanitizer/mutants. Each such instruction that they execute
makes one mutant: a copy with `s_nop` in its place, which gets one run. Compilers emit many that
nothing depends on. Those are listed in not-needed.txt, and the other survivors are misses.
"""
import argparse
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
INPUTS = TESTS / "sanitizer/mutants/Inputs"
TARGETS = {
    "gfx90a": ["--offload-arch=gfx90a"],
    "gfx942": ["--offload-arch=gfx942"],
    "gfx1100": ["--offload-arch=gfx1100"],
    "gfx1100-64": ["--offload-arch=gfx1100", "-mwavefrontsize64"],
}
REMOVABLE = re.compile(r"s_barrier|s_waitcnt(_vscnt)?|buffer_(wbinvl1\w*|wbl2|inv|gl[01]_inv)")
NOP, INVALID = 0xBF800000, 0xFFFFFFFF
REPORT = re.compile(r"error: kernel '\w+': (race|missing wait|an uninitialised)")


@dataclass
class Mutant:
    function: str
    text: str
    # Among those of its function with the same mnemonic, from 1.
    number: int
    offset: int
    words: int

    @property
    def mnemonic(self) -> str:
        return self.text.split()[0]

    @property
    def name(self) -> str:
        return f"{self.function}:{self.mnemonic}:{self.number}"


def find_mutants(program: Path, objdump: str) -> Iterator[Mutant]:
    data = program.read_bytes()
    header = re.search(rb"\x7fELF\x02\x01\x01\x40.{10}\xe0\x00", data, re.DOTALL)
    if not header:
        raise SystemExit(f"{program} has no AMDGPU image")
    image = program.with_suffix(".image")
    image.write_bytes(data[header.start():])
    listing = subprocess.check_output([objdump, "-dC", "--private-headers", image], text=True)
    segment = re.findall(r"LOAD off +(\w+) vaddr (\w+) .*\n.* flags r-x", listing)[0]
    shift = header.start() + int(segment[0], 16) - int(segment[1], 16)
    function = ""
    seen: Counter[tuple[str, str]] = Counter()
    for line in listing.splitlines():
        if label := re.match(r"\w+ <(\w+)", line):
            function = label[1]
        elif parts := re.fullmatch(r"\t((\w+).*?) *// (\w+):((?: \w{8})+)", line):
            if REMOVABLE.fullmatch(parts[2]):
                seen[function, parts[2]] += 1
                yield Mutant(function, parts[1], seen[function, parts[2]],
                             int(parts[3], 16) + shift, len(parts[4].split()))


class Subject:
    """The right programs, as built for one target."""

    def __init__(self, offlink: Path, program: Path) -> None:
        self.offlink, self.program = offlink, program
        right = self.run(program, ["--sanitize"], [])
        if right.returncode:
            raise SystemExit(f"the right programs fail:\n{right.stdout}{right.stderr}")
        self.names = re.findall(r"(\w+): right", right.stdout)

    def run(self, program: Path, options: list[str],
            names: list[str]) -> subprocess.CompletedProcess[str]:
        # A mutant may spin for ever, but is likely to have been reported by then.
        command = ["timeout", "5" if names else "60", str(self.offlink), "run", *options,
                   str(program), *names]
        return subprocess.run(command, capture_output=True, text=True)

    def errors_with(self, mutant: Mutant, word: int, options: list[str]) -> str:
        copy = shutil.copy(self.program, self.program.with_suffix(".mutant"))
        with open(copy, "r+b") as file:
            file.seek(mutant.offset)
            file.write(struct.pack("<I", word) * mutant.words)
        names = [mutant.function] if mutant.function in self.names else []
        return self.run(Path(copy), options, names).stderr

    def is_caught(self, mutant: Mutant) -> bool:
        return bool(REPORT.search(self.errors_with(mutant, NOP, ["--sanitize"])))

    def is_executed(self, mutant: Mutant) -> bool:
        return "error: kernel" in self.errors_with(mutant, INVALID, [])


def read_not_needed(target: str) -> set[str]:
    names = set()
    for line in (INPUTS / "not-needed.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            targets, *mutants = line.split()
            for mutant in mutants if target in targets.split(",") else []:
                place, numbers = mutant.rsplit(":", 1)
                names |= {f"{place}:{number}" for number in numbers.split(",")}
    return names


def measure(target: str, subject: Subject, mutants: list[Mutant], strict: bool) -> bool:
    not_needed = set() if strict else read_not_needed(target)
    counts: Counter[str] = Counter()
    programs = set()
    for mutant in mutants:
        is_needed = mutant.name not in not_needed
        if subject.is_caught(mutant):
            verdict = "caught" if is_needed else "reported though not needed"
            programs.add(mutant.function)
        elif subject.is_executed(mutant):
            verdict = "missed" if is_needed else "not needed"
        else:
            continue
        counts[verdict] += 1
        if verdict not in ("caught", "not needed"):
            print(f"  {target} {verdict}: {mutant.name} ({mutant.text})", flush=True)
    needed = counts["caught"] + counts["missed"]
    print(f"{target}: {counts.total()} mutants, {counts.total() - needed} not needed, "
          f"{counts['caught']} of {needed} caught, in {len(programs & set(subject.names))} of "
          f"{len(subject.names)} programs", flush=True)
    return 10 * counts["caught"] >= (10 if strict else 9) * needed > 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--target", action="append", choices=TARGETS)
    parser.add_argument("--program", type=Path, help="right.hip, built already for one target")
    parser.add_argument("--strict", action="store_true",
                        help="fail for any miss, and do not consult not-needed.txt")
    parser.add_argument("--only", action="append", metavar="REGEX",
                        help="of mutants, which are named as in transpose:s_barrier:1")
    options = parser.parse_args()
    offlink = options.build.resolve() / "bin/offlink"
    version = subprocess.check_output([offlink, "version"], text=True)
    release = re.findall(r"LLVM (\d+)", version)[0]
    objdump = shutil.which(f"llvm-objdump-{release}") or "llvm-objdump"
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "right")
        for target in options.target or TARGETS:
            if options.program:
                shutil.copy(options.program, program)
            else:
                # not-needed.txt describes this release's code.
                subprocess.run(["clang++-19", "-O2", "-std=c++17", "-w", "--hip-link", "-nogpuinc",
                                "-nogpulib", f"-I{TESTS}/Inputs", *TARGETS[target],
                                INPUTS / "right.hip", "-o", program], check=True)
            mutants = [mutant for mutant in find_mutants(program, objdump)
                       if re.search("|".join(options.only or []), mutant.name)]
            passed &= measure(target, Subject(offlink, program), mutants, options.strict)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
