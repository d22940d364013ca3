#include "common/Interrupts.h"

#include "common/Errors.h"

#include <cstring>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace offlink {
namespace {

constexpr std::array interrupts = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
/// How long an interrupted child has to tidy up.
constexpr timespec grace{.tv_sec = 20};

sigset_t heldSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (int interrupt : interrupts)
    sigaddset(&signals, interrupt);
  return signals;
}

bool isInterruptPending() {
  sigset_t pending;
  sigpending(&pending);
  return any_of(interrupts, [&](int interrupt) { return sigismember(&pending, interrupt); });
}

Expected<pid_t> spawn(ArrayRef<std::string> command, const sigset_t &mask) {
  std::vector<char *> words;
  for (const std::string &word : command)
    words.push_back(const_cast<char *>(word.c_str()));
  words.push_back(nullptr);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &mask);
  pid_t child = 0;
  int problem = posix_spawnp(&child, words[0], nullptr, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (problem)
    return failure("cannot run " + command[0] + ": " + strerror(problem));
  return child;
}

int awaitExit(pid_t child) {
  const sigset_t signals = heldSignals();
  int status = 0, interrupt = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    int received = sigtimedwait(&signals, nullptr, &grace);
    if (is_contained(interrupts, received))
      kill(child, interrupt = received);
    else if (interrupt && received < 0 && errno == EAGAIN)
      kill(child, SIGKILL);
  }
  if (interrupt)
    raise(interrupt);
  return status;
}

} // namespace

InterruptHold::InterruptHold() {
  const sigset_t signals = heldSignals();
  pthread_sigmask(SIG_BLOCK, &signals, &previous);
}

InterruptHold::~InterruptHold() { pthread_sigmask(SIG_SETMASK, &previous, nullptr); }

int InterruptHold::openDescriptor() {
  sigset_t signals = heldSignals();
  sigdelset(&signals, SIGCHLD);
  return signalfd(-1, &signals, SFD_CLOEXEC);
}

void InterruptHold::release() {
  const sigset_t signals = heldSignals();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

Error InterruptHold::run(ArrayRef<std::string> command) const {
  if (isInterruptPending())
    return failure("interrupted");
  Expected<pid_t> child = spawn(command, previous);
  if (!child)
    return child.takeError();
  int status = awaitExit(*child);
  if (WIFSIGNALED(status))
    return failure(command[0] + " was stopped: " + strsignal(WTERMSIG(status)));
  if (WEXITSTATUS(status))
    return failure(command[0] + " failed with exit status " + Twine(WEXITSTATUS(status)));
  return Error::success();
}

} // namespace offlink
