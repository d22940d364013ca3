#include "device/schedule/Distributor.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "common/Interrupts.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// One call of the distributor. Its files lie in a folder beside the link's output, as that is the
/// place most likely to be shared with other machines.
class Round {
public:
  Round(const Distribution &distribution, size_t jobs)
      : distribution(distribution), indexDigests(jobs) {}
  Round(const Round &) = delete;
  Round &operator=(const Round &) = delete;
  ~Round() {
    // A job that is being cancelled may still add its result.
    for (int tries = 0; tries < 3 && sys::fs::exists(folder); ++tries)
      std::ignore = sys::fs::remove_directories(folder);
  }

  Error writeJobs(function_ref<JobFiles(size_t)> packJob) {
    SmallString<128> name, path(distribution.output);
    sys::fs::createUniquePath("offlink-jobs-%%%%%%%%%%%%", name, /*MakeAbsolute=*/false);
    sys::path::remove_filename(path);
    sys::path::append(path, name);
    std::error_code problem = sys::fs::make_absolute(path);
    if (!problem)
      problem = sys::fs::create_directory(path, /*IgnoreExisting=*/false, sys::fs::owner_all);
    if (problem)
      return createFileError(path, problem);
    folder = path.str();
    return forEachJob([&](size_t job) {
      JobFiles files = packJob(job);
      indexDigests[job] = digestOf(files.index);
      return joinErrors(writeFile(pathOf(job, "bc"), files.bitcode),
                        writeFile(pathOf(job, "index"), files.index));
    });
  }

  Error runDistributor(ArrayRef<std::string> namedFiles) const {
    TimeTraceScope scope("Distributor");
    std::vector<std::string> command = distribution.command;
    command.push_back(folder + "/jobs.json");
    if (!json::isUTF8(folder + distribution.output + distribution.worker))
      return failure("JSON cannot hold the path " + folder);
    if (Error error = writeFile(command.back(), describeJobs(namedFiles)))
      return error;
    return interrupts.run(command);
  }

  Error readResults(MutableArrayRef<std::optional<RemoteResult>> results) const {
    return forEachJob([&](size_t job) -> Error {
      auto file = expectedToOptional(readFile(pathOf(job, "result")));
      if (!file)
        return failure("a result is missing");
      if (Error error =
              unpackResult(indexDigests[job], (*file)->getBuffer()).moveInto(results[job]))
        return failure("a result was refused: " + toString(std::move(error)));
      return Error::success();
    });
  }

private:
  std::string pathOf(size_t job, StringRef extension) const {
    return (folder + "/" + Twine(job) + "." + extension).str();
  }

  Error forEachJob(function_ref<Error(size_t)> step) const {
    Error errors = Error::success();
    for (size_t job = 0; job < indexDigests.size(); ++job)
      addError(errors, step(job));
    return errors;
  }

  std::string describeJobs(ArrayRef<std::string> namedFiles) const {
    json::Array jobs;
    for (size_t job = 0; job < indexDigests.size(); ++job) {
      std::string bitcode = pathOf(job, "bc"), index = pathOf(job, "index"),
                  result = pathOf(job, "result");
      jobs.push_back(json::Object{{"args", {bitcode, "--offlink-run-job=" + index, "-o", result}},
                                  {"inputs", {bitcode, index}},
                                  {"outputs", json::Array{result}}});
    }
    json::Object common{{"linker_output", distribution.output},
                        {"args", json::Array{distribution.worker}},
                        {"inputs", json::Array(namedFiles)}};
    std::string text;
    raw_string_ostream(text) << json::Value(
        json::Object{{"common", std::move(common)}, {"jobs", std::move(jobs)}});
    return text;
  }

  /// An interrupt waits for the folder's removal.
  InterruptHold interrupts;
  const Distribution &distribution;
  std::string folder;
  std::vector<Digest> indexDigests;
};

Error runRound(const Distribution &distribution, function_ref<JobFiles(size_t)> packJob,
               ArrayRef<std::string> namedFiles,
               MutableArrayRef<std::optional<RemoteResult>> results) {
  Round round(distribution, results.size());
  if (Error error = round.writeJobs(packJob))
    return error;
  // A distributor that fails may still have finished some jobs.
  Error outcome = round.runDistributor(namedFiles);
  return joinErrors(std::move(outcome), round.readResults(results));
}

} // namespace

std::vector<std::vector<size_t>> groupIntoWaves(ArrayRef<Task> tasks) {
  std::vector<size_t> depth(tasks.size());
  std::vector<bool> isNeeded(tasks.size());
  size_t deepest = 0;
  for (auto [index, task] : enumerate(tasks))
    for (size_t earlier : task.prerequisites) {
      isNeeded[earlier] = true;
      depth[index] = std::max(depth[index], depth[earlier] + 1);
      deepest = std::max(deepest, depth[index]);
    }
  std::vector<std::vector<size_t>> waves(deepest + 1);
  for (size_t index = 0; index < tasks.size(); ++index)
    waves[isNeeded[index] ? depth[index] : deepest].push_back(index);
  return waves;
}

bool repaysQueue(ArrayRef<Task> wave, const Tools &tools) {
  // A rough model of one core's speed.
  constexpr double secondsPerSlice = 0.01, secondsPerInstruction = 25e-6;
  double total = 0, longest = 0;
  for (const Task &task : wave) {
    double seconds = secondsPerSlice + secondsPerInstruction * task.cost;
    total += seconds;
    longest = std::max(longest, seconds);
  }
  // However many cores a cluster has, the longest slice takes its time.
  double saved = std::max(0.0, total / tools.workers.size() - longest);
  return !wave.empty() && saved >= tools.options.distribution.thresholdSeconds;
}

std::vector<std::optional<RemoteResult>> distribute(size_t jobs,
                                                    function_ref<JobFiles(size_t)> packJob,
                                                    ArrayRef<std::string> namedFiles,
                                                    const Tools &tools) {
  std::vector<std::optional<RemoteResult>> results(jobs);
  std::string causes = toString(runRound(tools.options.distribution, packJob, namedFiles, results));
  if (size_t lost = count_if(results, std::logical_not()))
    tools.services.warn(("compiling " + Twine(lost) + " of " + Twine(jobs) +
                         " distributed slices locally: " + StringRef(causes).split('\n').first)
                            .str());
  return results;
}

} // namespace offlink::device
