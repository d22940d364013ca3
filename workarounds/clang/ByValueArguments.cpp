// A large structure is passed as a pointer into the stack. For a C argument such as `*p` or a
// global variable, clang makes no copy there: it casts the object's address to the stack's address
// space, which gives garbage. Calls get the copy here. Where the callee was already inlined, its
// reads go through the original address again.

#include "workarounds/clang/Repairs.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool isStackPointer(const Value *value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == AMDGPUAS::PRIVATE_ADDRESS;
}

bool mayBeMiscast(const Value *pointer) {
  if (!isStackPointer(pointer))
    return false;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return !all_of(objects, isStackPointer);
}

class ArgumentRepairer {
public:
  void repair(Instruction &user, Use &pointer) {
    if (isa<LoadInst>(user)) {
      pointer.set(flatten(pointer, user));
    } else if (auto *copy = dyn_cast<MemTransferInst>(&user)) {
      if (&pointer == &copy->getRawSourceUse())
        repairCopy(*copy);
    } else if (auto *call = dyn_cast<CallInst>(&user); call && call->isArgOperand(&pointer)) {
      repairCall(*call, pointer.getOperandNo());
    }
  }

private:
  void repairCopy(MemTransferInst &copy) {
    IRBuilder<>(&copy).CreateMemTransferInst(
        copy.getIntrinsicID(), copy.getRawDest(), copy.getDestAlign(),
        flatten(copy.getRawSource(), copy), copy.getSourceAlign(), copy.getLength(),
        copy.isVolatile());
    copy.eraseFromParent();
  }

  void repairCall(CallInst &call, unsigned position) {
    Type *type = call.getParamByValType(position);
    if (!type)
      type = call.getAttributes().getParamByRefType(position);
    if (!type)
      return;
    IRBuilder<> builder(&*call.getFunction()->getEntryBlock().getFirstInsertionPt());
    AllocaInst *copy = builder.CreateAlloca(type);
    copy->setAlignment(std::max(copy->getAlign(), call.getParamAlign(position).valueOrOne()));
    builder.SetInsertPoint(&call);
    builder.CreateLifetimeStart(copy);
    builder.CreateMemCpy(copy, copy->getAlign(), flatten(call.getArgOperand(position), call),
                         Align(), call.getModule()->getDataLayout().getTypeAllocSize(type));
    call.setArgOperand(position, copy);
    call.setTailCall(false);
    IRBuilder<>(call.getNextNode()).CreateLifetimeEnd(copy);
  }

  /// The same address, computed without a cast to the stack, for use at `place`.
  Value *flatten(Value *pointer, Instruction &place) {
    IRBuilder<> builder(&place);
    if (auto *cast = dyn_cast<AddrSpaceCastOperator>(pointer))
      return builder.CreateAddrSpaceCast(cast->getPointerOperand(), builder.getPtrTy());
    if (auto *part = dyn_cast<GEPOperator>(pointer))
      return builder.CreateGEP(part->getSourceElementType(),
                               flatten(part->getPointerOperand(), place),
                               SmallVector<Value *>(part->indices()));
    if (auto *choice = dyn_cast<SelectInst>(pointer)) {
      Value *ifTrue = flatten(choice->getTrueValue(), place);
      return builder.CreateSelect(choice->getCondition(), ifTrue,
                                  flatten(choice->getFalseValue(), place));
    }
    if (auto *phi = dyn_cast<PHINode>(pointer))
      return flattenPhi(*phi);
    return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy());
  }

  PHINode *flattenPhi(PHINode &phi) {
    if (PHINode *known = flatPhis.lookup(&phi))
      return known;
    IRBuilder<> builder(&phi);
    PHINode *flat = flatPhis[&phi] = builder.CreatePHI(builder.getPtrTy(), phi.getNumOperands());
    for (auto [value, block] : zip(phi.incoming_values(), phi.blocks()))
      flat->addIncoming(flat->getBasicBlockIndex(block) >= 0
                            ? flat->getIncomingValueForBlock(block)
                            : flatten(value, *block->getTerminator()),
                        block);
    return flat;
  }

  DenseMap<const PHINode *, PHINode *> flatPhis;
};

} // namespace

Outcome repairByValueArguments(Module &slice) {
  SmallVector<Use *> pointers;
  for (Function &function : slice)
    for (Instruction &instruction : instructions(function))
      if (isa<LoadInst, CallBase>(instruction))
        for (Use &operand : instruction.operands())
          if (mayBeMiscast(operand))
            pointers.push_back(&operand);
  ArgumentRepairer repairer;
  for (Use *pointer : pointers)
    repairer.repair(*cast<Instruction>(pointer->getUser()), *pointer);
  return Outcome::appliedIf(!pointers.empty());
}

} // namespace offlink::workarounds
