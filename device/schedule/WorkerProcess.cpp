#include "device/schedule/WorkerProcess.h"

#include "common/Errors.h"
#include "common/Interrupts.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/ManagedStatic.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/thread.h"

#include <csignal>
#include <cstring>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace offlink::device {
namespace {

/// A request's tag is its task, and a reply's is one of these.
enum ReplyTag : uint8_t { Succeeded, Failed, FatalError, OutOfMemory };

struct Message {
  uint64_t tag;
  std::string bytes;
};

/// A peer that has died shows at the next read, so a failed write needs no report.
void sendAll(int socket, StringRef bytes) {
  while (!bytes.empty()) {
    ssize_t sent =
        sys::RetryAfterSignal(-1, ::send, socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0)
      return;
    bytes = bytes.drop_front(sent);
  }
}

bool receiveAll(int socket, MutableArrayRef<char> bytes) {
  while (!bytes.empty()) {
    ssize_t received = sys::RetryAfterSignal(-1, ::read, socket, bytes.data(), bytes.size());
    if (received <= 0)
      return false;
    bytes = bytes.drop_front(received);
  }
  return true;
}

struct Header {
  uint64_t tag, size;
  MutableArrayRef<char> bytes() { return {reinterpret_cast<char *>(this), sizeof(Header)}; }
};

void sendMessage(int socket, uint64_t tag, StringRef bytes) {
  Header header{tag, bytes.size()};
  sendAll(socket, {header.bytes().data(), sizeof header});
  sendAll(socket, bytes);
}

std::optional<Message> receiveMessage(int socket) {
  Header header{};
  if (!receiveAll(socket, header.bytes()))
    return std::nullopt;
  Message message{header.tag, std::string(header.size, '\0')};
  if (!receiveAll(socket, {message.bytes.data(), message.bytes.size()}))
    return std::nullopt;
  return message;
}

template <ReplyTag Tag> void reportAndExit(void *socket, const char *reason, bool) {
  sendMessage(*static_cast<int *>(socket), Tag, reason);
  _exit(1);
}

void serveRequests(int socket, WorkerProcess::Serve serve,
                   std::optional<unsigned> traceGranularity) {
  if (traceGranularity)
    timeTraceProfilerInitialize(*traceGranularity, "offlink worker");
  while (std::optional<Message> request = receiveMessage(socket)) {
    if (Reply reply = serve(request->tag, request->bytes))
      sendMessage(socket, Succeeded, *reply);
    else
      sendMessage(socket, Failed, toString(reply.takeError()));
  }
  if (traceGranularity) {
    SmallString<0> trace;
    raw_svector_ostream out(trace);
    timeTraceProfilerWrite(out);
    sendMessage(socket, Succeeded, trace);
  }
}

[[noreturn]] void becomeWorker(pid_t parent, int socket, WorkerProcess::Serve serve,
                               std::optional<unsigned> traceGranularity) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
  // LLVM's signal handlers would remove the link's temporary files, which the link still needs.
  sys::unregisterHandlers();
  signal(SIGBUS, SIG_DFL);
  InterruptHold::release();
  constexpr rlimit noCoreFile{};
  setrlimit(RLIMIT_CORE, &noCoreFile);
  install_fatal_error_handler(reportAndExit<FatalError>, &socket);
  install_bad_alloc_error_handler(reportAndExit<OutOfMemory>, &socket);
  runOnLargeStack([&] { serveRequests(socket, serve, traceGranularity); });
  // This prints what -time-passes and -stats have gathered.
  llvm_shutdown();
  outs().flush();
  _exit(0);
}

} // namespace

Expected<std::unique_ptr<WorkerProcess>>
WorkerProcess::start(Serve serve, std::optional<unsigned> traceGranularity) {
  auto refusal = [] {
    return make_error<CrashError>(std::string("cannot start a worker process: ") + strerror(errno),
                                  /*isOwnFault=*/false);
  };
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()))
    return refusal();
  // The worker would write buffered output a second time.
  outs().flush();
  pid_t parent = getpid(), child = fork();
  if (child == 0) {
    close(ends[0]);
    becomeWorker(parent, ends[1], serve, traceGranularity);
  }
  Error outcome = child < 0 ? refusal() : Error::success();
  close(ends[1]);
  auto worker = std::make_unique<WorkerProcess>(child, ends[0]);
  if (outcome)
    return outcome;
  return worker;
}

void WorkerProcess::hangUp() {
  shutdown(socket, SHUT_RDWR);
  close(std::exchange(socket, -1));
}

WorkerProcess::~WorkerProcess() {
  hangUp();
  if (child > 0)
    sys::RetryAfterSignal(-1, waitpid, child, nullptr, 0);
}

void WorkerProcess::send(size_t task, StringRef request) const {
  sendMessage(socket, task, request);
}

Reply WorkerProcess::receive() {
  if (std::optional<Message> message = receiveMessage(socket)) {
    if (message->tag == Succeeded)
      return std::move(message->bytes);
    if (message->tag == Failed)
      return failure(message->bytes);
    return make_error<CrashError>("LLVM stopped: " + message->bytes, message->tag == FatalError);
  }
  int status = 0;
  sys::RetryAfterSignal(-1, waitpid, std::exchange(child, 0), &status, 0);
  if (!WIFSIGNALED(status))
    return make_error<CrashError>("LLVM exited with status " + std::to_string(WEXITSTATUS(status)),
                                  /*isOwnFault=*/true);
  return make_error<CrashError>(
      std::string("LLVM crashed: ") + strsignal(WTERMSIG(status)),
      is_contained({SIGSEGV, SIGABRT, SIGILL, SIGFPE, SIGTRAP}, WTERMSIG(status)));
}

TaskFailure classify(Error error) {
  TaskFailure found;
  handleAllErrors(
      std::move(error),
      [&](const CrashError &crash) { found = {crash.cause, true, crash.isOwnFault}; },
      [&](const ErrorInfoBase &other) { found.cause = other.message(); });
  return found;
}

void WorkerProcess::retire() const { shutdown(socket, SHUT_WR); }

void runOnLargeStack(function_ref<void()> work) {
  // Under `ulimit -v`, the stack leaves most of the address space to the heap.
  constexpr rlim_t largestStack = 256 << 20, share = 32;
  rlimit addressSpace{};
  getrlimit(RLIMIT_AS, &addressSpace);
  unsigned stackBytes = std::min(largestStack, addressSpace.rlim_cur / share);
  llvm::thread(std::optional(stackBytes), work).join();
}

} // namespace offlink::device
