#include "device/cut/LocationTexts.h"

#include "common/abi/OpenMP.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool holdsLocation(const GlobalVariable &text, const Constant &size) {
  const auto *bytes =
      text.hasLocalLinkage() ? dyn_cast<ConstantDataArray>(text.getInitializer()) : nullptr;
  return bytes && bytes->isCString() && bytes->getAsCString().starts_with(";") &&
         bytes->getAsCString().ends_with(";;") && isa<ConstantInt>(size) &&
         cast<ConstantInt>(size).equalsInt(bytes->getAsCString().size());
}

} // namespace

void dropLocationTexts(Module &piece) {
  SmallSetVector<GlobalVariable *, 8> texts;
  for (GlobalVariable &location : piece.globals()) {
    auto *fields = location.hasLocalLinkage() && location.isConstant()
                       ? dyn_cast<ConstantStruct>(location.getInitializer())
                       : nullptr;
    if (!fields || fields->getNumOperands() != openmp::locationText + 1)
      continue;
    auto *text =
        dyn_cast<GlobalVariable>(fields->getOperand(openmp::locationText)->stripPointerCasts());
    if (!text || !holdsLocation(*text, *fields->getOperand(openmp::locationTextSize)))
      continue;
    SmallVector<Constant *> values;
    for (Value *value : fields->operand_values())
      values.push_back(cast<Constant>(value));
    for (unsigned field : {openmp::locationTextSize, openmp::locationText})
      values[field] = Constant::getNullValue(values[field]->getType());
    location.setInitializer(ConstantStruct::get(fields->getType(), values));
    texts.insert(text);
  }
  for (GlobalVariable *text : texts) {
    text->removeDeadConstantUsers();
    if (text->use_empty())
      text->eraseFromParent();
  }
}

} // namespace offlink::device
