// Within a module, the AMDGPU back end compiles callees first and lets each caller keep values in
// the registers that they turn out to leave alone. Slices are compiled callees first as well, so
// the same register masks are handed from one job to the next.

#include "device/compile/CodeGen.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "device/compile/Interfaces.h"
#include "device/compile/Registers.h"
#include "workarounds/Stages.h"
#include "workarounds/backend/EveryBackEnd.h"

#include "llvm/Analysis/CallGraphSCCPass.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/PseudoSourceValue.h"
#include "llvm/CodeGen/RegisterUsageInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/PassInfo.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offlink::device {
namespace {

using RegisterUsagePass = OFFLINK_REGISTER_USAGE_PASS;
using workarounds::MachineStep;
using Observer = std::function<void(MachineFunction &)>;

/// Runs after the back end's own passes over IR.
class RepairPass final : public ModulePass {
public:
  explicit RepairPass(const workarounds::Selection &selection)
      : ModulePass(id), selection(selection) {}

  bool runOnModule(Module &slice) override {
    if (Error error = workarounds::repairBeforeInstructionSelection(selection, slice))
      slice.getContext().emitError(toString(std::move(error)));
    return true;
  }

private:
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): only its address is used.
  static inline char id = 0;
  const workarounds::Selection &selection;
};

/// Adds passes where LLVM has no hook: before the first function is compiled, around the passes
/// that have workarounds, and after each function.
class ObservedPassManager final : public legacy::PassManager {
public:
  explicit ObservedPassManager(const workarounds::Selection &selection) : selection(selection) {}

  void add(Pass *pass) override {
    if (!observe)
      return legacy::PassManager::add(pass);
    if (pass->getPassID() == &DummyCGSCCPass::ID) {
      legacy::PassManager::add(new RepairPass(selection));
      repairsCallGraph = true;
    }
    if (pass->getPassName() == "Free MachineFunction")
      legacy::PassManager::add(new MachineStep(std::exchange(observe, nullptr)));
    // Adding a pass may delete it.
    const workarounds::MachineRepair *repair = repairFor(*pass);
    if (repair)
      legacy::PassManager::add(
          new MachineStep([repair](MachineFunction &function) { repair->runBefore(function); }));
    legacy::PassManager::add(pass);
    if (repair && repair->after)
      legacy::PassManager::add(new MachineStep(repair->after));
  }

  Observer observe;
  bool repairsCallGraph = false;

private:
  const workarounds::MachineRepair *repairFor(const Pass &pass) const {
    const PassInfo *info = Pass::lookupPassInfo(pass.getPassID());
    for (const workarounds::MachineRepair &repair : workarounds::machineRepairs())
      if (info && info->getPassArgument() == repair.pass && selection.has(repair.id))
        return &repair;
    return nullptr;
  }

  const workarounds::Selection &selection;
};

FrameContents describeFrame(const MachineFunction &function) {
  const MachineFrameInfo &frame = function.getFrameInfo();
  FrameContents contents;
  for (int slot = 0; slot < frame.getObjectIndexEnd(); ++slot)
    if (!frame.isDeadObjectIndex(slot) && frame.getObjectAllocation(slot))
      contents.variableBytes += frame.getObjectSize(slot);
  SmallDenseSet<int> savesRegister;
  for (const CalleeSavedInfo &saved : frame.getCalleeSavedInfo())
    if (!saved.isSpilledToReg())
      savesRegister.insert(saved.getFrameIdx());
  auto count = [&](const MachineInstr &instruction, const MachineMemOperand &access) {
    auto *slot = dyn_cast_or_null<FixedStackPseudoSourceValue>(access.getPseudoValue());
    if (!slot || !access.isStore() || !frame.isSpillSlotObjectIndex(slot->getFrameIndex()))
      return;
    uint32_t registers = divideCeil(access.getSize().getValue(), sizeof(uint32_t));
    contents.spills += registers;
    if (savesRegister.contains(slot->getFrameIndex()) ||
        instruction.getFlag(MachineInstr::FrameSetup))
      contents.savedRegisters += registers;
  };
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instruction : block.instrs())
      if (!instruction.isBundle())
        for (const MachineMemOperand *access : instruction.memoperands())
          count(instruction, *access);
  return contents;
}

FunctionUsage measure(const MachineFunction &function, RegisterCounter &counter) {
  const MachineFrameInfo &frame = function.getFrameInfo();
  bool realigns = function.getSubtarget().getRegisterInfo()->hasStackRealignment(function);
  FunctionUsage usage{
      .name = function.getName().str(),
      .frameBytes = frame.getStackSize() + (realigns ? frame.getMaxAlign().value() : 0),
      .dynamicFrame = frame.hasVarSizedObjects(),
      .addressTaken = function.getFunction().hasAddressTaken(nullptr, false, true,
                                                             /*IgnoreLLVMUsed=*/true),
      .isKernel = function.getFunction().getCallingConv() == CallingConv::AMDGPU_KERNEL,
      .frameContents = describeFrame(function)};
  for (const MachineBasicBlock &block : function)
    for (const MachineInstr &instruction : block.instrs()) {
      if (instruction.isMetaInstruction())
        continue;
      const GlobalObject *callee = nullptr;
      for (const MachineOperand &operand : instruction.operands())
        if (operand.isReg() && operand.getReg().isPhysical())
          usage.allocated.include(counter.countsFor(operand.getReg()));
        else if (operand.isGlobal())
          callee = operand.getGlobal()->getAliaseeObject();
      if (!instruction.isCall(MachineInstr::IgnoreBundle))
        continue;
      if (callee)
        usage.callees.push_back(callee->getName().str());
      else
        usage.callsIndirectly = true;
    }
  sort(usage.callees);
  usage.callees.erase(llvm::unique(usage.callees), usage.callees.end());
  return usage;
}

