// LLVM 19 lets no plugin add a pass to the code generator. But that makes its machine passes
// through a registry, whose constructors can be replaced. So a pass is replaced by the workaround
// that goes before it, which on joining the pipeline brings in the real pass, and what goes after.
#include "plugin/CodeGenerator.h"

#include "common/LlvmFlags.h"
#include "workarounds/Table.h"
#include "workarounds/backend/EveryBackEnd.h"

#include "llvm/IR/LegacyPassManagers.h"
#include "llvm/PassInfo.h"

using namespace llvm;
using namespace offlink::workarounds;

namespace offlink::plugin {
namespace {

class Escort final : public MachineStep {
public:
  Escort(const MachineRepair &repair, PassInfo::NormalCtor_t makeRealPass)
      : MachineStep([&repair](MachineFunction &function) { repair.runBefore(function); }),
        repair(repair), makeRealPass(makeRealPass) {}

  void assignPassManager(PMStack &managers, PassManagerType type) override {
    MachineStep::assignPassManager(managers, type);
    PMTopLevelManager &pipeline = *managers.top()->getTopLevelManager();
    pipeline.schedulePass(makeRealPass());
    if (repair.after)
      pipeline.schedulePass(new MachineStep(repair.after));
  }

private:
  const MachineRepair &repair;
  PassInfo::NormalCtor_t makeRealPass;
};

/// A constructor in the registry has no state, so each row needs a function of its own.
template <size_t Row = 0> void replaceConstructors(const Selection &selection) {
  if (const MachineRepair &repair = machineRepairs()[Row]; selection.has(repair.id)) {
    auto *pass = const_cast<PassInfo *>(Pass::lookupPassInfo(repair.pass));
    static const PassInfo::NormalCtor_t makeRealPass = pass->getNormalCtor();
    pass->setNormalCtor([]() -> Pass * { return new Escort(machineRepairs()[Row], makeRealPass); });
  }
  if constexpr (Row + 1 < machineRepairCount)
    replaceConstructors<Row + 1>(selection);
}

} // namespace

Error repairCodeGenerator(const Selection &selection, const Module &module) {
  if (Error error = checkMachinePasses(selection))
    return error;
  replaceConstructors(selection);
  return selection.has(Id::BranchEnds) && needsSeparateBranchEnds(module)
             ? setFlag(mergesBranchEnds, false).takeError()
             : Error::success();
}

} // namespace offlink::plugin
