// The kernels of a whole build by target, each once although several files hold it.
#pragma once

#include "wrapper/tools/Inventory.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/StringSaver.h"

#include <map>

namespace offlink::wrapper {

struct BuildTarget {
  TargetId target;
  /// In an order that does not depend on the checkout.
  std::vector<KernelDescription> kernels;
  /// For each kernel, the smallest file that holds it. Empty if it was read from JSON.
  std::vector<std::string> files;
};

struct Build {
  /// Its files and folders, as the user named them.
  std::string name;
  /// By name. A target is left out if it is known to have no kernels.
  std::map<std::string, BuildTarget> targets;
  /// Holds the words that were read from JSON.
  llvm::BumpPtrAllocator storage;
};

class BuildCollector {
public:
  void add(const Inventory &inventory);
  /// A baseline has already counted each kernel once, and its names no longer tell files apart.
  void addFromJson(const TargetId &target, std::optional<std::vector<KernelDescription>> kernels,
                   bool isBaseline);
  llvm::UniqueStringSaver &words() { return saver; }

  /// Keeps the targets that run on `architectures`, unless that is empty. Fails if there was no
  /// device code, or none for those.
  llvm::Expected<Build> finish(std::string name, llvm::ArrayRef<llvm::StringRef> architectures) &&;

private:
  /// How far a copy of a kernel has come. Only those that have come furthest count.
  enum class Stage : uint8_t { Bitcode, Object, Linked };
  struct Copy {
    KernelDescription kernel;
    Stage stage;
    std::string file;
    size_t fileBytes = 0;
  };
  struct Target {
    TargetId id;
    llvm::StringMap<std::vector<Copy>> copiesBySymbol;
    bool listsKernels = true;
  };

  Target &find(const TargetId &id);
  static void addOnce(Target &target, Copy copy);
  std::vector<Copy> furthestCopies(const Target &target) const;

  std::map<std::string, Target> targets;
  llvm::BumpPtrAllocator storage;
  llvm::UniqueStringSaver saver{storage};
};

llvm::Expected<Build> readBuild(llvm::ArrayRef<llvm::StringRef> paths,
                                llvm::ArrayRef<llvm::StringRef> architectures);

} // namespace offlink::wrapper
