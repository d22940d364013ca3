// Turns LLVM's crashes and fatal errors into errors of the step that met them.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <map>
#include <mutex>
#include <thread>

namespace offlink::device {

class CrashError : public llvm::ErrorInfo<CrashError> {
public:
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): only its address is used.
  static inline char ID = 0;

  explicit CrashError(std::string cause) : cause(std::move(cause)) {}
  void log(llvm::raw_ostream &out) const override { out << cause; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }

private:
  std::string cause;
};

/// Owns the process's handlers while it lives. Thread-safe.
class CrashGuard {
public:
  CrashGuard();
  CrashGuard(const CrashGuard &) = delete;
  CrashGuard &operator=(const CrashGuard &) = delete;
  ~CrashGuard();

  /// Returns the step's result, or a CrashError. A step that crashed leaks all that it held.
  llvm::Error run(llvm::function_ref<llvm::Error()> step);

private:
  static void onFatalError(void *guard, const char *reason, bool);

  std::mutex mutex;
  std::map<std::thread::id, std::string> fatalErrors;
};

} // namespace offlink::device
