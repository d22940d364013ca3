// Postpones Ctrl-C and its like until what the process holds is put back.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <csignal>

namespace offlink {

/// The signals stay pending while it lives, and then end the process as usual.
class InterruptHold {
public:
  InterruptHold();
  InterruptHold(const InterruptHold &) = delete;
  InterruptHold &operator=(const InterruptHold &) = delete;
  ~InterruptHold();

  /// For poll: it is readable while an interrupt is pending. The caller closes it.
  static int openDescriptor();
  /// For a forked child, which would otherwise inherit the hold.
  static void release();

  /// Runs a program, passes it each interrupt, and waits for it. Fails unless it exits with 0.
  llvm::Error run(llvm::ArrayRef<std::string> command) const;

private:
  sigset_t previous{};
};

} // namespace offlink
