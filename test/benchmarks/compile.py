#!/usr/bin/env python3
"""Compiles HIP files without -fgpu-rdc, by clang alone and with offlink.cfg, and prints the ratios.

One file has about 100 kernels of rocPRIM, from librocprim-dev. Then many small files are compiled
all at once. Each program is run on the interpreter, and must check its own results.
"""
import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

from link import Timing, timed

TEMPLATES = """
#include <hip/hip_runtime.h>
#if __clang_major__ > 19
// Debian's HIP 5.2 headers name these, which no kernel here calls, and expect the fence elsewhere.
#define __llvm_amdgcn_rcp_f16(x) (__builtin_trap(), x)
#define __llvm_amdgcn_rcp_2f16(x) (__builtin_trap(), x)
extern "C" __device__ inline void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order,
                                                           __memory_scope) {
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup");
}
#endif
#include <rocprim/rocprim.hpp>
#include <cstdio>

__global__ void fill(int *flag) { *flag = EDIT; }

template <class T> bool works() {
  constexpr unsigned size = 4099;
  static T values[size];
  for (unsigned i = 0; i < size; ++i)
    values[i] = T(i * 37 % 3);
  T *in, *out;
  void *room;
  size_t bytes = 1 << 20;
  hipMalloc(&in, sizeof values), hipMalloc(&out, sizeof values), hipMalloc(&room, bytes);
  hipMemcpy(in, values, sizeof values, hipMemcpyHostToDevice);
  auto at = [&](unsigned i) {
    hipMemcpy(values, out + i, sizeof(T), hipMemcpyDeviceToHost);
    return values[0];
  };
  bool right = !rocprim::radix_sort_keys_desc(room, bytes, in, out, size) && at(0) == 2;
  right &= !rocprim::merge_sort(room, bytes, in, out, size) && at(size - 1) == 2;
  right &= !rocprim::reduce(room, bytes, in, out, size) && at(0) == size - 1;
  right &= !rocprim::exclusive_scan(room, bytes, in, out, T(1), size) && at(size - 1) == size;
  return right;
}

int main() { puts(works<unsigned>() && works<long>() && works<float>() ? "ok" : "wrong"); }
"""
SMALL = """
#include <hip/hip_runtime.h>
__global__ void scale(float *x, float a, unsigned n) {
  if (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n)
    x[i] = a * sinf(x[i]) + NUMBER;
}
"""
SMALL_FILES, SMALL_RUNS = 12, 3


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.offlink, self.folder = build / "bin/offlink", folder
        version = subprocess.check_output([self.offlink, "version"], text=True)
        self.clang = "clang++-" + re.findall(r"LLVM (\d+)", version)[0]
        self.alone = [self.clang, "-std=c++17", "-O3", "-w", "--offload-arch=gfx90a", "-c",
                      "-mcode-object-version=5", "-D__AMDGCN_WAVEFRONT_SIZE=64",
                      "--rocm-device-lib-path=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"]
        self.configured = [*self.alone, f"--config={build}/share/offlink/offlink.cfg"]

    def templates(self, driver: list[str], name: str, edit: int) -> Timing:
        source = self.folder / "templates.hip"
        source.write_text(TEMPLATES.replace("EDIT", str(edit)))
        return timed([*driver, source, "-o", self.folder / f"{name}.o"], self.folder / "cache")

    def small_files(self) -> float:
        """How many times as long they take with offlink: the best of runs that take turns."""
        for number in range(SMALL_FILES):
            (self.folder / f"{number}.hip").write_text(SMALL.replace("NUMBER", str(number)))
        script = 'for file in "$0"/[0-9]*.hip; do "$@" "$file" -o "$file.o" & done; wait'
        ours, theirs = zip(*(
            [timed(["sh", "-c", script, self.folder, *driver], self.folder / f"cache{run}").seconds
             for driver in (self.configured, self.alone)] for run in range(SMALL_RUNS)))
        return float(min(ours) / min(theirs))

    def quality(self, name: str) -> list[int]:
        """The sums of VGPRs and of scratch over the kernels, and executed instructions."""
        program = self.folder / name
        subprocess.run([self.clang, f"{program}.o", "-lamdhip64", "-o", program], check=True)
        run = subprocess.run([self.offlink, "run", "--stats", program], capture_output=True,
                             text=True, timeout=300)
        if run.stdout != "ok\n":
            raise SystemExit(f"{program} went wrong: {run.stderr}")
        listing = json.loads(subprocess.check_output([self.offlink, "inspect", "--json", program]))
        return [*(sum(kernel[key] for kernel in listing["images"][0]["kernels"])
                  for key in ("vgprs", "scratchBytes")),
                int(re.findall(r"(\d+) wave instructions", run.stderr)[-1])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(parser.parse_args().build.resolve(), Path(folder))
        alone = bench.templates(bench.alone, "alone", 0)
        cold = bench.templates(bench.configured, "cold", 0)
        edit = bench.templates(bench.configured, "edit", 1)
        small = bench.small_files()
        sums = [f"{ours / theirs:.2f}" if theirs else f"{ours} for 0"
                for ours, theirs in zip(bench.quality("edit"), bench.quality("alone"))]
    print("| Clang alone | Cold | One edit | CPU time | VGPRs | Scratch | Instructions |",
          "Small files |")
    print("|---" * 8 + "|")
    print(f"| {alone.seconds:.1f} s | {alone.seconds / cold.seconds:.2f} | "
          f"{alone.seconds / edit.seconds:.1f} | {cold.cpu_seconds / alone.cpu_seconds:.2f} |",
          " | ".join(sums), f"| {small:.2f} |")


if __name__ == "__main__":
    main()