/// Runs before the first function is compiled, when the table of register masks exists.
class CalleeMaskPass final : public ModulePass {
public:
  CalleeMaskPass(ArrayRef<Interface> callees, RegisterUsagePass &masks)
      : ModulePass(id), callees(callees), masks(masks) {}

  bool runOnModule(Module &slice) override {
    for (const Interface &callee : callees)
      if (const Function *function = slice.getFunction(callee.name);
          function && function->isDeclaration() && !callee.preservedRegisters.empty())
        release::registerMasksOf(masks).storeUpdateRegUsageInfo(*function,
                                                                callee.preservedRegisters);
    return false;
  }

private:
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): only its address is used.
  static inline char id = 0;
  ArrayRef<Interface> callees;
  RegisterUsagePass &masks;
};

/// Follows the functions of an AMDGPU slice through code generation.
class UsageRecorder {
public:
  UsageRecorder(const Job &job, TargetMachine &machine, JobResult &result)
      : job(job), machine(machine), result(result), counter(machine) {}

  void attach(Module &slice, ObservedPassManager &passes) {
    SmallVector<GlobalValue *> shared;
    for (StringRef name : job.directives.shared) {
      Function *function = slice.getFunction(name);
      interfaceOf[name] = result.interfaces.size();
      result.interfaces.push_back(describeInterface(*function, job.directives.callsEscaped));
      shared.push_back(function);
    }
    for (Function &function : slice) {
      if (function.isDeclaration() && function.hasAddressTaken())
        result.addressedElsewhere.push_back(function.getName().str());
      // Budgets are summed by symbol, and private or unnamed functions would get none.
      if (function.hasPrivateLinkage())
        function.setLinkage(GlobalValue::InternalLinkage);
      if (!function.hasName())
        function.setName("anonymous");
    }
    // The back end computes no mask for a function without uses.
    appendToCompilerUsed(slice, shared);

    auto *masks = new RegisterUsagePass();
    passes.add(masks);
    passes.add(new CalleeMaskPass(job.callees, *masks));
    passes.observe = [this, masks](MachineFunction &function) {
      emitted[function.getName()] = {result.functions.size(), &function.getSubtarget()};
      hasAssembly |= function.hasInlineAsm();
      result.functions.push_back(measure(function, counter));
      if (auto found = interfaceOf.find(function.getName()); found != interfaceOf.end())
        result.interfaces[found->second].preservedRegisters =
            release::registerMasksOf(*masks).getRegUsageInfo(function.getFunction());
    };
  }

  /// Inline assembly may use registers that it does not list.
  Error decodeObject() {
    if (!hasAssembly)
      return Error::success();
    auto decoded = counter.decodeFunctions(
        MemoryBufferRef(result.object, ""), [&](StringRef name) -> const MCSubtargetInfo & {
          const MCSubtargetInfo *subtarget = emitted.lookup(name).second;
          return subtarget ? *subtarget : release::fromMachine(machine.getMCSubtargetInfo());
        });
    if (!decoded)
      return decoded.takeError();
    for (const auto &[name, counts] : *decoded)
      if (auto found = emitted.find(name); found != emitted.end())
        result.functions[found->second.first].decoded = counts;
    return Error::success();
  }

private:
  const Job &job;
  TargetMachine &machine;
  JobResult &result;
  RegisterCounter counter;
  bool hasAssembly = false;
  StringMap<size_t> interfaceOf;
  StringMap<std::pair<size_t, const MCSubtargetInfo *>> emitted;
};

} // namespace

Error generateCode(const Job &job, TargetMachine &machine, Module &slice, CodeGenFileType type,
                   JobResult &result) {
  // Sections let lld drop a shared definition whose last use was optimised away.
  bool isAmdgpu = machine.getTargetTriple().isAMDGCN();
  machine.Options.FunctionSections = machine.Options.DataSections =
      isAmdgpu && !job.directives.hasKernels;

  SmallString<0> bytes;
  raw_svector_ostream out(bytes);
  UsageRecorder recorder(job, machine, result);
  {
    workarounds::Selection selection = job.settings.selection();
    ObservedPassManager passes(selection);
    passes.add(new TargetLibraryInfoWrapperPass(machine.getTargetTriple()));
    if (isAmdgpu)
      recorder.attach(slice, passes);
    if (machine.addPassesToEmitFile(passes, out, nullptr, type))
      return failure("LLVM cannot generate code for " + job.settings.triple);
    if (isAmdgpu && (passes.observe || !passes.repairsCallGraph))
      return failure("this LLVM's code generator lacks a pass that offlink hooks into");
    if (Error error = workarounds::checkMachinePasses(selection))
      return error;
    passes.run(slice);
  }
  result.object = std::string(bytes);
  if (!isAmdgpu || type != CodeGenFileType::ObjectFile ||
      slice.getContext().getDiagHandlerPtr()->HasErrors)
    return Error::success();
  return recorder.decodeObject();
}

} // namespace offlink::device
