#include "wrapper/DeviceFlags.h"

#include "common/CommandLine.h"
#include "common/Errors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Words = ArrayRef<std::string>;
using Kind = host::LinkArgument::Kind;

/// Flags that are accepted without a warning. Some divide or schedule LTO, which slices replace;
/// some repeat what the inputs state; and parseOptions has handled the rest.
constexpr StringLiteral ignoredCompilerFlags =
    "-flto -fno-lto -flto-partitions -flto-jobs -foffload-lto -mcode-object-version -v -save-temps "
    "--cuda-path --hip-path -ftime-trace -nogpulib -nogpulibc -nolibc -nostdlib -nostartfiles";
constexpr StringLiteral ignoredLinkerFlags =
    "lto-partitions thinlto thinlto-jobs jobs force-import-all avail-extern-to-local "
    "avail-extern-gv-in-addrspace-to-local amdgpu-internalize-symbols";

/// As compile.cfg spells it. Clang 22 hands it on to the link.
constexpr StringLiteral compileOnlyFlag = "-openmp-opt-disable=TRUE";

bool isListed(StringRef name, StringRef list) { return is_contained(split(list, ' '), name); }

std::vector<std::string> wordsFor(ArrayRef<TargetValue> values, const Triple &target) {
  std::vector<std::string> words;
  for (const TargetValue &value : values)
    if (value.appliesTo(target))
      words.push_back(value.text);
  return words;
}

class FlagParser {
public:
  Error parseCompilerFlags(Words words) {
    while (!words.empty()) {
      StringRef flag = words.front();
      words = words.drop_front();
      if (!isListed(flag, "-mllvm -Xlinker -Xcuda-ptxas -L -l")) {
        parseCompilerFlag(flag);
        continue;
      }
      if (words.empty())
        return failure("missing value after the device compiler flag '" + flag + "'");
      if (flag == "-Xcuda-ptxas")
        flags.ptxasArguments.push_back(words.front());
      else if (flag == "-Xlinker")
        linkerWords.push_back(words.front());
      else
        append_values(linkerWords, flag.str(), words.front());
      words = words.drop_front();
    }
    return Error::success();
  }

  void parseLinkerFlags(Words words) {
    // On 19 these values go to a clang driver, so users write -Wl, or -Xlinker there.
    for (StringRef word : words) {
      if (word.starts_with("-Wl,"))
        parseCompilerFlag(word);
      else if (word != "-Xlinker")
        linkerWords.push_back(word.str());
    }
    for (size_t i = 0; i + 1 < linkerWords.size(); ++i) {
      if (linkerWords[i] == "-mllvm" || linkerWords[i] == "--mllvm") {
        linkerWords[i] += "=" + linkerWords[i + 1];
        linkerWords.erase(linkerWords.begin() + i + 1);
      }
    }
    host::LinkLine line(linkerWords);
    for (const host::LinkArgument &argument : line.arguments())
      parseLinkerArgument(argument);
  }

  Expected<DeviceFlags> finish() {
    if (!unreadable.empty())
      return failure(unreadable);
    const device::CompileOptions &compile = flags.compile;
    for (const std::string &pattern : {compile.passedRemarks, compile.missedRemarks,
                                       compile.analysisRemarks, compile.recordedPasses})
      if (std::string problem; !pattern.empty() && !Regex(pattern).isValid(problem))
        return failure(Twine("invalid pattern '") + pattern + "' for remarks: " + problem);
    if (recordFormat != "yaml")
      return failure("optimisation records can be written as yaml, not " + recordFormat);
    if (debug)
      flags.ptxasArguments.emplace_back(compile.optLevel == 0 ? "-g" : "-lineinfo");
    return std::move(flags);
  }

private:
  bool parseLevel(StringRef level) {
    unsigned number = 0;
    if (to_integer(level, number, 10))
      flags.compile.optLevel = std::min(number, 3U);
    else if (level.empty() || level == "g")
      flags.compile.optLevel = 1;
    else if (level == "s" || level == "z" || level == "fast")
      flags.compile.optLevel = level == "fast" ? 3 : 2;
    else
      return false;
    return true;
  }

  void parseCompilerFlag(StringRef flag) {
    auto [name, value] = flag.split('=');
    if (flag.consume_front("-Wl,")) {
      for (StringRef word : split(flag, ','))
        linkerWords.push_back(word.str());
    } else if (name == "-mllvm") {
      parseLlvmFlag(value);
    } else if (name == "-ftime-report") {
      parseLlvmFlag("-time-passes");
    } else if (name == "--rocm-path") {
      flags.rocm.root = value;
    } else if (name == "--rocm-device-lib-path") {
      flags.rocm.deviceLibraries = value;
    } else if (name == "-fsave-optimization-record" || name == "-fno-save-optimization-record") {
      flags.compile.recordRemarks = !name.starts_with("-fno");
      recordFormat = value.empty() ? "yaml" : value;
    } else if (flag.starts_with("-g") && flag != "-gpulibc") {
      debug = flag != "-g0";
    } else if (!flag.starts_with("-") || flag.starts_with("-l") || flag.starts_with("-L")) {
      linkerWords.push_back(flag.str());
    } else if (!(flag.starts_with("-O") && parseLevel(flag.substr(2))) &&
               !parseLtoSetting(name.ltrim('-'), value) && !isListed(name, ignoredCompilerFlags)) {
      flags.unused.push_back(flag.str());
    }
  }

