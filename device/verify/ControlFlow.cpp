#include "device/verify/ControlFlow.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

using Flow = Instruction::Flow;

class Builder {
public:
  explicit Builder(const FunctionCode &code) : code(code) {}

  Expected<ControlFlow> build(Decoder &decoder) && {
    for (StringRef rest = code.bytes; !rest.empty();) {
      const Instruction &instruction = decoder.decode(rest);
      placed.push_back({&instruction, uint32_t(code.bytes.size() - rest.size())});
      rest = rest.substr(instruction.size);
    }
    for (auto [index, site] : enumerate(code.sites))
      if (!confirm(site, index))
        return misleadingSite();
    findBlocks();
    for (const Site &site : code.sites)
      if (blockOf[indexOf(site.start)] != blockOf[indexOf(site.highAdd)])
        return misleadingSite();
    return ControlFlow{std::move(placed), std::move(blocks), std::move(entries)};
  }

private:
  static Error misleadingSite() { return failure("forms an address in an unusual way"); }

  /// The end of the function counts as an instruction: `unreachable` leaves a label there.
  uint32_t indexOf(int64_t offset) const {
    if (offset == int64_t(code.bytes.size()))
      return placed.size();
    auto found = partition_point(placed, [&](const Placed &p) { return p.offset < offset; });
    return found != placed.end() && found->offset == offset ? found - placed.begin() : none;
  }

  bool confirm(const Site &site, uint32_t siteIndex) {
    uint32_t start = indexOf(site.start), low = indexOf(site.lowAdd), high = indexOf(site.highAdd);
    if (std::max({start, low, high}) >= placed.size() ||
        placed[start].instruction->flow != Flow::ReadPc)
      return false;
    for (uint32_t i = start + 1; i < high; ++i)
      if (i != low && !placed[i].instruction->isFiller)
        return false;
    placed[start].isExplained = true;
    placed[low].site = placed[high].site = siteIndex;

    // A branch that is too long for its immediate becomes a site and a jump.
    uint32_t next = high + 1;
    while (next < placed.size() && placed[next].instruction->isFiller &&
           placed[next].instruction->steps.empty())
      ++next;
    if (site.kind == Site::Kind::Inner && next < placed.size() &&
        placed[next].instruction->flow == Flow::Jump && !placed[start].instruction->steps.empty() &&
        placed[next].instruction->target.first ==
            placed[start].instruction->steps[0].result.first) {
      placed[next].isExplained = true;
      longBranches[next] = site.innerOffset;
    }
    return true;
  }

  /// The index of the instruction that a branch goes to; `none` if there is no such instruction.
  std::optional<uint32_t> targetOf(uint32_t index) const {
    const Instruction &instruction = *placed[index].instruction;
    if (instruction.flow == Flow::Branch || instruction.flow == Flow::ConditionalBranch)
      return indexOf(int64_t(placed[index].offset) + instruction.size + instruction.distance);
    if (instruction.flow == Flow::Jump && placed[index].isExplained)
      return indexOf(longBranches.lookup(index));
    return std::nullopt;
  }

  bool continues(uint32_t index) const {
    Flow flow = placed[index].instruction->flow;
    return flow != Flow::Branch && flow != Flow::Jump && flow != Flow::End && flow != Flow::Unknown;
  }

  void findBlocks() {
    uint32_t count = placed.size();
    std::vector<bool> startsBlock(count + 1);
    uint32_t secondEntry = code.secondEntry ? indexOf(code.secondEntry) : none;
    for (uint32_t entry : {0U, secondEntry})
      if (entry < count)
        startsBlock[entry] = true;
    for (uint32_t i = 0; i < count; ++i) {
      std::optional<uint32_t> target = targetOf(i);
      if (target && *target != none)
        startsBlock[*target] = true;
      if (target || !continues(i))
        startsBlock[i + 1] = true;
    }
    for (uint32_t i = 0; i < count; ++i) {
      if (startsBlock[i])
        blocks.push_back({.begin = i});
      blocks.back().end = i + 1;
      blockOf.push_back(blocks.size() - 1);
    }
    for (uint32_t entry : {0U, secondEntry})
      if (entry < count)
        entries.push_back(blockOf[entry]);
    for (Block &block : blocks) {
      std::optional<uint32_t> target = targetOf(block.end - 1);
      block.strays = target == none;
      if (target && *target < count)
        block.successors.push_back(blockOf[*target]);
      if (continues(block.end - 1) && block.end < count)
        block.successors.push_back(blockOf[block.end]);
    }
  }

  const FunctionCode &code;
  std::vector<Placed> placed;
  DenseMap<uint32_t, uint32_t> longBranches;
  std::vector<Block> blocks;
  std::vector<uint32_t> blockOf;
  SmallVector<uint32_t, 2> entries;
};

} // namespace

Expected<ControlFlow> findControlFlow(const FunctionCode &code, Decoder &decoder) {
  return Builder(code).build(decoder);
}

} // namespace offlink::device::verify
