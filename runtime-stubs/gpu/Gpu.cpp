#include "runtime-stubs/gpu/Gpu.h"

#include "runtime-stubs/sanitizer/Sanitizer.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <ctime>
#include <sysexits.h>

using namespace llvm;

namespace offlink::stubs {
namespace {

/// `offlink run` passes its options on in the environment. One that is absent is zero.
uint64_t option(const char *variable) {
  uint64_t value = 0;
  to_integer(StringRef(std::getenv(variable)), value, 10);
  return value;
}

double threadSeconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) + double(now.tv_nsec) / 1e9;
}

/// Runs after the program's exit handlers, which launch its device destructors.
[[gnu::destructor]] void finishIfAsked() {
  if (option("OFFLINK_RUN_STATS") || option("OFFLINK_RUN_LINES") || option("OFFLINK_RUN_SANITIZE"))
    Gpu::get().finish();
}

} // namespace

Gpu::Gpu()
    : target(Target::choose()), sanitizer(option("OFFLINK_RUN_SANITIZE") ? new Sanitizer : nullptr),
      memory(target.xnack, sanitizer ? &sanitizer->memoryObserver() : nullptr) {}

Gpu &Gpu::get() {
  static Gpu *const gpu = new Gpu;
  return *gpu;
}

Expected<Image *> Gpu::load(StringRef file) {
  Expected<std::unique_ptr<Image>> image = Image::load(file, target, memory);
  if (!image)
    return image.takeError();
  std::scoped_lock lock(mutex);
  for (const auto &[name, symbol] : (*image)->symbols())
    if (symbol.kernel)
      kernelsByDescriptor[symbol.address] = &symbol;
  return images.emplace_back(std::move(*image)).get();
}

void Gpu::unload(Image *image) {
  std::scoped_lock lock(mutex);
  std::erase_if(kernelsByDescriptor,
                [&](const auto &entry) { return entry.second->image == image; });
  if (sanitizer)
    sanitizer->forgetCode();
  std::erase_if(images, [&](const auto &owned) { return owned.get() == image; });
}

Error Gpu::run(const hsa_kernel_dispatch_packet_t &packet, uint64_t queue,
               function_ref<bool()> serveHost) {
  std::scoped_lock lock(mutex);
  auto found = kernelsByDescriptor.find(packet.kernel_object);
  if (found == kernelsByDescriptor.end())
    return createStringError("a dispatch packet names a kernel that is not loaded");
  const Symbol &kernel = *found->second;
  Launch launch = {&kernel.descriptor(),
                   {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
                   {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
                   packet.group_segment_size,
                   packet.private_segment_size,
                   addressOf(packet.kernarg_address),
                   addressOf(&packet),
                   queue,
                   kernel.kernelName().starts_with("__amd_rocclr_")};

  Scene scene = {launch, kernel.image->code({target.model, kernel.descriptor().waveSize()}),
                 kernel.image->sources(), memory};
  DenseMap<uint64_t, uint64_t> profile;
  DispatchOptions options = {.id = ++launches,
                             .seed = option("OFFLINK_RUN_SEED"),
                             .serveHost = serveHost,
                             .profile = option("OFFLINK_RUN_LINES") ? &profile : nullptr};
  auto name = [&] { return "kernel " + quote(kernel.kernelName()) + ": "; };
  double start = threadSeconds();
  Expected<InstructionCounts> counts =
      sanitizer ? sanitizer->dispatch(
                      scene, options,
                      [&](const std::string &finding) { say("error: " + name() + finding); })
                : dispatch(scene, options);
  if (!counts)
    return createStringError(name() + toString(counts.takeError()));
  statistics.addLaunch(kernel.kernelName(), *counts, threadSeconds() - start);
  statistics.addProfile(profile, scene.sources);
  return Error::success();
}

void Gpu::finish() const {
  if (option("OFFLINK_RUN_STATS"))
    statistics.print();
  if (uint64_t count = option("OFFLINK_RUN_LINES"))
    statistics.printCostliestLines(count);
  if (size_t count = sanitizer ? sanitizer->findings() : 0)
    stopProgram("--sanitize made " + Twine(count) + (count == 1 ? " finding" : " findings"));
}

std::string quote(StringRef symbol) {
  std::string readable = demangle(symbol);
  return ("'" + symbol + "'").str() + (readable == symbol ? "" : " (" + readable + ")");
}

void say(const Twine &message) {
  std::fflush(stdout);
  std::fprintf(stderr, "offlink run: %s\n", message.str().c_str());
}

void warn(const Twine &message) { say("warning: " + message); }

void stopProgram(const Twine &message) {
  say("error: " + message);
  // Exit handlers would call back into runtimes whose locks are held.
  std::fflush(nullptr);
  std::_Exit(EX_SOFTWARE);
}

void stopForMissingKernel(StringRef name) {
  stopProgram("kernel " + quote(name) + " is registered by the host but missing from the image");
}

} // namespace offlink::stubs
