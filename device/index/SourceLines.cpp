#include "device/index/SourceLines.h"

#include "common/abi/KernelName.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::device {
namespace {

template <class Place> std::string lineOf(const Place *place) {
  if (!place || !place->getLine())
    return "";
  return (" (" + place->getFilename() + ":" + Twine(place->getLine()) + ")").str();
}

std::string definitionLine(const GlobalValue &global) {
  if (const auto *function = dyn_cast<Function>(&global))
    return lineOf(function->getSubprogram());
  SmallVector<DIGlobalVariableExpression *, 1> descriptions;
  if (const auto *variable = dyn_cast<GlobalVariable>(&global))
    variable->getDebugInfo(descriptions);
  return descriptions.empty() ? "" : lineOf(descriptions[0]->getVariable());
}

std::string describe(const Program &program, NodeId id,
                     function_ref<std::string(const GlobalValue &)> findLine) {
  const Node &node = program.nodes[id];
  std::string text = program.originOf(id);
  if (program.summaryOf(id).native)
    return text;
  LLVMContext context;
  auto module = expectedToOptional(
      getLazyBitcodeModule(program.request->inputs[node.input].contents, context));
  if (!module)
    return text;
  std::vector<GlobalValue *> globals = indexedGlobals(**module);
  if (node.number >= globals.size() || errorToBool(globals[node.number]->materialize()))
    return text;
  return text + findLine(*globals[node.number]);
}

} // namespace

std::string describeDefinition(const Program &program, NodeId node) {
  return describe(program, node, definitionLine);
}

std::string describeReference(const Program &program, NodeId user, StringRef used) {
  return describe(program, user, [&](const GlobalValue &global) {
    if (const auto *function = dyn_cast<Function>(&global))
      for (const Instruction &instruction : instructions(*function))
        for (const Value *operand : instruction.operands())
          if (operand->stripInBoundsOffsets()->getName() == used && instruction.getDebugLoc())
            return lineOf(instruction.getDebugLoc().get());
    return definitionLine(global);
  });
}

std::string andMore(size_t total, size_t listed, StringRef what) {
  return total > listed ? ("\n>>> and " + Twine(total - listed) + " more " + what).str() : "";
}

std::string explainUndefined(const Program &program, StringRef symbol) {
  constexpr size_t mostReferencesListed = 3;
  std::string text =
      "undefined device symbol for " + program.request->target.name() + ": " + demangled(symbol);
  size_t references = 0;
  for (auto [id, node] : enumerate(program.nodes)) {
    bool fromNative = program.summaryOf(id).native && node.symbol->name == symbol;
    bool fromBitcode = node.live && any_of(node.edges, [&](Edge edge) {
                         return program.symbol(edge.target).name == symbol;
                       });
    if ((!fromNative && !fromBitcode) || ++references > mostReferencesListed)
      continue;
    text += "\n>>> referenced by " + (fromNative ? "" : demangled(node.symbol->name) + " in ") +
            describeReference(program, id, symbol);
  }
  text += andMore(references, mostReferencesListed, "references");
  if (program.request->explainUndefined)
    if (std::string cause = program.request->explainUndefined(symbol); !cause.empty())
      text += "\n>>> " + cause;
  return text;
}

} // namespace offlink::device
