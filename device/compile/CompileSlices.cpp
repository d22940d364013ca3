// A slice's key is its job with each piece replaced by that piece's hash. It includes the
// interfaces of the slice's callees, so it is known only once they are compiled or found.

#include "device/compile/CompileSlices.h"

#include "device/compile/Compiler.h"
#include "device/compile/JobFile.h"
#include "device/compile/PieceStore.h"
#include "device/compile/Recipes.h"
#include "device/explain/Explain.h"
#include "device/support/Files.h"
#include "device/support/Messages.h"
#include "device/support/Serial.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TimeProfiler.h"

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

  const Slice &slice() const { return build->plan.slices[index]; }
  CompiledSlice &compiled() const { return build->slices[index]; }
};

/// Covers the files that options name, such as plugins and profiles, by their contents.
Digest digestSettings(const Settings &settings) {
  std::string text = serialize(settings);
  auto addFile = [&](StringRef path) {
    if (sys::fs::is_regular_file(path))
      if (auto file = expectedToStdOptional(readFile(path)))
        text += digestOf((*file)->getBuffer());
  };
  for_each(settings.options.passPlugins, addFile);
  for (StringRef argument : settings.options.llvmArguments)
    addFile(argument.starts_with("-") ? argument.split('=').second : argument);
  return digestOf(text);
}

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
      : context(context), compilers(context.workers.size()) {}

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
    Error errors = context.workers.run(
        tasks, [&](size_t task, unsigned worker) { return obtain(pending[task], worker); });
    context.cache.finishLink(hits, done - hits);
    return errors;
  }

private:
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
    return job;
  }

  std::string keyOf(const PendingSlice &entry, const Job &job) const {
    std::string key = serialize(entry.settingsDigest, job.directives, job.callees);
    for (size_t piece : entry.pieces)
      key += pieces[piece].digest;
    return key;
  }

  Error obtain(const PendingSlice &entry, unsigned worker) {
    auto now = [&] {
      return std::chrono::duration_cast<std::chrono::microseconds>(
          std::chrono::steady_clock::now() - context.start);
    };
    CompiledSlice &compiled = entry.compiled();
    compiled.record = recordOf(*entry.build, entry.slice());
    compiled.record.thread = worker;
    compiled.record.start = now();

    Job job = outlineJob(entry);
    std::string key = keyOf(entry, job);
    std::optional<JobResult> result;
    if (!context.options.saveTempsPrefix)
      result = deserialize<JobResult>(context.cache.get(key).value_or(""));
    compiled.record.cached = result.has_value();
    if (!result) {
      for (size_t piece : entry.pieces)
        job.pieces.push_back(pieces[piece].bitcode);
      if (Error error = compile(entry, job, compilers[worker]).moveInto(result))
        return error;
      if (!result->failed())
        context.cache.put(key, serialize(*result));
    }
    compiled.result = std::move(*result);
    compiled.restoreNames = entry.renaming.inverse();
    restoreNames(compiled.restoreNames, compiled.result);
    compiled.record.duration = now() - compiled.record.start;
    countDone(compiled.record.cached);
    return explainCompileErrors(*entry.build, entry.slice(), compiled.result.diagnostics);
  }

  Expected<JobResult> compile(const PendingSlice &entry, const Job &job, Compiler &compiler) {
    const ImageBuild &build = *entry.build;
    TimeTraceScope scope("Slice", [&] { return nameSlice(build, entry.slice()); });
    std::string temps;
    if (context.options.saveTempsPrefix)
      temps = sliceTempsPrefix(*context.options.saveTempsPrefix, build, entry.index);
    JobResult result;
    Error error = context.guard.run([&] { return compiler.compile(job, temps).moveInto(result); });
    if (!error)
      return result;
    std::string advice;
    if (error.isA<CrashError>()) {
      compiler.abandon();
      if (!hasCrashed.exchange(true))
        advice = "\n>>> " + saveReproducer(job);
    }
    return failure("cannot compile " + nameSlice(build, entry.slice()) + " for " +
                   build.request->target.name() + ": " +
                   entry.renaming.inverse().apply(toString(std::move(error))) + advice);
  }

  static std::string saveReproducer(const Job &job) {
    SmallString<128> path;
    Error error = errorCodeToError(sys::fs::createTemporaryFile("offlink-crash", "job", path));
    if (error || (error = writeFile(path, packJob(job))))
      return "no reproducer was saved: " + toString(std::move(error));
    return ("to reproduce: clang-linker-wrapper --offlink-run-job " + path + " /dev/null").str();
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
