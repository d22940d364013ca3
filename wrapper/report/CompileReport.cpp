#include "wrapper/report/CompileReport.h"

#include "common/Files.h"
#include "device/support/Serial.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using std::chrono::microseconds;

struct StoredSlice : device::SliceRecord {
  uint64_t startMicroseconds = 0, durationMicroseconds = 0;

  static void fields(auto &self, auto &visit) {
    visit(self.cached, self.distributed, self.worker, self.startMicroseconds,
          self.durationMicroseconds, self.name, self.whyCompiled, self.kernels,
          self.sharedFunctions, self.reason, self.calledSlices);
  }
};

struct StoredKernel : device::KernelFacts {
  static void fields(auto &self, auto &visit) {
    KernelFacts::fields(self, visit);
    visit(self.origin, self.slice, self.causes);
  }
};

struct StoredReplan : device::Replan {
  static void fields(auto &self, auto &visit) { visit(self.kernels, self.cause); }
};

/// What the report says of an image. A compile takes no archive members.
struct StoredTarget {
  std::string triple, arch, contents;
  std::vector<std::string> supplied;
  std::vector<StoredSlice> slices;
  std::vector<StoredKernel> kernels;
  std::vector<StoredReplan> replans;

  static void fields(auto &self, auto &visit) {
    visit(self.triple, self.arch, self.contents, self.supplied, self.slices, self.kernels,
          self.replans);
  }
};

StoredTarget store(const TargetId &target, const device::Image &image) {
  StoredTarget stored{target.triple.str(), target.arch(), image.contents->getBuffer().str(),
                      image.supplied};
  for (const device::SliceRecord &slice : image.slices)
    stored.slices.push_back(
        {slice, uint64_t(slice.start.count()), uint64_t(slice.duration.count())});
  for (const device::KernelFacts &kernel : image.kernels)
    stored.kernels.push_back({kernel});
  for (const device::Replan &replan : image.replans)
    stored.replans.push_back({replan});
  return stored;
}

device::Image imageOf(const StoredTarget &stored) {
  device::Image image{.contents = MemoryBuffer::getMemBufferCopy(stored.contents),
                      .supplied = stored.supplied,
                      .kernels = {stored.kernels.begin(), stored.kernels.end()},
                      .replans = {stored.replans.begin(), stored.replans.end()}};
  for (const StoredSlice &slice : stored.slices) {
    device::SliceRecord &record = image.slices.emplace_back(slice);
    record.start = microseconds(slice.startMicroseconds);
    record.duration = microseconds(slice.durationMicroseconds);
  }
  return image;
}

struct EarlierTargets {
  uint64_t process = 0;
  std::vector<StoredTarget> targets;

  static void fields(auto &self, auto &visit) { visit(self.process, self.targets); }
};

/// The file may be of another compile, which clang stopped before its last target.
EarlierTargets readEarlierTargets(StringRef path, uint64_t process) {
  if (auto file = expectedToOptional(readFile(path)))
    if (auto stored = device::deserialize<EarlierTargets>((*file)->getBuffer());
        stored && stored->process == process)
      return std::move(*stored);
  return {process};
}

/// A stream, such as the standard output, gets each target as it comes.
bool isStream(const std::string &path) {
  return path == "-" || (sys::fs::exists(path) && !sys::fs::is_regular_file(path));
}

} // namespace

Error writeReportsOfCompile(ArrayRef<std::string> paths, const driver::Compile &compile,
                            const LinkRecord &link, Error outcome) {
  auto file = find_if_not(paths, isStream);
  std::string waiting = file == paths.end() ? "" : *file + ".part";
  EarlierTargets earlier = readEarlierTargets(waiting, compile.process);
  std::vector<StoredTarget> &targets = earlier.targets;
  // A compile's last step may only pass on an image that an earlier one has made and reported.
  for (auto [request, image] : zip(link.requests, link.results))
    if (none_of(targets,
                [&](const StoredTarget &known) { return known.arch == request.target.arch(); }))
      targets.push_back(store(request.target, image));
  if (outcome || targets.size() >= compile.targets)
    std::ignore = sys::fs::remove(waiting);
  else if (!waiting.empty())
    outcome = writeFile(waiting, device::serialize(earlier));

  std::vector<device::ImageRequest> requests;
  std::vector<device::Image> images;
  for (const StoredTarget &target : targets) {
    requests.push_back({.target = {target.triple, target.arch}});
    images.push_back(imageOf(target));
  }
  return writeReports(paths,
                      {compile.source, link.usesCache, link.timeline, link.inputs, link.selection,
                       requests, images},
                      std::move(outcome));
}

} // namespace offlink::wrapper
