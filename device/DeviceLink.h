// The device link: bitcode and device objects in, one image per target out.
#pragma once

#include "common/abi/TargetId.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TargetParser/Triple.h"

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace offlink::device {

/// Device bitcode, or a native device object.
struct Input {
  llvm::MemoryBufferRef contents;
  /// The user's file, as messages name it: "a.o" or "libb.a(c.o)".
  std::string origin;
  /// The comma-separated "feature" string of its offload binary.
  std::string features;
  /// Taken only if it defines a symbol that is otherwise undefined, like an archive member.
  bool lazy = false;
};

/// Whatever can change the generated code. All of it is part of the cache key.
struct CompileOptions {
  unsigned optLevel = 2;
  /// -mllvm and --offload-opt values. The caller has already given them to applyLlvmOptions.
  std::vector<std::string> llvmArguments;
  /// Replaces the LTO pipeline when not empty.
  std::string passPipeline;
  std::vector<std::string> passPlugins;
  /// Regular expressions over pass names, as in -Rpass, -Rpass-missed and -Rpass-analysis.
  std::string passedRemarks, missedRemarks, analysisRemarks;
  /// Whether to collect optimisation records (YAML), and from which passes.
  bool recordRemarks = false;
  std::string recordedPasses;

  static void fields(auto &self, auto &visit) {
    visit(self.optLevel, self.llvmArguments, self.passPipeline, self.passPlugins,
          self.passedRemarks, self.missedRemarks, self.analysisRemarks, self.recordRemarks,
          self.recordedPasses);
  }
};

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
  /// Says where else a symbol was seen ("defined only for gfx908, in b.o"), or returns "".
  std::function<std::string(llvm::StringRef symbol)> explainUndefined;
};

/// How the cache misses are compiled on other machines.
struct Distribution {
  /// The distributor and its own arguments. Empty: nothing is distributed.
  std::vector<std::string> command;
  /// The program that calls runJob, and the link's output, beside which the jobs are written.
  std::string worker, output;
  /// Work that the local threads should finish sooner than this stays local.
  unsigned thresholdSeconds = 2;
};

struct LinkOptions {
  /// The most threads to use; 0 means all the cores allowed.
  unsigned jobs = 0;
  /// False for one whole-image RegularLTO.
  bool split = true;
  bool useCache = true;
  bool verbose = false;
  /// When set, intermediate files are kept, under names that begin with it.
  std::optional<std::string> saveTempsPrefix;
  Distribution distribution;
};

/// What the device link needs from the program around it. All but `progress` are called on the
/// thread that called linkImages.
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
  /// Called from any thread, one call at a time. Optional.
  std::function<void(size_t slicesDone, size_t slicesInAll)> progress;
};

struct TakenInput {
  /// Index of a lazy input in the request.
  size_t input;
  /// The symbol that it was taken for, and the origin of the input that needed it.
  std::string symbol, neededBy;
};

struct SliceRecord {
  std::vector<std::string> kernels;
  /// Functions that are compiled here once, for callers in other slices.
  std::vector<std::string> sharedFunctions;
  /// Why several kernels share the slice; empty if they do not.
  std::string reason;
  bool cached = false, distributed = false;
  /// Where and when it was compiled, counted from the start of linkImages. A distributed slice
  /// has its worker's duration, and the thread and start of its arrival.
  unsigned thread = 0;
  std::chrono::microseconds start{}, duration{};
};

struct LdsVariable {
  /// A symbol. OpenMPOpt calls a globalized variable "_shared".
  std::string name;
  uint64_t offset = 0, bytes = 0;

  static void fields(auto &self, auto &visit) { visit(self.name, self.offset, self.bytes); }
};

/// Something that OpenMPOpt said while it optimised a kernel.
struct OpenMPNote {
  /// Such as "OMP121". LLVM's documentation has a page for each.
  std::string id;
  std::string text;
  /// The symbol of the function that it is about and, with debug information, "file:line:column".
  std::string function, location;

  static void fields(auto &self, auto &visit) {
    visit(self.id, self.text, self.function, self.location);
  }
};

enum class OpenMPMode : uint8_t { NotOpenMP, Spmd, Spmdized, CustomStateMachine, Generic };

/// What only the link knows of a kernel. Its registers and totals are in the image.
struct KernelFacts {
  std::string name;
  /// The user's object, and the index in Image::slices.
  std::string origin;
  size_t slice = 0;
  std::string sourceFile;
  /// 0 if unknown.
  uint32_t line = 0;
  OpenMPMode mode = OpenMPMode::NotOpenMP;
  std::vector<OpenMPNote> spmdBlockers;
  /// One for each globalized variable, saying where it ended: stack, LDS or the runtime's heap.
  std::vector<OpenMPNote> globalizedVariables;
  /// Static LDS, by offset. AMDGPU only. The back end may add allocas after it.
  std::vector<LdsVariable> lds;

  static void fields(auto &self, auto &visit) {
    visit(self.name, self.sourceFile, self.line, self.mode, self.spmdBlockers,
          self.globalizedVariables, self.lds);
  }
};

struct Image {
  /// A code object, cubin or shared library; bitcode with `emitBitcode`.
  std::unique_ptr<llvm::MemoryBuffer> contents;
  std::vector<TakenInput> takenInputs;
  std::vector<SliceRecord> slices;
  /// The kernels that were compiled from bitcode.
  std::vector<KernelFacts> kernels;
  /// YAML, with `recordRemarks`.
  std::string optimizationRecords;
};

/// Registers LLVM's back ends and their flags. Call it before parsing -mllvm values.
void initializeTargets();

/// Loads the plugins, which may add flags, and sets LLVM's flags for the whole process.
llvm::Error applyLlvmOptions(llvm::ArrayRef<std::string> arguments,
                             llvm::ArrayRef<std::string> plugins);

/// Compiles one slice from its two files, once per process. A compile error or a crash is a result
/// too, for the link to report; without a `resultPath`, a crash is left for a debugger to see.
llvm::Error runJob(llvm::StringRef indexPath, llvm::StringRef bitcodePath,
                   std::optional<llvm::StringRef> resultPath);

/// Links every request, sharing one pool of threads. The error lists all that went wrong in the
/// first step that failed. lld resets LLVM's global options, so call this once per process.
llvm::Expected<std::vector<Image>> linkImages(llvm::ArrayRef<ImageRequest> requests,
                                              const LinkOptions &options, const Services &services);

} // namespace offlink::device
