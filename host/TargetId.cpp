#include "host/TargetId.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::host {
namespace {

/// From the table of generic processors in LLVM's AMDGPU user guide.
constexpr std::pair<StringLiteral, StringLiteral> genericProcessors[] = {
    {"gfx9-generic", "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c"},
    {"gfx9-4-generic", "gfx942 gfx950"},
    {"gfx10-1-generic", "gfx1010 gfx1011 gfx1012 gfx1013"},
    {"gfx10-3-generic", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"},
    {"gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"},
    {"gfx12-generic", "gfx1200 gfx1201"},
};

bool covers(StringRef processor, StringRef other) {
  return processor.empty() || processor == other || any_of(genericProcessors, [&](auto &generic) {
           return generic.first == processor && is_contained(split(generic.second, ' '), other);
         });
}

} // namespace

TargetId::TargetId(StringRef triple, StringRef arch) : triple(triple) {
  auto [name, settings] = arch.split(':');
  processor = name;
  for (StringRef setting : split(settings, ':'))
    if (!setting.empty())
      features[setting.drop_back().str()] = setting.back() == '+';
}

std::string TargetId::arch() const {
  std::string text = processor;
  for (const auto &[feature, isOn] : features)
    text += ":" + feature + (isOn ? "+" : "-");
  return text;
}

bool TargetId::fits(const TargetId &other) const {
  return triple.getArch() == other.triple.getArch() && triple.getOS() == other.triple.getOS() &&
         covers(processor, other.processor) && std::ranges::includes(other.features, features);
}

unsigned TargetId::rank() const {
  if (processor.empty())
    return 0;
  return (processor.ends_with("-generic") ? 1 : 4) + features.size();
}

std::optional<TargetId> TargetId::merge(const TargetId &other) const {
  TargetId merged = covers(processor, other.processor) ? other : *this;
  merged.features.insert(features.begin(), features.end());
  merged.features.insert(other.features.begin(), other.features.end());
  if (fits(merged) && other.fits(merged))
    return merged;
  return std::nullopt;
}

} // namespace offlink::host
