#include "wrapper/EnvironmentFlags.h"

#include "common/Driver.h"
#include "common/Errors.h"
#include "common/abi/CompileStep.h"
#include "wrapper/OptionTable.h"

#include "llvm/Option/ArgList.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

bool mayChangeObject(const opt::Arg *flag) {
  return !is_contained({OPT_wrapper_jobs, OPT_wrapper_verbose, OPT_wrapper_time_trace,
                        OPT_wrapper_time_trace_granularity, OPT_save_temps, OPT_offlink_no_cache,
                        OPT_offlink_distributor, OPT_offlink_distributor_arg,
                        OPT_offlink_distributor_threshold, OPT_offlink_missing_kernels,
                        OPT_offlink_report, OPT_offlink_reproduce},
                       static_cast<OptionId>(flag->getOption().getID()));
}

} // namespace

Expected<SmallVector<const char *, 0>> readEnvironmentFlags(StringSaver &saver,
                                                            bool isForCompiler) {
  SmallVector<const char *, 0> words;
  cl::TokenizeGNUCommandLine(sys::Process::GetEnv(compile_step::flagsVariable).value_or(""), saver,
                             words);
  if (words.empty())
    return words;
  OptionTable table;
  unsigned missingIndex = 0, missingCount = 0;
  opt::InputArgList parsed = table.ParseArgs(words, missingIndex, missingCount);
  auto refuse = [&](unsigned index, StringRef reason) {
    return failure(compile_step::flagsVariable + " holds '" + words[index] + "', which " + reason);
  };
  if (missingCount != 0)
    return refuse(missingIndex, "lacks its value");
  // It would go to the host linker in a link, and be ignored in a compile.
  if (const opt::Arg *other = parsed.getLastArg(OPT_INPUT, OPT_UNKNOWN))
    return joinErrors(refuse(other->getIndex(), "is not a flag of the wrapper"),
                      table.checkForeign(words[other->getIndex()]));
  if (auto flag = find_if(parsed, mayChangeObject);
      flag != parsed.end() &&
      (isForCompiler || any_of(driver::askForJobs(), driver::compilesFinalDeviceCode)))
    return refuse((*flag)->getIndex(),
                  "could change the object unseen by a compiler cache; give the compile clang's "
                  "own flag instead, and the link this one with -Wl,");
  return words;
}

} // namespace offlink::wrapper
