// The host linker's command line, as far as offlink must understand it.
#pragma once

#include "common/FileLedger.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace offlink::host {

struct LinkArgument {
  enum class Kind {
    File,
    Library,
    SearchPath,
    Script,
    Output,
    Sysroot,
    RunPath,
    Format,
    DependencyFile,
    /// Names a file that the linker reads, but that is no source of code.
    AuxiliaryInput,
    /// Makes the linker print a report or write one to a file.
    Report,
    Query,
    Relocatable,
    GcSections,
    /// Leaves debug information out, and perhaps symbols too.
    Strip,
    Static,
    Dynamic,
    WholeArchive,
    NoWholeArchive,
    StartLib,
    EndLib,
    PushState,
    PopState,
    Other,
  };

  Kind kind;
  /// One or two words, as the user wrote them. The last one ends in `value`.
  std::vector<std::string> words;
  std::string value;
};

class LinkLine {
public:
  LinkLine() = default;
  /// `words` are those of GNU ld, gold, lld or mold, with response files already expanded.
  explicit LinkLine(llvm::ArrayRef<std::string> words);

  llvm::ArrayRef<LinkArgument> arguments() const { return parsed; }
  bool has(LinkArgument::Kind kind) const;
  /// The value of the last argument of that kind.
  llvm::StringRef last(LinkArgument::Kind kind, llvm::StringRef otherwise = "") const;
  llvm::StringRef output() const { return last(LinkArgument::Kind::Output, "a.out"); }
  /// Expands a leading "=" or "$SYSROOT".
  std::string withSysroot(llvm::StringRef path) const;

  /// Adds the files that the line names, other than libraries and the output.
  void addSideFiles(FileLedger &ledger) const;

private:
  std::vector<LinkArgument> parsed;
};

} // namespace offlink::host
