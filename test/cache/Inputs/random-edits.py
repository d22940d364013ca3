"""usage: random-edits.py SEED EDITS WRAPPER_FLAG DRIVER...

Edits a random program of several files again and again. After each edit, the link through the
cache must give the bytes and messages of a link without it, and the program the host's answers.
"""
import random
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

FILES, FUNCTIONS = 3, 7


@dataclass
class Function:
    file: int
    constant: int = 1
    rounds: int = 1
    tile: int = 0
    frame: int = 0
    noinline: bool = False
    callees: set = field(default_factory=set)
    by_pointer: set = field(default_factory=set)

    def source(self, number):
        lines = [f"DEVICE {'NOINLINE' * self.noinline} unsigned f{number}(unsigned x) {{",
                 f"static const unsigned table[] = {{{self.constant}, 5}};",
                 "x += table[x & 1];"]
        lines += [f"x = (x ^ x >> {i % 9 + 3}) * {2 * i + 77}u;" for i in range(self.rounds)]
        if self.frame:
            lines.append(f"volatile unsigned frame[{self.frame}];"
                         f"frame[x % {self.frame}] = x; x += frame[x % {self.frame}];")
        if self.tile:
            lines.append(f"TILE(tile, {self.tile}); tile[{self.tile - 1}] = 3; BARRIER();"
                         f"x += ((volatile unsigned *)tile)[{self.tile - 1}];")
        lines += [f"x ^= f{callee}(x + 1);" for callee in sorted(self.callees)]
        lines += [f"{{ unsigned (*volatile pointer)(unsigned) = f{callee}; x += pointer(x); }}"
                  for callee in sorted(self.by_pointer)]
        return "\n".join([*lines, "return x; }"])


class Program:
    def __init__(self, choices):
        self.choices = choices
        self.functions = [Function(number % FILES) for number in range(FUNCTIONS)]
        self.kernels = {0, FUNCTIONS - 1}
        self.order = list(range(FILES))
        self.blank_lines = [0] * FILES

    def edit(self):
        choose = self.choices.choice
        number = choose(range(1, FUNCTIONS))
        function = self.functions[number]
        choose([
            lambda: setattr(function, "constant", choose(range(100))),
            lambda: setattr(function, "rounds", choose([1, 50, 60])),
            lambda: setattr(function, "tile", choose([0, 16, 100])),
            lambda: setattr(function, "frame", choose([0, 40, 90])),
            lambda: setattr(function, "noinline", not function.noinline),
            lambda: setattr(function, "file", choose(range(FILES))),
            lambda: function.callees.symmetric_difference_update({choose(range(number))}),
            lambda: function.by_pointer.symmetric_difference_update({choose(range(number))}),
            lambda: self.kernels.symmetric_difference_update({number}),
            lambda: self.blank_lines.__setitem__(function.file, choose(range(5))),
            lambda: self.choices.shuffle(self.order),
        ])()

    def source(self, file):
        mine = [number for number, f in enumerate(self.functions) if f.file == file]
        lines = ['#include "offload.h"', "\n" * self.blank_lines[file], "BEGIN_DEVICE"]
        lines += [f"DEVICE unsigned f{number}(unsigned);" for number in range(FUNCTIONS)]
        lines += [self.functions[number].source(number) for number in mine]
        lines.append("END_DEVICE")
        lines += [f"KERNEL(k{n}) {{ return f{n}(lane); }}" for n in mine if n in self.kernels]
        if file == 0:
            lines += [f"unsigned k{number}();" for number in sorted(self.kernels)]
            lines += ["int main() {", *(f"RUN(k{n});" for n in sorted(self.kernels)), "}"]
        return "\n".join(lines)


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, f"{command} failed:\n{result.stderr}"
    return result


def main():
    seed, edits, offlink, *driver = sys.argv[1:]
    language = ["-x", "hip"] if "--hip-link" in driver else []
    program = Program(random.Random(int(seed)))
    for _ in range(40):
        program.edit()
    for step in range(int(edits)):
        program.edit()
        for file in range(FILES):
            source, text = Path(f"{file}.cpp"), program.source(file)
            if not source.exists() or source.read_text() != text:
                source.write_text(text)
                run(*driver, "-O1", *language, "-c", source)
        link = [*driver, offlink, "-O2", "-Rpass=inline", *(f"{file}.o" for file in program.order)]
        warm, cold = run(*link, "-o", "warm"), run(*link, "-o", "cold", "-Wl,--offlink-no-cache")
        assert warm.stderr == cold.stderr, f"other messages after edit {step}"
        assert Path("warm").read_bytes() == Path("cold").read_bytes(), f"stale after edit {step}"
    includes = [flag for flag in driver if flag.startswith("-I")]
    run("clang++", *includes, *(f"{file}.cpp" for file in range(FILES)), "-o", "host")
    assert run("offlink", "run", "./warm").stdout == run("./host").stdout != ""


main()
