// What the device link returns.
#pragma once

#include "llvm/Support/MemoryBuffer.h"

#include <chrono>
#include <memory>
#include <string>
#include <vector>

namespace offlink::device {

struct TakenInput {
  /// Index of a lazy input in the request.
  size_t input;
  /// The symbol that it was taken for, and the origin of the input that needed it.
  std::string symbol, neededBy;
};

/// Where and when a slice was compiled or found.
struct SliceTiming {
  bool cached = false, distributed = false;
  unsigned worker = 0;
  /// Counted from the start of linkImages. A distributed slice starts when its result arrives.
  std::chrono::microseconds start{}, duration{};
};

struct SliceRecord : SliceTiming {
  /// Such as "kernel step(int*) in a.o".
  std::string name;
  /// What has changed since the last link of this image. Empty for a slice from the cache.
  std::string whyCompiled;
  std::vector<std::string> kernels;
  /// Functions that are compiled here once, for callers in other slices.
  std::vector<std::string> sharedFunctions;
  /// Why several kernels share the slice; empty if they do not.
  std::string reason;
  /// The earlier slices whose shared functions it calls directly.
  std::vector<uint32_t> calledSlices;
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
  /// For what keeps a kernel generic: the symbol that is called there, or `throughPointer`.
  std::string callee;

  static constexpr llvm::StringLiteral throughPointer = "*";

  static void fields(auto &self, auto &visit) {
    visit(self.id, self.text, self.function, self.location, self.callee);
  }
};

enum class OpenMPMode : uint8_t { NotOpenMP, Spmd, Spmdized, CustomStateMachine, Generic };

/// What one function keeps on the stack.
struct FrameContents {
  /// Its stores of vector registers, and how many of those only preserve a register for its caller.
  uint32_t spills = 0, savedRegisters = 0;
  uint64_t variableBytes = 0;

  static void fields(auto &self, auto &visit) {
    visit(self.spills, self.savedRegisters, self.variableBytes);
  }
};

/// The functions that make a kernel's budget what it is. The kernel itself may be one.
struct BudgetCauses {
  /// The symbols of the functions with the most vector registers, and with the largest frame.
  std::string mostRegisters, largestFrame;
  uint64_t frameBytes = 0;
  FrameContents frameContents;

  /// The spills of all functions that it may call, and the one with the most.
  uint32_t calleeSpills = 0;
  std::string mostSpills;
  FrameContents mostSpillsFrame;

  enum class Unbounded : uint8_t { No, Recursion, PointerCall, VariableArray, UnknownCode };
  /// Why the stack is dynamic, and in which function.
  Unbounded unbounded = Unbounded::No;
  std::string unboundedIn;

  static void fields(auto &self, auto &visit) {
    visit(self.mostRegisters, self.largestFrame, self.frameBytes, self.frameContents,
          self.calleeSpills, self.mostSpills, self.mostSpillsFrame, self.unbounded,
          self.unboundedIn);
  }
};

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
  /// For an OpenMP kernel: what keeps it from being lean. Empty if it is.
  std::string leanObstacle;
  std::vector<OpenMPNote> spmdBlockers;
  /// One for each globalized variable, saying where it ended: stack, LDS or the runtime's heap.
  std::vector<OpenMPNote> globalizedVariables;
  /// Static LDS, by offset. AMDGPU only. The back end may add allocas after it.
  std::vector<LdsVariable> lds;
  BudgetCauses causes;

  bool isLean() const { return mode != OpenMPMode::NotOpenMP && leanObstacle.empty(); }

  static void fields(auto &self, auto &visit) {
    visit(self.name, self.sourceFile, self.line, self.mode, self.leanObstacle, self.spmdBlockers,
          self.globalizedVariables, self.lds);
  }
};

/// A plan that was given up.
struct Replan {
  /// The kernels that were made self-contained. Empty: the whole image went through plain LTO.
  std::vector<std::string> kernels;
  std::string cause;

  /// Both of these, as one line.
  std::string describe() const;
};

struct Image {
  /// A code object, cubin or shared library; bitcode with `emitBitcode`.
  std::unique_ptr<llvm::MemoryBuffer> contents;
  std::vector<TakenInput> takenInputs;
  /// The symbols that the program has from the support library.
  std::vector<std::string> supplied;
  std::vector<SliceRecord> slices;
  /// The kernels that were compiled from bitcode.
  std::vector<KernelFacts> kernels;
  std::vector<Replan> replans;
  /// YAML, with `recordRemarks`.
  std::string optimizationRecords;
};

} // namespace offlink::device
