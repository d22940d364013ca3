// Postpones Ctrl-C and its like until a child process has ended and its files are removed.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <csignal>

namespace offlink::device {

/// The signals stay pending while it lives, and then end the process as usual.
class InterruptHold {
public:
  InterruptHold();
  InterruptHold(const InterruptHold &) = delete;
  InterruptHold &operator=(const InterruptHold &) = delete;
  ~InterruptHold();

  /// Runs a program, passes it each interrupt, and waits for it. Fails unless it exits with 0.
  llvm::Error run(llvm::ArrayRef<std::string> command) const;

private:
  sigset_t previous{};
};

} // namespace offlink::device
