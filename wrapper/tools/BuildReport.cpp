// The report on a whole build has those fields of a link's report that finished images state.

#include "wrapper/tools/Commands.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "wrapper/Version.h"
#include "wrapper/report/Advice.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/KernelJson.h"
#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Baseline.h"
#include "wrapper/tools/Compare.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr Syntax syntax = {"report",
                           R"(usage: offlink report [OPTIONS] FOLDER_OR_FILE... -o FILE

Writes one web page on the kernels of a whole build, for all its targets and from any toolchain.

  -o FILE         the page, or JSON if the name ends in .json
  --baseline OLD  also show what has changed since OLD: another build, or the output of
                  'offlink inspect --json'
  --arch ARCH     show only the images that run on ARCH; may be repeated
)",
                           "",
                           "-o --baseline --arch",
                           1,
                           SIZE_MAX};

class Writer {
public:
  Writer(const Build &build, const Build *baseline, raw_ostream &out, unsigned indent)
      : build(build), baseline(baseline), json(out, indent) {
    if (baseline)
      comparison = compare(*baseline, build);
    // A kernel may have several counterparts, of which one that was better matters most.
    for (const TargetComparison &target : comparison.targets)
      for (const Comparison &kernel : target.kernels)
        if (kernel.kernels.after && (!byKernel.contains(kernel.kernels.after) || kernel.isWorse()))
          byKernel[kernel.kernels.after] = &kernel;
  }

  void write() {
    json.object([&] {
      json.attribute("formatVersion", jsonFormatVersion);
      json.attribute("producer", StringRef(versionLine).rtrim());
      json.attribute("build", jsonText(build.name));
      if (baseline)
        json.attributeObject("baseline", [&] { writeLosses(); });
      json.attributeArray("targets", [&] {
        for (const BuildTarget &target : make_second_range(build.targets))
          json.object([&] { writeTarget(target); });
      });
    });
  }

private:
  void writeLosses() {
    json.attribute("name", jsonText(baseline->name));
    json.attribute("lostTargets", json::Array(map_range(comparison.lostTargets, jsonText)));
    json.attributeArray("removedKernels", [&] {
      for (const TargetComparison &target : comparison.targets)
        for (const Comparison &kernel : target.kernels)
          if (!target.after.empty() && !kernel.kernels.after)
            json.value(json::Object{{"target", jsonText(target.before)},
                                    {"shortName", jsonText(kernel.latest().shortName)}});
    });
  }

  void writeTarget(const BuildTarget &target) {
    json.attribute("target", jsonText(target.target.name()));
    json.attribute("triple", jsonText(target.target.triple.str()));
    json.attributeArray("kernels", [&] {
      for (size_t index = 0; index < target.kernels.size(); ++index)
        json.object([&] { writeKernel(target.kernels[index], target.holders[index]); });
    });
  }

  void writeKernel(const KernelDescription &kernel, const Holders &holders) {
    writeKernelFields(json, kernel);
    json.attribute("object", holders.empty() ? nullptr : jsonText(holders.front()));
    json.attribute("files", json::Array(map_range(holders, jsonText)));
    writeAdvice(json, adviseOnKernel(kernel, nullptr));
    const Comparison *compared = byKernel.lookup(&kernel);
    if (!compared)
      return;
    json.attribute("status", compared->status());
    json.attributeArray("changes", [&] {
      for (const Change &change : compared->changes)
        json.value(json::Object{{"what", change.what},
                                {"old", jsonText(change.before)},
                                {"new", jsonText(change.after)},
                                {"worse", change.isWorse()}});
    });
  }

  const Build &build, *baseline;
  BuildComparison comparison;
  DenseMap<const KernelDescription *, const Comparison *> byKernel;
  json::OStream json;
};

/// Any file of a folder may be an input, so the test is for the kind of file.
Error checkOutput(StringRef output, std::optional<StringRef> baseline) {
  std::unique_ptr<MemoryBuffer> old;
  if (sys::fs::is_regular_file(output))
    old = expectedToOptional(mapFile(output)).value_or(nullptr);
  if (old && (classifyFile(old->getBuffer()) != FileKind::Other ||
              (baseline && sys::fs::equivalent(output, *baseline))))
    return failure("the output '" + output + "' would overwrite a binary or the baseline");
  return Error::success();
}

Error report(const Arguments &arguments) {
  std::optional<StringRef> output = arguments.last("-o"),
                           baselinePath = arguments.last("--baseline");
  if (!output)
    return arguments.misuse("-o is missing");
  if (Error error = checkOutput(*output, baselinePath))
    return error;
  Expected<Build> build = readBuild(arguments.files, arguments.list("--arch"));
  if (!build)
    return build.takeError();
  Build baseline;
  if (baselinePath)
    if (Error error =
            readBuildOrBaseline(*baselinePath, arguments.list("--arch")).moveInto(baseline))
      return error;
  bool isJson = output->ends_with_insensitive(".json");
  std::string text;
  raw_string_ostream out(text);
  Writer(*build, baselinePath ? &baseline : nullptr, out, isJson ? 2 : 0).write();
  return writeFile(*output, isJson ? text + "\n" : formatHtml(text));
}

} // namespace

Error reportCommand(ArrayRef<const char *> arguments) {
  return Arguments::parse(syntax, arguments, report);
}

} // namespace offlink::wrapper
