#include "device/link/LinkImage.h"

#include "common/Errors.h"
#include "device/index/SourceLines.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {

Error undefinedSymbol(const Plan &plan, StringRef name) {
  const Program &program = plan.program();
  std::vector<NodeId> symbols;
  if (auto named = program.byName.find(name); named != program.byName.end())
    symbols.push_back(named->second);
  for (const auto &[id, promoted] : plan.promotedNames)
    if (promoted == name)
      symbols.push_back(id);
  return make_error<LinkError>(explainUndefined(program, name), symbols);
}

Expected<LinkedImage> linkImage(const CompiledImage &image, const Tools &tools) {
  const ImageRequest &request = image.plan->request();
  TimeTraceScope scope("Link image", request.target.name());
  const Triple &triple = request.target.triple;
  if (!request.emitBitcode)
    return triple.isAMDGPU()  ? linkCodeObject(image, tools)
           : triple.isNVPTX() ? linkCubin(image, tools)
                              : linkSharedLibrary(image, tools);
  if (std::vector<const Input *> native = image.plan->program().nativeInputs(); !native.empty())
    return createFileError(native.front()->origin,
                           failure("its device code is not bitcode, which the JIT needs; "
                                   "compile it with -foffload-lto"));
  return LinkedImage{MemoryBuffer::getMemBufferCopy(image.slices.front().result.object)};
}

} // namespace offlink::device
