"""usage: openmp-runtime.py RUNTIME.bc FOLDER

Writes into FOLDER a gfx90a OpenMP device runtime for the clang on PATH, which has none. It is an
older release's runtime behind this one's interface. That shows that such programs link, are
transformed by OpenMPOpt and run; it is not the runtime that this release ships.
"""
import re
import subprocess
import sys
from pathlib import Path


def output_of(*command, text=None):
    return subprocess.run(command, input=text, text=True, check=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT).stdout


original, folder = sys.argv[1], Path(sys.argv[2])
source = output_of("llvm-dis", original, "-o", "-")
clang = ["clang", "-fopenmp", "--offload-arch=gfx90a"]
probe = folder / "region.c"
probe.write_text("void f(void) {\n#pragma omp parallel\n;\n}\n#pragma omp declare target(f)\n")
region = output_of(*clang, "-nogpulib", "--offload-device-only", "-S", "-emit-llvm", "-o-", probe)
assert "__kmpc_parallel_" in region, "the probe has no parallel region"

if "__kmpc_parallel_60" in region:
    # The new parameter is for "num_threads(strict:)".
    source, count = re.subn(r"^(define .*@__kmpc_parallel_)51(\(.*%8)\)",
                            r"\g<1>60\2, i32 %strict)", source, flags=re.M)
    assert count == 1, "the runtime has no __kmpc_parallel_51"
    source = source.replace("@__kmpc_parallel_51", "@__kmpc_parallel_60")

# Later releases leave the ABI version to their libraries.
source = re.sub(r"^@__oclc_ABI_version = .*$",
                "@__oclc_ABI_version = weak_odr hidden addrspace(4) constant i32 600", source,
                flags=re.M)
source = source.replace('"amdhsa_code_object_version", i32 500', '"unused_version", i32 500')

# From 22 on, the host runtime no longer hands the device a heap.
source, count = re.subn(
    r"^(@__omp_rtl_device_memory_pool = .*) zeroinitializer",
    r"@heap = internal addrspace(1) global [67108864 x i8] zeroinitializer, align 16\n"
    r"\1 { ptr addrspacecast (ptr addrspace(1) @heap to ptr), i64 67108864 }",
    source, flags=re.M)
assert count == 1, "the runtime has no memory pool"
layout = re.search(r"^target datalayout = .*$", region, flags=re.M)[0]
source = re.sub(r"^target datalayout = .*$", layout, source, flags=re.M)

member = folder / "ompdevice.bc"
output_of("llvm-as", "-o", member, text=source)
if "-lompdevice" in output_of(*clang, "-###", "/dev/null"):
    output_of("llvm-ar", "rcs", folder / "libompdevice.a", member)
else:
    # Before 21, the runtime is embedded in a host archive.
    package, host = folder / "ompdevice.offload", folder / "ompdevice.o"
    output_of("clang-offload-packager", "-o", package,
              f"--image=file={member},triple=amdgcn-amd-amdhsa,arch=generic,kind=openmp")
    output_of("clang", "-c", "-xc", "/dev/null", "-o", host,
              "-Xclang", f"-fembed-offload-object={package}")
    output_of("llvm-ar", "rcs", folder / "libomptarget.devicertl.a", host)
