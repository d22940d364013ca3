#include "wrapper/Process.h"

#include "common/Driver.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

using namespace llvm;

namespace offlink::wrapper {
namespace {

void reportTruncation(int) {
  constexpr StringLiteral message = "offlink: error: an input changed while it was being read\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  // This removes the temporary files.
  sys::RunInterruptHandlers();
  _exit(1);
}

} // namespace

void prepareProcess() {
  std::ignore = sys::Process::FixupStandardFileDescriptors();
  std::signal(SIGBUS, reportTruncation);
}

void endWithClang() {
  // The signal comes when the parent's thread ends, and another parent may go on without that.
  pid_t parent = getppid();
  if (!driver::isParent())
    return;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent)
    _exit(1);
}

} // namespace offlink::wrapper
