// What the device link is given.
#pragma once

#include "common/abi/TargetId.h"
#include "workarounds/Selection.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace offlink::device {

/// Device bitcode, or a native device object.
struct Input {
  /// It is hashed first and read later, so it must not be part of a mapped file.
  llvm::MemoryBufferRef contents;
  /// The user's file, as messages name it: "a.o" or "libb.a(c.o)".
  std::string origin;
  /// The comma-separated "feature" string of its offload binary.
  std::string features;
  /// Taken only if it defines a symbol that is otherwise undefined, like an archive member.
  bool lazy = false;
  /// It is offlink's own, and keeps no other lazy input from being taken.
  bool isSupport = false;
};

/// Whatever can change the generated code. All of it is part of the cache key.
struct CompileOptions {
  unsigned optLevel = 2;
  /// -mllvm and --offload-opt values. All requests of a link must have the same.
  std::vector<std::string> llvmArguments;
  /// Replaces the LTO pipeline when not empty.
  std::string passPipeline;
  std::vector<std::string> passPlugins;
  /// Regular expressions over pass names, as in -Rpass, -Rpass-missed and -Rpass-analysis.
  std::string passedRemarks, missedRemarks, analysisRemarks;
  /// Whether to collect optimisation records (YAML), and from which passes.
  bool recordRemarks = false;
  std::string recordedPasses;
  bool stripsDebug = false;
  bool makesKernelsLean = true;
  /// The compile step has inlined nothing, and `passPipeline` stands in for it.
  bool isFromPlugin = false;
  /// Their IDs, sorted.
  std::vector<std::string> skippedWorkarounds;

  static void fields(auto &self, auto &visit) {
    visit(self.optLevel, self.llvmArguments, self.passPipeline, self.passPlugins,
          self.passedRemarks, self.missedRemarks, self.analysisRemarks, self.recordRemarks,
          self.recordedPasses, self.stripsDebug, self.makesKernelsLean, self.isFromPlugin,
          self.skippedWorkarounds);
  }
};

/// The plugins, profiles and other files that the options name.
std::vector<std::string> namedFiles(const CompileOptions &options);

struct ImageRequest {
  TargetId target;
  /// In link order. Lazy inputs may stand anywhere; the first that defines a symbol is taken.
  std::vector<Input> inputs;
  CompileOptions compile;
  /// Stop after optimisation and return one bitcode module, for the OpenMP JIT.
  bool emitBitcode = false;
  /// Extra arguments for the program that makes the image: lld, nvlink or a CPU target's linker.
  std::vector<std::string> linkerArguments;
  std::vector<std::string> ptxasArguments;
  /// For the report: whose OpenMP device runtime is among the inputs, and why.
  std::string openMPRuntime, whyThatRuntime;
  /// Says where else a symbol was seen ("defined only for gfx908, in b.o"), or returns "".
  std::function<std::string(llvm::StringRef symbol)> explainUndefined;

  workarounds::Selection selection() const { return {target.triple, compile.skippedWorkarounds}; }
};

/// Whether a flag makes LLVM write straight to stderr or to files. A cached slice would then write
/// nothing, and several workers would interleave what they write.
bool llvmPrintsItself(llvm::ArrayRef<ImageRequest> requests);

/// How the cache misses are compiled on other machines.
struct Distribution {
  /// The distributor and its own arguments. Empty: nothing is distributed.
  std::vector<std::string> command;
  /// The program that calls runJob, and the link's output, beside which the jobs are written.
  std::string worker, output;
  /// Work that the local workers should finish sooner than this stays local.
  unsigned thresholdSeconds = 2;
};

struct LinkOptions {
  /// The most workers to use; 0 means all the cores allowed.
  unsigned jobs = 0;
  /// Without `jobs` or a jobserver, share the cores with the other processes that have this set.
  bool sharesMachine = false;
  /// False for one whole-image RegularLTO.
  bool split = true;
  /// Varies the planner's thresholds, for tests. 0 leaves them alone.
  unsigned planSeed = 0;
  bool useCache = true;
  bool verbose = false;
  /// When set, intermediate files are kept, under names that begin with it.
  std::optional<std::string> saveTempsPrefix;
  Distribution distribution;
};

/// The time traces of the worker processes.
struct WorkerTraces {
  /// Shorter events are dropped. In microseconds.
  unsigned granularity;
  std::vector<std::string> documents;
};

/// What the device link needs from the program around it.
struct Services {
  /// Returns a new path that ends in `name`, and is removed when the program ends.
  std::function<llvm::Expected<std::string>(llvm::StringRef name)> temporaryPath;
  /// Finds a toolchain program (clang, ptxas, nvlink) by its plain name and runs it.
  std::function<llvm::Error(llvm::StringRef tool, llvm::ArrayRef<std::string> arguments)> runTool;
  /// Returns the path of such a program, for one that runs once per slice (ptxas).
  std::function<llvm::Expected<std::string>(llvm::StringRef tool)> findTool;
  std::function<void(llvm::StringRef message)> warn;
  /// Receives a finished line for the user: a remark, or a step of a verbose link.
  std::function<void(llvm::StringRef line)> print;
  /// If set, it receives LLVM's warnings and remarks instead of `warn` and `print`.
  std::function<void(llvm::StringRef text, llvm::StringRef function, bool isWarning)>
      takeDiagnostic;
  std::function<void(size_t slicesDone, size_t slicesInAll)> progress;
  /// Null unless the link is being traced.
  WorkerTraces *traces = nullptr;
};

} // namespace offlink::device
