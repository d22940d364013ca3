// The command line of a sub-command: options in any order, and files.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace offlink::wrapper {

struct Syntax {
  llvm::StringLiteral command, usage;
  /// Separated by spaces. A value follows its option, after "=" or as the next argument.
  llvm::StringLiteral switches, valued;
  size_t leastFiles, mostFiles;
};

class Arguments {
public:
  /// Parses `words` and calls `run`, or prints the usage if they ask for it.
  static llvm::Error parse(const Syntax &syntax, llvm::ArrayRef<const char *> words,
                           llvm::function_ref<llvm::Error(const Arguments &)> run);

  bool has(llvm::StringRef option) const { return last(option).has_value(); }
  std::optional<llvm::StringRef> last(llvm::StringRef option) const;
  /// Every value of an option that may be repeated, split at commas.
  std::vector<llvm::StringRef> list(llvm::StringRef option) const;
  /// An error that points to the usage.
  llvm::Error misuse(const llvm::Twine &problem) const;

  std::vector<llvm::StringRef> files;

private:
  llvm::StringRef command;
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> options;
};

} // namespace offlink::wrapper
