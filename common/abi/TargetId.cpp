#include "common/abi/TargetId.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink {
namespace {

bool covers(StringRef processor, StringRef other) {
  return processor.empty() || processor == other || genericProcessorCovers(processor, other);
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

const Processor *TargetId::budgetedProcessor() const {
  const Processor *found = Processor::find(processor);
  bool isHsa = triple.isAMDGCN() && triple.getOS() == Triple::AMDHSA;
  return isHsa && found && found->family != Processor::Family::EarlyGcn ? found : nullptr;
}

bool TargetId::fits(const TargetId &other) const {
  return triple.getArch() == other.triple.getArch() && triple.getOS() == other.triple.getOS() &&
         covers(processor, other.processor) && std::ranges::includes(other.features, features);
}

unsigned TargetId::rank() const {
  if (processor.empty())
    return 0;
  return (isGenericProcessor(processor) ? 1 : 4) + features.size();
}

std::optional<TargetId> TargetId::merge(const TargetId &other) const {
  TargetId merged = covers(processor, other.processor) ? other : *this;
  merged.features.insert(features.begin(), features.end());
  merged.features.insert(other.features.begin(), other.features.end());
  if (fits(merged) && other.fits(merged))
    return merged;
  return std::nullopt;
}

} // namespace offlink
