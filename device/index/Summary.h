// What planning needs to know of one input. It is cached, so a warm link reads no IR.
#pragma once

#include "common/abi/TargetId.h"
#include "workarounds/Selection.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/Path.h"

#include <string>
#include <vector>

namespace llvm {
class GlobalValue;
class Module;
} // namespace llvm

namespace offlink::device {

enum class Kind : uint8_t { Function, Kernel, Variable, Lds, Alias };

/// Of the definitions of one name, the first with the highest binding prevails.
enum class Binding : uint8_t {
  WeakUndefined,
  Undefined,
  /// A body that is only there to be inlined, as of `extern inline`.
  Fallback,
  Weak,
  Common,
  Strong,
  Local,
};

/// Every use but the last keeps the address private. Uses.cpp gives the reasons.
enum class Use : uint8_t {
  Call,
  /// A function's address that is only called, here or by the OpenMP runtime.
  Callback,
  /// A callback that the OpenMP runtime runs as a parallel region.
  Region,
  /// An indirect call of a pointer loaded from this variable.
  CallThrough,
  /// A load of a pointer that is only called.
  ReadCallee,
  /// Any other read. The variable's own address stays private, but those stored in it escape.
  Read,
  /// A source location that is passed to the OpenMP runtime.
  Location,
  /// Anything else: the address may be stored or compared.
  Address,
};

struct Edge {
  /// A symbol of the same summary or, once resolved, a node of the program.
  uint32_t target;
  Use use;

  auto operator<=>(const Edge &) const = default;
  static void fields(auto &self, auto &visit) { visit(self.target, self.use); }
};

/// An address passed to a function with the name of an OpenMP entry point. The use is as stated
/// only if the runtime turns out to define that function.
struct Handover {
  Edge edge;
  uint32_t callee;

  static void fields(auto &self, auto &visit) { visit(self.edge, self.callee); }
};

/// An argument by which a call into the OpenMP runtime selects much of the code that it runs.
struct Selector {
  uint32_t callee, parameter;
  bool isConstant;
  uint64_t value;

  auto operator<=>(const Selector &) const = default;
  static void fields(auto &self, auto &visit) {
    visit(self.callee, self.parameter, self.isConstant, self.value);
  }
};

struct Symbol {
  std::string name, comdat;
  /// For a local constant, a hash of its value: unlike ".str.7", it survives edits to its file.
  std::string valueDigest;
  Kind kind = Kind::Function;
  Binding binding = Binding::Undefined;
  /// A llvm::GlobalValue::VisibilityTypes.
  uint8_t visibility = 0;
  /// 32 or 64, or 0 if the function suits both.
  uint8_t waveSize = 0;
  /// Instructions of a function, bytes of a variable.
  uint64_t weight = 0;
  /// The instructions of a function that the inliner counts, scaled down by its bonuses.
  uint64_t inlineCost = 0;
  /// The local variables that an OpenMP function asks the runtime for.
  uint64_t globalizedVariables = 0;
  uint64_t alignment = 1;
  /// The most work-items in a work-group of a kernel.
  uint32_t workGroupSize = 0;
  /// The occupancy that a kernel asks for, or 0.
  uint32_t leastWaves = 0;
  /// The host or the loader can look it up.
  bool exported = false;
  /// It must be in the image even if nothing refers to it.
  bool retained = false;
  /// A variable that holds its initial value for ever.
  bool constant = false;
  bool noInline = false;
  /// It is always inlined, or the back end rewrites it together with its callers.
  bool needsCallers = false;
  /// It can be given no further parameter: it is variadic, or makes a `musttail` call.
  bool hasFixedSignature = false;
  bool hasVariableArray = false;
  /// It has one of amdgpu::registerLimitAttributes.
  bool limitsRegisters = false;
  bool isOptimizedForSize = false, neverReturns = false;
  /// This input calls it with another type than it declares.
  bool hasMismatchedCall = false;
  /// This input calls it in a way that makes the inliner take much larger functions.
  bool isEagerlyInlined = false;
  /// It may compile only once its arguments are known, or once its call has been optimised away.
  bool needsKernel = false;
  /// A kernel that clang made from a target region.
  bool isTargetRegion = false;
  /// For a variable: whether its definition may stand in read-only memory, and its address space.
  bool readOnly = false;
  uint32_t addressSpace = 0;
  /// For a function, a hash of how its arguments and result are passed.
  uint64_t signature = 0;
  /// For target regions and the local symbols of their files; see Namesakes.h.
  uint64_t contentsHash = 0;
  /// It calls a pointer whose targets the edges do not list.
  bool callsUnknown = false;
  /// The llvm::omp::OMPTgtExecModeFlags of an OpenMP kernel.
  uint8_t executionMode = 0;
  /// An alias of the inside of a variable, rather than another name for a symbol.
  bool hasOffset = false;
  /// For a constant 32-bit integer, its value.
  std::vector<uint64_t> integer;
  std::vector<Edge> edges;
  std::vector<Handover> handovers;
  std::vector<Selector> selectors;

