// A slice's key includes the interfaces of its shared callees, so it is known only once those are
// compiled or found. A slice is therefore looked up in the cache when its turn comes.

#include "device/schedule/CompileSlices.h"

#include "device/schedule/Distributor.h"
#include "device/schedule/Keys.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/xxhash.h"

#include <set>

using namespace llvm;

namespace offlink::device {
namespace {

struct PendingSlice {
  const ImageRecipe &image;
  ArrayRef<Piece> pieces;
  Digest settingsDigest;
  CompiledImage &results;
  size_t index;
  /// Known once its callees are compiled.
  Digest key;
  bool succeeded = false;
  std::vector<SliceFailure> failures;

  const Slice &slice() const { return image.plan->slices[index]; }
  const SliceRecipe &recipe() const { return image.slices[index]; }
  CompiledSlice &compiled() const { return results.slices[index]; }

  std::vector<Interface> calleeInterfaces() const {
    std::vector<Interface> callees;
    for (NodeId callee : slice().sharedCallees) {
      StringRef name = image.plan->linkName(callee);
      for (const Interface &interface :
           results.slices[image.plan->definingSlice.lookup(callee)].result.interfaces)
        if (interface.name == name)
          callees.emplace_back(interface).name = recipe().renaming.apply(name);
    }
    sort(callees, [](const auto &a, const auto &b) { return a.name < b.name; });
    return callees;
  }

  Job job(std::vector<Interface> callees) const {
    Job job{image.settings, recipe().directives, std::move(callees)};
    for (size_t piece : recipe().pieces)
      job.pieces.push_back(pieces[piece].bitcode);
    return job;
  }

  /// An object may have a temporary name, and a library's source one that tells nothing.
  StringRef nameInput(uint32_t input) const {
    const Input &file = image.plan->request().inputs[input];
    return file.lazy ? StringRef(file.origin)
                     : image.plan->program().inputs[input].summary.sourceFileName();
  }

  std::vector<KeyPart> keyParts(ArrayRef<Interface> callees) const {
    std::vector<KeyPart> parts = {{"the link's flags or target", xxh3_64bits(settingsDigest)}};
    for (size_t piece : recipe().pieces)
      parts.push_back({"its code from " + nameInput(image.pieces[piece].input).str(),
                       xxh3_64bits(pieces[piece].digest)});
    parts.push_back({"the registers or attributes of a shared function that it calls",
                     xxh3_64bits(serialize(callees.vec()))});
    parts.push_back(
        {"its symbols, fixed LDS or work-group size", xxh3_64bits(serialize(recipe().directives))});
    return parts;
  }

  JobFiles pack() const { return packJob(job(calleeInterfaces()), settingsDigest); }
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

void restoreLines(ArrayRef<Placeholders> placeholders, JobResult &result) {
  if (placeholders.empty())
    return;
  auto real = [&](uint32_t line) { return realLineOf(placeholders, line); };
  for (KernelFacts &kernel : result.kernels) {
    kernel.line = real(kernel.line);
    for (OpenMPNote &note : concat<OpenMPNote>(kernel.spmdBlockers, kernel.globalizedVariables))
      note.location = changeLinesIn(note.location, real);
    kernel.leanObstacle = changeLinesIn(kernel.leanObstacle, real);
  }
  for (Diagnostic &diagnostic : result.diagnostics)
    diagnostic.text = changeLinesIn(diagnostic.text, real);
}

SliceFailure::Kind kindOf(Diagnostic::Severity severity) {
  if (severity == Diagnostic::Severity::Crash)
    return SliceFailure::Kind::Crash;
  return severity == Diagnostic::Severity::LdsOverflow ? SliceFailure::Kind::LdsOverflow
                                                       : SliceFailure::Kind::Error;
}

class Scheduler {
public:
  Scheduler(CompileJob compile, const Tools &tools)
      : compile(compile), tools(tools), tempsPrefix(tools.options.saveTempsPrefix),
        distributes(!tools.options.distribution.command.empty() && !tempsPrefix) {}

