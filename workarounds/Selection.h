// The workarounds that one compile or link runs.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace llvm {
class Module;
} // namespace llvm

namespace offlink::workarounds {

/// Table.h names them.
enum class Id : uint8_t;

/// A workaround that is one pass over a module.
struct Repair {
  Id id;
  Outcome (*run)(llvm::Module &);
};

class Selection {
public:
  /// Those for this target that this release is not known to do without, less the `skipped` IDs.
  Selection(const llvm::Triple &target, llvm::ArrayRef<std::string> skipped);

  bool has(Id id) const { return selected[static_cast<unsigned>(id)]; }

  /// Runs the selected ones among `repairs`, in order, and returns whether any was applied. One
  /// that cannot be applied is an error.
  llvm::Expected<bool> apply(llvm::ArrayRef<Repair> repairs, llvm::Module &module) const;

private:
  llvm::BitVector selected;
};

/// Fails on an ID that the table lacks.
llvm::Error checkIds(llvm::ArrayRef<std::string> ids);

} // namespace offlink::workarounds
