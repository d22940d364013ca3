// What AMD's loader and the runtimes above it ask of an image as a whole.
#include "common/abi/Amdgpu.h"
#include "device/verify/Decoder.h"
#include "device/verify/Rules.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

constexpr uint32_t loadableRelocations[] = {ELF::R_AMDGPU_ABS32_LO, ELF::R_AMDGPU_ABS32_HI,
                                            ELF::R_AMDGPU_ABS32, ELF::R_AMDGPU_ABS64,
                                            ELF::R_AMDGPU_RELATIVE64};
/// Earlier code objects describe their kernels in another way.
constexpr unsigned oldestVersion = 3;

void checkRelocations(const Image &image, std::vector<Finding> &findings) {
  DenseSet<StringRef> symbols;
  DenseSet<uint64_t> types;
  for (const Relocation &relocation : image.relocations) {
    if (!relocation.undefined.empty() && symbols.insert(relocation.undefined).second)
      findings.push_back({Severity::Unsound, "", "undefined-symbol",
                          "a relocation refers to the undefined symbol " +
                              relocation.undefined.str() + ", so the loader refuses the image"});
    if (!is_contained(loadableRelocations, relocation.type) && types.insert(relocation.type).second)
      findings.push_back(
          {Severity::Unsound, "", "relocation",
           "the loader cannot apply a relocation of type " + std::to_string(relocation.type)});
  }
}

/// Several notes are in order: a linker that is given several objects keeps the note of each, and
/// the runtimes merge them.
void checkKernelLists(const Image &image, std::vector<Finding> &findings) {
  DenseSet<StringRef> described;
  for (const Kernel &kernel : image.kernels) {
    described.insert(kernel.name);
    if (kernel.metadata.empty())
      findings.push_back({Severity::Unsound, kernel.name.str(), "kernel-list",
                          "it has a descriptor, but the metadata does not list it"});
  }
  for (const Metadata &note : image.notes) {
    DenseSet<StringRef> listed;
    for (const KernelMetadata &entry : note.kernels) {
      StringRef name = entry.descriptor;
      if (!name.consume_back(amdgpu::descriptorSuffix) || !described.contains(name))
        findings.push_back({Severity::Unsound, name.str(), "kernel-list",
                            "the metadata lists it, but .symtab has no descriptor for it"});
      else if (!listed.insert(name).second)
        findings.push_back(
            {Severity::Unsound, name.str(), "kernel-list", "one metadata note lists it twice"});
    }
  }
}

} // namespace

bool checkLoading(const Image &image, std::vector<Finding> &findings) {
  if (!image.isForHsa || image.version < oldestVersion) {
    findings.push_back({Severity::Unproven, "", "format",
                        "only HSA code objects of version 3 and later can be checked"});
    return false;
  }
  checkRelocations(image, findings);
  if (!image.hasSymbolTable) {
    findings.push_back({Severity::Unsound, "", "symbol-table",
                        "it has no .symtab, where the loader looks for kernels and variables"});
    return false;
  }
  checkKernelLists(image, findings);
  return !image.kernels.empty();
}

bool checkDecodable(const Image &image, std::vector<Finding> &findings) {
  if (image.processor && Decoder::supports(image.processorName))
    return true;
  findings.push_back({Severity::Unproven, "", "processor",
                      "code for the processor '" + image.processorName + "' cannot be decoded"});
  return false;
}

} // namespace offlink::device::verify
