#include "device/verify/KernelInputs.h"

#include "common/abi/Amdgpu.h"

using namespace llvm;
using namespace llvm::amdhsa;

namespace offlink::device::verify {
namespace {

/// The SGPR in which the hardware hands the kernel an input, if it does. It packs the enabled ones
/// in a fixed order: first the user SGPRs, and from their stated count on, the work-group IDs.
std::optional<uint32_t> arrivalOf(const Kernel &kernel, Need input) {
  constexpr std::pair<Need, uint32_t> pairs[] = {
      {Need::DispatchPointer, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR},
      {Need::QueuePointer, KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR},
      // They follow the explicit arguments.
      {Need::ImplicitArguments, KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR},
      {Need::DispatchId, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID}};
  constexpr std::pair<Need, uint32_t> singles[] = {
      {Need::WorkGroupX, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X},
      {Need::WorkGroupY, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y},
      {Need::WorkGroupZ, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z}};

  uint32_t next = kernel.has(KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER) ? 4 : 0;
  for (auto [need, property] : pairs) {
    if (need == input && kernel.has(property))
      return next;
    next += kernel.has(property) ? 2 : 0;
  }
  next = amdgpu::userSgprCount(kernel.descriptor.compute_pgm_rsrc2);
  for (auto [need, resource] : singles) {
    if (need == input && kernel.enables(resource))
      return next;
    next += kernel.enables(resource);
  }
  return std::nullopt;
}

bool isAlwaysZero(const Kernel &kernel, unsigned dimension) {
  return any_of(kernel.metadata, [&](const KernelMetadata &entry) {
    return entry.resources.maxWorkgroupSize == 1 || entry.requiredSize[dimension] == 1;
  });
}

unsigned dimensionOf(Need workItemId) { return unsigned(workItemId) - unsigned(Need::WorkItemX); }

} // namespace

bool enablesInput(const Kernel &kernel, Need input) {
  if (input < Need::LdsKernelId)
    return arrivalOf(kernel, input).has_value();
  if (input == Need::LdsKernelId)
    return true;
  uint32_t last = AMDHSA_BITS_GET(kernel.descriptor.compute_pgm_rsrc2,
                                  COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID);
  return dimensionOf(input) <= last || isAlwaysZero(kernel, dimensionOf(input));
}

bool omitsInput(const Kernel &kernel, const Call &call, const ImplicitInput &input) {
  // Only a register that still holds one of the kernel's own inputs is evidence.
  std::optional<uint32_t> passed;
  if (call.forwarded >> input.input & 1)
    passed = input.input;
  for (const Argument &argument : call.arguments)
    if (argument.input == input.input && argument.isCertain &&
        argument.origin.kind == Origin::Kind::Input)
      passed = argument.origin.index;
  if (!passed)
    return false;
  if (input.need >= Need::WorkItemX)
    return *passed != firstVectorInput && !isAlwaysZero(kernel, dimensionOf(input.need));
  return passed != arrivalOf(kernel, input.need);
}

} // namespace offlink::device::verify
