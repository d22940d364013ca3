// A piece is the part of one input that one slice needs, as bitcode of its own. Each input is
// read once for all its pieces, so making a slice costs in proportion to the slice.
//
// A piece holds nothing that an edit elsewhere in its input changes, such as the numbers in local
// names. Its hash can then stand for it in the key of a compiled slice.
#pragma once

#include "device/cut/Placeholders.h"
#include "device/cut/Renaming.h"
#include "device/openmp/RuntimePruning.h"
#include "device/plan/Plan.h"

namespace offlink::device {

/// What a declaration of a variable takes from the definition in another input.
struct VariableFacts {
  uint64_t bytes = 0, alignment = 1;
  uint32_t addressSpace = 0;
  bool readOnly = false;

  static void fields(auto &self, auto &visit) {
    visit(self.bytes, self.alignment, self.addressSpace, self.readOnly);
  }
};

struct PieceSymbol {
  /// Its index in the input's summary.
  uint32_t number;
  /// Its name in the image; empty if it stays local.
  std::string name;
  uint8_t visibility;
  /// For a member.
  Role role = Role::Copy;
  uint64_t commonAlignment = 0;
  /// For a reference: it may stay undefined.
  bool weak = false;
  /// For a reference: bitcode defines it, and this input's own view of it does not count.
  bool isDefined = false;
  VariableFacts variable;

  static void fields(auto &self, auto &visit) {
    visit(self.number, self.name, self.visibility, self.role, self.commonAlignment, self.weak,
          self.isDefined, self.variable);
  }
};

struct PieceRecipe {
  std::vector<PieceSymbol> members;
  /// What the members' references to the input's other symbols resolve to.
  std::vector<PieceSymbol> references;
  Renaming renaming;
  /// Whether named types are only declared in its debug information.
  bool declaresTypes = false;
  /// If not empty, the piece holds only the definitions of the types that these symbols reach.
  std::vector<uint32_t> typesOf;
  /// The first placeholder for a line. With 0, it keeps the real ones.
  uint32_t firstLine = 0;
  bool dropsLocationTexts = false;
  /// Only for the OpenMP runtime.
  RuntimeFacts facts;

  static void fields(auto &self, auto &visit) {
    visit(self.members, self.references, self.renaming, self.declaresTypes, self.typesOf,
          self.firstLine, self.dropsLocationTexts, self.facts);
  }
};

struct CutPiece {
  std::string bitcode;
  Placeholders placeholders;

  static void fields(auto &self, auto &visit) { visit(self.bitcode, self.placeholders); }
};

/// The input must have passed `summarize`.
llvm::Expected<std::vector<CutPiece>> cutInput(llvm::MemoryBufferRef input,
                                               const workarounds::Selection &selection,
                                               llvm::ArrayRef<const PieceRecipe *> recipes);

} // namespace offlink::device
