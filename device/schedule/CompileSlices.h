// Compiles the slices of all images in one pool of workers, through the cache and the distributor.
#pragma once

#include "device/schedule/CutPieces.h"
#include "device/schedule/JobFile.h"

namespace offlink::device {

/// Short hashes of the parts of a job's key, by what a user would call each.
struct KeyPart {
  std::string name;
  uint64_t hash;

  bool operator==(const KeyPart &) const = default;
  static void fields(auto &self, auto &visit) { visit(self.name, self.hash); }
};

/// A slice's result, with the symbols' real names and lines everywhere but inside `result.object`.
struct CompiledSlice {
  JobResult result;
  /// Gives the object's symbols their real names.
  Renaming restoreNames;
  /// Those of its pieces that have any.
  std::vector<Placeholders> placeholders;
  SliceTiming timing;
  std::vector<KeyPart> keyParts;
};

struct SliceFailure {
  enum class Kind : uint8_t {
    Error,
    LdsOverflow,
    Crash,
    /// The machine failed, not the job. Every other kind follows from the job alone.
    Environment,
  };
  size_t slice;
  Kind kind;
  std::string cause;
  /// The symbol of the function that it is about, if known.
  std::string function;
  /// The job, for the link's first crash. One is enough, as one fault often stops many slices.
  std::optional<JobFiles> reproducer;
};

struct CompiledImage {
  const Plan *plan;
  Settings settings;
  /// One for each slice of the plan. A slice that failed, or whose callee did, has no object.
  std::vector<CompiledSlice> slices;
  /// In the order of the slices.
  std::vector<SliceFailure> failures;
  /// The cache entries, as keys and contents, that would spare a later link these failures. They
  /// are worth storing only if another plan succeeds.
  std::vector<std::pair<Digest, std::string>> failureEntries;
};

/// Called only in workers. With a `tempsPrefix`, it also saves intermediate files.
using CompileJob =
    llvm::function_ref<llvm::Expected<JobResult>(const Job &job, llvm::StringRef tempsPrefix)>;

std::vector<CompiledImage> compileSlices(llvm::ArrayRef<ImageRecipe> images,
                                         llvm::ArrayRef<CutImage> pieces, CompileJob compile,
                                         const Tools &tools);

} // namespace offlink::device
