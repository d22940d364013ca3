// Clang's time goes with the instructions that it optimises: those of the module and what unrolling
// adds to them or, if that is more, half those of its kernels after inlining, as callees are
// simplified first. The start of the wrapper
// and each kernel's slice cost time too, which must be a small part of the whole.

#include "plugin/Worth.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offlink::plugin {
namespace {

/// The instructions that are worth each. A slice costs as much time as about 50.
constexpr uint64_t wrapperCost = 3000, sliceCost = 150;
/// The size up to which a loop is unrolled without a pragma.
constexpr uint64_t unrollingLimit = 300;

bool isKernel(const Function &function) {
  return function.getCallingConv() == CallingConv::AMDGPU_KERNEL;
}

class Estimate {
public:
  explicit Estimate(FunctionAnalysisManager &analyses) : analyses(analyses) {}

  bool reaches(Module &module, uint64_t enough) {
    uint64_t written = module.getInstructionCount(), inKernels = 0;
    auto hasReached = [&] {
      return std::max(SaturatingAdd(written, added), inKernels / 2) >= enough;
    };
    for (Function &function : module)
      if (!hasReached()) {
        uint64_t size = sizeOf(function, 0);
        inKernels = SaturatingAdd(inKernels, isKernel(function) ? size : 0);
      }
    return hasReached();
  }

private:
  static constexpr unsigned deepestCall = 64;

  /// After inlining and unrolling.
  uint64_t sizeOf(Function &function, unsigned depth) {
    if (function.isDeclaration() || depth > deepestCall)
      return 0;
    if (auto [known, isNew] = sizes.try_emplace(&function); !isNew)
      return known->second;
    // Most functions are one block, and need no analysis.
    LoopInfo *loops = function.size() > 1 ? &analyses.getResult<LoopAnalysis>(function) : nullptr;
    DenseMap<const Loop *, uint64_t> bodies;
    for (BasicBlock &block : function) {
      uint64_t size = sizeOf(block, depth);
      uint64_t &body = bodies[loops ? loops->getLoopFor(&block) : nullptr];
      body = SaturatingAdd(body, size);
    }
    SmallVector<Loop *, 4> outermostFirst =
        loops ? loops->getLoopsInPreorder() : SmallVector<Loop *, 4>();
    for (const Loop *loop : reverse(outermostFirst)) {
      uint64_t body = bodies[loop], whole = SaturatingMultiply(body, copiesOf(*loop, body));
      added = SaturatingAdd(added, whole - body);
      uint64_t &outer = bodies[loop->getParentLoop()];
      outer = SaturatingAdd(outer, whole);
    }
    return sizes[&function] = bodies[nullptr];
  }

  uint64_t sizeOf(BasicBlock &block, unsigned depth) {
    uint64_t size = block.size();
    for (Instruction &instruction : block)
      if (auto *call = dyn_cast<CallBase>(&instruction);
          call && call->getCalledFunction() && !call->isNoInline())
        size = SaturatingAdd(size, sizeOf(*call->getCalledFunction(), depth + 1));
    return size;
  }

  uint64_t copiesOf(const Loop &loop, uint64_t body) {
    if (getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable"))
      return 1;
    if (std::optional<int> count = getOptionalIntLoopAttribute(&loop, "llvm.loop.unroll.count"))
      return std::max(*count, 1);
    uint64_t trips = analyses.getResult<ScalarEvolutionAnalysis>(*loop.getHeader()->getParent())
                         .getSmallConstantTripCount(&loop);
    bool isAsked = getBooleanLoopAttribute(&loop, "llvm.loop.unroll.enable") ||
                   getBooleanLoopAttribute(&loop, "llvm.loop.unroll.full");
    return trips > 0 && (isAsked || SaturatingMultiply(trips, body) <= unrollingLimit) ? trips : 1;
  }

  FunctionAnalysisManager &analyses;
  DenseMap<const Function *, uint64_t> sizes;
  uint64_t added = 0;
};

} // namespace

bool isWorthSlicing(Module &module, ModuleAnalysisManager &analyses) {
  Estimate estimate(analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager());
  return estimate.reaches(module, wrapperCost + count_if(module, isKernel) * sliceCost);
}

} // namespace offlink::plugin
