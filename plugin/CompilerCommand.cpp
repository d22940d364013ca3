// Most of a compile's flags have done their work by the time there is a module, or are recorded in
// it. The rest configure passes or code generation. Those that the wrapper has too are passed on,
// and any other leaves the module to clang.
#include "plugin/CompilerCommand.h"
#include "common/CommandLine.h"
#include "common/Driver.h"
#include "common/abi/TargetId.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::plugin {
namespace {

using Words = ArrayRef<std::string>;

/// Unlike the environment, macros are seen by compiler caches. The last is for tests.
constexpr StringLiteral smallFilesMacro = "OFFLINK_SMALL_FILES",
                        planSeedMacro = "OFFLINK_PLAN_SEED";

/// The beginnings of flags with which the module is not final, or with which clang adds passes,
/// reports on them, or writes something besides plain code.
constexpr StringLiteral compilerObstacles =
    "-fgpu-rdc -fopenmp-is-target-device -save-temps -flto=thin -fthinlto -fembed-bitcode "
    "-ffat-lto-objects -fsanitize -fprofile -fcs-profile -fmemory-profile -fcoverage-mapping "
    "-coverage- -fxray -fpseudo-probe -fexperimental-sanitize -finstrument-function --hipstdpar "
    "-fno-unroll-loops -floop-interchange -fexperimental-loop -fmerge-functions -fveclib "
    "-fsplit-machine -fbasic-block -fglobal-isel -mlink-builtin-bitcode-postopt "
    "-falign-loops -fno-zero-initialized-in-bss -mlimit-float-precision -mcmodel -R -opt-record "
    "-ftime-report -ftime-trace -print-stats "
    "-stats-file -fdebug-pass -mdebug-pass -fverify-debuginfo -llvm-verify-each "
    "-fstack-size-section "
    "-stack-usage-file -split-dwarf -gdwarf64 -gstrict-dwarf --compress-debug -fforce-dwarf-frame "
    "-debug-info-kind=line-directives-only";

std::string findListed(Words words, StringRef beginnings) {
  for (StringRef word : words)
    for (StringRef beginning : split(beginnings, ' '))
      if (word.starts_with(beginning) && word != "-emit-llvm-uselists")
        return word.str();
  return "";
}

std::vector<StringRef> valuesOf(Words words, StringRef flag) {
  std::vector<StringRef> values;
  for (auto [word, next] : zip(words, drop_begin(words)))
    if (word == flag)
      values.emplace_back(next);
  return values;
}

StringRef lastWith(Words words, StringRef beginning) {
  for (StringRef word : reverse(words))
    if (word.starts_with(beginning))
      return word;
  return "";
}

bool isOwnPlugin(StringRef path) {
  return is_contained<StringRef>({OFFLINK_PLUGIN_FILE, OFFLINK_LOADER_FILE},
                                 sys::path::filename(path));
}

bool isOtherPlugin(StringRef word) {
  return word.starts_with("-fpass-plugin=") && !isOwnPlugin(word);
}

/// The user's flags for the device linker, which could do nothing to a finished image.
std::vector<StringRef> linkerFlagsOf(const driver::Job &job) {
  std::vector<StringRef> flags;
  if (driver::runsDeviceLld(job)) {
    Words afterOwn =
        Words(job).drop_until([](StringRef word) { return word == "--whole-archive"; });
    for (StringRef word : afterOwn.take_until([](StringRef word) { return word == "-o"; }))
      flags.push_back(word);
  }
  // The driver repeats each -mllvm flag in this form, in two words.
  bool isLlvmFlag = false;
  for (StringRef word : job)
    if (word.consume_front("--device-linker=")) {
      bool followsMllvm = std::exchange(isLlvmFlag, word.ends_with("=-mllvm"));
      if (!isLlvmFlag && !followsMllvm)
        flags.push_back(word);
    }
  erase_if(flags, [](StringRef flag) {
    return flag == "--whole-archive" || flag == driver::configuredFlag;
  });
  return flags;
}

std::string findDriverObstacle(ArrayRef<driver::Job> jobs, StringRef wrapper) {
  // A wrapper that comes after the old driver's lld links only the host's code.
  auto link = find_if(jobs, [](const driver::Job &job) {
    return driver::runsDeviceLld(job) || driver::runsWrapper(job);
  });
  if (link == jobs.end())
    return "no device link follows";
  if (!sys::fs::equivalent(link->front(), wrapper))
    return "its device linker is " + link->front();
  std::vector<StringRef> flags = linkerFlagsOf(*link);
  return flags.empty() ? "" : ("of -Xoffload-linker " + flags.front()).str();
}

std::string findObstacle(Words words) {
  bool linksBitcode =
      is_contained(words, "--offload-new-driver") || is_contained(words, "-flto=full");
  if (!is_contained(words, "-cc1") ||
      !(is_contained(words, "-emit-obj") || (linksBitcode && is_contained(words, "-emit-llvm-bc"))))
    return "no device link follows";
  if (std::vector<StringRef> languages = valuesOf(words, "-x");
      languages.empty() || !languages.back().starts_with("hip"))
    return "it is not HIP source";
  StringRef level = lastWith(words, "-O");
  if (!is_contained({"-O1", "-O2", "-O3", "-Ofast", "-Os"}, level))
    return "the level is not -O1, -O2, -O3 or -Os";
  for (StringRef vectorizer : {"-vectorize-loops", "-vectorize-slp"})
    if (is_contained(words, vectorizer) == (level == "-O1"))
      return level == "-O1" ? "a vectoriser is on at -O1" : "a vectoriser is off";
  if (level == "-O1" && is_contained(words, "-funroll-loops"))
    return "of -funroll-loops at -O1";
  if (any_of(words, isOtherPlugin))
    return "another pass plugin is loaded";
  if (!all_of(valuesOf(words, "-load"), isOwnPlugin))
    return "of -load";
  if (valuesOf(words, "-target-cpu").empty())
    return "no processor is named";
  std::string flag = findListed(words, compilerObstacles);
  return flag.empty() ? "" : "of " + flag;
}

std::vector<std::string> translate(Words words) {
  std::string arch = valuesOf(words, "-target-cpu").back().str();
  std::vector<std::string> flags;
  for (StringRef feature : valuesOf(words, "-target-feature"))
    if (isTargetIdFeature(feature.substr(1)))
      arch += (":" + feature.substr(1) + feature.take_front()).str();
    else
      flags.push_back(("--offlink-target-feature=" + feature).str());
  flags.push_back("--arch=" + arch);
  StringRef level = lastWith(words, "-O").drop_front();
  flags.push_back(("--opt-level=" + (level == "Os"      ? "O2"
                                     : level == "Ofast" ? "O3"
                                                        : level))
                      .str());
  if (level == "Os")
    flags.emplace_back("--offlink-for-size");
  if (lastWith(words, "-ffp-contract=") == "-ffp-contract=fast")
    flags.emplace_back("--offload-opt=-fp-contract=fast");
  for (StringRef flag : valuesOf(words, "-mllvm"))
    flags.push_back(("--offload-opt=" + flag).str());
  for (StringRef macro : valuesOf(words, "-D"))
    if (macro.consume_front(planSeedMacro))
      flags.push_back(("--offlink-plan-seed" + macro).str());
    else if (macro.consume_front(skipMacro))
      flags.push_back(("--offlink-skip-workaround=" + macro).str());
  return flags;
}

} // namespace

