// This is a points-to analysis that ignores the order of instructions. Each value has the set of
// local objects that it may point into, with the offset where that is one constant. So has each
// range of bytes in an object. Integers and aggregates have such sets too, as pointers travel in
// them.
//
// All other memory is one object, `outside`. An object escapes once its address is stored there, or
// goes anywhere that the analysis cannot follow. Any region may write an object that has escaped,
// and all that it points to escapes too.
//
// A function is analysed once for the main thread and once for regions, so that a helper which both
// call does not mix their objects.

#include "workarounds/clang/RegionAccess.h"

#include "common/ir/Accesses.h"
#include "common/ir/Calls.h"
#include "common/ir/OpenMPCalls.h"
#include "common/ir/OpenMPKernel.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

#include <map>

using namespace llvm;

namespace offlink::workarounds {
namespace {

using openmp::EntryPoint;

enum class Side : uint8_t { MainThread, Region };
/// A value or function, as one side sees it.
using Seen = PointerIntPair<Value *, 1, Side>;

using ObjectId = unsigned;
constexpr ObjectId outside = 0;
/// Nothing stands for any offset, or for any length.
using Bytes = std::optional<int64_t>;

class Pointees {
public:
  Pointees() = default;
  explicit Pointees(ObjectId object) { offsets[object] = 0; }

  /// Returns whether that was news.
  bool add(const Pointees &others) {
    bool isNews = false;
    for (auto [object, offset] : others) {
      auto [known, isNew] = offsets.insert({object, offset});
      isNews |= isNew || (known->second && known->second != offset);
      if (known->second != offset)
        known->second.reset();
    }
    return isNews;
  }

  Pointees movedBy(Bytes distance) const {
    Pointees moved = *this;
    for (Bytes &offset : make_second_range(moved.offsets))
      offset = offset && distance && isInt<32>(*offset) && isInt<32>(*distance)
                   ? Bytes(*offset + *distance)
                   : std::nullopt;
    return moved;
  }

  using Map = SmallMapVector<ObjectId, Bytes, 2>;
  Map::const_iterator begin() const { return offsets.begin(); }
  Map::const_iterator end() const { return offsets.end(); }
  size_t size() const { return offsets.size(); }

private:
  Map offsets;
};

struct Range {
  int64_t begin = INT64_MIN, end = INT64_MAX;

  static Range of(Bytes offset, Bytes length) {
    return offset ? Range{*offset, length && isUInt<32>(*length) ? *offset + *length : INT64_MAX}
                  : Range();
  }
  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  auto operator<=>(const Range &) const = default;
};

struct Object {
  Seen definition;
  bool hasEscaped = false, isReadByRegion = false, isWrittenByRegion = false;
  std::map<Range, Pointees> contents;
};

class Analysis {
public:
  Analysis(Module &slice, const OpenMPCalls &calls)
      : layout(slice.getDataLayout()), indirectCallees(calls.indirectCallees()) {
    objects.push_back({.hasEscaped = true});
    for (Function &kernel : make_filter_range(slice, isGenericKernel))
      enterFromOutside(kernel);
    do {
      hasChanged = false;
      for (size_t next = 0; next < functions.size(); ++next) {
        side = functions[next].getInt();
        for (Instruction &instruction : instructions(cast<Function>(functions[next].getPointer())))
          visit(instruction);
      }
      for (Object &object : objects)
        if (object.hasEscaped)
          for (const Pointees &content : make_second_range(object.contents))
            escape(content);
    } while (hasChanged);
  }

  ArrayRef<Object> localObjects() const { return ArrayRef(objects).drop_front(); }

private:
  /// Past this many objects in one set, they all escape. That bounds the time.
  static constexpr size_t mostPointees = 64;

  void include(Pointees &set, const Pointees &more) {
    if (set.size() < mostPointees) {
      hasChanged |= set.add(more);
      return;
    }
    escape(set);
    escape(more);
    hasChanged |= set.add(Pointees(outside));
  }

  void escape(const Pointees &addresses) {
    for (ObjectId object : make_first_range(addresses))
      hasChanged |= !std::exchange(objects[object].hasEscaped, true);
  }

