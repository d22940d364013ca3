"""Compares the occupancy from `offlink inspect` with the back end's, for every known processor."""
import json
import re
import subprocess
import sys


def kernel(name, threads=256, vgprs=1, sgprs=1, lds=0):
    use = f'call void asm "", "v,~{{v{vgprs - 1}}},~{{s{sgprs - 1}}}"'
    variable = f"@{name}.lds = internal addrspace(3) global [{lds} x i8] poison\n" if lds else ""
    operand = f"ptr addrspace(3) @{name}.lds" if lds else "i32 0"
    return f"""{variable}define amdgpu_kernel void @{name}()
      "amdgpu-flat-work-group-size"="{threads},{threads}" {{
      {use.replace("asm", "asm sideeffect")}({operand})
      ret void
    }}\n"""


source = "".join(
    [kernel(f"v{n}", vgprs=n) for n in (24, 25, 41, 64, 65, 97, 129, 200, 256)] +
    [kernel(f"s{n}", sgprs=n) for n in (40, 70, 80, 88)] +
    [kernel(f"l{n}t{threads}", threads, lds=n * 2560)
     for n in (1, 3, 7, 12) for threads in (64, 256, 1024)] +
    [kernel(f"t{threads}", threads) for threads in (64, 128, 192, 768, 1024)])

llc = ["llc", "-mtriple=amdgcn-amd-amdhsa", "-O1", "--amdhsa-code-object-version=6"]
known = subprocess.run([*llc, "-mcpu=help"], input="", capture_output=True, text=True).stderr
# The model leaves out gfx125x and later, and gfx6 cannot be built for HSA.
processors = sorted(set(re.findall(r"^  (gfx(?:[7-9]|1[01]|120|12-g)\S*) +- Select", known, re.M)))
if "--rdna" in sys.argv:
    processors = [processor for processor in processors if processor.startswith("gfx1")]
variants = [(processor, "") for processor in processors] + [
    (processor, features) for processor in ("gfx1030", "gfx1100")
    for features in ("+wavefrontsize64", "+cumode")]

differences = []
for processor, features in variants:
    flags = [f"-mcpu={processor}", f"-mattr={features}"]
    remarks = subprocess.run(
        [*llc, *flags, "-filetype=obj", "-o", "k.o",
         "-pass-remarks-analysis=kernel-resource-usage"],
        input=source, text=True, capture_output=True, check=True).stderr
    expected = dict(re.findall(r"Function Name: (\w+).*?Occupancy \S+ (\d+)", remarks, re.S))
    [image] = json.loads(subprocess.check_output(["offlink", "inspect", "--json", "k.o"]))["images"]
    assert len(image["kernels"]) == len(expected) == source.count("define")
    differences += [(flags, kernel["name"], kernel["occupancy"], expected[kernel["name"]])
                    for kernel in image["kernels"]
                    if kernel["occupancy"]["waves"] != int(expected[kernel["name"]])]
assert not differences, "\n".join(map(str, differences))
print(len(variants), "targets agree")
