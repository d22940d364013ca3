#include "device/DeviceLink.h"

#include "common/Errors.h"
#include "device/compile/LlvmOptions.h"
#include "device/explain/Recompiles.h"
#include "device/explain/Records.h"
#include "device/index/Namesakes.h"
#include "device/replan/Replanner.h"
#include "device/replan/Round.h"
#include "device/schedule/IndexInputs.h"

#include <list>

using namespace llvm;

namespace offlink::device {
namespace {

struct PendingImage {
  const Program &program;
  Image &result;
  Replanner replanner;
  /// From the plans that have failed.
  std::vector<std::pair<Digest, std::string>> failureEntries;
};

Expected<std::vector<Program>> resolveAll(ArrayRef<ImageRequest> requests,
                                          ArrayRef<std::vector<IndexedInput>> indexes) {
  std::vector<Program> programs(requests.size());
  Error errors = Error::success();
  for (auto [request, index, program] : zip(requests, indexes, programs))
    addError(errors, resolveSymbols(request, index).moveInto(program));
  if (errors)
    return errors;
  return programs;
}

PlanOptions firstPlanOptions(const LinkOptions &options) {
  return {Thresholds::vary(options.planSeed), options.split ? "" : "slicing is turned off"};
}

void finishImage(PendingImage &image, Outcome &outcome, const Tools &tools) {
  for (const auto &[key, contents] : image.failureEntries)
    tools.cache.put(key, contents);
  image.result = recordImage(outcome.compiled);
  for (KernelFacts &kernel : image.result.kernels)
    kernel.causes = outcome.linked.causes.lookup(kernel.name);
  explainRecompiles(outcome.compiled, tools.cache, image.result);
  image.result.replans = image.replanner.history();
  image.result.contents = std::move(outcome.linked.contents);
  if (tools.options.verbose)
    printSlices(*outcome.compiled.plan, image.result, tools.services);
  printDiagnostics(outcome.compiled, outcome.linked.finalResources, tools.services);
  for_each(describeNamesakes(image.program), tools.services.warn);
  for_each(outcome.linked.warnings, tools.services.warn);
  printFindings(*outcome.compiled.plan, outcome.findings, tools);
}

/// Returns whether the image is done with, for better or worse. If not, it has a new plan to try.
bool settle(PendingImage &image, Outcome &outcome, const Tools &tools, Error &errors) {
  if (outcome.faults.empty() && image.replanner.isTrial()) {
    image.replanner.passTrial();
    return false;
  }
  if (outcome.faults.empty()) {
    finishImage(image, outcome, tools);
    return true;
  }
  append_range(image.failureEntries, outcome.compiled.failureEntries);
  if (image.replanner.replan(*outcome.compiled.plan, std::move(outcome.faults)))
    return false;
  addError(errors, report(image.replanner.faultsToReport()));
  return true;
}

} // namespace

Expected<std::vector<Image>> linkImages(ArrayRef<ImageRequest> requests, const LinkOptions &options,
                                        const Services &services) {
  bool serial = llvmPrintsItself(requests);
  Cache cache(options.useCache && !serial);
  Workers workers(serial ? 1 : options.jobs, services.traces, options.sharesMachine);
  const Tools tools{options, services, cache, workers};

  auto indexes = indexInputs(requests, tools);
  if (!indexes)
    return indexes.takeError();
  auto programs = resolveAll(requests, *indexes);
  if (!programs)
    return programs.takeError();

  std::vector<Image> images(requests.size());
  std::list<PendingImage> pending;
  for (auto [program, image] : zip(*programs, images))
    pending.push_back({program, image, Replanner(firstPlanOptions(options))});
  Error errors = Error::success();
  while (!pending.empty()) {
    std::vector<Plan> plans;
    for (const PendingImage &image : pending)
      plans.push_back(planSlices(image.program, image.replanner.nextOptions()));
    auto image = pending.begin();
    for (Outcome &outcome : runRound(plans, pluginsOf(requests), tools))
      image = settle(*image, outcome, tools, errors) ? pending.erase(image) : std::next(image);
  }
  if (errors)
    return errors;
  return images;
}

} // namespace offlink::device
