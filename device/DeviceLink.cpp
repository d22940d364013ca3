#include "device/DeviceLink.h"

#include "common/Errors.h"
#include "device/compile/Compiler.h"
#include "device/compile/LlvmOptions.h"
#include "device/explain/Failures.h"
#include "device/explain/Records.h"
#include "device/link/LinkImage.h"
#include "device/schedule/IndexInputs.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Runs the step for every image, so that one failure does not hide another.
template <class T>
Expected<std::vector<T>> forEachImage(size_t images, function_ref<Expected<T>(size_t)> step) {
  std::vector<T> results(images);
  Error errors = Error::success();
  for (size_t image = 0; image < images; ++image)
    addError(errors, step(image).moveInto(results[image]));
  if (errors)
    return errors;
  return results;
}

Expected<Image> finishImage(const CompiledImage &compiled, const Tools &tools) {
  Image image = recordImage(compiled);
  if (tools.options.verbose)
    printSlices(*compiled.plan, image.slices, tools.services);
  Expected<LinkedImage> linked = linkImage(compiled, tools);
  printDiagnostics(compiled, linked ? linked->finalResources : FinalResources(), tools.services);
  if (!linked)
    return linked.takeError();
  image.contents = std::move(linked->contents);
  return image;
}

} // namespace

Expected<std::vector<Image>> linkImages(ArrayRef<ImageRequest> requests, const LinkOptions &options,
                                        const Services &services) {
  bool serial = llvmPrintsItself(requests);
  Cache cache(options.useCache && !serial);
  Workers workers(serial ? 1 : options.jobs, services.traces);
  const Tools tools{options, services, cache, workers};

  auto indexes = indexInputs(requests, tools);
  if (!indexes)
    return indexes.takeError();
  auto programs = forEachImage<Program>(requests.size(), [&](size_t image) {
    return resolveSymbols(requests[image], (*indexes)[image]);
  });
  if (!programs)
    return programs.takeError();

  std::vector<Plan> plans;
  for (const Program &program : *programs)
    plans.push_back(planSlices(program, options.split));
  std::vector<ImageRecipe> recipes;
  recipes.reserve(plans.size());
  for (const Plan &plan : plans)
    recipes.push_back(writeRecipe(plan, /*realNames=*/options.saveTempsPrefix.has_value()));
  auto pieces = cutPieces(recipes, tools);
  if (!pieces)
    return pieces.takeError();

  Compiler compiler(pluginsOf(requests));
  std::vector<CompiledImage> compiled =
      compileSlices(recipes, *pieces, std::bind_front(&Compiler::compile, &compiler), tools);
  if (Error error = explainFailures(compiled))
    return error;
  return forEachImage<Image>(compiled.size(),
                             [&](size_t image) { return finishImage(compiled[image], tools); });
}

} // namespace offlink::device
