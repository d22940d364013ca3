"""usage: kernels.py PROGRAM [KERNEL]

Prints what the gfx90a code object in PROGRAM says of each kernel, as LLVM's tools read it. With a
KERNEL, which is part of a name, also prints that kernel's instructions without their addresses.
"""
import re
import subprocess
import sys
from pathlib import Path

from images import images

FIELDS = {"vgprs": "vgpr_count", "agprs": "agpr_count", "sgprs": "sgpr_count",
          "scratch": "private_segment_fixed_size", "lds": "group_segment_fixed_size",
          "dynamic-stack": "uses_dynamic_stack"}


def tool(*command):
    return subprocess.check_output(command, text=True)


def openmp_mode(image, kernel):
    """The environment begins: uses the generic state machine, may nest, execution mode."""
    symbol = re.search(rf"^(\w+) \w {re.escape(kernel)}_kernel_environment$",
                       tool("llvm-nm", image), re.M)
    if not symbol:
        return []
    address = int(symbol[1], 16)
    for offset, start, size in re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)",
                                          tool("llvm-readelf", "--segments", image)):
        if 0 <= address - int(start, 16) < int(size, 16):
            generic, _, mode = image.read_bytes()[address - int(start, 16) + int(offset, 16):][:3]
    return [{2: "SPMD", 3: "SPMDized"}.get(mode, "generic" if generic else "custom-state-machine")]


def instructions(image, kernel):
    text = tool("llvm-objdump", "-d", "--no-leading-addr", f"--disassemble-symbols={kernel}", image)
    text = re.sub(r"\s*//.*", "", text[text.index(">:"):text.rindex("s_endpgm")])
    return re.sub(r"(s_getpc_b64.*\n.*), \S+\n(.*), \S+", r"\1\n\2", text)


def main():
    program, wanted = Path(sys.argv[1]), "".join(sys.argv[2:])
    image = Path(f"{program}.co")
    image.write_bytes(next(data for _, arch, data in images(program.read_bytes())
                           if arch == "gfx90a"))
    records = re.split(r"^  - ", tool("llvm-readelf", "--notes", image), flags=re.M)
    kernels = {re.search(r"\.symbol: +(\S+)\.kd", record)[1]: record
               for record in records if ".symbol:" in record}
    names = {re.sub(r"^__omp_offloading_\w+?_\w+?_|_l\d+$", "", name): name for name in kernels}
    for short, name in sorted(names.items()):
        if wanted not in short:
            continue
        values = [f"{label}=" + re.search(rf"\.{key}: +(\w+)", kernels[name])[1]
                  for label, key in FIELDS.items()]
        print(f"{short}:", *values, *openmp_mode(image, name))
        if wanted:
            print(instructions(image, name))


if __name__ == "__main__":
    main()
