// Everything that a link says to the user, on standard error.
#pragma once

#include "llvm/Support/Error.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace offlink::wrapper {

class Console {
public:
  void warn(const llvm::Twine &message);
  void print(const llvm::Twine &line);
  /// Prints each of the errors in `error`.
  void report(llvm::Error error);

  /// Shows a line that the next message overwrites; an empty one removes it.
  void showStatus(const llvm::Twine &status);

private:
  void eraseStatus();

  std::mutex mutex;
  size_t statusWidth = 0;
};

/// Shows a count of the finished slices on a terminal, once the device link has taken two seconds.
class Progress {
public:
  explicit Progress(Console &console);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  ~Progress();

  void update(size_t slicesDone, size_t slicesInAll);

private:
  void tick();

  Console &console;
  std::mutex mutex;
  std::condition_variable finishing;
  bool finished = false;
  size_t done = 0, total = 0;
  std::thread ticker;
};

} // namespace offlink::wrapper
