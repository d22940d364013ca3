// Keeps one run of OpenMPOpt to the runtime's business, and mends what it leaves.
#pragma once

#include "workarounds/Selection.h"
#include "workarounds/openmp-opt/Guards.h"
#include "workarounds/openmp-opt/Obstacles.h"
#include "workarounds/openmp-opt/Screens.h"

#include <optional>

namespace offlink::workarounds {

/// Create it before OpenMPOpt runs, and destroy it after.
class Confinement {
public:
  /// `acrossFunctions` is for the pass over the whole module.
  Confinement(llvm::Module &slice, const Selection &selection, bool acrossFunctions);
  Confinement(const Confinement &) = delete;
  Confinement &operator=(const Confinement &) = delete;
  ~Confinement();

private:
  llvm::Module &slice;
  const Selection &selection;
  NewGuards newGuards;
  StandIns standIns;
  std::vector<llvm::WeakVH> volatileStores;
  std::optional<Obstacles> obstacles;
  std::optional<Screens> screens;
};

} // namespace offlink::workarounds
