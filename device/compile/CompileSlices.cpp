// A slice's key is its job with each piece replaced by that piece's hash. It includes the
// interfaces of the slice's callees, so it is known only once they are compiled or found.

#include "device/compile/CompileSlices.h"

#include "common/Errors.h"
#include "device/compile/Compiler.h"
#include "device/compile/Distributor.h"
#include "device/compile/LlvmOptions.h"
#include "device/compile/PieceStore.h"
#include "device/compile/Recipes.h"
#include "device/explain/Explain.h"
#include "device/support/Serial.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Support/TimeProfiler.h"

#include <set>

using namespace llvm;

namespace offlink::device {
namespace {

struct PendingSlice {
  ImageBuild *build;
  size_t index;
  Directives directives;
  std::vector<size_t> pieces;
  Renaming renaming;
  Digest settingsDigest;
  /// Known once its callees are compiled.
  Digest key;
  bool succeeded = false;

  const Slice &slice() const { return build->plan.slices[index]; }
  CompiledSlice &compiled() const { return build->slices[index]; }
};

void restoreNames(const Renaming &renaming, JobResult &result) {
  if (renaming.from.empty())
    return;
  auto restore = [&](std::string &text) { text = renaming.apply(text); };
  for (FunctionUsage &function : result.functions) {
    restore(function.name);
    for_each(function.callees, restore);
  }
  for_each(result.addressedElsewhere, restore);
  for (KernelFacts &kernel : result.kernels) {
    restore(kernel.name);
    for (OpenMPNote &note : concat<OpenMPNote>(kernel.spmdBlockers, kernel.globalizedVariables))
      restore(note.function);
  }
  for (Diagnostic &diagnostic : result.diagnostics) {
    restore(diagnostic.text);
    restore(diagnostic.function);
  }
  restore(result.optimizationRecords);
}

class SliceCompiler {
public:
  explicit SliceCompiler(LinkContext &context)
      : context(context), compilers(context.workers.size()),
        distributes(!context.options.distribution.command.empty() &&
                    !context.options.saveTempsPrefix) {}

  void add(ImageBuild &build) {
    TimeTraceScope scope("Describe slices");
    build.settings = describeImage(build.program, build.plan);
    build.slices.resize(build.plan.slices.size());
    Digest settingsDigest = digestSettings(build.settings);
    size_t first = pending.size();
    for (auto [index, slice] : enumerate(build.plan.slices)) {
      SliceRecipe recipe = describeSlice(build.program, build.plan, slice,
                                         /*realNames=*/context.options.saveTempsPrefix.has_value());
      PendingSlice &entry = pending.emplace_back(PendingSlice{
          &build, index, std::move(recipe.directives), {}, recipe.renaming, settingsDigest});
      for (auto &[input, piece] : recipe.pieces)
        entry.pieces.push_back(pieces.request(build.request->inputs[input],
                                              build.inputs[input].digest, std::move(piece)));
      Task &task = tasks.emplace_back(Task{.cost = slice.weight + 1});
      for (NodeId callee : slice.apartCallees)
        task.prerequisites.push_back(first + build.plan.definingSlice.lookup(callee));
    }
  }

  Error run() {
    if (Error error = pieces.load(context))
      return error;
    TimeTraceScope scope("Compile slices");
    Error errors = distributes ? runInWaves() : runLocally();
    context.cache.finishLink(hits, done - hits);
    return errors;
  }

private:
  Error runLocally() {
    return context.workers.run(tasks, [&](size_t task, unsigned worker) {
      PendingSlice &entry = pending[task];
      std::optional<JobResult> cached = lookUp(entry, worker);
      return cached ? accept(entry, std::move(*cached)) : compileHere(entry, worker);
    });
  }

  /// A distributor takes jobs that are all ready to run, so callees go out before their callers.
  Error runInWaves() {
    Error errors = Error::success();
    for (std::vector<size_t> &wave : groupIntoWaves(tasks)) {
      erase_if(wave, [&](size_t task) {
        return any_of(tasks[task].prerequisites, [&](size_t t) { return !pending[t].succeeded; });
      });
      errors = joinErrors(std::move(errors), acceptCached(wave));
      erase_if(wave, [&](size_t task) { return pending[task].compiled().record.cached; });
      errors = joinErrors(std::move(errors), compileWave(wave));
    }
    return errors;
  }

  Error acceptCached(ArrayRef<size_t> wave) {
    return context.workers.run(tasksOf(wave), [&](size_t place, unsigned worker) {
      PendingSlice &entry = pending[wave[place]];
      std::optional<JobResult> cached = lookUp(entry, worker);
      return cached ? accept(entry, std::move(*cached)) : Error::success();
    });
  }

  Error compileWave(ArrayRef<size_t> wave) {
    std::vector<std::optional<WorkerResult>> results = tryDistributing(wave);
    return context.workers.run(tasksOf(wave), [&](size_t place, unsigned worker) {
      PendingSlice &entry = pending[wave[place]];
      SliceRecord &record = entry.compiled().record;
      record.thread = worker;
      record.start = now();
      std::optional<WorkerResult> &remote = results[place];
      if (!remote || !remote->compiled)
        return compileHere(entry, worker);
      record.distributed = true;
      Error outcome = accept(entry, std::move(remote->result));
      record.duration = std::chrono::microseconds(remote->microseconds);
      return outcome;
    });
  }

