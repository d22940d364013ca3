// The device program of one target, as a graph of resolved symbols.
#pragma once

#include "common/abi/OpenMP.h"
#include "device/Request.h"
#include "device/Result.h"
#include "device/index/Summary.h"
#include "device/support/Digest.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"

namespace offlink::device {

using NodeId = uint32_t;

struct IndexedInput {
  Digest digest;
  Summary summary;
};

/// One symbol of one input. References lead only to nodes that are their own `resolution`.
struct Node {
  const Symbol *symbol;
  /// Indices into the request's inputs and into that input's symbols.
  uint32_t input, number;
  /// What a reference to this node means: the prevailing definition, seen through aliases, or
  /// the first declaration of a name that nothing defines.
  NodeId resolution;
  std::vector<Edge> edges;
  /// The strictest alignment among the common symbols of its name, or 0.
  uint64_t commonAlignment = 0;
  /// The definition that its name means. Local symbols always prevail.
  bool prevails = false;
  /// It is in the image whether or not a kernel reaches it.
  bool root = false;
  /// Defined in bitcode, and reached from a root.
  bool live = false;
  /// Part of the OpenMP device runtime.
  bool inRuntime = false;
  /// Some input declares or calls it with another type than it has.
  bool hasMismatchedCall = false;
  /// As in Symbol, for any input.
  bool isEagerlyInlined = false;
  /// As in Symbol, with what resolution and the OpenMP runtime add.
  bool callsUnknown = false;
  /// An OpenMP kernel's environment, or a variable like it. OpenMPOpt rewrites it together with the
  /// kernel.
  bool isEnvironment = false;
  /// Undefined, and every reference to it allows that.
  bool weakUndefined = false;
};

struct ResolvedStructor {
  bool isDestructor;
  uint32_t priority;
  NodeId function;
};

struct Program {
  const ImageRequest *request;
  llvm::ArrayRef<IndexedInput> inputs;
  /// The inputs that take part, in link order.
  std::vector<uint32_t> linkedInputs;
  std::vector<TakenInput> takenInputs;
  std::vector<Node> nodes;
  /// By input: the node of its first symbol, if it takes part.
  std::vector<NodeId> firstNode;
  /// The prevailing node of each name that is not local.
  llvm::StringMap<NodeId> byName;
  std::vector<ResolvedStructor> structors;
  /// What OpenMPOpt may add calls to.
  std::vector<NodeId> implicitRuntimeFunctions;
  /// The input that is the OpenMP runtime, and nothing else.
  std::optional<uint32_t> runtimeInput;
  /// Whether it is offlink's own, with all its entry points in use, and so can be given facts.
  bool knowsRuntime = false;
  /// By OpenMP kernel.
  llvm::DenseMap<NodeId, std::vector<NodeId>> environments{};
  uint32_t codeObjectVersion = 0;
  /// That of the code which LLVM adds. 0 if there is no choice, or no input states one.
  uint8_t waveSize = 0;
  /// By input: that of its functions which state none. Empty if `waveSize` is 0.
  std::vector<uint8_t> inputWaveSizes;

  const Symbol &symbol(NodeId node) const { return *nodes[node].symbol; }
  /// What an input means by its symbol of that number.
  NodeId resolve(uint32_t input, uint32_t number) const {
    return nodes[firstNode[input] + number].resolution;
  }
  /// Null unless the OpenMP runtime defines the node, and offlink knows it.
  const openmp::EntryPoint *entryPoint(NodeId node) const {
    return nodes[node].inRuntime ? openmp::EntryPoint::find(symbol(node).name) : nullptr;
  }
  /// The runtime's functions for globalized variables.
  llvm::SmallVector<NodeId, 2> allocators() const {
    llvm::SmallVector<NodeId, 2> found;
    for (llvm::StringRef name : {openmp::allocateShared, openmp::freeShared})
      if (auto named = byName.find(name); named != byName.end() && nodes[named->second].inRuntime)
        found.push_back(named->second);
    return found;
  }
  /// The runtime's function that sets its state for a kernel.
  std::optional<NodeId> runtimeStart() const {
    return runtimeInput ? std::optional(byName.lookup(openmp::initializeKernel)) : std::nullopt;
  }
  /// Whether the node is one of openmp::threadQueries.
  bool isThreadQuery(NodeId node) const {
    return knowsRuntime && nodes[node].inRuntime && nodes[node].live &&
           llvm::is_contained(openmp::threadQueries, symbol(node).name);
  }
  const Summary &summaryOf(NodeId node) const { return inputs[nodes[node].input].summary; }
  /// The inputs that are machine code already.
  std::vector<const Input *> nativeInputs() const;
  const std::string &originOf(NodeId node) const {
    return request->inputs[nodes[node].input].origin;
  }
};

/// Takes the lazy inputs that are needed, and chooses each name's definition. Fails on duplicate
/// symbols and on inputs that cannot be combined. A name may stay undefined: that is an error only
/// if a reference to it survives optimisation.
llvm::Expected<Program> resolveSymbols(const ImageRequest &request,
                                       llvm::ArrayRef<IndexedInput> inputs);

} // namespace offlink::device
