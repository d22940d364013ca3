#include "device/index/OpenMPRuntime.h"
#include "device/index/Program.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "device/index/SourceLines.h"
#include "device/index/WaveSizes.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool definesName(const Symbol &symbol) {
  return symbol.binding > Binding::Fallback && symbol.binding != Binding::Local;
}

void chooseInputs(Program &program) {
  ArrayRef<Input> inputs = program.request->inputs;
  StringMap<uint32_t> offered;
  StringSet<> defined;
  std::vector<uint32_t> &linked = program.linkedInputs;
  for (uint32_t input = 0; input < inputs.size(); ++input)
    for (const Symbol &symbol : program.inputs[input].summary.symbols)
      if (inputs[input].lazy && definesName(symbol))
        offered.try_emplace(symbol.name, input);
  auto isOfferedByUser = [&](StringRef name) {
    return offered.contains(name) && !inputs[offered.lookup(name)].isSupport;
  };
  auto take = [&](uint32_t input) {
    linked.push_back(input);
    for (const Symbol &symbol : program.inputs[input].summary.symbols)
      if (definesName(symbol) && !(inputs[input].isSupport && isOfferedByUser(symbol.name)))
        defined.insert(symbol.name);
  };
  for (uint32_t input = 0; input < inputs.size(); ++input)
    if (!inputs[input].lazy)
      take(input);
  for (size_t next = 0; next < linked.size() && !offered.empty(); ++next) {
    uint32_t user = linked[next];
    for (const Symbol &symbol : program.inputs[user].summary.symbols) {
      auto offer = offered.find(symbol.name);
      if (symbol.binding != Binding::Undefined || offer == offered.end() ||
          defined.contains(symbol.name))
        continue;
      if (!inputs[offer->second].isSupport)
        program.takenInputs.push_back({offer->second, symbol.name, inputs[user].origin});
      take(offer->second);
    }
  }
  sort(linked);
}

void createNodes(Program &program) {
  program.firstNode.resize(program.inputs.size());
  for (uint32_t input : program.linkedInputs) {
    program.firstNode[input] = program.nodes.size();
    for (auto [number, symbol] : enumerate(program.inputs[input].summary.symbols))
      program.nodes.push_back({.symbol = &symbol,
                               .input = input,
                               .number = static_cast<uint32_t>(number),
                               .resolution = static_cast<NodeId>(program.nodes.size())});
  }
}

/// A comdat is kept whole from the first input that has it; later copies rank as fallbacks.
Error choosePrevailing(Program &program) {
  StringMap<uint32_t> comdatOwners;
  std::vector<Binding> ranks(program.nodes.size());
  Error errors = Error::success();
  for (auto [id, node] : enumerate(program.nodes)) {
    const Symbol &symbol = *node.symbol;
    if (symbol.binding == Binding::Local)
      continue;
    bool discarded =
        !symbol.comdat.empty() &&
        comdatOwners.try_emplace(symbol.comdat, node.input).first->second != node.input;
    Binding rank = ranks[id] = discarded ? Binding::Fallback : symbol.binding;
    NodeId &best = program.byName.try_emplace(symbol.name, id).first->second;
    if (best != id && rank == Binding::Strong && ranks[best] == Binding::Strong)
      addFailure(errors, "duplicate device symbol for " + program.request->target.name() + ": " +
                             demangled(symbol.name) + "\n>>> defined in " +
                             describeDefinition(program, best) + "\n>>> defined in " +
                             describeDefinition(program, id));
    bool largerCommon = rank == Binding::Common && ranks[best] == Binding::Common &&
                        symbol.weight > program.symbol(best).weight;
    if (rank > ranks[best] || largerCommon)
      best = id;
  }
  for (auto [id, node] : enumerate(program.nodes)) {
    if (node.symbol->binding != Binding::Local)
      node.resolution = program.byName.lookup(node.symbol->name);
    node.prevails = node.resolution == id;
    if (uint64_t &alignment = program.nodes[node.resolution].commonAlignment;
        node.symbol->binding == Binding::Common)
      alignment = std::max(alignment, node.symbol->alignment);
    node.weakUndefined = node.prevails && node.symbol->binding == Binding::WeakUndefined;
  }
  return errors;
}

/// An alias names the body in its own input, even if another input's body prevails.
NodeId aliasee(const Program &program, NodeId node) {
  while (program.symbol(node).kind == Kind::Alias && !program.symbol(node).edges.empty())
    node = program.firstNode[program.nodes[node].input] + program.symbol(node).edges[0].target;
  return node;
}

