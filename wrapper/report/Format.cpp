#include "wrapper/report/Format.h"

#include "common/abi/KernelName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Row = std::array<std::string, 9>;

Row cellsOf(const KernelDescription &kernel) {
  std::string code = kernel.codeBytes != 0 ? utostr(kernel.codeBytes) : "";
  if (!kernel.resources)
    return {"", "", "", "", "", "", code, "", kernel.mode.str()};
  const Resources &uses = *kernel.resources;
  return {utostr(uses.vgprs),
          utostr(uses.agprs),
          utostr(uses.sgprs),
          formatSpills(uses),
          formatScratch(uses),
          utostr(uses.ldsBytes),
          code,
          kernel.occupancy ? formatOccupancy(*kernel.occupancy) : "",
          kernel.mode.str()};
}

} // namespace

bool includesAgprs(const KernelDescription &kernel) {
  return kernel.vgprsIncludeAgprs && kernel.resources && kernel.resources->agprs != 0;
}

std::string printable(StringRef text) {
  bool isUtf8 = json::isUTF8(text);
  std::string result;
  for (char c : text) {
    if (isPrint(c) || (!isASCII(c) && isUtf8))
      result += c;
    else
      result += "\\x" + toHex(StringRef(&c, 1), /*LowerCase=*/true);
  }
  return result;
}

json::Value jsonText(StringRef text) {
  return json::isUTF8(text) ? text.str() : json::fixUTF8(text);
}

json::Value jsonTextOrNull(StringRef text) { return text.empty() ? nullptr : jsonText(text); }

std::string countOf(size_t count, StringRef noun) {
  return utostr(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

std::string formatTime(std::chrono::microseconds time) {
  constexpr unsigned perMillisecond = 1000;
  return utostr(time.count() / perMillisecond) + "." + utostr(time.count() % perMillisecond / 100) +
         " ms";
}

std::string formatOccupancy(const Occupancy &occupancy) {
  std::string text = utostr(occupancy.waves) + " of " + utostr(occupancy.maxWaves);
  auto limits = occupancy.limitedBy();
  return limits.empty() ? text : text + " (" + join(limits, ", ") + ")";
}

std::string formatRegisters(const KernelDescription &kernel) {
  const Resources &uses = *kernel.resources;
  std::string vgprs = countOf(uses.vgprs, "VGPR"), agprs = countOf(uses.agprs, "AGPR");
  return (includesAgprs(kernel) ? vgprs + ", including " + agprs + "; "
                                : vgprs + ", " + agprs + ", ") +
         countOf(uses.sgprs, "SGPR");
}

std::string formatSpills(const Resources &resources) {
  return utostr(resources.vgprSpills) + "/" + utostr(resources.sgprSpills);
}

std::string formatScratch(const Resources &resources) {
  return utostr(resources.scratchBytes) + (resources.dynamicStack ? "+" : "");
}

void printKernelTable(raw_ostream &out, ArrayRef<KernelDescription> kernels, Names names) {
  if (kernels.empty())
    return;
  const Row headings = {"VGPRs", "AGPRs", "SGPRs",     "Spills", "Scratch",
                        "LDS",   "Code",  "Occupancy", "Mode"};
  constexpr size_t numberColumns = 7;
  std::vector<Row> rows;
  std::array<size_t, std::tuple_size_v<Row>> widths{};
  for (const KernelDescription &kernel : kernels)
    for (auto [cell, heading, width] : zip(rows.emplace_back(cellsOf(kernel)), headings, widths))
      if (!cell.empty())
        width = std::max({width, cell.size(), heading.size()});

  auto print = [&](const Row &row, StringRef name) {
    for (auto [column, cell, width] : enumerate(row, widths))
      if (width != 0)
        out << "  " << (column < numberColumns ? right_justify : left_justify)(cell, width);
    out << "  " << printable(name) << '\n';
  };
  print(headings, "Kernel");
  for (auto [row, kernel] : zip(rows, kernels))
    print(row, names == Names::Symbols ? kernel.name
               : names == Names::Full  ? KernelName(kernel.name).readable()
                                       : kernel.shortName);
  if (any_of(kernels, includesAgprs))
    out << "  The VGPRs include the AGPRs.\n";
}

} // namespace offlink::wrapper
