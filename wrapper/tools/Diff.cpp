#include "wrapper/tools/Commands.h"

#include "common/Errors.h"
#include "wrapper/tools/Baseline.h"
#include "wrapper/tools/Folders.h"
#include "wrapper/tools/Gate.h"
#include "wrapper/tools/PrintComparison.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr Syntax syntax = {"diff",
                           R"(usage: offlink diff [OPTIONS] OLD NEW

Compares two builds kernel by kernel. Each is a folder, a program, library, object or code object,
or the output of 'offlink inspect --json'. OpenMP kernels are matched even if their lines or files
have moved.

  --fail-on LIST        exit with 1 if a kernel gets worse in any of: occupancy, scratch, spills,
                        vgprs, agprs, sgprs, lds, code, mode, workgroup; or is added or removed.
                        A lost target always fails, and so does having nothing to compare
  --fail-on-regression  the same as --fail-on occupancy,scratch
  --tolerance LIST      by how much a kernel may get worse, such as scratch=16,code=5%
  --arch ARCH           compare only the images that run on ARCH; may be repeated
  --full-names          show whole names instead of short ones
  --json                write JSON, with the unchanged kernels too
  --markdown            write a summary for a pull request
)",
                           "--fail-on-regression --full-names --json --markdown",
                           "--fail-on --tolerance --arch",
                           2,
                           2};

Error diff(const Arguments &arguments) {
  if (arguments.has("--json") && arguments.has("--markdown"))
    return arguments.misuse("give either --json or --markdown");
  Expected<Gate> gate = Gate::parse(arguments);
  if (!gate)
    return gate.takeError();
  std::array<Build, 2> builds;
  for (auto [build, path] : zip(builds, arguments.files)) {
    if (Error error = readBuildOrBaseline(path, arguments.list("--arch")).moveInto(build))
      return error;
    if (Error error = gate->checkFigures(build))
      return error;
  }
  BuildComparison comparison = compare(builds[0], builds[1]);
  std::vector<std::string> faults = gate->judge(comparison);

  ComparisonStyle style{arguments.has("--full-names"), any_of(arguments.files, isFolder)};
  if (arguments.has("--json"))
    printComparisonAsJson(comparison, faults);
  else if (arguments.has("--markdown"))
    printComparisonAsMarkdown(comparison, style,
                              gate->isOn() ? std::optional(ArrayRef(faults)) : std::nullopt);
  else
    printComparison(comparison, style);
  outs().flush();
  Error regressions = Error::success();
  for (const std::string &fault : faults)
    addFailure(regressions, "regression: " + printable(fault));
  return regressions;
}

} // namespace

Error diffCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, diff);
}

} // namespace offlink::wrapper
