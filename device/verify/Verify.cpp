#include "device/verify/Verify.h"

#include "device/verify/Rules.h"
#include "device/verify/Summaries.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {

bool isLinkedCodeObject(StringRef image) {
  if (!isElf64(image) || image.size() < sizeof(ElfFile::Elf_Ehdr))
    return false;
  auto field = [&](size_t offset) { return support::endian::read16le(image.data() + offset); };
  return field(offsetof(ELF::Elf64_Ehdr, e_machine)) == ELF::EM_AMDGPU &&
         field(offsetof(ELF::Elf64_Ehdr, e_type)) == ELF::ET_DYN;
}

Expected<std::vector<Finding>> verifyCodeObject(StringRef bytes, Cache &cache, Workers &workers) {
  using namespace verify;
  TimeTraceScope scope("Verify");
  if (!isLinkedCodeObject(bytes))
    return failure("not a linked AMDGPU code object");
  Expected<Image> image = readImage(bytes);
  if (!image)
    return image.takeError();

  std::vector<Finding> findings;
  if (!checkLoading(*image, findings))
    return findings;
  for (const Kernel &kernel : image->kernels)
    checkDescriptor(*image, kernel, findings);

  if (checkDecodable(*image, findings)) {
    std::vector<FunctionCode> code = findAddressSites(*image);
    DataMap data(*image, code);
    classifySites(*image, data, code);
    Expected<Summaries> summaries = summarizeFunctions(*image, code, cache, workers);
    if (!summaries)
      return summaries.takeError();
    CallGraph graph = buildCallGraph(*image, data, code, *summaries);
    Reach reach = findReach(graph);
    for (const Kernel &kernel : image->kernels)
      checkCode(*image, kernel, graph, reach, findings);
  }
  sort(findings, [](const Finding &a, const Finding &b) {
    return std::tie(a.kernel, a.severity, a.rule, a.text) <
           std::tie(b.kernel, b.severity, b.rule, b.text);
  });
  return findings;
}

} // namespace offlink::device
