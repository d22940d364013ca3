#include "device/support/CrashGuard.h"

#include "llvm/Support/CrashRecoveryContext.h"
#include "llvm/Support/ErrorHandling.h"

#include <cstring>

using namespace llvm;

namespace offlink::device {

CrashGuard::CrashGuard() {
  CrashRecoveryContext::Enable();
  install_fatal_error_handler(onFatalError, this);
  install_bad_alloc_error_handler(onFatalError, this);
}

CrashGuard::~CrashGuard() {
  remove_bad_alloc_error_handler();
  remove_fatal_error_handler();
  CrashRecoveryContext::Disable();
}

void CrashGuard::onFatalError(void *guard, const char *reason, bool) {
  CrashRecoveryContext *recovery = CrashRecoveryContext::GetCurrent();
  if (!recovery) {
    errs() << "LLVM ERROR: " << reason << "\n";
    return;
  }
  auto &self = *static_cast<CrashGuard *>(guard);
  {
    std::scoped_lock lock(self.mutex);
    self.fatalErrors[std::this_thread::get_id()] = reason;
  }
  recovery->HandleExit(1);
}

Error CrashGuard::run(function_ref<Error()> step) {
  std::optional<Error> result;
  CrashRecoveryContext recovery;
  if (recovery.RunSafely([&] { result.emplace(step()); }))
    return std::move(*result);

  std::scoped_lock lock(mutex);
  if (auto fatal = fatalErrors.extract(std::this_thread::get_id()))
    return make_error<CrashError>("LLVM stopped: " + fatal.mapped());
  constexpr int firstSignalStatus = 128;
  return make_error<CrashError>(std::string("LLVM crashed: ") +
                                strsignal(recovery.RetCode - firstSignalStatus));
}

} // namespace offlink::device
