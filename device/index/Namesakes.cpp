// Clang names a region after its file, function and line, and makes it weak on both sides. So when
// two files include one static function under different macros, the host launches one body for
// both.
//
// Optimisation alone can make two bodies differ. So they are compared only where the language lets
// them differ, and a difference is a warning.

#include "device/index/Namesakes.h"

#include "common/abi/KernelName.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace llvm;

namespace offlink::device {
namespace {

class Printer {
public:
  void printFunction(const Function &function) {
    for (const Argument &argument : function.args())
      numbers.try_emplace(&argument, numbers.size());
    for (const BasicBlock &block : function) {
      numbers.try_emplace(&block, numbers.size());
      for (const Instruction &instruction : block)
        numbers.try_emplace(&instruction, numbers.size());
    }
    for (const Instruction &instruction : instructions(function)) {
      out << instruction.getOpcodeName() << instruction.getType()->getScalarSizeInBits();
      if (const auto *comparison = dyn_cast<CmpInst>(&instruction))
        out << comparison->getPredicate();
      else if (const auto *atomic = dyn_cast<AtomicRMWInst>(&instruction))
        out << atomic->getOperation();
      for (const Value *operand : instruction.operands())
        printOperand(*operand);
    }
  }

  void printOperand(const Value &value) {
    out << ' ';
    if (auto [known, isNew] = numbers.try_emplace(&value, numbers.size()); !isNew)
      out << '%' << known->second;
    else if (const auto *global = dyn_cast<GlobalValue>(&value))
      out << (global->hasLocalLinkage() ? "" : global->getName());
    else if (const auto *data = dyn_cast<ConstantDataSequential>(&value))
      out << data->getRawDataValues();
    else if (const auto *integer = dyn_cast<ConstantInt>(&value))
      out << integer->getValue();
    else if (const auto *real = dyn_cast<ConstantFP>(&value))
      out << real->getValue().bitcastToAPInt();
    else if (const auto *whole = dyn_cast<Constant>(&value))
      for (const Value *part : whole->operands())
        printOperand(*part);
  }

  std::string text;

private:
  raw_string_ostream out{text};
  DenseMap<const Value *, unsigned> numbers;
};

/// A region, and the local symbols that it reaches.
struct Body {
  std::set<uint64_t> hashes;
  /// The definitions in other inputs that it uses.
  std::vector<NodeId> imports;
};

/// How a source location is spelled depends on the include path, so those are left out.
Body bodyOf(const Program &program, NodeId region) {
  const Node &node = program.nodes[region];
  const std::vector<Symbol> &symbols = program.summaryOf(region).symbols;
  SetVector<uint32_t> reached;
  reached.insert(node.number);
  Body body;
  auto follow = [&](Edge edge) {
    if (!symbols[edge.target].isDefined())
      body.imports.push_back(program.resolve(node.input, edge.target));
    else if (edge.use != Use::Location && symbols[edge.target].binding == Binding::Local)
      reached.insert(edge.target);
  };
  for (size_t next = 0; next < reached.size(); ++next) {
    const Symbol &symbol = symbols[reached[next]];
    body.hashes.insert(symbol.contentsHash);
    for_each(symbol.edges, follow);
    for (const Handover &handover : symbol.handovers)
      follow(handover.edge);
  }
  return body;
}

bool differ(const Program &program, NodeId first, NodeId second) {
  Body firstBody = bodyOf(program, first), secondBody = bodyOf(program, second);
  // What one file only declares, the other may have inlined.
  auto importsFrom = [&](const Body &body, NodeId other) {
    return any_of(body.imports, [&](NodeId id) {
      return program.symbol(id).isDefined() &&
             program.nodes[id].input == program.nodes[other].input;
    });
  };
  return firstBody.hashes != secondBody.hashes && !importsFrom(firstBody, second) &&
         !importsFrom(secondBody, first);
}

} // namespace

uint64_t hashContents(const GlobalValue &global) {
  Printer printer;
  if (const auto *function = dyn_cast<Function>(&global))
    printer.printFunction(*function);
  else
    for (const Value *operand : global.operands())
      printer.printOperand(*operand);
  return xxh3_64bits(printer.text);
}

std::vector<std::string> describeNamesakes(const Program &program) {
  std::vector<std::string> warnings;
  for (auto [id, node] : enumerate(program.nodes)) {
    if (node.prevails || !node.symbol->isTargetRegion || !node.symbol->isDefined() ||
        !program.symbol(node.resolution).contentsHash)
      continue;
    KernelName name(node.symbol->name);
    if (name.mayBeInLocalFunction() && differ(program, node.resolution, id))
      warnings.push_back("the " + name.readable() + " differs between " +
                         program.originOf(node.resolution) + " and " + program.originOf(id) +
                         ", but has one name, so both run the first; if their sources differ, give "
                         "the function another name in each file");
  }
  return warnings;
}

} // namespace offlink::device
