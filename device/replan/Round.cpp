#include "device/replan/Round.h"

#include "device/compile/Compiler.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool isVerifiable(const ImageRequest &request) {
  return request.target.triple.isAMDGCN() && request.target.triple.getOS() == Triple::AMDHSA &&
         !request.emitBitcode;
}

std::vector<Fault> linkAndVerify(Outcome &outcome, const Tools &tools) {
  const Plan &plan = *outcome.compiled.plan;
  if (!outcome.compiled.failures.empty())
    return explainFailures(outcome.compiled);
  if (Error error = linkImage(outcome.compiled, tools).moveInto(outcome.linked))
    return explainLinkError(std::move(error));
  if (!isVerifiable(plan.request()))
    return {};
  if (Error error =
          verifyCodeObject(outcome.linked.contents->getBuffer(), tools.cache, tools.workers)
              .moveInto(outcome.findings))
    return explainLinkError(std::move(error));
  return explainUnsound(plan, outcome.findings);
}

} // namespace

std::vector<Outcome> runRound(ArrayRef<Plan> plans, ArrayRef<std::string> plugins,
                              const Tools &tools) {
  std::vector<ImageRecipe> recipes;
  for (const Plan &plan : plans)
    recipes.push_back(writeRecipe(plan, /*realNames=*/tools.options.saveTempsPrefix.has_value()));
  std::vector<CutImage> cut = cutPieces(recipes, tools);
  Compiler compiler(plugins.vec());
  std::vector<Outcome> outcomes;
  for (CompiledImage &compiled :
       compileSlices(recipes, cut, std::bind_front(&Compiler::compile, &compiler), tools)) {
    Outcome &outcome = outcomes.emplace_back(Outcome{std::move(compiled)});
    outcome.faults = linkAndVerify(outcome, tools);
  }
  return outcomes;
}

} // namespace offlink::device
