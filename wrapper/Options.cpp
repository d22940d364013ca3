#include "wrapper/Options.h"

#include "common/Errors.h"
#include "wrapper/EnvironmentFlags.h"
#include "wrapper/OptionTable.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using opt::Arg;

namespace offlink::wrapper {
namespace {

using Kind = host::LinkArgument::Kind;

Error invalid(const Arg &argument, const Twine &expected) {
  return failure("invalid value in '" + argument.getSpelling() + argument.getValue() +
                 "': expected " + expected);
}

template <class Number> Error parseNumber(const Arg &argument, Number &number) {
  return to_integer(argument.getValue(), number, 10) ? Error::success()
                                                     : invalid(argument, "a number");
}

TargetValue parseTargetValue(StringRef value) {
  auto [triple, text] = value.split('=');
  if (value.contains('=') && Triple(triple).getArch() != Triple::UnknownArch)
    return {triple.str(), text.str()};
  return {"", value.str()};
}

/// Flags that mean the same as a flag of the device's compiler or linker become that flag.
bool translateDeviceFlag(const Arg &argument, Options &options) {
  StringRef value = argument.getNumValues() != 0 ? argument.getValue() : "";
  auto compilerFlag = [&](const Twine &flag) {
    options.compilerFlags.push_back({"", flag.str()});
    return true;
  };
  switch (argument.getOption().getID()) {
  case OPT_device_compiler:
  case OPT_compiler_arg:
    options.compilerFlags.push_back(parseTargetValue(value));
    return true;
  case OPT_device_linker:
  case OPT_linker_arg:
    options.linkerFlags.push_back(parseTargetValue(value));
    return true;
  case OPT_mllvm:
  case OPT_offload_opt:
    return compilerFlag("-mllvm=" + value);
  case OPT_device_debug:
    return compilerFlag("-g");
  case OPT_pass_remarks:
    return compilerFlag("-Rpass=" + value);
  case OPT_pass_remarks_missed:
    return compilerFlag("-Rpass-missed=" + value);
  case OPT_pass_remarks_analysis:
    return compilerFlag("-Rpass-analysis=" + value);
  case OPT_ptxas_arg:
    return compilerFlag("-Xcuda-ptxas") && compilerFlag(value);
  case OPT_cuda_path:
  case OPT_rocm_path:
  case OPT_rocm_device_lib_path:
    return compilerFlag(argument.getSpelling() + value);
  default:
    return false;
  }
}

Error parseValue(const Arg &argument, Options &options) {
  StringRef value = argument.getValue();
  auto [key, path] = value.split('=');
  switch (argument.getOption().getID()) {
  case OPT_opt_level:
    if (!is_contained({"O0", "O1", "O2", "O3"}, value))
      return invalid(argument, "O0, O1, O2 or O3");
    options.compilerFlags.push_back({"", ("-" + value).str()});
    break;
  case OPT_bitcode_library:
    if (path.empty() || parseKindName(key.split('-').first) == OffloadKind::None)
      return invalid(argument, "KIND-TRIPLE-ARCH=PATH");
    options.bitcodeLibraries.push_back({key.str(), path.str()});
    break;
  case OPT_builtin_bitcode:
    options.builtinBitcode.push_back(parseTargetValue(value));
    break;
  case OPT_override_image:
    if (path.empty() || parseKindName(key) == OffloadKind::None)
      return invalid(argument, "openmp=FILE, hip=FILE or cuda=FILE");
    options.overrideImages.push_back({parseKindName(key), path.str()});
    break;
  case OPT_should_extract:
    for (StringRef arch : split(value, ','))
      options.targets.extracted.push_back(arch.str());
    break;
  case OPT_wrapper_jobs:
    options.link.jobs = 0;
    if (value != "jobserver" && (!to_integer(value, options.link.jobs, 10) || !options.link.jobs))
      return invalid(argument, "a positive number or 'jobserver'");
    break;
  case OPT_wrapper_time_trace_granularity:
    return parseNumber(argument, options.timeTraceGranularity);
  case OPT_offlink_distributor_threshold:
    return parseNumber(argument, options.link.distribution.thresholdSeconds);
  case OPT_offlink_plan_seed:
    return parseNumber(argument, options.link.planSeed);
  case OPT_offlink_split:
    if (value != "kernels" && value != "none")
      return invalid(argument, "'kernels' or 'none'");
    options.link.split = value == "kernels";
    break;
  case OPT_offlink_openmp_runtime:
    if (value != "offlink" && value != "toolchain")
      return invalid(argument, "'offlink' or 'toolchain'");
    options.wantsToolchainRuntime = value == "toolchain";
    break;
  case OPT_offlink_missing_kernels:
    if (!is_contained({"warn", "error", "ignore"}, value))
      return invalid(argument, "'warn', 'error' or 'ignore'");
    options.missingKernels = value == "warn"    ? Severity::Warn
                             : value == "error" ? Severity::Error
                                                : Severity::Ignore;
    break;
  default:
    break;
  }
  return Error::success();
}

/// Clang's own flags for the wrapper precede --linker-path, and those from -Wl, follow it.
std::vector<std::string> findLldFlags(const opt::InputArgList &arguments, unsigned lineEnd) {
  std::vector<std::string> words;
  const Arg *linker = arguments.getLastArg(OPT_linker_path);
  for (const Arg *flag : arguments.filtered(OPT_mllvm, OPT_save_temps))
    if (linker && flag->getIndex() > linker->getIndex() && flag->getIndex() < lineEnd) {
      words.push_back(flag->getSpelling().str());
      append_range(words, flag->getValues());
    }
  return words;
}

/// Takes the arguments whose order matters, and sets those of the host linker apart.
Error parseInOrder(const opt::InputArgList &arguments, const OptionTable &table, Options &options) {
  std::vector<std::string> hostWords;
  Error problems = Error::success();
  std::vector<bool> isOwn(arguments.getNumInputArgStrings());
  for (const Arg *argument : arguments) {
    if (argument->getOption().matches(OPT_INPUT) || argument->getOption().matches(OPT_UNKNOWN))
      continue;
    isOwn[argument->getIndex()] = true;
    if (argument->getOption().matches(OPT_mllvm))
      isOwn[argument->getIndex() + 1] = true;
    if (!translateDeviceFlag(*argument, options) && argument->getNumValues() != 0)
      addError(problems, parseValue(*argument, options));
  }
  // The words are taken by index, as OptTable drops empty ones.
  for (unsigned index = 0; index < isOwn.size(); ++index) {
    StringRef word = arguments.getArgString(index);
    if (isOwn[index]) {
      options.ownArguments.push_back(word.str());
    } else if (word != "--") {
      addError(problems, table.checkForeign(word));
      hostWords.push_back(word.str());
    }
  }
  // Clang adds this for -v, but only when it calls a wrapper.
  if (arguments.hasArg(OPT_wrapper_verbose) && !hostWords.empty() &&
      is_contained({"-verbose", "--verbose"}, hostWords.back()))
    hostWords.pop_back();
  options.line = host::LinkLine(hostWords);
  return problems;
}

Error parseCompression(const opt::InputArgList &arguments, Options &options) {
  if (!arguments.hasArg(OPT_compress))
    return Error::success();
  BundleCompression &compression = options.compression.emplace();
  if (auto version = sys::Process::GetEnv("COMPRESSED_BUNDLE_FORMAT_VERSION"))
    if (!to_integer(*version, compression.formatVersion.emplace(), 10))
      return failure("COMPRESSED_BUNDLE_FORMAT_VERSION must be 2 or 3");
  const Arg *level = arguments.getLastArg(OPT_compression_level);
  return level ? parseNumber(*level, compression.level) : Error::success();
}

Error parseDistribution(const opt::InputArgList &arguments, Options &options) {
  const Arg *program = arguments.getLastArg(OPT_offlink_distributor);
  if (!program) {
    if (const Arg *stray =
            arguments.getLastArg(OPT_offlink_distributor_arg, OPT_offlink_distributor_threshold))
      return failure(stray->getSpelling().rtrim('=') + " needs --offlink-distributor");
    return Error::success();
  }
  device::Distribution &distribution = options.link.distribution;
  distribution.worker = sys::fs::getMainExecutable("", nullptr);
  distribution.output = options.line.output();
  // The distributors that come with offlink need not be on PATH.
  std::string shipped = (sys::path::parent_path(distribution.worker) + "/../../bin").str();
  if (StringRef(program->getValue()).empty())
    return invalid(*program, "a program");
  ErrorOr<std::string> path = sys::findProgramByName(program->getValue(), {shipped});
  if (!path)
    path = sys::findProgramByName(program->getValue());
  if (!path || !sys::fs::can_execute(*path))
    return invalid(*program, "a program");
  distribution.command = {*path};
  append_range(distribution.command, arguments.getAllArgValues(OPT_offlink_distributor_arg));
  return Error::success();
}

/// Some flags for the device's compiler concern the whole link.
void parseWorkspace(const opt::InputArgList &arguments, Options &options) {
  host::WorkspaceOptions &workspace = options.workspace;
  workspace.verbose = arguments.hasArg(OPT_wrapper_verbose);
  workspace.dryRun = arguments.hasArg(OPT_dry_run);
  // The plugin's output has no name.
  StringRef output = arguments.getLastArgValue(OPT_offlink_for_compiler, options.line.output());
  if (arguments.hasArg(OPT_save_temps))
    workspace.savePrefix = sys::path::filename(output).str();
  for (const TargetValue &value : options.compilerFlags) {
    StringRef flag = value.text;
    if (flag == "-v")
      workspace.verbose = true;
    else if (flag.starts_with("-save-temps"))
      workspace.savePrefix = (flag.ends_with("=obj") ? output : sys::path::filename(output)).str();
    else if (flag.consume_front("--cuda-path="))
      workspace.toolFolders = {(flag + "/bin").str()};
    else if (flag == "-ftime-trace" && options.timeTraceFile.empty())
      options.timeTraceFile = (output + ".time-trace").str();
  }
  workspace.toolFolders.emplace_back(OFFLINK_LLVM_PREFIX "/bin");
  options.link.verbose = workspace.verbose;
  options.link.saveTempsPrefix = workspace.savePrefix;
}

/// Finds the compile, if this is part of one, and puts the name of what is made into the paths.
void completeReportFiles(const opt::InputArgList &arguments, Options &options) {
  if (options.reportFiles.empty())
    return;
  if (options.forCompiler) {
    auto [process, targets] = arguments.getLastArgValue(OPT_offlink_compile).split(',');
    options.compile.source = options.compiledSource;
    if (!to_integer(process, options.compile.process) ||
        !to_integer(targets, options.compile.targets))
      options.compile.targets = 0;
  } else if (options.action != Options::Action::Link || options.line.has(Kind::Relocatable)) {
    options.compile = driver::findCompile(driver::askForJobs(), options.line.output());
  }
  constexpr StringLiteral placeholder = "{name}";
  StringRef name = sys::path::filename(options.compile.source.empty() ? options.line.output()
                                                                      : options.compile.source);
  for (std::string &path : options.reportFiles)
    if (size_t at = path.find(placeholder); at != std::string::npos)
      path.replace(at, placeholder.size(), name);
}

Options::Action chooseAction(const opt::InputArgList &arguments, const Options &options) {
  using Action = Options::Action;
  if (arguments.hasArg(OPT_help_hidden))
    return Action::ShowHiddenHelp;
  if (arguments.hasArg(OPT_help))
    return Action::ShowHelp;
  if (arguments.hasArg(OPT_offlink_run_job))
    return Action::RunJob;
  if (arguments.hasArg(OPT_offlink_describe_output))
    return Action::DescribeOutput;
  if (arguments.hasArg(OPT_emit_fatbin_only))
    return Action::EmitFatBinary;
  if (arguments.hasArg(OPT_offlink_emit_image, OPT_offlink_for_compiler))
    return Action::EmitImage;
  if (!options.linkerPath.empty())
    return options.line.has(Kind::Query) ? Action::AskHostLinker : Action::Link;
  bool asksVersion = any_of(options.line.arguments(), [](const host::LinkArgument &argument) {
    return is_contained({"--version", "-version", "--v", "-v"}, argument.words.front());
  });
  return asksVersion ? Action::ShowVersion : Action::Link;
}

} // namespace

bool TargetValue::appliesTo(const Triple &target) const {
  return triple.empty() || Triple(triple).getArch() == target.getArch();
}

bool isOwnDeviceLinkerFlag(StringRef flag) {
  return flag.starts_with("--offlink-") || flag.starts_with("--wrapper-");
}

Expected<Options> parseOptions(ArrayRef<const char *> arguments) {
  BumpPtrAllocator storage;
  SmallVector<const char *, 0> words(arguments);
  StringSaver saver(storage);
  if (Error error =
          cl::ExpansionContext(storage, cl::TokenizeGNUCommandLine).expandResponseFiles(words))
    return error;
  unsigned lineEnd = words.size();
  auto fromEnvironment = readEnvironmentFlags(saver, any_of(words, [](StringRef word) {
                                                return word.starts_with("--offlink-for-compiler=");
                                              }));
  if (!fromEnvironment)
    return fromEnvironment.takeError();
  append_range(words, *fromEnvironment);
  for (const char *&word : words)
    if (StringRef flag = word;
        flag.consume_front("--device-linker=") && isOwnDeviceLinkerFlag(flag))
      word = flag.data();
  OptionTable table;
  unsigned missingIndex = 0, missingCount = 0;
  opt::InputArgList parsed = table.ParseArgs(words, missingIndex, missingCount);
  if (missingCount != 0)
    return failure(Twine("missing value after '") + words[missingIndex] + "'");

  Options options;
  if (Error error =
          joinErrors(parseInOrder(parsed, table, options), parseCompression(parsed, options)))
    return error;
  if (Error error = parseDistribution(parsed, options))
    return error;
  options.linkerPath = parsed.getLastArgValue(OPT_linker_path);
  options.lldFlags = findLldFlags(parsed, lineEnd);
  options.addsRunPath = parsed.hasArg(OPT_offlink_configured);
  options.hostTriple = Triple(parsed.getLastArgValue(OPT_host_triple, sys::getProcessTriple()));
  options.targets.onlyTriple = parsed.getLastArgValue(OPT_triple);
  options.targets.onlyArch = parsed.getLastArgValue(OPT_arch);
  options.forCompiler = parsed.hasArg(OPT_offlink_for_compiler);
  options.isForSize = parsed.hasArg(OPT_offlink_for_size);
  options.compiledSource = parsed.getLastArgValue(OPT_offlink_for_compiler);
  options.targetFeatures = join(parsed.getAllArgValues(OPT_offlink_target_feature), ",");
  options.embedBitcode = parsed.hasArg(OPT_embed_bitcode);
  options.requireBitcode = parsed.hasArg(OPT_whole_program);
  options.printWrappedModule = parsed.hasArg(OPT_print_wrapped_module);
  options.timeTraceFile = parsed.getLastArgValue(OPT_wrapper_time_trace);
  options.reproducerFile = parsed.getLastArgValue(OPT_offlink_reproduce);
  if (!parsed.hasArg(OPT_dry_run))
    options.reportFiles = parsed.getAllArgValues(OPT_offlink_report);
  options.link.split &= !parsed.hasArg(OPT_clang_backend);
  options.link.useCache = !parsed.hasArg(OPT_offlink_no_cache);
  options.makesKernelsLean = !parsed.hasArg(OPT_offlink_no_lean_kernels);
  options.skippedWorkarounds = parsed.getAllArgValues(OPT_offlink_skip_workaround);
  sort(options.skippedWorkarounds);
  if (Error error = workarounds::checkIds(options.skippedWorkarounds))
    return error;
  options.jobIndexFile = parsed.getLastArgValue(OPT_offlink_run_job);
  parseWorkspace(parsed, options);

  options.action = chooseAction(parsed, options);
  completeReportFiles(parsed, options);
  // A build runs many compiles at once, but few links.
  options.link.sharesMachine =
      options.forCompiler || options.action == Options::Action::EmitFatBinary;
  if (options.action == Options::Action::Link && options.linkerPath.empty())
    return failure("no host linker given: clang passes --linker-path=PATH; see --help");
  return options;
}

void printHelp(bool showHidden) {
  OptionTable().printHelp(outs(), "clang-linker-wrapper [options] [--] <host linker arguments>",
                          "offlink: links the device code of an offloading program, then runs the "
                          "host linker.\nThrough clang, pass these options with -Wl,",
                          showHidden);
}

} // namespace offlink::wrapper
