// What a kernel's code needs, against what its descriptor gives.
//
// The code that a kernel reaches lies in three circles: what its followed calls reach; if a call
// was not followed, the functions whose addresses it takes or that have escaped; and the functions
// whose addresses were lost from sight. A shortfall in the first two is unsound, and in the third
// unproven. Each rule reports its first finding only, so the circles are checked from the inside.
#include "common/abi/Amdgpu.h"
#include "common/abi/Hip.h"
#include "device/verify/KernelInputs.h"
#include "device/verify/Rules.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace llvm::amdhsa;

namespace offlink::device::verify {
namespace {

struct Circle {
  Needs needs;
  Severity severity;
  /// Follows a function's name, and says how the kernel gets there.
  StringRef route;
};

class Checker {
public:
  Checker(const Image &image, const Kernel &kernel, const CallGraph &graph, const Reach &reach)
      : image(image), kernel(kernel), graph(graph), reach(reach),
        followed(reach.followed[kernel.function]), own(*graph.nodes[kernel.function].summary) {}

  std::vector<Finding> check() && {
    std::vector<Circle> circles = findCircles();
    for (const Circle &circle : circles)
      checkWaveSize(circle, &circle != &circles.front());
    if (kernel.waveSize() != image.waveSize && !own.calls.empty()) {
      report(Severity::Unproven, "code", "its callees were read for another wave size");
      return std::move(findings);
    }
    for (const Circle &circle : circles) {
      checkRegisters(circle);
      checkStackSize(circle);
      checkDynamicStack(circle);
      checkScratch(circle);
      checkLds(circle);
      checkEnabledInputs(circle);
      if (&circle == &circles.front())
        checkPassedInputs();
    }
    for (const Circle &circle : circles)
      checkDoubts(circle, &circle != &circles.front());
    checkRuntimeLimit();
    return std::move(findings);
  }

private:
  void report(Severity severity, StringRef rule, const std::string &text) {
    if (none_of(findings, [&](const Finding &finding) { return finding.rule == rule; }))
      findings.push_back({severity, kernel.name.str(), rule.str(), text});
  }

  std::string subject(const Peak &peak, StringRef route = "") const {
    return peak.function == kernel.function ? "it"
                                            : (image.functions[peak.function].name + route).str();
  }

  std::vector<Circle> findCircles() {
    std::vector<Circle> circles = {{followed, Severity::Unsound, ""}};
    const Peak &call = followed[Need::UnknownCall];
    if (!call)
      return circles;
    auto widen = [&](uint32_t holder, Severity severity, StringRef route) {
      circles.push_back({{}, severity, route});
      circles.back().needs.include(reach.pointees[holder], call.amount - 1);
      hasCandidates |= reach.pointees[holder][Need::Sgprs].amount != 0;
    };
    widen(kernel.function, Severity::Unsound, ", whose address it takes,");
    // A kernel that takes addresses itself may only ever call those, as the OpenMP runtime does
    // with parallel regions and tasks. A target from global memory says otherwise, unless it may be
    // a task's. Without regions, that runtime still has a call through LDS, which never runs.
    bool maybeOwnOnly =
        (hasCandidates || !followed[Need::OpenCall]) &&
        (!followed[Need::GlobalCall] || reach.pointees[kernel.function][Need::TaskCode]);
    widen(graph.escaped, maybeOwnOnly ? Severity::Unproven : Severity::Unsound,
          ", which it can call through a pointer,");
    widen(graph.lost, Severity::Unproven, ", whose address may reach it,");
    return circles;
  }

  /// Where kernels of both sizes share an image, each may only ever call its own functions.
  void checkWaveSize(const Circle &circle, bool isThroughPointer) {
    bool isNarrow = kernel.waveSize() == 32;
    if (const Peak &peak = circle.needs[isNarrow ? Need::Wave64 : Need::Wave32])
      report(isThroughPointer ? Severity::Unproven : Severity::Unsound, "wave-size",
             formatv("{0} is code for waves of {1}, but the kernel has waves of {2}",
                     subject(peak, circle.route), isNarrow ? 64 : 32, kernel.waveSize()));
  }

  void checkAmount(const Circle &circle, StringRef rule, const Peak &peak, StringRef unit,
                   uint32_t given) {
    if (peak.amount > given)
      report(circle.severity, rule,
             formatv("{0} needs {1} {2}, but the kernel has {3}", subject(peak, circle.route),
                     peak.amount, unit, given));
  }

  void checkRegisters(const Circle &circle) {
    RegisterCounts given = registersOf(*image.processor, kernel);
    checkAmount(circle, "vgprs", circle.needs[Need::Vgprs], "VGPRs", given.vgprs);
    checkAmount(circle, "agprs", circle.needs[Need::Agprs], "AGPRs", given.agprs);
    Peak sgprs = circle.needs[Need::Sgprs];
    if (sgprs)
      sgprs.amount +=
          std::max(circle.needs[Need::SpecialSgprs].amount, followed[Need::SpecialSgprs].amount);
    checkAmount(circle, "sgprs", sgprs, "SGPRs", given.sgprs);
  }

