#include "common/Driver.h"

#include "common/CommandLine.h"
#include "common/MemoryFile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/StringSaver.h"

#include <map>

using namespace llvm;

namespace offlink::driver {
namespace {

/// A response file that was a pipe could keep the second driver waiting.
constexpr unsigned secondsToWait = 30;

std::string parentProgram() {
  SmallString<128> path;
  std::ignore = sys::fs::real_path("/proc/" + Twine(getppid()) + "/exe", path);
  return std::string(path);
}

/// After the version and any warnings, each job has a line that begins with a space and a quote.
std::vector<Job> parseJobs(StringRef text) {
  BumpPtrAllocator storage;
  StringSaver saver(storage);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(text.substr(text.find("\n \"")), saver, words, /*MarkEOLs=*/true);
  std::vector<Job> jobs(1);
  for (const char *word : words)
    if (word)
      jobs.back().emplace_back(word);
    else
      jobs.emplace_back();
  std::erase(jobs, Job());
  return jobs;
}

bool savesTemps(StringRef word) { return word.ltrim('-').starts_with("save-temps"); }

/// Even with -### the driver removes or writes some files that its flags name, and the first driver
/// still needs them. Returns false if that cannot be prevented.
bool preventWrites(std::vector<std::string> &words) {
  if (any_of(ownCommandLine(), savesTemps) && std::erase_if(words, savesTemps) == 0)
    return false;
  words.insert(find(words, "--"), {"-MJ", "", "--serialize-diagnostics", ""});
  return true;
}

} // namespace

bool isParent() { return sys::path::filename(parentProgram()).starts_with("clang"); }

std::vector<Job> askForJobs() {
  std::vector<std::string> words = commandLineOf(getppid());
  if (!isParent() || words.empty() || !preventWrites(words))
    return {};
  words.insert(words.begin() + 1, "-###");
  MemoryFile answer;
  int status = sys::ExecuteAndWait(parentProgram(), to_vector_of<StringRef>(words), std::nullopt,
                                   {"", "", answer.path()}, secondsToWait);
  return status == 0 ? parseJobs(answer.read()) : std::vector<Job>();
}

bool runsWrapper(const Job &job) {
  return sys::path::filename(job.front()) == "clang-linker-wrapper";
}

bool runsDeviceLld(const Job &job) {
  return !runsWrapper(job) && is_contained(job, "elf64_amdgpu");
}

bool compilesFinalDeviceCode(const Job &job) {
  return is_contained(job, "-fcuda-is-device") && !is_contained(job, "-fgpu-rdc") &&
         !is_contained(job, "-fopenmp-is-target-device");
}

Compile findCompile(ArrayRef<Job> jobs, StringRef file) {
  // By source: how much of the file's name it explains, and its targets.
  std::map<std::string, std::pair<size_t, unsigned>> sources;
  for (const Job &job : jobs) {
    auto flag = find(job, "-main-file-name");
    // With -save-temps a target has several jobs, of which one reads the source itself.
    if (!compilesFinalDeviceCode(job) || flag == job.end() ||
        sys::path::filename(job.back()) != flag[1])
      continue;
    StringRef stem = sys::path::stem(flag[1]);
    auto &[explained, targets] = sources[job.back()];
    explained = job.back() == file                            ? SIZE_MAX
                : sys::path::filename(file).starts_with(stem) ? stem.size()
                                                              : 0;
    ++targets;
  }
  auto best =
      std::ranges::max_element(sources, {}, [](const auto &each) { return each.second.first; });
  return best == sources.end() ? Compile()
                               : Compile{best->first, best->second.second, unsigned(getppid())};
}

} // namespace offlink::driver
