#include "wrapper/report/Advice.h"
#include "common/abi/KernelName.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/ShortNames.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using offlink::device::KernelFacts;

namespace offlink::wrapper {
namespace {

/// Without what the link or the optimiser has added to a symbol.
std::string nameFunction(StringRef symbol, StringRef kernel) {
  if (symbol == kernel)
    return "the kernel";
  return symbol.starts_with(kernel) ? "its parallel region"
                                    : shortenName(demangled(symbol.split('.').first));
}

std::string listLargestLds(const KernelDescription &kernel, const KernelFacts &facts) {
  if (facts.name.empty())
    return "";
  std::vector<device::LdsVariable> variables = ldsLayout(kernel, facts);
  std::ranges::sort(variables, {},
                    [](const auto &one) { return std::pair(~one.bytes, one.offset); });
  std::vector<std::string> parts;
  for (const device::LdsVariable &variable : ArrayRef(variables).take_front(mostListed))
    parts.push_back(shortenName(readableLdsName(variable)) + " with " + utostr(variable.bytes));
  return " The largest variables: " + join(parts, ", ") + ".";
}

Advice adviseOnLimit(const Occupancy::Limit &limit, const KernelDescription &kernel,
                     const KernelFacts &facts) {
  const Resources &uses = *kernel.resources;
  unsigned waves = limit.waves + 1, most = limit.mostForNextWave;
  auto atMost = [&](StringRef unit, uint32_t used) {
    return formatv("{0} waves need at most {1} {2}, {3} fewer.", waves, most, unit, used - most)
        .str();
  };
  if (limit.resource == "SGPRs")
    return {"sgprs", atMost("SGPRs", uses.sgprs)};
  if (limit.resource == "LDS")
    return {"lds", atMost("bytes of LDS", uses.ldsBytes) + listLargestLds(kernel, facts)};
  if (limit.resource != "VGPRs")
    return {"workgroup", formatv("Workgroups of {0} leave room for waves unused; those of {1} do "
                                 "not. Set __launch_bounds__ or thread_limit.",
                                 uses.maxWorkgroupSize, most)};
  if (uses.vgprs <= most)
    return {"vgprs",
            "It reserves more VGPRs than it uses, as amdgpu_waves_per_eu or its LDS asks."};
  StringRef hungriest = facts.causes.mostRegisters;
  bool isCallee = !hungriest.empty() && hungriest != kernel.name;
  return {"vgprs",
          atMost("VGPRs", uses.vgprs) + (includesAgprs(kernel) ? " AGPRs count too." : "") +
              (isCallee ? " The most are in " + nameFunction(hungriest, kernel.name) + "." : "")};
}

Advice adviseOnDynamicStack(const KernelFacts &facts) {
  using enum device::BudgetCauses::Unbounded;
  std::string function = nameFunction(facts.causes.unboundedIn, facts.name), cause;
  switch (facts.causes.unbounded) {
  case Recursion:
    cause = function + " is recursive. A loop would bound it.";
    break;
  case PointerCall:
    cause = function + " calls through a pointer. Direct calls, as in a switch, would bound it.";
    break;
  case VariableArray:
    cause = function + " has a variable-length array or alloca. A constant size would bound it.";
    break;
  case UnknownCode:
    cause = function + " is not compiled by this link. Link it as bitcode.";
    break;
  case No:
    cause = facts.mode == device::OpenMPMode::Generic
                ? "a generic kernel starts its parallel regions through a pointer."
                : "it calls through a pointer. Direct calls, as in a switch, would bound it.";
  }
  return {"dynamicStack", "Its stack has no bound, because " + cause};
}

std::string describeBlocker(const device::OpenMPNote &note, StringRef kernel) {
  std::string function = nameFunction(note.function, kernel);
  std::string place = " in " + function + (note.location.empty() ? "" : " at " + note.location);
  if (note.callee == device::OpenMPNote::throughPointer)
    return "a call through a pointer" + place +
           ". Call the function directly, or inside the parallel region.";
  if (!note.callee.empty())
    return "the call of " + shortenName(demangled(note.callee)) + place +
           ". Move it into the parallel region, or out of the target region.";
  if (note.function == kernel)
    return "a call or a write in its sequential part" +
           (note.location.empty() ? "" : " at " + note.location) +
           ". Inline what it calls there, or move that into the parallel region.";
  return "the call of " + function +
         ", which writes memory and is not inlined. Inline it, or make the call inside the "
         "parallel region.";
}

void adviseOnGenericMode(const KernelFacts &facts, std::vector<Advice> &all) {
  std::vector<std::string> causes;
  // A write in a function that makes such a call only follows from that call.
  bool namesCall =
      any_of(facts.spmdBlockers, [](const auto &note) { return !note.callee.empty(); });
  for (const device::OpenMPNote &note : facts.spmdBlockers)
    if (std::string cause = describeBlocker(note, facts.name); namesCall != note.callee.empty() &&
                                                               !is_contained(causes, cause) &&
                                                               causes.size() < mostListed)
      causes.push_back(cause);
  if (causes.empty())
    causes.emplace_back("its sequential part. Use a combined construct, such as target teams "
                        "distribute parallel for.");
  for (const std::string &cause : causes)
    all.push_back({"generic", "It stays generic because of " + cause});
}

/// A workgroup of one wave for each SIMD already leaves a wave all the registers.
std::string remedyForPressure(const KernelDescription &kernel, bool isInCallee) {
  constexpr uint32_t simds = 4;
  uint32_t roomiest = simds * kernel.resources->wavefrontSize;
  StringRef ownLimit = isInCallee ? " Where objects hold bitcode, a function keeps a limit of its "
                                    "own unless it is static or inlined."
                                  : "";
  if (kernel.resources->maxWorkgroupSize > roomiest)
    return formatv("A smaller largest workgroup would allow more registers: give {0} "
                   "__launch_bounds__({1}) or thread_limit({1}).{2}",
                   isInCallee ? "each kernel that calls it" : "it", roomiest, ownLimit);
  if (kernel.occupancy && kernel.occupancy->waves == 1)
    return "Keep fewer values alive at once.";
  return ("Keep fewer values alive at once, or drop any request for waves." + ownLimit).str();
}

Advice adviseOnCalleeSpills(const KernelDescription &kernel, const device::BudgetCauses &causes) {
  const device::FrameContents &frame = causes.mostSpillsFrame;
  std::string text =
      formatv("Its callees spill {0}, {1} of them in {2}.", countOf(causes.calleeSpills, "VGPR"),
              frame.spills == causes.calleeSpills ? "all" : utostr(frame.spills),
              nameFunction(causes.mostSpills, kernel.name));
  if (frame.savedRegisters != 0)
    text += " Inlining that would spare the " + utostr(frame.savedRegisters) +
            " that it saves for its callers.";
  if (frame.spills > frame.savedRegisters)
    text += " " + remedyForPressure(kernel, true);
  return {"spills", text};
}

Advice adviseOnFrame(const KernelDescription &kernel, const device::BudgetCauses &causes) {
  const device::FrameContents &frame = causes.frameContents;
  bool isMostlyVariables = 2 * frame.variableBytes >= causes.frameBytes;
  StringRef remedy = isMostlyVariables || (frame.variableBytes != 0 && frame.spills == 0)
                         ? "Shrink its local arrays, or index them only by constants."
                     : frame.spills != 0 ? "Spilled registers take most of it."
                                         : "Its calls need it; inline them.";
  return {"scratch", formatv("The largest frame, of {0} bytes, is in {1}. {2}", causes.frameBytes,
                             nameFunction(causes.largestFrame, kernel.name), remedy)};
}

void adviseOnStack(const KernelDescription &kernel, const KernelFacts *facts,
                   std::vector<Advice> &all) {
  const Resources &uses = *kernel.resources;
  if (uses.vgprSpills != 0)
    all.push_back({"spills", "It spills " + countOf(uses.vgprSpills, "VGPR") + ". " +
                                 remedyForPressure(kernel, false)});
  if (facts) {
    if (facts->causes.calleeSpills != 0)
      all.push_back(adviseOnCalleeSpills(kernel, facts->causes));
    if (facts->causes.frameBytes != 0)
      all.push_back(adviseOnFrame(kernel, facts->causes));
    if (uses.dynamicStack)
      all.push_back(adviseOnDynamicStack(*facts));
    return;
  }
  if (uses.scratchBytes != 0)
    all.push_back(
        {"scratch", "It has " + countOf(uses.scratchBytes, "byte") +
                        " of stack for local arrays, spills or callees. An image does not "
                        "say which; --offlink-report does."});
  if (uses.dynamicStack)
    all.push_back({"dynamicStack", "Its stack has no bound, because of recursion, a call through a "
                                   "pointer or alloca."});
}

} // namespace

std::vector<Advice> adviseOnKernel(const KernelDescription &kernel, const KernelFacts *known) {
  const KernelFacts none, &facts = known ? *known : none;
  std::vector<Advice> all;
  if (kernel.mode == "generic")
    adviseOnGenericMode(facts, all);
  if (!kernel.resources)
    return all;
  if (kernel.occupancy)
    for (const Occupancy::Limit &limit : kernel.occupancy->limits)
      if (is_contained(kernel.occupancy->limitedBy(), limit.resource))
        all.push_back(adviseOnLimit(limit, kernel, facts));
  adviseOnStack(kernel, known, all);
  return all;
}

std::set<std::string> functionsInAdvice(const KernelFacts &facts) {
  const device::BudgetCauses &causes = facts.causes;
  std::vector<StringRef> symbols = {causes.mostRegisters, causes.largestFrame, causes.mostSpills,
                                    causes.unboundedIn};
  for (const device::OpenMPNote &note : facts.spmdBlockers)
    append_values(symbols, note.function, note.callee);
  std::set<std::string> names;
  for (StringRef symbol : symbols)
    if (!symbol.empty() && symbol != device::OpenMPNote::throughPointer &&
        !symbol.starts_with(facts.name))
      names.insert({demangled(symbol.split('.').first), nameFunction(symbol, facts.name)});
  return names;
}

void writeAdvice(json::OStream &json, ArrayRef<Advice> all) {
  json.attributeArray("advice", [&] {
    for (const Advice &advice : all)
      json.object([&] {
        json.attribute("kind", advice.kind);
        json.attribute("text", jsonText(advice.text));
        if (advice.target) {
          json.attribute("target", jsonText(advice.target->target.name()));
          json.attribute("slice", advice.slice);
        }
      });
  });
}

} // namespace offlink::wrapper