  void add(const ImageRecipe &image, ArrayRef<Piece> pieces, CompiledImage &results) {
    const Plan &plan = *image.plan;
    results = {&plan, image.settings, std::vector<CompiledSlice>(plan.slices.size())};
    Digest settingsDigest = digestSettings(image.settings, namedInputs);
    size_t first = pending.size();
    for (auto [index, slice] : enumerate(plan.slices)) {
      pending.push_back({image, pieces, settingsDigest, results, index});
      Task &task = tasks.emplace_back(Task{.cost = slice.weight + 1});
      for (NodeId callee : slice.sharedCallees)
        task.prerequisites.push_back(first + plan.definingSlice.lookup(callee));
    }
  }

  void run() {
    if (distributes)
      runInWaves();
    else
      runLocally(tasks, to_vector(seq(tasks.size())));
    tools.cache.countSlices(hits, done - hits);
    publishFailures();
  }

private:
  /// `numbers` gives each task's place in `pending`.
  void runLocally(ArrayRef<Task> batch, ArrayRef<size_t> numbers) {
    auto begin = [&](size_t task, unsigned worker) -> std::optional<std::string> {
      PendingSlice &entry = pending[numbers[task]];
      if (cannotStart(numbers[task]) || takeFromCache(entry, worker))
        return std::nullopt;
      return serialize(entry.calleeInterfaces());
    };
    auto perform = [&](size_t task, StringRef callees) {
      return compileInWorker(pending[numbers[task]], *deserialize<std::vector<Interface>>(callees));
    };
    auto finish = [&](size_t task, Reply reply) {
      PendingSlice &entry = pending[numbers[task]];
      return reply ? accept(entry, *reply) : reject(entry, classify(reply.takeError()));
    };
    tools.workers.run(batch, {begin, perform, finish});
  }

  /// A distributor takes jobs that are all ready to run, so callees go out before their callers.
  void runInWaves() {
    for (std::vector<size_t> &wave : groupIntoWaves(tasks)) {
      erase_if(wave,
               [&](size_t task) { return cannotStart(task) || takeFromCache(pending[task], 0); });
      if (distributes && repaysQueue(tasksOf(wave), tools))
        wave = runRemotely(wave);
      runLocally(tasksOf(wave), wave);
    }
  }

  /// Returns the slices that must still be compiled here.
  std::vector<size_t> runRemotely(ArrayRef<size_t> wave) {
    SmallSetVector<const ImageRecipe *, 4> images;
    for (size_t task : wave)
      images.insert(&pending[task].image);
    SetVector<std::string, std::vector<std::string>, std::set<std::string>> files;
    for (const ImageRecipe *image : images)
      files.set_union(namedFiles(image->settings.options));
    auto results = distribute(
        wave.size(), [&](size_t place) { return pending[wave[place]].pack(); }, files.getArrayRef(),
        tools);
    // A distributor that gave nothing would only delay each later wave too.
    distributes = !all_of(results, std::logical_not());

    std::vector<size_t> left;
    for (auto [task, remote] : zip(wave, results)) {
      if (!remote || !remote->compiled) {
        left.push_back(task);
        continue;
      }
      SliceTiming &timing = pending[task].compiled().timing = {.distributed = true, .start = now()};
      accept(pending[task], remote->result);
      timing.duration = std::chrono::microseconds(remote->microseconds);
    }
    return left;
  }

  /// Whether it lacks a piece, which is its own failure, or the interface of a callee.
  bool cannotStart(size_t task) {
    PendingSlice &entry = pending[task];
    for (size_t piece : entry.recipe().pieces)
      if (const std::optional<TaskFailure> &problem = entry.pieces[piece].problem) {
        entry.failures.push_back(
            {entry.index,
             problem->isOwnFault ? SliceFailure::Kind::Error : SliceFailure::Kind::Environment,
             problem->cause});
        return true;
      }
    return any_of(tasks[task].prerequisites,
                  [&](size_t callee) { return !pending[callee].succeeded; });
  }

  std::vector<Task> tasksOf(ArrayRef<size_t> wave) const {
    std::vector<Task> independent;
    for (size_t task : wave)
      independent.push_back({.cost = tasks[task].cost});
    return independent;
  }

  std::chrono::microseconds now() const {
    return std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() -
                                                                 tools.start);
  }

