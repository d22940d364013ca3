// What messages and files call a slice.

#include "common/abi/KernelName.h"
#include "device/plan/Plan.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::device {

std::string nameSlice(const Plan &plan, const Slice &slice) {
  const Program &program = plan.program();
  if (slice.holdsDebugTypes)
    return "the types of the debug information";
  if (slice.defined.empty())
    return slice.startup ? "the constructors and destructors" : "an empty image";
  NodeId first = *llvm::min_element(slice.defined, [&](NodeId a, NodeId b) {
    auto rank = [](const Symbol &symbol) {
      return (symbol.kind != Kind::Kernel) + !symbol.isCode();
    };
    return rank(program.symbol(a)) < rank(program.symbol(b));
  });
  Kind kind = program.symbol(first).kind;
  size_t others =
      count_if(slice.defined, [&](NodeId id) { return program.symbol(id).kind == kind; }) - 1;
  std::string noun = kind == Kind::Kernel     ? "kernel "
                     : kind == Kind::Function ? "function "
                                              : "variable ";
  return noun + demangled(program.symbol(first).name) + " in " + program.originOf(first) +
         (others ? " and " + utostr(others) + " more" : "");
}

std::string sliceTempsPrefix(StringRef prefix, const Plan &plan, size_t slice) {
  const TargetId &target = plan.request().target;
  return (prefix + "." + target.triple.str() + "." + target.name()).str() +
         (plan.wholeImage ? "" : "." + utostr(slice));
}

} // namespace offlink::device
