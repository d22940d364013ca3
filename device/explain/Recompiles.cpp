#include "device/explain/Recompiles.h"
#include "common/abi/KernelName.h"
#include "device/support/Serial.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

#include <map>

using namespace llvm;

namespace offlink::device {
namespace {

/// Only hashes are stored, so the cache learns no path.
struct PastSlice {
  uint64_t identity;
  std::vector<uint64_t> parts;

  static void fields(auto &self, auto &visit) { visit(self.identity, self.parts); }
};

/// An image is known by its target and its first source. Objects may have temporary names.
Digest keyOfImage(const Plan &plan) {
  const Program &program = plan.program();
  auto first = find_if(program.linkedInputs, [&](uint32_t input) {
    return program.inputs[input].summary.sourceName != "-";
  });
  SmallString<256> path(
      first == program.linkedInputs.end() ? "" : program.inputs[*first].summary.sourceName);
  std::ignore = sys::fs::make_absolute(path);
  return digestOf(
      serialize(std::string("last link"), plan.request().target.name(), std::string(path)));
}

/// A slice is known by its first function, or else by its source. A target region stays the same
/// when its line moves.
uint64_t identityOf(const Plan &plan, const Slice &slice, StringMap<unsigned> &seen) {
  const Program &program = plan.program();
  auto code = find_if(slice.defined, [&](NodeId id) { return program.symbol(id).isCode(); });
  StringRef name;
  if (code != slice.defined.end())
    name = KernelName(program.symbol(*code).name).function;
  else if (!slice.defined.empty())
    name = program.summaryOf(slice.defined.front()).sourceName;
  return xxh3_64bits(name) + seen[name]++;
}

std::string describeChange(ArrayRef<KeyPart> parts, const PastSlice *past) {
  if (!past)
    return "it is new";
  for (const KeyPart &part : parts)
    if (!is_contained(past->parts, part.hash))
      return part.name + " changed";
  return parts.size() == past->parts.size() ? "it was no longer in the cache"
                                            : "it needs code from fewer inputs";
}

} // namespace

void explainRecompiles(const CompiledImage &compiled, Cache &cache, Image &image) {
  Digest key = keyOfImage(*compiled.plan);
  std::optional<std::string> stored = cache.get(key);
  std::vector<PastSlice> before, now;
  if (stored)
    before = *deserialize<std::vector<PastSlice>>(*stored);
  std::map<uint64_t, const PastSlice *> byIdentity;
  for (const PastSlice &slice : before)
    byIdentity[slice.identity] = &slice;

  StringMap<unsigned> seen;
  for (auto [slice, outcome, record] : zip(compiled.plan->slices, compiled.slices, image.slices)) {
    PastSlice &entry = now.emplace_back(PastSlice{identityOf(*compiled.plan, slice, seen)});
    append_range(entry.parts, map_range(outcome.keyParts, std::mem_fn(&KeyPart::hash)));
    if (!record.cached)
      record.whyCompiled = stored ? describeChange(outcome.keyParts, byIdentity[entry.identity])
                                  : "the cache knows no earlier link of this image";
  }
  if (std::string text = serialize(now); text != stored)
    cache.put(key, text);
}

} // namespace offlink::device