  /// Any number may become a pointer to the outside, so the sets of numbers do not record that.
  Pointees pointeesOf(Value *value) const {
    Pointees found = values.lookup({value, side});
    if (!isa<ConstantData>(value) && (isa<Constant>(value) || !value->getType()->isPointerTy()))
      found.add(Pointees(outside));
    return found;
  }

  void assign(Value &value, Side seenBy, const Pointees &pointees) {
    if (value.getType()->isPointerTy() ||
        any_of(make_first_range(pointees), [](ObjectId each) { return each != outside; }))
      include(values[{&value, seenBy}], pointees);
  }

  Pointees objectOf(Value &definition) {
    auto [known, isNew] = objectIds.try_emplace({&definition, side}, objects.size());
    if (isNew)
      objects.push_back({known->first});
    return Pointees(known->second);
  }

  Pointees contentsAt(const Pointees &addresses, Bytes length) const {
    Pointees found;
    for (auto [object, offset] : addresses) {
      if (objects[object].hasEscaped)
        found.add(Pointees(outside));
      for (const auto &[range, content] : objects[object].contents)
        if (range.overlaps(Range::of(offset, length)))
          found.add(content);
    }
    return found;
  }

  Pointees load(const Pointees &addresses, Bytes length) {
    for (ObjectId object : make_first_range(addresses))
      objects[object].isReadByRegion |= side == Side::Region;
    return contentsAt(addresses, length);
  }

  void store(const Pointees &addresses, Bytes length, const Pointees &value) {
    for (auto [object, offset] : addresses) {
      objects[object].isWrittenByRegion |= side == Side::Region;
      if (objects[object].hasEscaped)
        escape(value);
      else
        include(objects[object].contents[Range::of(offset, length)], value);
    }
  }

  /// A short copy goes word by word, which keeps the members of a view or a closure apart.
  void copy(const Pointees &to, const Pointees &from, Bytes length) {
    constexpr int64_t word = 8, longest = 64 * word;
    if (!length || *length < 0 || *length > longest)
      return store(to, length, load(from, length));
    for (int64_t offset = 0; offset < *length; offset += word) {
      int64_t part = std::min(word, *length - offset);
      store(to.movedBy(offset), part, load(from.movedBy(offset), part));
    }
  }

  Bytes sizeOf(const Value &value) const {
    return layout.getTypeStoreSize(value.getType()).getFixedValue();
  }

  Pointees anywhereIn(iterator_range<Use *> operands) const {
    Pointees all(outside);
    for (Value *operand : operands)
      if (!isa<BasicBlock, MetadataAsValue>(operand))
        all.add(pointeesOf(operand));
    return all.movedBy(std::nullopt);
  }

  void visit(Instruction &instruction) {
    if (auto *write = dyn_cast<StoreInst>(&instruction))
      store(pointeesOf(write->getPointerOperand()), sizeOf(*write->getValueOperand()),
            pointeesOf(write->getValueOperand()));
    else if (isa<ReturnInst>(instruction) && instruction.getNumOperands() != 0)
      include(results[{instruction.getFunction(), side}], pointeesOf(instruction.getOperand(0)));
    else if (!instruction.isTerminator() || isa<CallBase>(instruction))
      assign(instruction, side, evaluate(instruction));
  }