  std::vector<std::optional<WorkerResult>> tryDistributing(ArrayRef<size_t> wave) {
    if (!distributes || !repaysQueue(context, tasksOf(wave)))
      return std::vector<std::optional<WorkerResult>>(wave.size());
    SmallSetVector<const ImageBuild *, 4> builds;
    for (size_t task : wave)
      builds.insert(pending[task].build);
    SetVector<std::string, std::vector<std::string>, std::set<std::string>> files;
    for (const ImageBuild *build : builds)
      files.set_union(namedFiles(build->settings.options));
    auto pack = [&](size_t place) {
      const PendingSlice &entry = pending[wave[place]];
      return packJob(wholeJob(entry), entry.settingsDigest);
    };
    auto results = distribute(context, wave.size(), pack, files.getArrayRef());
    // A distributor that gave nothing would only delay each later wave too.
    distributes = !all_of(results, std::logical_not());
    return results;
  }

  std::vector<Task> tasksOf(ArrayRef<size_t> wave) const {
    std::vector<Task> independent;
    for (size_t task : wave)
      independent.push_back({.cost = tasks[task].cost});
    return independent;
  }

  std::chrono::microseconds now() const {
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                                 context.start);
  }

  /// All of the job but its pieces.
  static Job outlineJob(const PendingSlice &entry) {
    const ImageBuild &build = *entry.build;
    Job job{.settings = build.settings, .directives = entry.directives};
    for (NodeId callee : entry.slice().apartCallees) {
      StringRef name = build.plan.linkName(build.program, callee);
      for (const Interface &interface :
           build.slices[build.plan.definingSlice.lookup(callee)].result.interfaces)
        if (interface.name == name)
          job.callees.emplace_back(interface).name = entry.renaming.apply(name);
    }
    sort(job.callees, [](const auto &a, const auto &b) { return a.name < b.name; });
    return job;
  }

  Job wholeJob(const PendingSlice &entry) const {
    Job job = outlineJob(entry);
    for (size_t piece : entry.pieces)
      job.pieces.push_back(pieces[piece].bitcode);
    return job;
  }

  std::optional<JobResult> lookUp(PendingSlice &entry, unsigned worker) const {
    SliceRecord &record = entry.compiled().record = recordOf(*entry.build, entry.slice());
    record.thread = worker;
    record.start = now();
    Job job = outlineJob(entry);
    entry.key = serialize(entry.settingsDigest, job.directives, job.callees);
    for (size_t piece : entry.pieces)
      entry.key += pieces[piece].digest;
    entry.key = digestOf(entry.key);

    std::optional<JobResult> result;
    if (!context.options.saveTempsPrefix)
      result = deserialize<JobResult>(context.cache.get(entry.key).value_or(""));
    record.cached = result.has_value();
    return result;
  }

  Error accept(PendingSlice &entry, JobResult result) {
    CompiledSlice &compiled = entry.compiled();
    entry.succeeded = !result.failed();
    if (entry.succeeded && !compiled.record.cached)
      context.cache.put(entry.key, serialize(result));
    compiled.result = std::move(result);
    compiled.restoreNames = entry.renaming.inverse();
    restoreNames(compiled.restoreNames, compiled.result);
    compiled.record.duration = now() - compiled.record.start;
    countDone(compiled.record.cached);
    return explainCompileErrors(*entry.build, entry.slice(), compiled.result.diagnostics);
  }

  Error compileHere(PendingSlice &entry, unsigned worker) {
    Job job = wholeJob(entry);
    Compiler &compiler = compilers[worker];
    const ImageBuild &build = *entry.build;
    TimeTraceScope scope("Slice", [&] { return nameSlice(build, entry.slice()); });
    std::string temps;
    if (context.options.saveTempsPrefix)
      temps = sliceTempsPrefix(*context.options.saveTempsPrefix, build, entry.index);
    JobResult result;
    Error error = context.guard.run([&] { return compiler.compile(job, temps).moveInto(result); });
    if (!error)
      return accept(entry, std::move(result));
    std::string advice;
    if (error.isA<CrashError>()) {
      compiler.abandon();
      if (!hasCrashed.exchange(true))
        advice = "\n>>> " + saveReproducer(packJob(job, entry.settingsDigest));
    }
    return failure("cannot compile " + nameSlice(build, entry.slice()) + " for " +
                   build.request->target.name() + ": " +
                   entry.renaming.inverse().apply(toString(std::move(error))) + advice);
  }

  void countDone(bool cached) {
    std::scoped_lock lock(progressMutex);
    hits += cached;
    ++done;
    if (context.services.progress)
      context.services.progress(done, pending.size());
  }

  LinkContext &context;
  std::vector<Compiler> compilers;
  bool distributes;
  PieceStore pieces;
  std::vector<PendingSlice> pending;
  std::vector<Task> tasks;
  /// One reproducer is enough, as one fault often stops many slices.
  std::atomic<bool> hasCrashed = false;
  std::mutex progressMutex;
  size_t done = 0, hits = 0;
};

} // namespace

Error compileSlices(LinkContext &context, MutableArrayRef<ImageBuild> builds) {
  SliceCompiler compiler(context);
  for (ImageBuild &build : builds)
    compiler.add(build);
  return compiler.run();
}

} // namespace offlink::device
