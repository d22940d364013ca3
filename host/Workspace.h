// The temporary files and child processes of one link.
#pragma once

#include "common/FileLedger.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <string>
#include <vector>

namespace offlink::host {

struct WorkspaceOptions {
  /// Print each command before it runs.
  bool verbose = false;
  /// Print each command, and run none.
  bool dryRun = false;
  /// When set, intermediate files are kept, under names that begin with it.
  std::optional<std::string> savePrefix;
  /// Searched for toolchain programs, before PATH.
  std::vector<std::string> toolFolders;
};

struct Transcript {
  bool succeeded;
  std::string output, errors;
};

class Workspace {
public:
  /// No file that is kept may replace one of the ledger's.
  Workspace(WorkspaceOptions options, const FileLedger &ledger)
      : options(std::move(options)), ledger(ledger) {}
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace();

  /// Creates a file whose name ends in `name`. It is removed with the workspace, or on a signal.
  llvm::Expected<std::string> temporaryPath(const llvm::Twine &name);
  /// Writes an intermediate file, which is temporary unless such files are kept.
  llvm::Expected<std::string> write(const llvm::Twine &name, llvm::ArrayRef<llvm::StringRef> parts);
  /// Writes an intermediate file only if such files are kept.
  llvm::Error save(const llvm::Twine &name, llvm::StringRef contents);
  bool keepsFiles() const { return options.savePrefix.has_value(); }

  /// `program` is a path, or the plain name of a toolchain program.
  llvm::Expected<std::string> findTool(llvm::StringRef program) const;
  llvm::Error run(llvm::StringRef program, llvm::ArrayRef<std::string> arguments);
  /// Runs a program in the C locale, and returns what it printed.
  llvm::Expected<Transcript> capture(llvm::StringRef program,
                                     llvm::ArrayRef<std::string> arguments);

private:
  llvm::Expected<int> execute(llvm::StringRef program, llvm::ArrayRef<std::string> arguments,
                              std::optional<llvm::ArrayRef<llvm::StringRef>> environment,
                              llvm::ArrayRef<std::optional<llvm::StringRef>> redirects);

  WorkspaceOptions options;
  const FileLedger &ledger;
  std::vector<std::string> temporaries;
};

/// One argument a line, quoted so that every linker reads it back unchanged.
std::string formatResponseFile(llvm::ArrayRef<std::string> arguments);

} // namespace offlink::host
