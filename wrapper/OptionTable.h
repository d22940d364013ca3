// Options.td as an OptTable. What TableGen emits for it differs by LLVM release.
#pragma once

#include "llvm/Option/OptTable.h"
#include "llvm/Support/Error.h"

namespace offlink::wrapper {

enum OptionId {
  OPT_INVALID,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "Options.inc"
#undef OPTION
};

class OptionTable : public llvm::opt::GenericOptTable {
public:
  OptionTable();

  /// Fails if a word that is not in the table looks as if it were meant to be.
  llvm::Error checkForeign(llvm::StringRef word) const;
};

} // namespace offlink::wrapper
