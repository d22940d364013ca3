"""usage: openmp-runtime.py FOLDER ARCH

Writes FOLDER/libompdevice.a, an OpenMP device runtime for clang 22, where none is installed. It is
LLVM 19's runtime behind 22's interface. That shows that such programs link, are transformed by
OpenMPOpt and run; it is not the runtime that 22 ships.
"""
import re
import subprocess
import sys
from pathlib import Path

folder, arch = Path(sys.argv[1]), sys.argv[2]
source = subprocess.check_output(
    ["llvm-dis", f"/usr/lib/llvm-19/lib/libomptarget-amdgpu-{arch}.bc", "-o", "-"], text=True)

# 22 adds a parameter for "num_threads(strict:)", and leaves the ABI version to its libraries.
source, count = re.subn(r"^(define .*@__kmpc_parallel_)51(\(.*%8)\)", r"\g<1>60\2, i32 %strict)",
                        source, flags=re.M)
assert count == 1, "the runtime has no __kmpc_parallel_51"
source = source.replace("@__kmpc_parallel_51", "@__kmpc_parallel_60")
source = re.sub(r"^@__oclc_ABI_version = .*$",
                "@__oclc_ABI_version = weak_odr hidden addrspace(4) constant i32 600", source,
                flags=re.M)
source = source.replace('"amdhsa_code_object_version", i32 500', '"unused_version", i32 500')

# 22's host runtime no longer hands the device a heap.
source, count = re.subn(
    r"^(@__omp_rtl_device_memory_pool = .*) zeroinitializer",
    r"@heap = internal addrspace(1) global [67108864 x i8] zeroinitializer, align 16\n"
    r"\1 { ptr addrspacecast (ptr addrspace(1) @heap to ptr), i64 1099511627776 }",
    source, flags=re.M)
assert count == 1, "the runtime has no memory pool"

folder.mkdir(parents=True, exist_ok=True)
member = folder / "ompdevice.bc"
subprocess.run(["llvm-as", "-o", member], input=source, text=True, check=True)
subprocess.run(["llvm-ar", "rcs", folder / "libompdevice.a", member], check=True)