  Pointees evaluate(Instruction &instruction) {
    if (isa<AllocaInst>(instruction) || isCallOf(instruction, openmp::allocateShared))
      return objectOf(instruction);
    if (auto *call = dyn_cast<CallBase>(&instruction))
      return evaluateCall(*call);
    if (isa<LoadInst>(instruction))
      return load(pointeesOf(instruction.getOperand(0)), sizeOf(instruction));
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      Pointees addresses = pointeesOf(instruction.getOperand(0));
      Pointees all = load(addresses, sizeOf(instruction)).movedBy(std::nullopt);
      all.add(anywhereIn(drop_begin(instruction.operands())));
      store(addresses, sizeOf(instruction), all);
      return all;
    }
    if (auto *member = dyn_cast<GetElementPtrInst>(&instruction);
        member && !isa<ConstantData>(member->getPointerOperand())) {
      APInt offset(layout.getIndexSizeInBits(member->getAddressSpace()), 0);
      return pointeesOf(member->getPointerOperand())
          .movedBy(member->accumulateConstantOffset(layout, offset) ? Bytes(offset.getSExtValue())
                                                                    : std::nullopt);
    }
    if (isa<CmpInst>(instruction))
      return {};
    // These pass an operand on unchanged.
    if (!isa<PHINode, SelectInst, FreezeInst, AddrSpaceCastInst, InsertValueInst, ExtractValueInst>(
            instruction))
      return anywhereIn(instruction.operands());
    Pointees all;
    for (Value *operand : drop_begin(instruction.operands(), isa<SelectInst>(instruction)))
      all.add(pointeesOf(operand));
    return all;
  }

  Pointees evaluateCall(CallBase &call) {
    if (call.isLifetimeStartOrEnd() || call.isDebugOrPseudoInst() || isa<AssumeInst>(call) ||
        isCallOf(call, openmp::freeShared))
      return {};
    if (auto *fill = dyn_cast<MemIntrinsic>(&call)) {
      const auto *constant = dyn_cast<ConstantInt>(fill->getLength());
      Bytes length = constant ? Bytes(constant->getSExtValue()) : std::nullopt;
      if (isa<MemTransferInst>(fill))
        copy(pointeesOf(fill->getRawDest()), pointeesOf(fill->getArgOperand(1)), length);
      else
        store(pointeesOf(fill->getRawDest()), length, {});
      return {};
    }
    Function *callee = call.getCalledFunction();
    if (const EntryPoint *entry =
            callee && isMarkedAsRuntime(*callee) ? EntryPoint::find(callee->getName()) : nullptr) {
      if (entry->is(EntryPoint::Forks))
        visitFork(call);
      else
        visitRuntimeCall(call, *entry);
      return Pointees(outside);
    }
    if (!callee || callee->isDeclaration())
      return evaluateUnknownCall(call);
    for (Use &argument : call.args())
      if (argument.getOperandNo() < callee->arg_size())
        pass(*callee->getArg(argument.getOperandNo()), pointeesOf(argument));
      else
        escape(pointeesOf(argument));
    enter(*callee, side);
    return results.lookup({callee, side});
  }

  void pass(Argument &parameter, Pointees argument) {
    if (parameter.hasByValAttr()) {
      Pointees own = objectOf(parameter);
      copy(own, argument, parameter.getPassPointeeByValueCopySize(layout));
      argument = own;
    }
    assign(parameter, side, argument);
  }

  void enter(Function &function, Side seenBy) {
    if (!function.isDeclaration())
      hasChanged |= functions.insert({&function, seenBy});
  }

  void enterFromOutside(Function &function) {
    for (Argument &parameter : function.args())
      pass(parameter, Pointees(outside));
    enter(function, side);
  }

  /// The runtime hands each entry of the list to the region.
  void visitFork(CallBase &fork) {
    Pointees list = pointeesOf(fork.getArgOperand(openmp::forkCaptures));
    auto *region = dyn_cast<Function>(fork.getArgOperand(openmp::forkRegion));
    if (!region || region->isDeclaration())
      return escape(contentsAt(list.movedBy(std::nullopt), std::nullopt));
    for (Argument &parameter : region->args()) {
      int64_t entry = int64_t{parameter.getArgNo()} - openmp::firstCapturedParameter,
              word = layout.getPointerSize();
      assign(parameter, Side::Region,
             entry < 0 ? Pointees(outside) : load(list.movedBy(entry * word), word));
    }
    enter(*region, Side::Region);
  }