std::string CompilerCommand::ownObstacle() { return findObstacle(ownCommandLine()); }

CompilerCommand CompilerCommand::read(StringRef wrapper) {
  std::vector<driver::Job> jobs = driver::askForJobs();
  if (std::string obstacle = findDriverObstacle(jobs, wrapper); !obstacle.empty())
    return {obstacle};
  std::vector<std::string> words = ownCommandLine(), flags = translate(words);
  driver::Compile compile = driver::findCompile(jobs, words.back());
  flags.push_back("--offlink-compile=" + utostr(compile.process) + "," + utostr(compile.targets));
  return {"", flags};
}

std::vector<std::string> CompilerCommand::skippedWorkarounds() {
  std::vector<std::string> words = ownCommandLine(), ids;
  for (StringRef macro : valuesOf(words, "-D"))
    if (macro.consume_front(skipMacro))
      ids.emplace_back(macro);
  return ids;
}

bool CompilerCommand::generatesCode() {
  std::vector<std::string> words = ownCommandLine();
  return !is_contained(words, "-emit-llvm") && !is_contained(words, "-emit-llvm-bc");
}

bool CompilerCommand::asksForSmallFiles() {
  std::vector<std::string> words = ownCommandLine();
  return any_of(valuesOf(words, "-D"),
                [](StringRef macro) { return macro.split('=').first == smallFilesMacro; });
}

} // namespace offlink::plugin
