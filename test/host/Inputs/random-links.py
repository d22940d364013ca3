"""usage: random-links.py SEED LINKS WRAPPER_FLAG HIP_DRIVER...

Links random archives by random link lines. Offlink must succeed exactly when the host linker alone
does, and the host and the device must then run the same definition of every function.
"""
import random
import subprocess
import sys
from pathlib import Path

FUNCTIONS = 4
UNITS = 9
MAIN = """
#include "mini-hip.h"
__host__ __device__ int f0(), f1();
__global__ void get(int *values) { values[0] = f0(), values[1] = f1(); }
int main() {
  int *device, values[2];
  hipMalloc(&device, sizeof values);
  get<<<1, 1>>>(device);
  hipMemcpy(values, device, sizeof values);
  printf("%d %d\\n%d %d\\n", f0(), f1(), values[0], values[1]);
}
"""

seed, links, wrapper, *driver = sys.argv[1:]
rng = random.Random(int(seed))


def compile_unit(name, source):
    Path(f"{name}.hip").write_text(source)
    subprocess.run([*driver, "-c", f"{name}.hip", "-o", f"{name}.o"], check=True)


def unit_source(number):
    """Each function returns its unit's digit, after the digits of what it calls."""
    lines = ['#include "mini-hip.h"']
    for function in {number % FUNCTIONS, rng.randrange(FUNCTIONS)}:
        weak = "__attribute__((weak))" if rng.random() < 0.6 else ""
        callee = rng.randrange(function + 1, FUNCTIONS + 1)
        call = f"f{callee}() * 10 + " if callee < FUNCTIONS else ""
        lines.append(f"__host__ __device__ int f{callee}();")
        lines.append(f"__host__ __device__ {weak} int f{function}() {{ return {call}{number}; }}")
    return "\n".join(lines)


def make_archive(path, members):
    style = rng.choice(["plain", "plain", "thin", "namesakes"])
    if style == "namesakes":
        for index, member in enumerate(members):
            members[index] = path.with_suffix(f".{index}") / "same.o"
            members[index].parent.mkdir()
            members[index].write_bytes(Path(member).read_bytes())
    subprocess.run(["llvm-ar", "qcT" if style == "thin" else "qc", path, *members], check=True)


def link_line(folder, linker):
    units = [f"unit{number}.o" for number in range(1, UNITS + 1)]
    rng.shuffle(units)
    parts = [[units.pop()] for _ in range(rng.randrange(2))]
    while units:
        members = [units.pop() for _ in range(min(len(units), rng.randint(2, 4)))]
        if linker != "bfd" and rng.random() < 0.2:
            parts.append(["-Wl,--start-lib", *members, "-Wl,--end-lib"])
            continue
        archive = folder / f"lib{len(parts)}.a"
        make_archive(archive, members)
        script = archive.with_suffix(".ld")
        script.write_text(f"INPUT({archive})")
        parts.append([rng.choice([str(archive), f"-l{len(parts)}", str(script)])])
    rng.shuffle(parts)
    parts.insert(rng.randrange(2), ["main.o"])
    words = [word for part in parts for word in part]
    if "-Wl,--start-lib" not in words and rng.random() < 0.5:
        words = ["-Wl,--start-group", *words, "-Wl,--end-group"]
    return [f"-fuse-ld={linker}", f"-L{folder}", *words, "-o", str(folder / "program")]


def main():
    compile_unit("main", MAIN)
    for number in range(1, UNITS + 1):
        compile_unit(f"unit{number}", unit_source(number))
    results = set()
    for index in range(int(links)):
        folder = Path(f"link{index}")
        folder.mkdir()
        line = link_line(folder, ["bfd", "gold", "lld", "mold"][index % 4])
        alone = subprocess.run(["clang++", *line, "-lamdhip64"], capture_output=True)
        linked = subprocess.run([*driver, wrapper, *line], capture_output=True, text=True)
        assert (alone.returncode == 0) == (linked.returncode == 0), (line, linked.stderr)
        if linked.returncode == 0:
            printed = subprocess.check_output(["offlink", "run", folder / "program"], text=True)
            host, device = printed.splitlines()
            assert host == device, (line, printed)
            results.add(host)
    assert len(results) >= int(links) // 8, f"too few different programs: {results}"


if __name__ == "__main__":
    main()
