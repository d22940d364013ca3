#include "common/ir/Accesses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink {
namespace {

SmallVector<Use *> findUses(Value &address, bool throughLocals) {
  SmallVector<Use *> uses;
  SetVector<Value *> aliases;
  aliases.insert(&address);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (Use &use : aliases[next]->uses()) {
      if (isa<GEPOperator, AddrSpaceCastOperator>(use.getUser())) {
        aliases.insert(use.getUser());
        continue;
      }
      uses.push_back(&use);
      Value *place = throughLocals && storesAddress(use) ? use.getUser()->getOperand(1) : nullptr;
      if (place && isa<AllocaInst>(place->stripPointerCasts()))
        for (User *reader : place->users())
          if (isa<LoadInst>(reader))
            aliases.insert(reader);
    }
  return uses;
}

} // namespace

SmallVector<Use *> findUsesOfAddress(Value &address) {
  return findUses(address, /*throughLocals=*/false);
}

SmallVector<Use *> findUsesThroughLocals(Value &address) {
  return findUses(address, /*throughLocals=*/true);
}

bool storesAddress(const Use &use) {
  return isa<StoreInst>(use.getUser()) && use.getOperandNo() == 0;
}

bool isDynamicLds(const GlobalVariable &variable) {
  return variable.getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS &&
         (variable.isDeclaration() || variable.getValueType()->isEmptyTy());
}

std::optional<std::vector<Access>> findAccesses(GlobalVariable &variable) {
  variable.removeDeadConstantUsers();
  const DataLayout &layout = variable.getParent()->getDataLayout();
  std::vector<Access> accesses;
  for (Use *use : findUsesOfAddress(variable)) {
    auto *access = dyn_cast<Instruction>(use->getUser());
    int64_t offset = 0;
    if (!isa_and_nonnull<LoadInst, StoreInst>(access) || access->isAtomic() ||
        access->isVolatile() || storesAddress(*use) ||
        !isa<GlobalVariable>(GetPointerBaseWithConstantOffset(use->get(), offset, layout)))
      return std::nullopt;
    int64_t bytes = layout.getTypeStoreSize(getLoadStoreType(access));
    accesses.push_back({access, offset, offset + bytes});
  }
  return accesses;
}

} // namespace offlink