  /// Whether the size of the stack is left to the launch. Before there was a flag for that, a
  /// compiler added a guess to the fixed size.
  bool isStackOpen() const {
    if (image.version >= amdgpu::dynamicStackVersion)
      return hasDynamicStack(image, kernel);
    return kernel.descriptor.private_segment_fixed_size > own.frameBytes &&
           (followed[Need::UnknownCall] || followed[Need::Recursion] ||
            followed[Need::TableRecursion] || followed[Need::GrowingStack] ||
            followed[Need::LostStackPointer]);
  }

  void checkStackSize(const Circle &circle) {
    checkAmount(circle, stackRule,
                isStackOpen() ? Peak{own.frameBytes, kernel.function}
                              : circle.needs[Need::StackBytes],
                "bytes of stack", kernel.descriptor.private_segment_fixed_size);
  }

  void reportOpenStack(Severity severity, const Circle &circle, Need need, StringRef deed) {
    if (const Peak &peak = circle.needs[need]; peak && !isStackOpen())
      report(severity, "dynamic-stack",
             formatv("{0} {1}, but the kernel has no dynamic stack", subject(peak, circle.route),
                     deed));
  }

  void checkDynamicStack(const Circle &circle) {
    reportOpenStack(circle.severity, circle, Need::Recursion, "is recursive");
    reportOpenStack(circle.severity, circle, Need::GrowingStack, "allocates stack at run time");
    if (!hasCandidates)
      reportOpenStack(circle.severity, circle, Need::GlobalCall, "calls code outside the image");
  }

  void checkScratch(const Circle &circle) {
    auto require = [&](Need need, bool isGiven, StringRef what) {
      if (const Peak &peak = circle.needs[need]; peak && !isGiven)
        report(circle.severity, "scratch",
               formatv("{0} uses the stack, but the kernel does not enable {1}",
                       subject(peak, circle.route), what));
    };
    require(Need::StackBytes, kernel.enables(COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT),
            "the private segment");
    require(Need::ScratchBuffer,
            kernel.has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER),
            "the private segment's buffer");
    require(Need::FlatScratch,
            setsUpFlatScratch(image.processorName) ||
                kernel.has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT),
            "flat scratch");
    for (const Edge &edge : graph.nodes[kernel.function].calls)
      if (edge.callee != none && !edge.call->hasStackPointer)
        if (const Peak &peak = reach.followed[edge.callee][Need::StackBytes])
          report(Severity::Unsound, "scratch",
                 subject(peak) + " uses the stack, but the kernel sets no stack pointer");
  }

  void checkLds(const Circle &circle) {
    checkAmount(circle, ldsRule, circle.needs[Need::LdsBytes], "bytes of LDS",
                kernel.descriptor.group_segment_fixed_size);
  }

  void checkEnabledInputs(const Circle &circle) {
    for (const ImplicitInput &input : implicitInputs())
      if (const Peak &peak = circle.needs[input.need]; peak && !enablesInput(kernel, input.need))
        report(circle.severity, "input",
               formatv("{0} reads {1}, which the kernel does not enable",
                       subject(peak, circle.route), input.name));
  }

  void checkPassedInputs() {
    for (const Edge &edge : graph.nodes[kernel.function].calls)
      for (const ImplicitInput &input : implicitInputs())
        if (edge.callee != none && omitsInput(kernel, *edge.call, input))
          if (const Peak &peak = reach.followed[edge.callee][input.need])
            report(Severity::Unsound, "input",
                   formatv("{0} reads {1}, which the kernel does not pass", subject(peak),
                           input.name));
  }

  void checkDoubts(const Circle &circle, bool isThroughPointer) {
    if (const Peak &peak = circle.needs[Need::Problem]) {
      StringRef problem = graph.nodes[peak.function].summary->problem;
      report(Severity::Unproven, "code",
             formatv("{0} {1}", subject(peak, circle.route),
                     problem.empty() ? "calls an address that is not a function's" : problem));
    }
    auto doubt = [&](Need need, StringRef deed) {
      reportOpenStack(Severity::Unproven, circle, need, deed);
    };
    doubt(Need::TableRecursion, "may call itself through a table");
    doubt(Need::LostStackPointer, "sets the stack pointer in a way that cannot be followed");
    if (isThroughPointer)
      doubt(Need::UnknownCall, "may call itself through a pointer");
    else if (!hasCandidates)
      doubt(Need::OpenCall, "may call code outside the image");
  }

  void checkRuntimeLimit() {
    uint32_t bytes =
        std::max(kernel.descriptor.private_segment_fixed_size, followed[Need::StackBytes].amount);
    if (hasDynamicStack(image, kernel) && bytes > hip::mostDynamicStackBytes)
      report(Severity::RuntimeLimit, "runtime-stack",
             formatv("its stack is dynamic and starts at {0} bytes, but HIP gives such a stack at "
                     "most {1}",
                     bytes, hip::mostDynamicStackBytes));
  }

  const Image &image;
  const Kernel &kernel;
  const CallGraph &graph;
  const Reach &reach;
  const Needs &followed;
  const FunctionSummary &own;
  /// Whether any function of the image may be the target of a call that was not followed.
  bool hasCandidates = false;
  std::vector<Finding> findings;
};

} // namespace

void checkCode(const Image &image, const Kernel &kernel, const CallGraph &graph, const Reach &reach,
               std::vector<Finding> &findings) {
  if (kernel.function != none)
    append_range(findings, Checker(image, kernel, graph, reach).check());
}

} // namespace offlink::device::verify
