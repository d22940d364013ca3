// The workarounds that both the link's code generator and clang's own get.
#pragma once

#include "workarounds/Selection.h"

#include "llvm/CodeGen/MachineFunctionPass.h"

namespace offlink::workarounds {

/// No pass but the back end's may follow these, as it would undo them.
llvm::ArrayRef<Repair> lastRepairsOfIr();

/// The workaround `branch-ends` turns this flag off, for the modules that the function names.
constexpr llvm::StringLiteral mergesBranchEnds = "amdgpu-remove-redundant-endcf";
bool needsSeparateBranchEnds(const llvm::Module &module);

/// A workaround on machine code, which stands beside one of the back end's passes.
struct MachineRepair {
  Id id;
  /// As LLVM's flags name it.
  llvm::StringRef pass;
  Outcome (*before)(llvm::MachineFunction &);
  void (*after)(llvm::MachineFunction &) = nullptr;

  /// If it cannot be applied, that is an error of the function's context.
  void runBefore(llvm::MachineFunction &function) const;
};

constexpr size_t machineRepairCount = 7;
const std::array<MachineRepair, machineRepairCount> &machineRepairs();

/// Fails if one of their passes has been renamed.
llvm::Error checkMachinePasses(const Selection &selection);

/// Runs a function as a pass of the code generator.
class MachineStep : public llvm::MachineFunctionPass {
public:
  explicit MachineStep(std::function<void(llvm::MachineFunction &)> step)
      : MachineFunctionPass(id), step(std::move(step)) {}

  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }
  bool runOnMachineFunction(llvm::MachineFunction &function) override {
    step(function);
    return true;
  }

private:
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): only its address is used.
  static inline char id = 0;
  std::function<void(llvm::MachineFunction &)> step;
};

} // namespace offlink::workarounds