  bool isDefined() const { return binding >= Binding::Fallback; }
  /// Its size is given at launch.
  bool isDynamicLds() const { return kind == Kind::Lds && (!isDefined() || !weight); }
  bool isCode() const { return kind == Kind::Function || kind == Kind::Kernel; }

  static void fields(auto &self, auto &visit) {
    visit(self.name, self.comdat, self.valueDigest, self.kind, self.binding, self.visibility,
          self.waveSize, self.weight, self.inlineCost, self.globalizedVariables, self.alignment,
          self.workGroupSize, self.leastWaves, self.isOptimizedForSize, self.neverReturns,
          self.exported, self.retained, self.constant, self.noInline, self.needsCallers,
          self.hasFixedSignature, self.hasVariableArray, self.limitsRegisters, self.callsUnknown,
          self.executionMode, self.hasOffset, self.hasMismatchedCall, self.needsKernel,
          self.isEagerlyInlined, self.isTargetRegion, self.readOnly, self.addressSpace,
          self.signature, self.contentsHash, self.integer, self.edges, self.handovers,
          self.selectors);
  }
};

/// An entry of llvm.global_ctors or llvm.global_dtors.
struct Structor {
  bool isDestructor;
  uint32_t priority, function;
  /// It runs only if this symbol of its input prevails. Equal to `function` if it always runs.
  uint32_t owner;

  static void fields(auto &self, auto &visit) {
    visit(self.isDestructor, self.priority, self.function, self.owner);
  }
};

struct Summary {
  /// For bitcode, in the order of indexedGlobals.
  std::vector<Symbol> symbols;
  std::vector<Structor> structors;
  std::vector<std::string> printfFormats;
  std::string sourceName;
  /// Why a program with this input cannot be sliced. Usually empty.
  std::string wholeImageReason;
  /// As in the module flag, such as 500. 0 if the input suits all versions.
  uint32_t codeObjectVersion = 0;
  /// It has debug information on types.
  bool describesTypes = false;
  /// Its debug information has a form in which the link would not find placeholders for lines.
  bool needsRealLines = false;
  /// A device object that is already machine code.
  bool native = false;
  /// For such an object, the wave size of its kernels. 0 if it has none, or they differ.
  uint8_t nativeWaveSize = 0;

  /// The name without its folders, which are not the same in every build.
  llvm::StringRef sourceFileName() const { return llvm::sys::path::filename(sourceName); }
  /// Orders inputs alike whatever the link line's order, and wherever the source tree stands.
  auto sourceOrder() const { return std::pair(sourceFileName(), llvm::StringRef(sourceName)); }

  static void fields(auto &self, auto &visit) {
    visit(self.symbols, self.structors, self.printfFormats, self.sourceName, self.wholeImageReason,
          self.codeObjectVersion, self.describesTypes, self.needsRealLines, self.native,
          self.nativeWaveSize);
  }
};

/// Reads and verifies device bitcode, or lists the symbols of a native object.
llvm::Expected<Summary> summarize(llvm::MemoryBufferRef input, const TargetId &target,
                                  const workarounds::Selection &selection);

/// The module's functions, variables and aliases, less those whose names LLVM reserves.
std::vector<llvm::GlobalValue *> indexedGlobals(llvm::Module &module);

} // namespace offlink::device