  bool takeFromCache(PendingSlice &entry, unsigned worker) {
    SliceTiming &timing = entry.compiled().timing = {.worker = worker, .start = now()};
    std::vector<Digest> pieces;
    for (size_t piece : entry.recipe().pieces)
      pieces.push_back(entry.pieces[piece].digest);
    std::vector<Interface> callees = entry.calleeInterfaces();
    entry.key = keyOfJob(entry.settingsDigest, entry.recipe().directives, callees, pieces);
    entry.compiled().keyParts = entry.keyParts(callees);
    std::optional<std::string> record = tempsPrefix ? std::nullopt : tools.cache.get(entry.key);
    timing.cached = record.has_value();
    if (record)
      accept(entry, *record);
    return record.has_value();
  }

  Reply compileInWorker(const PendingSlice &entry, std::vector<Interface> callees) const {
    const Plan &plan = *entry.image.plan;
    TimeTraceScope scope("Slice", [&] { return nameSlice(plan, entry.slice()); });
    return toReply(compile(entry.job(std::move(callees)),
                           tempsPrefix ? sliceTempsPrefix(*tempsPrefix, plan, entry.index) : ""));
  }

  /// `record` is a JobResult that this build wrote: the cache and the job files check that.
  bool accept(PendingSlice &entry, StringRef record) {
    if (Error changed = namedInputs.checkUnchanged()) {
      entry.failures.push_back(
          {entry.index, SliceFailure::Kind::Environment, toString(std::move(changed))});
      return false;
    }
    CompiledSlice &compiled = entry.compiled();
    compiled.result = *deserialize<JobResult>(record);
    compiled.restoreNames = entry.recipe().renaming.inverse();
    restoreNames(compiled.restoreNames, compiled.result);
    compiled.placeholders.clear();
    for (size_t piece : entry.recipe().pieces)
      if (entry.pieces[piece].placeholders.firstLine != 0)
        compiled.placeholders.push_back(entry.pieces[piece].placeholders);
    restoreLines(compiled.placeholders, compiled.result);
    for (const Diagnostic &diagnostic : compiled.result.diagnostics)
      if (diagnostic.isError())
        entry.failures.push_back(
            {entry.index, kindOf(diagnostic.severity), diagnostic.text, diagnostic.function});
    entry.succeeded = entry.failures.empty();
    if (entry.succeeded && !compiled.timing.cached)
      tools.cache.put(entry.key, record);
    else if (!compiled.timing.cached)
      entry.results.failureEntries.emplace_back(entry.key, record);
    compiled.timing.duration = now() - compiled.timing.start;
    hits += compiled.timing.cached;
    tools.services.progress(++done, pending.size());
    return entry.succeeded;
  }

  /// A failure that follows from the job is a result like any other.
  bool reject(PendingSlice &entry, const TaskFailure &failure) {
    auto severity = failure.crashed ? Diagnostic::Severity::Crash : Diagnostic::Severity::Error;
    if (failure.isOwnFault)
      return accept(entry, serialize(JobResult{.diagnostics = {{severity, failure.cause}}}));
    entry.failures.push_back({entry.index, SliceFailure::Kind::Environment, failure.cause});
    return false;
  }

  void publishFailures() {
    bool hasReproducer = false;
    for (PendingSlice &entry : pending)
      for (SliceFailure &failure : entry.failures) {
        if (failure.kind == SliceFailure::Kind::Crash && !std::exchange(hasReproducer, true))
          failure.reproducer = entry.pack();
        entry.results.failures.push_back(std::move(failure));
      }
  }

  CompileJob compile;
  const Tools &tools;
  const std::optional<std::string> &tempsPrefix;
  bool distributes;
  FileLedger namedInputs;
  /// One of each for every slice.
  std::vector<PendingSlice> pending;
  std::vector<Task> tasks;
  size_t done = 0, hits = 0;
};

} // namespace

std::vector<CompiledImage> compileSlices(ArrayRef<ImageRecipe> images, ArrayRef<CutImage> pieces,
                                         CompileJob compile, const Tools &tools) {
  TimeTraceScope scope("Compile slices");
  std::vector<CompiledImage> compiled(images.size());
  Scheduler scheduler(compile, tools);
  for (auto [image, itsPieces, result] : zip_equal(images, pieces, compiled))
    scheduler.add(image, itsPieces, result);
  scheduler.run();
  return compiled;
}

} // namespace offlink::device
