// A wave keeps its size through every call. Kernels of both sizes may share an image, as in the
// stock link, if they have no code in common. A library that suits both sizes takes that of the
// code which uses it.

#include "device/index/WaveSizes.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "common/abi/WaveSize.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool isControl(const Symbol &symbol) {
  return symbol.name == waveSizeControl && symbol.binding != Binding::Local;
}

class Chooser {
public:
  explicit Chooser(Program &program) : program(program) {}

  Error run() && {
    std::optional<NodeId> leader = findLeader();
    if (!leader)
      return Error::success();
    program.waveSize = statedSize(*leader);
    program.inputWaveSizes.assign(program.inputs.size(), program.waveSize);
    for (auto [id, node] : enumerate(program.nodes)) {
      if (!statedSize(id))
        continue;
      if (program.summaryOf(id).native && !node.prevails && !node.symbol->isDefined())
        follow(id, node.resolution);
      for (Edge edge : node.edges)
        follow(id, edge.target);
    }
    for (const ResolvedStructor &structor : program.structors) {
      if (conflict(*leader, structor.function))
        report(*leader, structor.function, "one kernel runs all constructors or destructors");
      else
        follow(*leader, structor.function);
    }
    return std::move(errors);
  }

private:
  /// 0 for what is not in the image, or suits both sizes.
  unsigned statedSize(NodeId id) const {
    const Node &node = program.nodes[id];
    const Summary &summary = program.summaryOf(id);
    if (!summary.native)
      return node.live ? node.symbol->waveSize : 0;
    if (node.symbol->isDefined() && !node.symbol->isCode())
      return 0;
    return summary.nativeWaveSize ? summary.nativeWaveSize
                                  : waveSizeIn(program.request->inputs[node.input].features);
  }

  /// The function whose size goes to the code that nothing names, such as the kernel that runs
  /// constructors. Its size does not depend on the order of the inputs.
  std::optional<NodeId> findLeader() const {
    for (const ResolvedStructor &structor : program.structors)
      if (statedSize(structor.function))
        return structor.function;
    std::optional<NodeId> widest;
    for (NodeId id : seq<NodeId>(program.nodes.size()))
      if (statedSize(id) > (widest ? statedSize(*widest) : 0))
        widest = id;
    return widest;
  }

  bool conflict(NodeId one, NodeId other) const {
    return statedSize(other) && statedSize(other) != statedSize(one);
  }

  /// Goes through variables too, as `user` may call any function whose address they hold.
  void follow(NodeId user, NodeId start) {
    for (SmallVector<NodeId> pending = {start}; !pending.empty();) {
      NodeId id = pending.pop_back_val();
      const Node &node = program.nodes[id];
      if (node.symbol->kind == Kind::Kernel || !node.symbol->isDefined())
        continue;
      if (conflict(user, id))
        report(user, id, "the first uses the second");
      if (!node.live || statedSize(id) || !followed.insert({id, statedSize(user)}).second)
        continue;
      if (node.symbol->isCode() || isControl(*node.symbol))
        adopt(user, node.input);
      for (Edge edge : node.edges)
        pending.push_back(edge.target);
    }
  }

  void adopt(NodeId user, uint32_t input) {
    NodeId first = firstUsers.try_emplace(input, user).first->second;
    if (conflict(first, user))
      report(first, user, "both use " + program.request->inputs[input].origin);
    program.inputWaveSizes[input] = statedSize(first);
  }

  std::string describe(NodeId id) const {
    std::string subject =
        program.summaryOf(id).native ? "the code" : demangled(program.symbol(id).name);
    return subject + " in " + program.originOf(id) + " is wave" + std::to_string(statedSize(id));
  }

  void report(NodeId one, NodeId other, StringRef link) {
    if (reported.insert(std::minmax(program.nodes[one].input, program.nodes[other].input)).second)
      addFailure(errors, "wave sizes conflict for " + program.request->target.name() + ": " +
                             describe(one) + " and " + describe(other) + ", but " + link +
                             "; compile both with the same -m[no-]wavefrontsize64");
  }

  Program &program;
  DenseSet<std::pair<NodeId, unsigned>> followed;
  /// By input: the function that has decided its size.
  DenseMap<uint32_t, NodeId> firstUsers;
  DenseSet<std::pair<uint32_t, uint32_t>> reported;
  Error errors = Error::success();
};

} // namespace

Error chooseWaveSizes(Program &program) {
  return hasTwoWaveSizes(program.request->target.processor) ? Chooser(program).run()
                                                            : Error::success();
}

} // namespace offlink::device
