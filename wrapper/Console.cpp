#include "wrapper/Console.h"

#include "llvm/Support/WithColor.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>

using namespace llvm;

namespace offlink::wrapper {

void Console::eraseStatus() {
  if (statusWidth != 0)
    errs() << "\r" + std::string(std::exchange(statusWidth, 0), ' ') + "\r";
}

void Console::warn(const Twine &message) {
  std::scoped_lock lock(mutex);
  eraseStatus();
  WithColor::warning(errs(), "offlink") << (message + "\n").str();
}

void Console::print(const Twine &line) {
  std::scoped_lock lock(mutex);
  eraseStatus();
  errs() << (line + "\n").str();
}

void Console::report(Error error) {
  std::scoped_lock lock(mutex);
  eraseStatus();
  handleAllErrors(std::move(error), [](const ErrorInfoBase &one) {
    WithColor::error(errs(), "offlink") << one.message() + "\n";
  });
}

void Console::showStatus(const Twine &status) {
  std::scoped_lock lock(mutex);
  std::string text = status.str();
  eraseStatus();
  errs() << text;
  statusWidth = text.size();
}

Progress::Progress(Console &console) : console(console) {
  if (errs().is_displayed())
    ticker = std::thread(&Progress::tick, this);
}

Progress::~Progress() {
  if (!ticker.joinable())
    return;
  {
    std::scoped_lock lock(mutex);
    finished = true;
  }
  finishing.notify_one();
  ticker.join();
  console.showStatus("");
}

void Progress::update(size_t slicesDone, size_t slicesInAll) {
  std::scoped_lock lock(mutex);
  done = slicesDone;
  total = slicesInAll;
}

void Progress::tick() {
  using namespace std::chrono;
  // Only the main thread may receive signals, as it sometimes has to block them.
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  auto start = steady_clock::now();
  std::unique_lock lock(mutex);
  for (milliseconds wait = 2s; !finishing.wait_for(lock, wait, [&] { return finished; });
       wait = 250ms) {
    std::string count = std::to_string(done) + " of " + std::to_string(total) + " slices, ";
    console.showStatus("offlink: linking device code: " + (total != 0 ? count : "") +
                       Twine(duration_cast<seconds>(steady_clock::now() - start).count()) + " s");
  }
}

} // namespace offlink::wrapper
