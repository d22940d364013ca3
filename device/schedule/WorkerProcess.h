// A forked copy of this process that answers requests.
//
// LLVM's flags are global, lld resets them, and a crash can leave any lock or table broken. So the
// link's own process runs no pass, no lld and no second thread: workers do, and can be thrown away.
#pragma once

#include "device/support/Serial.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <sys/types.h>

namespace offlink::device {

/// A worker could not be started, or died by a signal or by one of LLVM's fatal errors.
class CrashError : public llvm::ErrorInfo<CrashError> {
public:
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): only its address is used.
  static inline char ID = 0;

  CrashError(std::string cause, bool isOwnFault)
      : cause(std::move(cause)), isOwnFault(isOwnFault) {}
  void log(llvm::raw_ostream &out) const override { out << cause; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

  std::string cause;
  /// False if the machine ran out of memory or processes, or something killed the worker. The same
  /// task may then succeed another time.
  bool isOwnFault;
};

/// Why a worker gave no reply.
struct TaskFailure {
  std::string cause;
  bool crashed = false, isOwnFault = true;
};

TaskFailure classify(llvm::Error error);

using Reply = llvm::Expected<std::string>;

template <class T> Reply toReply(llvm::Expected<T> result) {
  return result ? Reply(serialize(*result)) : result.takeError();
}

class WorkerProcess {
public:
  using Serve = llvm::function_ref<Reply(size_t task, llvm::StringRef request)>;

  /// The worker sees this process's memory as it is now. Its own changes stay with it.
  static llvm::Expected<std::unique_ptr<WorkerProcess>>
  start(Serve serve, std::optional<unsigned> traceGranularity);

  WorkerProcess(pid_t child, int socket) : child(child), socket(socket) {}
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;
  ~WorkerProcess();

  void send(size_t task, llvm::StringRef request) const;
  /// Becomes readable when `receive` has something to return.
  int descriptor() const { return socket; }
  /// After a CrashError, the worker is gone.
  Reply receive();
  /// Lets the worker end. If it is traced, it sends its trace as one more reply.
  void retire() const;
  /// Frees the descriptor. Only the destructor may follow.
  void hangUp();

private:
  pid_t child;
  int socket;
};

/// LLVM recurses on the depth of expressions and of debug metadata.
void runOnLargeStack(llvm::function_ref<void()> work);

} // namespace offlink::device
