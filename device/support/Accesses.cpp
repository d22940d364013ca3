#include "device/support/Accesses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool collectAccesses(Value &address, const DataLayout &layout, std::vector<Access> &accesses) {
  for (User *user : address.users()) {
    if (isa<GEPOperator, AddrSpaceCastOperator>(user)) {
      if (!collectAccesses(*user, layout, accesses))
        return false;
      continue;
    }
    auto *instruction = dyn_cast<Instruction>(user);
    int64_t offset = 0;
    if (!isa<LoadInst, StoreInst>(user) || instruction->isAtomic() || instruction->isVolatile() ||
        (isa<StoreInst>(user) && user->getOperand(0) == &address) ||
        !isa<GlobalVariable>(GetPointerBaseWithConstantOffset(&address, offset, layout)))
      return false;
    int64_t bytes = layout.getTypeStoreSize(getLoadStoreType(instruction));
    accesses.push_back({instruction, offset, offset + bytes});
  }
  return true;
}

} // namespace

std::optional<std::vector<Access>> findAccesses(GlobalVariable &variable) {
  variable.removeDeadConstantUsers();
  std::vector<Access> accesses;
  if (!collectAccesses(variable, variable.getParent()->getDataLayout(), accesses))
    return std::nullopt;
  return accesses;
}

} // namespace offlink::device