  /// It keeps no address, but may write through its arguments, and pass them to its callbacks.
  void visitRuntimeCall(CallBase &call, const EntryPoint &entry) {
    Pointees arguments = anywhereIn(call.args());
    store(arguments, std::nullopt, Pointees(outside));
    // Only values go from one team to another.
    if (entry.is(EntryPoint::ReducesOverTeams))
      arguments = Pointees(outside);
    for (Use &argument : call.args()) {
      if (!entry.takesCallback(argument.getOperandNo()) || isa<ConstantData>(argument))
        continue;
      auto *callback = dyn_cast<Function>(argument);
      if (!callback || callback->isDeclaration()) {
        escape(arguments);
        continue;
      }
      for (Argument &parameter : callback->args())
        pass(parameter, arguments);
      enter(*callback, side);
    }
  }

  Pointees evaluateUnknownCall(CallBase &call) {
    // What a region calls through a pointer can reach only objects that have escaped.
    if (side == Side::MainThread && call.isIndirectCall())
      for (Function *callee : std::exchange(indirectCallees, {}))
        enterFromOutside(*callee);
    Pointees reached = anywhereIn(call.args());
    if (call.doesNotAccessMemory())
      return reached;
    if (call.onlyReadsMemory()) {
      while (reached.add(load(reached, std::nullopt).movedBy(std::nullopt)))
        continue;
      return reached;
    }
    for (Use &argument : call.args()) {
      Pointees addresses = anywhereIn({&argument, &argument + 1});
      if (!argument->getType()->isPointerTy() || !call.doesNotCapture(argument.getOperandNo()))
        escape(addresses);
      escape(load(addresses, std::nullopt));
      if (!call.onlyReadsMemory(argument.getOperandNo()))
        store(addresses, std::nullopt, Pointees(outside));
    }
    return Pointees(outside);
  }

  const DataLayout &layout;
  /// Those that the main thread has not entered yet.
  SmallVector<Function *> indirectCallees;
  SetVector<Seen> functions;
  DenseMap<Seen, Pointees> values, results;
  DenseMap<Seen, ObjectId> objectIds;
  std::vector<Object> objects;
  /// That of the function which is being visited.
  Side side = Side::MainThread;
  bool hasChanged = false;
};

/// The temporary of a parameter lives only for its call. Such an address has the stack's type.
bool isParameterOfQuietCall(Value &local, const OpenMPCalls &calls,
                            const DenseSet<const Function *> &forking) {
  return any_of(findUsesOfAddress(local), [&](const Use *use) {
    const auto *call = dyn_cast<CallInst>(use->getUser());
    return call && call->isIndirectCall() &&
           use->get()->getType()->getPointerAddressSpace() == AMDGPUAS::PRIVATE_ADDRESS &&
           call->isArgOperand(use) && !call->getParamStructRetType(use->getOperandNo()) &&
           !call->isByValArgument(use->getOperandNo()) &&
           !call->getAttributes().getParamByRefType(use->getOperandNo()) &&
           none_of(calls.indirectCallees(), [&](const Function *callee) {
             return callee->getFunctionType() == call->getFunctionType() &&
                    forking.contains(callee);
           });
  });
}

} // namespace

MapVector<Value *, RegionAccess> findRegionAccesses(Module &slice) {
  MapVector<Value *, RegionAccess> accesses;
  if (none_of(slice, isGenericKernel))
    return accesses;
  OpenMPCalls calls(slice);
  DenseSet<const Function *> forking = calls.forkingFunctions();
  if (forking.empty())
    return accesses;
  Analysis analysis(slice, calls);
  for (const Object &object : analysis.localObjects()) {
    Value *local = object.definition.getPointer();
    const Function *owner = isa<Argument>(local) ? cast<Argument>(local)->getParent()
                                                 : cast<Instruction>(local)->getFunction();
    // An object is gone once its function returns, so only a region that this starts can use it.
    if (object.definition.getInt() == Side::Region || isa<CallInst>(local) ||
        !forking.contains(owner) || isMarkedAsRuntime(*owner))
      continue;
    if ((object.hasEscaped && !isParameterOfQuietCall(*local, calls, forking)) ||
        object.isWrittenByRegion)
      accesses[local] = RegionAccess::MayWrite;
    else if (object.isReadByRegion)
      accesses[local] = RegionAccess::Reads;
  }
  return accesses;
}

} // namespace offlink::workarounds
