// Prints the table of workarounds as Markdown. docs/workarounds.md ends with this text.

#include "wrapper/tools/Commands.h"

#include "common/Errors.h"
#include "workarounds/Table.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using namespace workarounds;

constexpr std::pair<Culprit, StringLiteral> headings[] = {
    {Culprit::Clang, "Clang"},
    {Culprit::Flang, "Flang"},
    {Culprit::Runtime, "LLVM's OpenMP runtime"},
    {Culprit::OpenMPOpt, "OpenMPOpt"},
    {Culprit::BackEnd, "The AMDGPU back end"}};

StringRef nameOf(Stage stage) {
  switch (stage) {
  case Stage::Source:
    return "source";
  case Stage::Compile:
    return "compile";
  case Stage::CompileAndInput:
    return "compile, input";
  case Stage::CompileAndSlice:
    return "compile, slice";
  case Stage::Input:
    return "input";
  case Stage::Slice:
    return "slice";
  case Stage::OpenMPOpt:
    return "OpenMPOpt";
  case Stage::Optimized:
    return "optimised";
  case Stage::CodeGeneration:
    return "code generation";
  case Stage::EveryBackEnd:
    return "every back end";
  case Stage::CodeObject:
    return "code object";
  case Stage::Registration:
    return "registration";
  }
  llvm_unreachable("every stage has a name");
}

StringRef nameOf(Targets targets) {
  if (targets == Targets::All)
    return "all";
  return targets == Targets::Gpus ? "GPUs" : "AMDGPU";
}

std::string listOf(Releases releases) {
  std::vector<std::string> majors;
  for (unsigned major = 0; major < Releases::limit; ++major)
    if (releases.contains(major))
      majors.push_back(utostr(major));
  return join(majors, ", ");
}

std::string cellOf(StringRef text) { return join(split(text, '|'), "\\|"); }

void print(const Workaround &row) {
  outs() << "| `" << row.id << "` | " << cellOf(row.fault);
  if (row.report != 0)
    outs() << " ([report](https://github.com/llvm/llvm-project/issues/" << row.report << "))";
  outs() << " | " << cellOf(row.remedy) << " | " << nameOf(row.stage) << " | "
         << nameOf(row.targets) << " | " << listOf(row.shownOn) << " | " << listOf(row.absentFrom)
         << " |\n";
}

} // namespace

Error workaroundsCommand(ArrayRef<const char *> arguments) {
  if (!arguments.empty())
    return failure("usage: offlink workarounds");
  ListSeparator gap("\n");
  for (const auto &heading : headings) {
    auto rows = make_filter_range(
        table(), [&](const Workaround &row) { return row.culprit == heading.first; });
    if (rows.empty())
      continue;
    outs() << gap << "## " << heading.second
           << "\n\n| ID | Fault | Remedy | Stage | Targets | Shown on | Not run on "
              "|\n|---|---|---|---|---|---|---|\n";
    for_each(rows, print);
  }
  return Error::success();
}

} // namespace offlink::wrapper
