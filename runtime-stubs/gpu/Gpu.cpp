#include "runtime-stubs/gpu/Gpu.h"

#include "runtime-stubs/interpreter/Dispatch.h"

#include "llvm/Demangle/Demangle.h"

#include <ctime>
#include <sysexits.h>

using namespace llvm;

namespace offlink::stubs {
namespace {

bool isSetToOne(const char *variable) { return StringRef(std::getenv(variable)) == "1"; }

double threadSeconds() {
  timespec now = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return double(now.tv_sec) + double(now.tv_nsec) / 1e9;
}

/// Runs after the program's exit handlers, which launch its device destructors.
[[gnu::destructor]] void printStatisticsIfAsked() {
  if (isSetToOne("OFFLINK_RUN_STATS"))
    Gpu::get().printStatistics();
}

/// The program's own output comes first.
void print(const Twine &line) {
  std::fflush(stdout);
  std::fprintf(stderr, "offlink run: %s\n", line.str().c_str());
}

} // namespace

Gpu::Gpu() : target{isSetToOne("HSA_XNACK")}, memory(target.xnack) {}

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

  double start = threadSeconds();
  Expected<uint64_t> instructions =
      dispatch(launch, ++total.launches, kernel.image->code(), memory, serveHost);
  secondsRunning += threadSeconds() - start;
  if (!instructions)
    return createStringError("kernel " + quote(kernel.kernelName()) + ": " +
                             toString(instructions.takeError()));
  Usage &usage = usageByKernel[kernel.kernelName().str()];
  ++usage.launches;
  usage.instructions += *instructions;
  total.instructions += *instructions;
  return Error::success();
}

void Gpu::printStatistics() const {
  auto describe = [](const Usage &usage) {
    return std::to_string(usage.launches) + (usage.launches == 1 ? " launch, " : " launches, ") +
           std::to_string(usage.instructions) + " wave instructions";
  };
  for (const auto &[name, usage] : usageByKernel)
    print("kernel " + quote(name) + ": " + describe(usage));
  print("total: " + describe(total) + " in " + std::to_string(secondsRunning) + " s of CPU time");
}

std::string quote(StringRef symbol) {
  std::string readable = demangle(symbol);
  return ("'" + symbol + "'").str() + (readable == symbol ? "" : " (" + readable + ")");
}

void warn(const Twine &message) { print("warning: " + message); }

void stopProgram(const Twine &message) {
  print("error: " + message);
  // Exit handlers would call back into runtimes whose locks are held.
  std::fflush(nullptr);
  std::_Exit(EX_SOFTWARE);
}

void stopForMissingKernel(StringRef name) {
  stopProgram("kernel " + quote(name) + " is registered by the host but missing from the image");
}

} // namespace offlink::stubs
