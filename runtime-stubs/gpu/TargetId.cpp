#include "runtime-stubs/gpu/TargetId.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;
using namespace llvm::ELF;

namespace offlink::stubs {

TargetId TargetId::parse(StringRef text) {
  auto [name, features] = text.split(':');
  TargetId id = {name.str()};
  for (StringRef feature : split(features, ':'))
    if (feature == "sramecc+" || feature == "sramecc-")
      id.sramEcc = feature.ends_with("+");
    else if (feature == "xnack+" || feature == "xnack-")
      id.xnack = feature.ends_with("+");
    else if (!feature.empty())
      return {text.str()};
  return id;
}

TargetId TargetId::ofElfFlags(uint32_t flags) {
  TargetId id = {"another processor"};
  unsigned machine = flags & EF_AMDGPU_MACH;
  for (const Processor &known : processors)
    if (machine == known.machine || (machine != 0 && machine == known.genericMachine))
      id.processor = machine == known.machine ? known.name : known.genericName;
  if (unsigned bits = flags & EF_AMDGPU_FEATURE_SRAMECC_V4; bits > EF_AMDGPU_FEATURE_SRAMECC_ANY_V4)
    id.sramEcc = bits == EF_AMDGPU_FEATURE_SRAMECC_ON_V4;
  if (unsigned bits = flags & EF_AMDGPU_FEATURE_XNACK_V4; bits > EF_AMDGPU_FEATURE_XNACK_ANY_V4)
    id.xnack = bits == EF_AMDGPU_FEATURE_XNACK_ON_V4;
  return id;
}

bool TargetId::suits(const Processor &model, bool hasXnack) const {
  return processor == (isGeneric() ? model.genericName : model.name) &&
         sramEcc != !model.hasSramEcc && xnack != !hasXnack;
}

std::string TargetId::text() const {
  std::string text = processor;
  if (sramEcc)
    text += *sramEcc ? ":sramecc+" : ":sramecc-";
  if (xnack)
    text += *xnack ? ":xnack+" : ":xnack-";
  return text;
}

} // namespace offlink::stubs
