#include "device/compile/Hoisting.h"

using namespace llvm;

namespace offlink::device {
namespace {

struct Needs {
  unsigned missingWaves = 0;
  uint64_t frameBytes = 0;
};

Needs needsOf(const Job &job, const JobResult &result) {
  const Processor *processor = Processor::find(job.settings.processor);
  if (!processor)
    return {};
  Needs needs;
  RegisterCounts registers;
  for (const FunctionUsage &function : result.functions) {
    registers.include(function.allocated);
    needs.frameBytes += function.frameBytes;
  }
  const std::vector<uint8_t> &sizes = job.directives.waveSizes;
  unsigned waveSize = sizes.empty() ? processor->usualWaveSize() : sizes.front();
  unsigned waves = processor->wavesWith(processor->vectorRegisters(registers), waveSize);
  needs.missingWaves = processor->maxWaves - std::min(waves, processor->maxWaves);
  return needs;
}

bool hasErrors(const JobResult &result) {
  return any_of(result.diagnostics, std::mem_fn(&Diagnostic::isError));
}

} // namespace

bool mayHoistTooMuch(const Job &job, const JobResult &result) {
  return !hasErrors(result) && any_of(result.kernels, std::mem_fn(&KernelFacts::isLean)) &&
         needsOf(job, result).missingWaves > 0;
}

bool needsLess(const Job &job, const JobResult &first, const JobResult &second) {
  Needs some = needsOf(job, first), other = needsOf(job, second);
  return !hasErrors(first) && some.missingWaves <= other.missingWaves &&
         some.frameBytes <= other.frameBytes &&
         (some.missingWaves < other.missingWaves || some.frameBytes < other.frameBytes);
}

} // namespace offlink::device
