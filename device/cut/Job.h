// One slice's compilation. A job holds all that its result depends on, except the builds of
// offlink and LLVM and the files that its options name. So it can be hashed, saved or sent away.
#pragma once

#include "device/Request.h"

namespace offlink::device {

/// What is the same for all the slices of an image.
struct Settings {
  std::string triple, processor, features;
  CompileOptions options;
  uint32_t codeObjectVersion = 0;
  bool emitBitcode = false;
  bool wholeImage = false;

  workarounds::Selection selection() const {
    return {llvm::Triple(triple), options.skippedWorkarounds};
  }

  static void fields(auto &self, auto &visit) {
    visit(self.triple, self.processor, self.features, self.options, self.codeObjectVersion,
          self.emitBitcode, self.wholeImage);
  }
};

struct FixedLds {
  std::string name;
  uint32_t address, alignment;
  static void fields(auto &self, auto &visit) { visit(self.name, self.address, self.alignment); }
};

struct StructorCall {
  bool isDestructor;
  uint32_t priority;
  std::string function;
  static void fields(auto &self, auto &visit) {
    visit(self.isDestructor, self.priority, self.function);
  }
};

/// What the plan says of one slice. Symbols that it does not name become private.
struct Directives {
  std::vector<std::string> defined, kernels;
  /// The escaped and the shared functions among `defined`.
  std::vector<std::string> escaped, shared;
  /// Functions that OpenMPOpt may add calls to.
  std::vector<std::string> implicitRuntime;
  /// Thread queries whose answers this slice's functions take as further arguments.
  std::vector<std::string> queries;
  /// For a whole image: symbols whose definition in a native object prevails, and kernels whose
  /// bodies are dropped.
  std::vector<std::string> definedNatively, emptied;
  std::vector<StructorCall> structors;
  std::vector<FixedLds> fixedLds;
  /// By piece: the wave size of its functions that state none. Empty if there is no choice.
  std::vector<uint8_t> waveSizes;
  /// The piece that is from the OpenMP runtime, if any is.
  uint32_t runtimePiece = UINT32_MAX;
  /// That runtime is offlink's.
  bool knowsRuntime = false;
  uint32_t reservedLds = 0;
  /// The largest work-group that runs its defined functions, or 0 if any may.
  uint32_t workGroupSize = 0;
  /// The occupancy that its shared functions must allow, or 0.
  uint32_t leastWaves = 0;
  bool hasKernels = false, usesPrintf = false, callsEscaped = false;
  /// Every function leaves half of the vector registers to AGPRs.
  bool splitsRegisters = false;

  static void fields(auto &self, auto &visit) {
    visit(self.defined, self.kernels, self.escaped, self.shared, self.implicitRuntime, self.queries,
          self.definedNatively, self.emptied, self.structors, self.fixedLds, self.waveSizes,
          self.runtimePiece, self.knowsRuntime, self.reservedLds, self.workGroupSize,
          self.leastWaves, self.hasKernels, self.usesPrintf, self.callsEscaped,
          self.splitsRegisters);
  }
};

struct AttributeFact {
  /// An index of llvm::AttributeList.
  uint32_t position;
  /// An llvm::Attribute::AttrKind and its number; None for a string attribute.
  uint32_t kind;
  uint64_t number;
  std::string key, text;

  static void fields(auto &self, auto &visit) {
    visit(self.position, self.kind, self.number, self.key, self.text);
  }
};

/// What callers may assume of a shared function. An edit that leaves this
/// unchanged recompiles no caller.
struct Interface {
  std::string name;
  std::vector<AttributeFact> attributes;
  /// The registers that it preserves, as an LLVM register mask. Empty: the calling convention's.
  std::vector<uint32_t> preservedRegisters;

  static void fields(auto &self, auto &visit) {
    visit(self.name, self.attributes, self.preservedRegisters);
  }
};

struct Job {
  Settings settings;
  Directives directives;
  std::vector<Interface> callees;
  /// Bitcode. Those of a whole image are its inputs, uncut.
  std::vector<std::string> pieces;

  static void fields(auto &self, auto &visit) {
    visit(self.settings, self.directives, self.callees, self.pieces);
  }
};

} // namespace offlink::device
