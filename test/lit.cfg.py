# flake8: noqa: F821 (lit defines `config` and `lit_config`)
import glob
import importlib
import os
import shutil
import subprocess
import sys

config.name = f"offlink-{config.llvm_major}"
sys.dont_write_bytecode = True
sys.path.append(os.path.join(config.source_dir, "test", "Inputs"))
config.test_format = importlib.import_module("suite_format").Format()
config.suffixes = [".c", ".cpp", ".hip", ".cu", ".ll", ".s", ".test"]
config.excludes = ["Inputs", "benchmarks"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")
config.available_features.add(f"llvm-{config.llvm_major}")

inputs = os.path.join(config.test_source_root, "Inputs")
llvm_lib = os.path.join(config.llvm_prefix, "lib")
config.environment["PATH"] = os.pathsep.join([
    os.path.join(config.build_dir, "bin"),
    os.path.join(config.llvm_prefix, "bin"),
    os.path.join(config.llvm_prefix, "libexec", "llvm"),
    config.environment["PATH"],
])
if lit_config.params.get("require-cuda") or shutil.which("ptxas"):
    config.available_features.add("cuda")
if "system-compiler" in lit_config.params:
    config.available_features.add("system-compiler")
if "hip6" in lit_config.params:
    config.available_features.add("hip6")
    config.substitutions.append(("%{hip6}", lit_config.params["hip6"]))


def first_match(*patterns):
    for pattern in patterns:
        for path in sorted(glob.glob(pattern)):
            return path
    lit_config.fatal(f"nothing matches {' or '.join(patterns)}; see scripts/install-packages")


rocm_libraries = os.path.dirname(first_match("/usr/lib/x86_64-linux-gnu/amdgcn/bitcode/ocml.bc",
                                             "/usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode/ocml.bc"))
device_libs = f"--rocm-device-lib-path={rocm_libraries}"
quiet = "-Wno-unused-command-line-argument"
openmp = f"-fopenmp {quiet} -Wl,-rpath,{llvm_lib}"
installed_runtime = first_match("/usr/lib/llvm-*/lib/libomptarget-amdgpu-gfx90a.bc",
                                "/usr/lib/llvm-*/lib/amdgcn-amd-amdhsa/libomptarget-amdgpu.bc")
# Debian has no device runtime for 23, whose reductions call functions that no earlier one has.
if config.llvm_major < 23:
    config.available_features.add("openmp-runtime")
if installed_runtime.startswith(llvm_lib):
    config.available_features.add("own-openmp-runtime")
    config.substitutions.append(("%{openmp-runtime}", installed_runtime))
else:
    # Debian has OpenMP's device runtime and libomp for one release at a time.
    runtime = os.path.join(config.test_exec_root, "openmp")
    if not os.path.exists(f"{runtime}/libomp.so"):
        os.makedirs(runtime, exist_ok=True)
        if "openmp-runtime" in config.available_features:
            derive = [sys.executable, f"{inputs}/openmp-runtime.py", installed_runtime, runtime]
            subprocess.run(derive, env=config.environment, check=True)
        host = first_match(f"{llvm_lib}/libomptarget.so", "/usr/lib/llvm-22/lib/libomptarget.so")
        os.symlink(host, f"{runtime}/libomptarget.so")
        shutil.copy(first_match("/usr/lib/llvm-*/lib/clang/*/include/omp.h"), runtime)
        os.symlink("/usr/lib/x86_64-linux-gnu/libomp.so.5", f"{runtime}/libomp.so")
    openmp += f" -L{runtime} -Wl,--device-linker=amdgcn-amd-amdhsa=-L{runtime}"
# Debian 12's device libraries predate code object 6.
has_version_6 = os.path.exists(f"{rocm_libraries}/oclc_abi_version_600.bc")
openmp_abi = "" if has_version_6 or config.llvm_major == 19 else "-mcode-object-version=5"
openmp += f" {openmp_abi}"
# The system's releases, for tests that need two, or a tool that 19 lacks.
releases = sorted(path.split("/")[3].removeprefix("llvm-")
                  for path in glob.glob("/usr/lib/llvm-*/bin/clang-linker-wrapper"))
releases = [release for release in releases if int(release) >= 19]
hip = f"-fgpu-rdc --offload-new-driver --hip-link -nogpuinc -nogpulib {quiet} -I{inputs}"
if config.llvm_major >= 23:
    # Here a plain -nogpulib drops the HIP runtime too, which clang seeks in a folder named lib.
    hip_path = os.path.join(config.test_exec_root, "hip")
    if not os.path.exists(hip_path):
        os.makedirs(hip_path)
        os.symlink("/usr/lib/x86_64-linux-gnu", f"{hip_path}/lib")
    hip = hip.replace("-nogpulib", f"--hip-path={hip_path} -Xarch_device -nogpulib")

# %{omp} and %{hip} serve for compiling and linking alike, and link with the stock wrapper
# unless %{offlink} is given too. Each test has its own folder and its own cache.
config.substitutions += [
    ("%{split}", "%{setup} && split-file %s %t && cd %t"),
    ("%{setup}", "rm -rf %t && mkdir -p %t && cd %t && export OFFLINK_CACHE_DIR=%t/cache"),
    ("%{omp}", f"clang++ {openmp} --offload-arch=gfx90a {device_libs}"),
    ("%{omp-noarch}", f"clang++ {openmp} {device_libs}"),
    ("%{omp-x86}", f"clang++ {openmp} -fopenmp-targets=x86_64-pc-linux-gnu"),
    ("%{hip}", f"clang++ {hip} --offload-arch=gfx90a"),
    ("%{hip-noarch}", f"clang++ {hip}"),
    ("%{oldest}", releases[0]),
    ("%{newest}", releases[-1]),
    ("%{openmp-abi}", openmp_abi),
    ("%{device-libs}", device_libs),
    ("%{offlink}", f"-B{config.build_dir}/libexec/offlink"),
    ("%{wrapper}", f"{config.build_dir}/libexec/offlink/clang-linker-wrapper"),
    ("%{build}", config.build_dir),
    ("%{images}", "%{python} %{inputs}/images.py"),
    ("%{kernels}", "%{python} -B %{inputs}/kernels.py"),
    ("%{inputs}", inputs),
    ("%{python}", sys.executable),
]
