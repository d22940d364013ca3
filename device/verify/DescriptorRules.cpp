// A kernel's descriptor, against its metadata and against the hardware.
#include "common/abi/Amdgpu.h"
#include "device/verify/Rules.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace llvm::amdhsa;

namespace offlink::device::verify {
namespace {

using Report = function_ref<void(StringRef rule, const std::string &text)>;

uint32_t vectorRegistersOf(const Processor &processor, const Kernel &kernel) {
  uint32_t blocks = AMDHSA_BITS_GET(kernel.descriptor.compute_pgm_rsrc1,
                                    COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT);
  return (blocks + 1) * processor.vectorBlock(kernel.waveSize() == 32);
}

void checkPlacement(const Kernel &kernel, Report report) {
  if (kernel.function == none)
    report("entry", "its descriptor does not point to the start of a function");
  else if (kernel.entry % amdgpu::entryAlignment)
    report("entry", formatv("its code is not aligned to {0} bytes", amdgpu::entryAlignment));
  if (kernel.descriptorAddress % sizeof kernel.descriptor)
    report("entry",
           formatv("its descriptor is not aligned to {0} bytes", sizeof kernel.descriptor));
}

void checkAgreement(const Image &image, const Kernel &kernel, const Resources &stated,
                    Report report) {
  const kernel_descriptor_t &descriptor = kernel.descriptor;
  auto compare = [&](StringRef what, uint32_t inMetadata, uint32_t inDescriptor) {
    if (inMetadata != inDescriptor)
      report("metadata", formatv("{0} is {1} in its metadata, but {2} in its descriptor", what,
                                 inMetadata, inDescriptor));
  };
  compare("the LDS size", stated.ldsBytes, descriptor.group_segment_fixed_size);
  compare("the stack size", stated.scratchBytes, descriptor.private_segment_fixed_size);
  compare("the wave size", stated.wavefrontSize, kernel.waveSize());
  // A descriptor may leave this size out, and the metadata rounds it up to whole words.
  if (descriptor.kernarg_size > stated.argumentBytes)
    compare("the size of the arguments", stated.argumentBytes, descriptor.kernarg_size);
  if (image.version >= amdgpu::dynamicStackVersion)
    compare("the dynamic stack flag", stated.dynamicStack, hasDynamicStack(image, kernel));
  if (image.processor && stated.vgprs > vectorRegistersOf(*image.processor, kernel))
    compare("the number of vector registers", stated.vgprs,
            vectorRegistersOf(*image.processor, kernel));
}

void checkLimits(const Image &image, const Kernel &kernel, Report report) {
  const Processor &processor = *image.processor;
  const kernel_descriptor_t &descriptor = kernel.descriptor;
  if (descriptor.group_segment_fixed_size > processor.ldsBytes)
    report("lds-limit", formatv("it asks for {0} bytes of LDS, and the hardware has {1}",
                                descriptor.group_segment_fixed_size, processor.ldsBytes));
  uint32_t mostStack = mostScratchOfWave(image.processorName) / kernel.waveSize();
  if (descriptor.private_segment_fixed_size > mostStack)
    report("stack-limit", formatv("it asks for {0} bytes of stack, and the hardware gives {1}",
                                  descriptor.private_segment_fixed_size, mostStack));
  if (kernel.metadata.empty())
    return;
  uint32_t workItems = kernel.metadata[0].resources.maxWorkgroupSize;
  uint32_t fitting = mostWorkItems(processor, kernel.waveSize(), descriptor.compute_pgm_rsrc1);
  if (workItems > fitting)
    report(workGroupFitRule,
           formatv("it allows {0} work-items, but with {1} vector registers only {2} fit a "
                   "compute unit",
                   workItems, vectorRegistersOf(processor, kernel), fitting));
}

void checkScratchSize(const Image &image, const Kernel &kernel, std::vector<Finding> &findings) {
  if (!kernel.enables(COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT) ||
      kernel.descriptor.private_segment_fixed_size || hasDynamicStack(image, kernel))
    return;
  // Before there was a flag for a dynamic stack, a compiler may have meant one.
  findings.push_back(
      {image.version >= amdgpu::dynamicStackVersion ? Severity::Unsound : Severity::RuntimeLimit,
       kernel.name.str(), "scratch-size",
       "it enables the private segment, but has neither a fixed nor a dynamic stack"});
}

} // namespace

RegisterCounts registersOf(const Processor &processor, const Kernel &kernel) {
  const kernel_descriptor_t &descriptor = kernel.descriptor;
  uint32_t vector = vectorRegistersOf(processor, kernel);
  RegisterCounts given{vector, vector, UINT32_MAX};
  if (processor.hasUnifiedRegisters()) {
    uint32_t blocks =
        AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc3, COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET);
    given.vgprs = std::min(vector, (blocks + 1) * accumulationBlock);
    given.agprs = vector - given.vgprs;
  }
  if (processor.countsSgprs()) {
    uint32_t blocks = AMDHSA_BITS_GET(descriptor.compute_pgm_rsrc1,
                                      COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT);
    given.sgprs = (blocks + 1) * scalarBlock;
  }
  return given;
}

bool hasDynamicStack(const Image &image, const Kernel &kernel) {
  return image.version >= amdgpu::dynamicStackVersion &&
         kernel.has(KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK);
}

void checkDescriptor(const Image &image, const Kernel &kernel, std::vector<Finding> &findings) {
  auto report = [&](StringRef rule, const std::string &text) {
    findings.push_back({Severity::Unsound, kernel.name.str(), rule.str(), text});
  };
  checkPlacement(kernel, report);
  checkScratchSize(image, kernel, findings);
  for (const KernelMetadata &entry : kernel.metadata)
    checkAgreement(image, kernel, entry.resources, report);
  if (image.processor)
    checkLimits(image, kernel, report);
}

} // namespace offlink::device::verify
