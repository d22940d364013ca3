#include "runtime-stubs/interpreter/Describe.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

std::string format(const Extent &extent) {
  return formatv("({0}, {1}, {2})", extent[0], extent[1], extent[2]);
}

StringRef nameOf(MemoryKind kind) {
  switch (kind) {
  case MemoryKind::Device:
    return "a device allocation";
  case MemoryKind::Managed:
    return "a managed allocation";
  case MemoryKind::Host:
  case MemoryKind::Pinned:
    return "a host allocation";
  case MemoryKind::Runtime:
    return "a buffer of the runtime";
  case MemoryKind::Image:
  case MemoryKind::ReadOnlyImage:
    break;
  }
  return "an image's segment";
}

} // namespace

std::string Scene::describeInstruction(uint64_t pc) const {
  SourceMap::Symbol function = sources.symbolAt(pc).value_or(SourceMap::Symbol{"0"});
  return formatv("'{0}' at {1}+{2:x}", code.textAt(pc), function.name, pc - function.region.begin);
}

std::string Scene::describe(const Site &site) const {
  Extent workgroup = launch.workgroupAt(site.workgroup), size = launch.sizeOf(workgroup);
  uint32_t item = site.wave * code.isa.waveSize + site.lane;
  std::string text =
      formatv("\n  instruction {0}\n  in wave {1} of workgroup {2}, work-item {3}",
              describeInstruction(site.pc), site.wave, format(workgroup),
              format({item % size[0], item / size[0] % size[1], item / size[0] / size[1]}));
  StringRef relation = "at";
  for (const SourceMap::Frame &frame : sources.framesAt(site.pc)) {
    // Line 0 stands for code that the compiler has merged from several lines.
    std::string line = frame.line ? formatv(":{0}:{1}", frame.line, frame.column).str() : "";
    text += formatv("\n  {0} {1}{2} in {3}", std::exchange(relation, "inlined at"), frame.file,
                    line, frame.function);
  }
  return text;
}

std::string Scene::describeAddress(uint64_t address) const {
  std::optional<Region> region = memory.findNearest(address);
  if (!region)
    return "";
  std::string name = nameOf(region->kind).str();
  if (auto symbol = sources.symbolAt(address); symbol && region->contains(symbol->region.begin)) {
    name = "variable '" + demangle(symbol->name) + "'";
    region = symbol->region;
  }
  uint64_t offset = address - region->begin;
  auto [distance, relation] = region->contains(address) ? std::pair(offset, "into")
                              : address < region->begin ? std::pair(-offset, "before")
                                                        : std::pair(offset - region->size, "after");
  return formatv("\n  address {0:x} is {1} bytes {2} {3} of {4} bytes", address, distance, relation,
                 name, region->size);
}

std::string Scene::describeLds(uint64_t offset) const {
  return formatv("\n  offset {0} in the workgroup's {1} bytes of LDS", offset, launch.ldsSize);
}

} // namespace offlink::stubs
