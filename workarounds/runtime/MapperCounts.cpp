// A mapper is a function that lists the parts of an object for libomptarget. That counts a
// reference for each part that is not a member of another, but never for the first in the list. And
// the first is the object itself. So it is never unmapped, and a nested `map` copies it as if it
// were new.
//
// The list now begins with a literal, which the runtime skips. Clang marks each part as a member if
// anything precedes it, so an entry for the whole must follow. For arrays it adds one itself.
// Once references count, the parts also need the clause's `always` and `delete`, which clang drops.

#include "workarounds/runtime/Host.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"

#include "llvm/Frontend/OpenMP/OMPConstants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr StringLiteral repairedMappersFlag = "offlink-mapper-counts";

using MapFlag = omp::OpenMPOffloadMappingFlags;

/// A mapper has the same parameters as the function that adds to the list.
enum MapperParameter : uint8_t { List, Base, Begin, Bytes, Flags, Name };

class Mapper {
public:
  explicit Mapper(CallInst &count) : count(count), function(*count.getFunction()) {}

  void repair() {
    passModifiersOn();
    IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *null = Constant::getNullValue(builder.getPtrTy());
    enterIfListHas(0, builder);
    add(builder, {function.getArg(List), null, null, builder.getInt64(0),
                  builder.getInt64(to_underlying(MapFlag::OMP_MAP_LITERAL)), null});

    builder.SetInsertPoint(&count);
    enterIfListHas(1, builder);
    SmallVector<Value *> whole(make_pointer_range(function.args()));
    whole[Flags] = builder.CreateAnd(
        whole[Flags], ~(to_underlying(MapFlag::OMP_MAP_TO) | to_underlying(MapFlag::OMP_MAP_FROM)));
    add(builder, whole);
  }

private:
  void passModifiersOn() const {
    for (CallInst *part : findCalls(function, [](StringRef callee) {
           return callee == openmp::addMapperEntry || callee.starts_with(openmp::mapperPrefix);
         })) {
      IRBuilder<> builder(part);
      Value *modifiers = builder.CreateAnd(
          function.getArg(Flags), to_underlying(MapFlag::OMP_MAP_ALWAYS | MapFlag::OMP_MAP_DELETE));
      part->setArgOperand(Flags, builder.CreateOr(part->getArgOperand(Flags), modifiers));
    }
  }

  void enterIfListHas(uint64_t entries, IRBuilder<> &builder) const {
    Value *length = builder.CreateCall(count.getCalledFunction(), function.getArg(List));
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(
        builder.CreateICmpEQ(length, builder.getInt64(entries)), builder.GetInsertPoint(), false));
  }

  void add(IRBuilder<> &builder, ArrayRef<Value *> entry) const {
    builder.CreateCall(function.getParent()->getOrInsertFunction(openmp::addMapperEntry,
                                                                 function.getFunctionType()),
                       entry);
  }

  /// It comes before the parts of each element.
  CallInst &count;
  Function &function;
};

} // namespace

Outcome countMappedObjects(Module &host) {
  SmallVector<CallInst *> counts = findCallsOf(host, openmp::countMapperEntries);
  // Bitcode that is compiled again has been repaired, and perhaps optimised.
  if (counts.empty() || host.getModuleFlag(repairedMappersFlag))
    return {};
  host.addModuleFlag(Module::Max, repairedMappersFlag, 1);
  for (CallInst *count : counts)
    if (count->getFunction()->getName().starts_with(openmp::mapperPrefix))
      Mapper(*count).repair();
  return {Outcome::Applied};
}

} // namespace offlink::workarounds
