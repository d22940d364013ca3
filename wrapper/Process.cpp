#include "wrapper/Process.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include <csignal>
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

} // namespace offlink::wrapper
