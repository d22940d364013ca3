// Clang passes and returns a small union in registers, as a value of one member's type. The bytes
// in that member's padding are lost, although another member may be using them.
//
// Here those bytes travel too: as further parameters, and as further members of the result. They
// come after all others, which keep their registers. So code that was compiled without this can
// still call, and be called by, code that was compiled with it, and loses no more than before.
//
// This runs on clang's own IR, where each such value is loaded from memory just before it is passed
// or returned, and stored, whole or by members, just after it arrives.

#include "workarounds/clang/Repairs.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// Bytes of a union that a value of its type lacks.
struct Gap {
  uint64_t offset;
  IntegerType *type;
};
using Gaps = SmallVector<Gap>;
/// With a gap's offset, the value of its bytes.
using Fillings = SmallVector<std::pair<uint64_t, Value *>>;

bool isUnion(const Type *type) {
  const auto *structure = dyn_cast<StructType>(type);
  return structure && structure->hasName() && structure->getName().starts_with("union.");
}

class Repairer {
public:
  explicit Repairer(Module &module) : module(module), layout(module.getDataLayout()) {
    // An argument that is a union is passed as its one member, so its type does not show it.
    for (StructType *type : module.getIdentifiedStructTypes())
      if (isUnion(type) && type->getNumElements() > 0)
        unionMembers.insert(type->getElementType(0));
  }

  bool run() {
    if (unionMembers.empty())
      return false;
    SmallVector<CallInst *> calls;
    SmallVector<Function *> functions;
    for (Function &function : module) {
      if (!function.isIntrinsic() && widened(function.getFunctionType()) &&
          function.getCallingConv() != CallingConv::AMDGPU_KERNEL)
        functions.push_back(&function);
      for (Instruction &instruction : instructions(function))
        if (auto *call = dyn_cast<CallInst>(&instruction); call && !call->isInlineAsm() &&
                                                           !isa<IntrinsicInst>(call) &&
                                                           widened(call->getFunctionType()))
          calls.push_back(call);
    }
    SmallVector<Function *> widenedFunctions;
    for (Function *function : functions)
      widenedFunctions.push_back(receiveArguments(*function));
    for (CallInst *call : calls)
      widenCall(*call);
    for (Function *function : widenedFunctions)
      widenReturns(*function);
    return !calls.empty() || !functions.empty();
  }

private:
  void addGaps(Gaps &gaps, uint64_t from, uint64_t to) const {
    while (from < to) {
      uint64_t bytes = bit_floor(std::min<uint64_t>(to - from, 4));
      gaps.push_back({from, IntegerType::get(module.getContext(), 8 * bytes)});
      from += bytes;
    }
  }

  void findGaps(Gaps &gaps, Type *type, uint64_t start, bool inUnion) const {
    inUnion |= isUnion(type);
    uint64_t end = start;
    auto visit = [&](Type *member, uint64_t offset) {
      if (inUnion)
        addGaps(gaps, end, start + offset);
      findGaps(gaps, member, start + offset, inUnion);
      end = start + offset + layout.getTypeAllocSize(member);
    };
    if (auto *structure = dyn_cast<StructType>(type))
      for (auto [index, member] : enumerate(structure->elements()))
        visit(member, layout.getStructLayout(structure)->getElementOffset(index));
    else if (auto *array = dyn_cast<ArrayType>(type))
      for (uint64_t index = 0; index < array->getNumElements(); ++index)
        visit(array->getElementType(), index * layout.getTypeAllocSize(array->getElementType()));
    else
      end += layout.getTypeStoreSize(type);
    if (inUnion)
      addGaps(gaps, end, start + layout.getTypeAllocSize(type));
  }

  Gaps gapsOf(Type *type, bool isArgument) const {
    Gaps gaps;
    if (type->isAggregateType())
      findGaps(gaps, type, 0, isArgument && unionMembers.contains(type));
    return gaps;
  }

  /// Null if nothing is lost, or if further parameters would displace variable arguments.
  FunctionType *widened(FunctionType *type) const {
    SmallVector<Type *> parameters(type->params()), results = {type->getReturnType()};
    for (Type *parameter : type->params())
      for (Gap gap : type->isVarArg() ? Gaps() : gapsOf(parameter, /*isArgument=*/true))
        parameters.push_back(gap.type);
    for (Gap gap : gapsOf(type->getReturnType(), /*isArgument=*/false))
      results.push_back(gap.type);
    Type *result = results.size() == 1 ? results[0] : StructType::get(type->getContext(), results);
    FunctionType *wide = FunctionType::get(result, parameters, type->isVarArg());
    return wide == type ? nullptr : wide;
  }

  /// Puts the bytes beside `value` wherever that is stored.
  void deliver(Value *value, const Fillings &fillings) {
    if (fillings.empty())
      return;
    arrived[value] = fillings;
    for (User *user : value->users())
      if (auto *store = dyn_cast<StoreInst>(user)) {
        IRBuilder<> builder(store->getNextNode());
        for (auto [offset, bytes] : fillings)
          builder.CreateAlignedStore(
              bytes,
              builder.CreateConstGEP1_64(builder.getInt8Ty(), store->getPointerOperand(), offset),
              commonAlignment(store->getAlign(), offset), store->isVolatile());
      } else if (auto *member = dyn_cast<ExtractValueInst>(user)) {
        deliver(member, fillingsFor(*member, fillings));
      }
  }

