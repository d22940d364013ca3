// The wrapper's own flags. Every other argument belongs to the host linker.
include "llvm/Option/OptParser.td"

class Switch<string name, string help> : Flag<["--"], name>, HelpText<help>;
class Value<string name, string value, string help>
    : Joined<["--"], name # "=">, MetaVarName<"<" # value # ">">, HelpText<help>;
class Hidden : Flags<[HelpHidden]>;

def help : Switch<"help", "Show the common options">;
def help_hidden : Switch<"help-hidden", "Show all options">;
def linker_path : Value<"linker-path", "path", "The host linker">;
def host_triple : Value<"host-triple", "triple", "The target of the host link">;

def opt_level : Value<"opt-level", "O0..O3", "Optimisation level of the device link">;
def device_debug : Switch<"device-debug", "Keep debug information through ptxas too">;
def device_compiler
    : Value<"device-compiler", "[triple=]flag", "A clang flag for the device link, such as -O3">;
def device_linker
    : Value<"device-linker", "[triple=]flag", "A flag, library or file for the device linker">;
def mllvm : Separate<["-"], "mllvm">, MetaVarName<"<flag>">, HelpText<"A flag for LLVM">;
def offload_opt : Value<"offload-opt", "flag", "A flag for LLVM; --help lists them">;
def pass_remarks : Value<"pass-remarks", "regex", "Report what these passes did">;
def pass_remarks_missed
    : Value<"pass-remarks-missed", "regex", "Report what these passes failed to do">;
def pass_remarks_analysis
    : Value<"pass-remarks-analysis", "regex", "Report what these passes found">;
def ptxas_arg : Value<"ptxas-arg", "flag", "A flag for ptxas">;
def cuda_path : Value<"cuda-path", "dir", "The CUDA toolkit">;
def rocm_path : Value<"rocm-path", "dir", "The ROCm installation">;
def rocm_device_lib_path : Value<"rocm-device-lib-path", "dir", "The ROCm device libraries">;
def bitcode_library
    : Value<"bitcode-library", "kind-triple-arch=path", "Link this bitcode into one image">;
def builtin_bitcode : Value<"builtin-bitcode", "triple=path",
                            "Link what is needed of this bitcode, and export none of it">;
def should_extract
    : Value<"should-extract", "arch,...", "Link these even if only archives have code for them">;
def embed_bitcode : Switch<"embed-bitcode", "Embed optimised bitcode, for the OpenMP JIT">;
def emit_fatbin_only : Switch<"emit-fatbin-only", "Write the fat binary, and link no program">;

// Clang 19 passes these two with one dash.
def compress : Flag<["--", "-"], "compress">, HelpText<"Compress the HIP or CUDA fat binary">;
def compression_level : Joined<["--", "-"], "compression-level=">, MetaVarName<"<n>">,
                        HelpText<"The zstd level for --compress">;

def wrapper_jobs : Value<"wrapper-jobs", "n|jobserver", "The most worker processes to use">;
def wrapper_verbose : Switch<"wrapper-verbose", "Print each step and command">;
def dry_run : Switch<"dry-run", "Print the steps and commands, and run none">;
def save_temps : Switch<"save-temps", "Keep the intermediate files">;
def wrapper_time_trace : Value<"wrapper-time-trace", "file", "Write a time trace">;
def wrapper_time_trace_granularity
    : Value<"wrapper-time-trace-granularity", "us", "Omit shorter events from the time trace">;

def offlink_split
    : Value<"offlink-split", "kernels|none", "Optimise each kernel alone, or the image as a whole">;
def offlink_openmp_runtime
    : Value<"offlink-openmp-runtime", "offlink|toolchain", "Whose OpenMP device runtime to link">;
def offlink_no_lean_kernels
    : Switch<"offlink-no-lean-kernels", "Leave OpenMP kernels' loops, pointers and barriers as they are">;
def offlink_skip_workaround
    : Value<"offlink-skip-workaround", "id", "Turn off one workaround for a fault of LLVM's">;
def offlink_no_cache : Switch<"offlink-no-cache", "Neither read nor write the cache">;
def offlink_distributor
    : Value<"offlink-distributor", "program", "Let this program compile the cache misses">;
def offlink_distributor_arg
    : Value<"offlink-distributor-arg", "argument", "An argument for the distributor">;
def offlink_distributor_threshold
    : Value<"offlink-distributor-threshold", "seconds", "Distribute only to save this long (2)">;
def offlink_missing_kernels : Value<"offlink-missing-kernels", "warn|error|ignore",
                                    "What to do if some target lacks a kernel or variable">;
def offlink_report
    : Value<"offlink-report", "file", "Explain each kernel and the link: .txt, .json or .html">;
def offlink_reproduce : Value<"offlink-reproduce", "file.tar", "Pack the inputs and the command">;

def triple : Value<"triple", "triple", "Link only the images for this triple">, Hidden;
def arch : Value<"arch", "arch", "Link only the images for this architecture">, Hidden;
def compiler_arg : Value<"compiler-arg", "flag", "Same as --device-compiler">, Hidden;
def linker_arg : Value<"linker-arg", "flag", "Same as --device-linker">, Hidden;
def clang_backend : Switch<"clang-backend", "Same as --offlink-split=none">, Hidden;
def whole_program
    : Switch<"whole-program", "Fail unless all device inputs are bitcode, which LTO sees">, Hidden;
def override_image
    : Value<"override-image", "kind=file", "Embed this image, and link no device code">, Hidden;
def print_wrapped_module : Switch<"print-wrapped-module", "Print the registration code">, Hidden;

// AMD's fork has these. None bears on what offlink does, but the host linker would refuse them.
foreach name = ["no-lto", "no-canonical-prefixes", "no-amdgpu-whole-archive",
                "no-nvptx-whole-archive"] in
  def !subst("-", "_", name) : Switch<name, "Accepted for AMD's clang; has no effect">, Hidden;

def offlink_plan_seed
    : Value<"offlink-plan-seed", "n", "Vary the planner's thresholds, for tests">, Hidden;
def offlink_run_job
    : Value<"offlink-run-job", "index", "Compile one slice, as a distributor's worker">, Hidden;
def offlink_emit_image
    : Switch<"offlink-emit-image", "Link --device-linker's files for --arch, as lld would">, Hidden;
def offlink_for_compiler
    : Value<"offlink-for-compiler", "source", "The same for the plugin's unoptimised input">, Hidden;
def offlink_compile
    : Value<"offlink-compile", "process,targets", "The driver of that compile">, Hidden;
def offlink_describe_output
    : Switch<"offlink-describe-output", "Only report on the image that lld has written">, Hidden;
def offlink_for_size
    : Switch<"offlink-for-size", "That input is compiled with -Os">, Hidden;
def offlink_target_feature
    : Value<"offlink-target-feature", "+name", "A target feature of that input">, Hidden;
def offlink_configured
    : Switch<"offlink-configured", "Says that clang was given offlink.cfg">, Hidden;
