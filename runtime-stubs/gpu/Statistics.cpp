#include "runtime-stubs/gpu/Statistics.h"

#include "runtime-stubs/gpu/Gpu.h"

#include "llvm/Support/FormatVariadic.h"

#include <numeric>

using namespace llvm;

namespace offlink::stubs {

uint64_t Statistics::Usage::instructions() const {
  return std::accumulate(counts.begin(), counts.end(), uint64_t(0));
}

std::string Statistics::Usage::describe() const {
  return formatv("{0} {1}, {2} wave instructions", launches, launches == 1 ? "launch" : "launches",
                 instructions());
}

std::string Statistics::Usage::describeKinds() const {
  using enum InstructionKind;
  auto of = [&](InstructionKind kind) { return counts[size_t(kind)]; };
  return formatv(
      "\n  accesses: {0} global, {1} flat, {2} LDS, {3} scratch; {4} atomics, {5} barriers",
      of(Global), of(Flat), of(Lds), of(Scratch), of(Atomic), of(Barrier));
}

void Statistics::addLaunch(StringRef kernel, const InstructionCounts &counts, double seconds) {
  for (Usage *usage : {&byKernel[kernel.str()], &total}) {
    ++usage->launches;
    for (auto [sum, count] : zip_equal(usage->counts, counts))
      sum += count;
  }
  secondsRunning += seconds;
}

void Statistics::addProfile(const DenseMap<uint64_t, uint64_t> &profile, const SourceMap &sources) {
  for (auto [address, count] : profile) {
    std::vector<SourceMap::Frame> frames = sources.framesAt(address);
    auto frame = find_if(frames, [](const SourceMap::Frame &one) { return one.line != 0; });
    byLine[frame == frames.end() ? "no line" : frame->file + ":" + std::to_string(frame->line)] +=
        count;
  }
}

void Statistics::print() const {
  for (const auto &[name, usage] : byKernel)
    say("kernel " + quote(name) + ": " + usage.describe() + usage.describeKinds());
  say("total: " + total.describe() + " in " + std::to_string(secondsRunning) + " s of CPU time" +
      total.describeKinds());
}

void Statistics::printCostliestLines(size_t count) const {
  std::vector<std::pair<std::string, uint64_t>> lines(byLine.begin(), byLine.end());
  sort(lines, [](const auto &a, const auto &b) {
    return std::tie(b.second, a.first) < std::tie(a.second, b.first);
  });
  std::string text = "the source lines with the most wave instructions:";
  for (const auto &[line, instructions] : ArrayRef(lines).take_front(count))
    text += formatv("\n{0,14} {1,7:P1}  {2}", instructions,
                    double(instructions) / double(total.instructions()), line);
  if (byLine.size() == 1 && byLine.contains("no line"))
    text += "\n  compile with -g or -gline-tables-only to see lines";
  say(text);
}

} // namespace offlink::stubs
