// A symbol gives an object's extent. Private constants, such as the table made from a switch, have
// no symbol, so the bytes between symbols are divided at every address that something refers to.
#include "device/verify/DataMap.h"

using namespace llvm;

namespace offlink::device::verify {

DataMap::DataMap(const Image &image, ArrayRef<FunctionCode> code) : image(image) {
  std::vector<uint64_t> borders;
  auto divideAt = [&](uint64_t address) {
    if (indexAt(image.variables, address) == none)
      borders.push_back(address);
  };
  for (const FunctionCode &function : code)
    for (const Site &site : function.sites)
      divideAt(site.target);
  for (const Relocation &relocation : image.relocations)
    divideAt(relocation.target);
  for (const Variable &variable : image.variables)
    borders.insert(borders.end(), {variable.range.begin, variable.range.end});
  for (const Section &section : image.sections)
    borders.insert(borders.end(), {section.range.begin, section.range.end});
  sort(borders);

  for (size_t i = 1; i < borders.size(); ++i) {
    Range range{borders[i - 1], borders[i]};
    ArrayRef<Relocation> pointers = pointersIn(range);
    uint32_t section = pointers.empty() ? none : indexAt(image.sections, range.begin);
    if (section == none)
      continue;
    uint32_t variable = indexAt(image.variables, range.begin);
    objects.push_back({range, image.sections[section].isWritable,
                       variable != none && image.variables[variable].isExported, pointers});
  }
}

const DataObject *DataMap::objectAt(uint64_t address) const {
  uint32_t index = indexAt(objects, address);
  return index == none ? nullptr : &objects[index];
}

ArrayRef<Relocation> DataMap::pointersIn(Range range) const {
  auto countBefore = [&](uint64_t address) {
    return partition_point(image.relocations, [&](auto &r) { return r.place < address; }) -
           image.relocations.begin();
  };
  size_t first = countBefore(range.begin);
  return ArrayRef(image.relocations)
      .slice(first, countBefore(std::max(range.begin, range.end)) - first);
}

void classifySites(const Image &image, const DataMap &data, std::vector<FunctionCode> &code) {
  for (auto [function, own] : zip(image.functions, code)) {
    for (Site &site : own.sites) {
      uint32_t section = indexAt(image.sections, site.target);
      if (function.range.contains(site.target)) {
        site.kind = Site::Kind::Inner;
        site.innerOffset = site.target - function.range.begin;
      } else if (data.objectAt(site.target) ||
                 (section != none && image.sections[section].isCode)) {
        site.kind = Site::Kind::Pointer;
      }
    }
  }
}

} // namespace offlink::device::verify