  /// A gap goes with the member before it.
  Fillings fillingsFor(const ExtractValueInst &member, Fillings fillings) const {
    Type *type = member.getAggregateOperand()->getType();
    for (unsigned index : member.indices()) {
      auto startOf = [&](unsigned index) -> uint64_t {
        auto *structure = dyn_cast<StructType>(type);
        if (!structure)
          return index * layout.getTypeAllocSize(type->getArrayElementType());
        return index < structure->getNumElements()
                   ? layout.getStructLayout(structure)->getElementOffset(index)
                   : UINT64_MAX;
      };
      uint64_t start = startOf(index), end = startOf(index + 1);
      erase_if(fillings,
               [&](auto filling) { return filling.first < start || filling.first >= end; });
      for (auto &filling : fillings)
        filling.first -= start;
      type = ExtractValueInst::getIndexedType(type, index);
    }
    return fillings;
  }

  /// The bytes beside `value`, where it came from.
  Value *fetch(Value *value, Gap gap) const {
    if (auto *load = dyn_cast<LoadInst>(value)) {
      IRBuilder<> builder(load);
      return builder.CreateAlignedLoad(
          gap.type,
          builder.CreateConstGEP1_64(builder.getInt8Ty(), load->getPointerOperand(), gap.offset),
          commonAlignment(load->getAlign(), gap.offset), load->isVolatile());
    }
    for (auto [offset, bytes] : arrived.lookup(value))
      if (offset == gap.offset && bytes->getType() == gap.type)
        return bytes;
    return Constant::getNullValue(gap.type);
  }

  /// What holds for the old result need not hold for a structure.
  static AttributeList attributesFor(AttributeList attributes, Type *oldResult, Type *newResult) {
    return oldResult == newResult ? attributes
                                  : attributes.removeAttributesAtIndex(oldResult->getContext(),
                                                                       AttributeList::ReturnIndex);
  }

  Function *receiveArguments(Function &old) {
    Function *wide =
        Function::Create(widened(old.getFunctionType()), old.getLinkage(), old.getAddressSpace());
    module.getFunctionList().insert(old.getIterator(), wide);
    wide->copyAttributesFrom(&old);
    wide->setAttributes(
        attributesFor(old.getAttributes(), old.getReturnType(), wide->getReturnType()));
    wide->setComdat(old.getComdat());
    wide->copyMetadata(&old, 0);
    wide->takeName(&old);
    wide->splice(wide->begin(), &old);
    Argument *further = wide->arg_begin() + old.arg_size();
    for (auto [from, to] : zip(old.args(), wide->args())) {
      from.replaceAllUsesWith(&to);
      to.takeName(&from);
      Fillings fillings;
      for (Gap gap : old.isVarArg() ? Gaps() : gapsOf(to.getType(), /*isArgument=*/true))
        fillings.emplace_back(gap.offset, further++);
      deliver(&to, fillings);
    }
    old.replaceAllUsesWith(wide);
    old.eraseFromParent();
    return wide;
  }

  void widenCall(CallInst &old) {
    FunctionType *type = widened(old.getFunctionType());
    SmallVector<Value *> arguments(old.args());
    for (Value *argument : old.args())
      for (Gap gap : type->isVarArg() ? Gaps() : gapsOf(argument->getType(), /*isArgument=*/true))
        arguments.push_back(fetch(argument, gap));
    IRBuilder<> builder(&old);
    SmallVector<OperandBundleDef> bundles;
    old.getOperandBundlesAsDefs(bundles);
    CallInst *wide = builder.CreateCall(type, old.getCalledOperand(), arguments, bundles);
    wide->setCallingConv(old.getCallingConv());
    wide->setAttributes(attributesFor(old.getAttributes(), old.getType(), wide->getType()));
    wide->copyMetadata(old);
    Fillings fillings;
    for (Gap gap : gapsOf(old.getType(), /*isArgument=*/false))
      fillings.emplace_back(gap.offset, builder.CreateExtractValue(wide, fillings.size() + 1));
    Value *result = fillings.empty() ? wide : builder.CreateExtractValue(wide, 0);
    old.replaceAllUsesWith(result);
    old.eraseFromParent();
    deliver(result, fillings);
  }

  void widenReturns(Function &function) const {
    for (BasicBlock &block : function) {
      auto *exit = dyn_cast<ReturnInst>(block.getTerminator());
      Value *old = exit ? exit->getReturnValue() : nullptr;
      if (!old || old->getType() == function.getReturnType())
        continue;
      IRBuilder<> builder(exit);
      Value *result = builder.CreateInsertValue(PoisonValue::get(function.getReturnType()), old, 0);
      for (auto [index, gap] : enumerate(gapsOf(old->getType(), /*isArgument=*/false)))
        result = builder.CreateInsertValue(result, fetch(old, gap), index + 1);
      exit->setOperand(0, result);
    }
  }

  Module &module;
  const DataLayout &layout;
  SmallPtrSet<Type *, 8> unionMembers;
  /// For the parameters and results that a thunk passes straight on.
  DenseMap<Value *, Fillings> arrived;
};

} // namespace

Outcome passUnionsWhole(Module &module) {
  // The plugin may be loaded twice, or be given its own output.
  constexpr StringLiteral mark = "offlink.unions-are-whole";
  if (module.getNamedMetadata(mark) || !Repairer(module).run())
    return {};
  module.getOrInsertNamedMetadata(mark)->addOperand(MDNode::get(module.getContext(), {}));
  return {Outcome::Applied};
}

} // namespace offlink::workarounds
