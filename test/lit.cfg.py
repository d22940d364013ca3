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
if "device-libs" in lit_config.params:
    config.available_features.add("device-libs")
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
if config.llvm_major == 23:
    # Debian has no device libraries beside it.
    config.environment["ROCM_PATH"] = "/usr/lib/llvm-21"
device_libs = f"--rocm-device-lib-path={rocm_libraries}"
quiet = "-Wno-unused-command-line-argument"
openmp = f"-fopenmp {quiet} -Wl,-rpath,{llvm_lib}"


def host_runtime_flags():
    """Debian has libomp and omp.h for one release at a time."""
    if os.path.exists(f"{llvm_lib}/libomp.so") and os.path.exists(f"{llvm_lib}/libomptarget.so"):
        # Without -L the linker takes the system's, which may be another release's.
        system = "/usr/lib/x86_64-linux-gnu/libomptarget.so"
        if os.path.exists(system) and not os.path.samefile(system, f"{llvm_lib}/libomptarget.so"):
            config.available_features.add("borrowed-libomp")
        return f" -L{llvm_lib}"
    folder = os.path.join(config.test_exec_root, "openmp")
    if not os.path.exists(f"{folder}/libomp.so"):
        os.makedirs(folder, exist_ok=True)
        host = first_match(f"{llvm_lib}/libomptarget.so", "/usr/lib/llvm-22/lib/libomptarget.so")
        os.symlink(host, f"{folder}/libomptarget.so")
        shutil.copy(first_match("/usr/lib/llvm-*/lib/clang/*/include/omp.h"), folder)
        os.symlink("/usr/lib/x86_64-linux-gnu/libomp.so.5", f"{folder}/libomp.so")
    config.available_features.add("borrowed-libomp")
    return f" -L{folder} -idirafter {folder}"


def libraries_for(gpu):
    """The system's, else those given. Debian 12's serve most tests once they can name the GPU."""
    name = f"oclc_isa_version_{gpu.removeprefix('gfx')}.bc"
    if os.path.exists(f"{rocm_libraries}/{name}"):
        return rocm_libraries
    if "device-libs" in lit_config.params:
        return os.path.abspath(lit_config.params["device-libs"])
    folder = os.path.join(config.test_exec_root, f"device-libs-{gpu}")
    if not os.path.exists(f"{folder}/{name}"):
        shutil.copytree(rocm_libraries, folder, dirs_exist_ok=True)
        version = int(gpu[3:-2]) * 1000 + int(gpu[-2]) * 100 + int(gpu[-1], 16)
        original = f"{folder}/oclc_isa_version_90a.bc"
        source = subprocess.check_output(["llvm-dis", original, "-o", "-"], env=config.environment)
        assert b"i32 9010" in source, f"{original} does not name gfx90a"
        subprocess.run(["llvm-as", "-o", f"{folder}/{name}"], env=config.environment, check=True,
                       input=source.replace(b"i32 9010", b"i32 %d" % version))
    return folder


# Without a device runtime of the toolchain's, the stock wrapper cannot link OpenMP for AMDGPU.
for runtime in ["libomptarget-amdgpu-gfx90a.bc", "amdgcn-amd-amdhsa/libomptarget-amdgpu.bc"]:
    if os.path.exists(f"{llvm_lib}/{runtime}"):
        config.available_features.add("stock-openmp")
        config.substitutions.append(("%{openmp-runtime}", f"{llvm_lib}/{runtime}"))
# Debian 12's device libraries predate code object 6.
has_version_6 = os.path.exists(f"{rocm_libraries}/oclc_abi_version_600.bc")
openmp_abi = "" if has_version_6 or config.llvm_major == 19 else "-mcode-object-version=5"
openmp = f"{openmp} {openmp_abi}{host_runtime_flags()}"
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

# The tests that run programs take these parameters: gpu=PROCESSOR, wave=64 for HIP on RDNA,
# run-flags=FLAGS for `offlink run`, and device-libs=FOLDER for processors that the system's
# libraries lack. The other tests always use gfx90a.
chosen_gpu = lit_config.params.get("gpu", "gfx90a")
chosen_wave = lit_config.params.get("wave", "32" if chosen_gpu == "gfx1100" else "64")
known = [("gfx90a", "64"), ("gfx942", "64"), ("gfx1100", "32"), ("gfx1100", "64")]
if (chosen_gpu, chosen_wave) not in known:
    lit_config.fatal(f"offlink run has no {chosen_gpu} with waves of {chosen_wave}")
wave_flag = ""
if (chosen_gpu, chosen_wave) == ("gfx1100", "64"):
    wave_flag = "-mwavefrontsize64"
    config.available_features.add("rdna-wave64")
config.available_features.add(f"gpu-{chosen_gpu}")
config.environment["RUN_FLAGS"] = lit_config.params.get("run-flags", "")
if "gpu" in lit_config.params:
    config.environment["ONLY_SLICED"] = "1"
for suffix, gpu in [("gfx942", "gfx942"), ("gfx1100", "gfx1100"), ("chosen", chosen_gpu)]:
    libraries = f"--rocm-device-lib-path={libraries_for(gpu)}"
    config.substitutions += [
        (f"%{{device-libs-{suffix}}}", libraries),
        (f"%{{omp-{suffix}}}", f"clang++ {openmp} --offload-arch={gpu} {libraries}"),
    ]
config.substitutions += [
    ("%{hip-chosen}", f"clang++ {hip} --offload-arch={chosen_gpu} {wave_flag}"),
    ("%{offlink-run}", f"offlink run {config.environment['RUN_FLAGS']}"),
]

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
    # What a driver other than clang needs to find the OpenMP runtimes.
    ("%{openmp-libraries}", " ".join(f for f in openmp.split() if f.startswith(("-L", "-Wl,")))),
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
