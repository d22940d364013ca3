// A summary for a pull request, in GitHub's Markdown. All that comes from the user's files stands
// in code spans, where nothing is a link, a mention or markup.

#include "wrapper/tools/PrintComparison.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

/// GitHub refuses a comment of more than 65,536 characters.
constexpr size_t mostRows = 100, mostRowBytes = 50'000;

std::string codeSpan(StringRef text) {
  std::string fence = "`", shown = printable(text);
  while (StringRef(shown).contains(fence))
    fence += '`';
  // One space on each side is dropped, and keeps a backtick from joining the fence.
  StringRef padding = fence.size() > 1 ? " " : "";
  return (fence + padding + shown + padding + fence).str();
}

/// A table splits its rows before it looks for code spans. Renderers disagree on "\\|".
std::string cell(StringRef text) {
  std::string escaped;
  for (char c : text)
    escaped += c == '|' ? "\\|" : c == '\\' ? "\\x5c" : StringRef(&c, 1);
  return codeSpan(escaped);
}

struct Row {
  const TargetComparison *target;
  const Comparison *kernel;

  /// Regressions come first, and kernels that only got better last.
  auto order() const {
    bool fails = any_of(kernel->changes, [](const Change &change) { return change.isRegression; });
    return std::tuple(!fails, !kernel->isWorse(), kernel->status() == "changed", target, kernel);
  }
};

std::string describe(const Change &change) {
  std::string what = change.isWorse() && !change.isTolerated ? ("**" + change.what + "**").str()
                                                             : change.what.str();
  return what + " " + cell(change.before) + " to " + cell(change.after) +
         (change.isTolerated ? " (tolerated)" : "");
}

void printTargets(const BuildComparison &comparison) {
  outs() << "\n| Target | Worse | Changed | Added | Removed | Unchanged "
            "|\n|---|--:|--:|--:|--:|--:|\n";
  for (const TargetComparison &target : comparison.targets) {
    outs() << "| " << cell(target.name()) << " | "
           << count_if(target.kernels, [](const Comparison &kernel) { return kernel.isWorse(); });
    for (StringRef status : statuses)
      outs() << " | " << target.count(status);
    outs() << " |\n";
  }
}

void printKernels(const BuildComparison &comparison, const ComparisonStyle &style) {
  std::vector<Row> rows;
  for (const TargetComparison &target : comparison.targets)
    for (const Comparison &kernel : target.kernels)
      if (!target.before.empty() && !target.after.empty() && kernel.status() != "unchanged")
        rows.push_back({&target, &kernel});
  if (rows.empty())
    return;
  std::ranges::sort(rows, {}, &Row::order);
  outs() << "\n| Kernel | Target | Change |\n|---|---|---|\n";
  size_t shown = 0, bytes = 0;
  for (auto [target, kernel] : ArrayRef(rows).take_front(mostRows)) {
    std::string line =
        "| " + cell(style.nameOf(kernel->latest())) + " | " + cell(target->name()) + " | " +
        (kernel->changes.empty() ? kernel->status().str()
                                 : join(map_range(kernel->changes, describe), "; ")) +
        " |\n";
    bytes += line.size();
    if (bytes > mostRowBytes)
      break;
    outs() << line;
    ++shown;
  }
  if (shown < rows.size())
    outs() << "\nAnd " << rows.size() - shown << " more.\n";
}

} // namespace

void printComparisonAsMarkdown(const BuildComparison &comparison, const ComparisonStyle &style,
                               std::optional<ArrayRef<std::string>> faults) {
  outs() << "### GPU kernels"
         << (!faults           ? ""
             : faults->empty() ? ": no regression"
                               : ": regression")
         << '\n';
  if (faults && !faults->empty()) {
    outs() << '\n';
    for (const std::string &fault : *faults)
      outs() << "- " << codeSpan(fault) << '\n';
  }
  printTargets(comparison);
  printKernels(comparison, style);
}

} // namespace offlink::wrapper