void connectNodes(Program &program) {
  for (Node &node : program.nodes) {
    const Symbol &target = program.symbol(node.resolution);
    if (target.kind == Kind::Alias && !target.hasOffset)
      node.resolution = aliasee(program, node.resolution);
  }
  for (auto [id, node] : enumerate(program.nodes)) {
    if (node.symbol->kind == Kind::Alias) {
      program.nodes[aliasee(program, id)].hasMismatchedCall |= node.symbol->hasMismatchedCall;
      node.edges = {{aliasee(program, id), Use::Read}};
      continue;
    }
    node.edges = node.symbol->edges;
    node.callsUnknown = node.symbol->callsUnknown;
    for (Edge &edge : node.edges) {
      NodeId declared = program.firstNode[node.input] + edge.target;
      edge.target = program.nodes[declared].resolution;
      // The use was judged by a declaration, which took a function for a variable or the reverse.
      if (program.symbol(declared).kind != Kind::Alias &&
          program.symbol(declared).isCode() != program.symbol(edge.target).isCode()) {
        node.callsUnknown |= edge.use != Use::Address && edge.use != Use::Read;
        edge.use = Use::Address;
      }
    }
    Node &definition = program.nodes[node.resolution];
    definition.isEagerlyInlined |= node.symbol->isEagerlyInlined;
    definition.hasMismatchedCall |=
        node.symbol->hasMismatchedCall || node.symbol->signature != definition.symbol->signature;
  }
}

void collectStructors(Program &program) {
  for (uint32_t input : program.linkedInputs)
    for (const Structor &entry : program.inputs[input].summary.structors) {
      const Node *first = &program.nodes[program.firstNode[input]];
      const Node &owner = first[entry.owner];
      if (entry.owner == entry.function || owner.prevails || !owner.symbol->isDefined())
        program.structors.push_back(
            {entry.isDestructor, entry.priority, first[entry.function].resolution});
    }
}

void markLive(Program &program) {
  std::vector<NodeId> pending;
  auto reach = [&](NodeId id) {
    Node &node = program.nodes[id];
    if (!node.live && node.symbol->isDefined() && !program.summaryOf(id).native) {
      node.live = true;
      pending.push_back(id);
    }
  };
  for (auto [id, node] : enumerate(program.nodes)) {
    const Symbol &symbol = *node.symbol;
    NodeId named = symbol.binding == Binding::Local ? id : program.byName.lookup(symbol.name);
    // LDS has no address outside a kernel, so nothing can look it up.
    if (program.symbol(named).kind != Kind::Lds &&
        (symbol.retained || (symbol.exported && node.prevails))) {
      program.nodes[named].root = true;
      reach(named);
    }
  }
  for (const ResolvedStructor &structor : program.structors)
    reach(structor.function);
  if (std::optional<NodeId> start = program.runtimeStart(); start && !program.structors.empty())
    reach(*start);
  for_each(program.allocators(), reach);
  while (!pending.empty()) {
    NodeId user = pending.back();
    pending.pop_back();
    for (Edge edge : program.nodes[user].edges)
      reach(edge.target);
  }
}

Error chooseCodeObjectVersion(Program &program) {
  const Input *first = nullptr;
  for (uint32_t input : program.linkedInputs) {
    uint32_t version = program.inputs[input].summary.codeObjectVersion;
    if (!version || version == program.codeObjectVersion)
      continue;
    const Input &current = program.request->inputs[input];
    // Version 6 adds only generic processors to 5.
    if (first && !(is_contained({500U, 600U}, version) &&
                   is_contained({500U, 600U}, program.codeObjectVersion)))
      return failure("code object versions conflict for " + program.request->target.name() + ": " +
                     first->origin + " has version " + Twine(program.codeObjectVersion / 100) +
                     " and " + current.origin + " has version " + Twine(version / 100) +
                     "; compile both with the same -mcode-object-version");
    first = &current;
    program.codeObjectVersion = std::max(program.codeObjectVersion, version);
  }
  return Error::success();
}

} // namespace

std::vector<const Input *> Program::nativeInputs() const {
  std::vector<const Input *> found;
  for (uint32_t input : linkedInputs)
    if (inputs[input].summary.native)
      found.push_back(&request->inputs[input]);
  return found;
}

Expected<Program> resolveSymbols(const ImageRequest &request, ArrayRef<IndexedInput> inputs) {
  TimeTraceScope scope("Resolve symbols");
  Program program{.request = &request, .inputs = inputs};
  chooseInputs(program);
  createNodes(program);
  Error errors = choosePrevailing(program);
  connectNodes(program);
  connectOpenMPRuntime(program);
  collectStructors(program);
  markLive(program);
  addError(errors, chooseCodeObjectVersion(program));
  addError(errors, chooseWaveSizes(program));
  if (errors)
    return errors;
  return program;
}

} // namespace offlink::device