  /// Takes the settings that have a spelling for clang, one for lld and one for LLVM.
  bool parseLtoSetting(StringRef name, StringRef value) {
    device::CompileOptions &compile = flags.compile;
    if (isListed(name, "Rpass pass-remarks")) {
      compile.passedRemarks = value;
    } else if (isListed(name, "Rpass-missed pass-remarks-missed")) {
      compile.missedRemarks = value;
    } else if (isListed(name, "Rpass-analysis pass-remarks-analysis")) {
      compile.analysisRemarks = value;
    } else if (isListed(name, "passes lto-newpm-passes newpm-passes")) {
      compile.passPipeline = value;
    } else if (isListed(name, "fpass-plugin load-pass-plugin")) {
      if (!is_contained(compile.passPlugins, value))
        compile.passPlugins.push_back(value.str());
    } else if (isListed(name,
                        "foptimization-record-file opt-remarks-filename pass-remarks-output")) {
      compile.recordRemarks = true;
      flags.recordFile = value;
    } else if (isListed(name,
                        "foptimization-record-passes opt-remarks-passes pass-remarks-filter")) {
      compile.recordRemarks |= name.starts_with("f");
      compile.recordedPasses = value;
    } else if (isListed(name, "opt-remarks-format pass-remarks-format")) {
      recordFormat = value;
    } else {
      return isListed(name, ignoredLinkerFlags);
    }
    return true;
  }

  /// LLVM would read the file itself, but the cache and a cluster's workers need what it says.
  void parseLlvmFlagFile(StringRef flag) {
    flags.flagFiles.push_back(flag.drop_front().str());
    Expected<std::vector<std::string>> words = expandResponseFiles({flag.str().c_str()});
    if (!words) {
      unreadable = toString(words.takeError());
      return;
    }
    for (StringRef word : *words)
      if (word.starts_with("@"))
        unreadable = ("cannot read the LLVM flags in '" + word.drop_front() + "'").str();
      else
        parseLlvmFlag(word);
  }

  void parseLlvmFlag(StringRef flag) {
    if (flag.starts_with("@"))
      return parseLlvmFlagFile(flag);
    auto [name, value] = flag.ltrim('-').split('=');
    if (flag == compileOnlyFlag || parseLtoSetting(name, value))
      return;
    // Clang passes a flag by several routes, and the last value of an option counts.
    if (flag.starts_with("-"))
      std::erase(flags.compile.llvmArguments, flag);
    flags.compile.llvmArguments.push_back(flag.str());
  }

  /// Returns false for an option that concerns the final link rather than LTO.
  bool parseLtoOption(const host::LinkArgument &argument) {
    auto [name, value] = StringRef(argument.words.front()).ltrim('-').split('=');
    if (argument.words.size() == 2)
      value = argument.value;
    if (name == "mllvm" || (name == "plugin-opt" && value.starts_with("-"))) {
      parseLlvmFlag(value);
      return true;
    }
    if (name == "plugin-opt") {
      std::tie(name, value) = value.split('=');
      if (name.starts_with("O"))
        return parseLevel(name.substr(1));
    }
    if (name.consume_front("lto-O"))
      return parseLevel(name);
    return parseLtoSetting(name, value);
  }

  void parseLinkerArgument(const host::LinkArgument &argument) {
    switch (argument.kind) {
    case Kind::File:
    case Kind::Library:
      return flags.files.push_back({argument.value, argument.kind == Kind::Library, wholeArchive});
    case Kind::SearchPath:
      return flags.searchPaths.push_back(argument.value);
    case Kind::WholeArchive:
    case Kind::NoWholeArchive:
      wholeArchive = argument.kind == Kind::WholeArchive;
      return;
    default:
      if (!parseLtoOption(argument))
        append_range(flags.linkerArguments, argument.words);
    }
  }

  DeviceFlags flags;
  std::vector<std::string> linkerWords;
  std::string recordFormat = "yaml", unreadable;
  bool debug = false;
  bool wholeArchive = false;
};

} // namespace

Expected<DeviceFlags> parseDeviceFlags(const Options &options, const Triple &target) {
  FlagParser parser;
  if (Error error = parser.parseCompilerFlags(wordsFor(options.compilerFlags, target)))
    return error;
  parser.parseLinkerFlags(wordsFor(options.linkerFlags, target));
  return parser.finish();
}

} // namespace offlink::wrapper
