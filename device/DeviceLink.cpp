#include "device/DeviceLink.h"

#include "device/compile/CompileSlices.h"
#include "device/compile/Compiler.h"
#include "device/explain/Explain.h"
#include "device/index/IndexInputs.h"
#include "device/link/LinkImage.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Such options write straight to stderr or to files. A cached slice would write nothing, and
/// threads would interleave what they write.
bool llvmPrintsItself(ArrayRef<ImageRequest> requests) {
  for (const ImageRequest &request : requests)
    for (StringRef argument : request.compile.llvmArguments)
      for (StringRef start :
           {"print", "debug", "time-passes", "stats", "opt-bisect", "dot-", "view-"})
        if (argument.starts_with("-") && argument.ltrim('-').starts_with(start))
          return true;
  return false;
}

Error forEach(MutableArrayRef<ImageBuild> builds, function_ref<Error(ImageBuild &)> step) {
  Error errors = Error::success();
  for (ImageBuild &build : builds)
    errors = joinErrors(std::move(errors), step(build));
  return errors;
}

Error resolveAndPlan(ImageBuild &build, bool split) {
  TimeTraceScope scope("Plan slices");
  if (Error error = resolveSymbols(*build.request, build.inputs).moveInto(build.program))
    return error;
  build.plan = planSlices(build.program, split);
  return Error::success();
}

LinkedImage linkSlices(LinkContext &context, ImageBuild &build) {
  TimeTraceScope scope("Link image", build.request->target.name());
  const Triple &triple = build.request->target.triple;
  if (!build.request->emitBitcode)
    return triple.isAMDGPU()  ? linkCodeObject(context, build)
           : triple.isNVPTX() ? linkCubin(context, build)
                              : linkSharedLibrary(context, build);
  if (std::vector<const Input *> native = nativeInputs(build); !native.empty())
    return createFileError(native.front()->origin,
                           createStringError("its device code is not bitcode, which the JIT needs; "
                                             "compile it with -foffload-lto"));
  return MemoryBuffer::getMemBufferCopy(build.slices.front().result.object);
}

Error finishImage(LinkContext &context, ImageBuild &build, Image &image) {
  if (context.options.verbose)
    printSlices(build, context.services);
  image.takenInputs = build.program.takenInputs;
  image.kernels = collectKernelFacts(build);
  for (const CompiledSlice &slice : build.slices) {
    image.slices.push_back(slice.record);
    image.optimizationRecords += slice.result.optimizationRecords;
  }
  Error outcome = linkSlices(context, build).moveInto(image.contents);
  printDiagnostics(build, context.services);
  return outcome;
}

} // namespace

Expected<std::vector<Image>> linkImages(ArrayRef<ImageRequest> requests, const LinkOptions &options,
                                        const Services &services) {
  initializeTargets();
  bool serial = llvmPrintsItself(requests);
  LinkContext context{options, services, Cache(options.useCache && !serial),
                      Workers(serial ? 1 : options.jobs)};
  std::vector<ImageBuild> builds;
  for (const ImageRequest &request : requests)
    builds.emplace_back().request = &request;

  if (Error error = indexInputs(context, builds))
    return error;
  if (Error error =
          forEach(builds, [&](ImageBuild &build) { return resolveAndPlan(build, options.split); }))
    return error;
  if (Error error = compileSlices(context, builds))
    return error;
  std::vector<Image> images;
  if (Error error = forEach(builds, [&](ImageBuild &build) {
        return finishImage(context, build, images.emplace_back());
      }))
    return error;
  return images;
}

} // namespace offlink::device
