// The kernels of a whole build by target, each once although several files hold it.
#pragma once

#include "wrapper/tools/Inventory.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/StringSaver.h"

#include <map>

namespace offlink::wrapper {

/// The files that hold a kernel, from the folder that was named: its objects or, if those do not
/// tell it from another copy, its programs and libraries. A file stands once for each image with
/// it.
using Holders = std::vector<std::string>;

struct BuildTarget {
  TargetId target;
  /// In an order that does not depend on the checkout.
  std::vector<KernelDescription> kernels;
  /// For each kernel.
  std::vector<Holders> holders;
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
  /// `root` is the folder that was named, or the file itself.
  void add(const Inventory &inventory, llvm::StringRef root);
  /// Notes a target, which may turn out to have no kernels.
  void addTarget(const TargetId &id, bool listsKernels);
  /// From the output of `inspect --json` for one file.
  void addListed(const TargetId &id, const KernelDescription &kernel, llvm::StringRef file,
                 llvm::StringRef member);
  /// A baseline has already counted each kernel once, and its symbols no longer tell files apart.
  void addCounted(const TargetId &id, KernelDescription kernel, Holders holders);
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
    Holders objects, members, others;
  };
  struct Target {
    TargetId id;
    llvm::StringMap<std::vector<Copy>> copiesBySymbol;
    bool listsKernels = true;
  };

  Target &find(const TargetId &id);
  void addOnce(const TargetId &id, const KernelDescription &kernel, Stage stage,
               llvm::StringRef file, llvm::StringRef member);
  std::vector<Copy> furthestCopies(const Target &target) const;

  std::map<std::string, Target> targets;
  llvm::BumpPtrAllocator storage;
  llvm::UniqueStringSaver saver{storage};
};

llvm::Expected<Build> readBuild(llvm::ArrayRef<llvm::StringRef> paths,
                                llvm::ArrayRef<llvm::StringRef> architectures);

} // namespace offlink::wrapper
