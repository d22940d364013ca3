// Keeps OpenMPOpt to the runtime's business, by hiding the user's values while it runs.
#pragma once

#include "common/abi/OpenMP.h"
#include "device/openmp/Obstacles.h"
#include "device/openmp/SpmdGuards.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace offlink::device {

/// Marks what the module defines as the OpenMP runtime's, which stays in sight.
void markAsRuntime(llvm::Module &runtime);
bool isMarkedAsRuntime(const llvm::Function &function);

/// The function's direct calls of what is marked so, or only of the entry points with a property.
llvm::SmallVector<llvm::CallInst *>
findRuntimeCalls(llvm::Function &function,
                 std::optional<openmp::EntryPoint::Property> property = std::nullopt);

/// Whether the module uses the OpenMP runtime. If not, OpenMPOpt has no business in it.
bool usesOpenMPRuntime(const llvm::Module &slice);

/// The values are hidden while this lives.
class Confinement {
public:
  /// `acrossFunctions` is for the pass over the whole module.
  Confinement(llvm::Module &slice, bool acrossFunctions);
  Confinement(const Confinement &) = delete;
  Confinement &operator=(const Confinement &) = delete;
  ~Confinement();

private:
  bool isRuntimeState(const llvm::GlobalVariable &variable) const;
  bool isInRuntimeState(const llvm::Value *address, unsigned loadsToFollow) const;
  void hideLoads(llvm::Function &function);
  void hideRecursiveAllocations();
  void hideLargeAllocations();
  void hideOperand(llvm::Use &operand);

  llvm::Module &slice;
  bool isRuntimeMarked;
  /// By the type that each passes on.
  llvm::SmallDenseMap<llvm::Type *, llvm::Function *> screens;
  SpmdGuards guards;
  std::optional<Obstacles> obstacles;
};

} // namespace offlink::device
