#include "common/abi/KernelName.h"
#include "wrapper/Version.h"
#include "wrapper/report/Advice.h"
#include "wrapper/report/Format.h"
#include "wrapper/report/KernelJson.h"
#include "wrapper/report/Report.h"
#include "wrapper/report/ShortNames.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

class Writer {
public:
  Writer(const Report &report, raw_ostream &out, unsigned indent)
      : report(report), json(out, indent) {}

  void write() {
    json.object([&] {
      json.attribute("formatVersion", jsonFormatVersion);
      text("producer", StringRef(versionLine).rtrim());
      text("output", report.link.output);
      text("error", report.error);
      list("phases", report.link.timeline.phases, [&](const Timeline::Phase &phase) {
        text("name", phase.name);
        writeTime(phase.start, phase.duration);
      });
      writeAdvice(json, adviseOnLink(report));
      writeMembers(report.members);
      list("targets", report.targets, [&](const TargetReport &target) { writeTarget(target); });
    });
  }

private:
  void text(StringRef key, StringRef value) { json.attribute(key, jsonTextOrNull(value)); }

  /// An array of objects, whose fields `writeFields` adds.
  void list(StringRef key, auto &&items, auto writeFields) {
    json.attributeArray(key, [&] {
      for (const auto &item : items)
        json.object([&] { writeFields(item); });
    });
  }

  void writeTime(std::chrono::microseconds start, std::chrono::microseconds duration) {
    json.attribute("startMicroseconds", start.count());
    json.attribute("microseconds", duration.count());
  }

  void writeMembers(ArrayRef<MemberReport> members) {
    list("members", members, [&](const MemberReport &member) {
      text("member", member.member);
      json.attribute("taken", member.taken);
      text("reason", member.reason);
      text("symbol", member.symbol);
      text("neededBy", member.neededBy);
    });
  }

  void writeTarget(const TargetReport &target) {
    text("target", target.target.name());
    text("triple", target.target.triple.str());
    text("format", target.description.format);
    json.attribute("bytes", target.image.contents->getBufferSize());
    text("openmpRuntime", target.openMPRuntime);
    text("openmpRuntimeReason", target.whyThatRuntime);
    writeMembers(target.members);
    json.attribute("supplied", json::Array(map_range(target.image.supplied, [](StringRef name) {
                     return jsonText(demangled(name));
                   })));
    list("replans", target.image.replans, [&](const device::Replan &replan) {
      json.attribute("kernels", json::Array(map_range(replan.kernels, jsonText)));
      text("cause", replan.cause);
      text("text", replan.describe());
    });
    list("slices", target.image.slices, [&](const auto &slice) { writeSlice(slice); });
    list("kernels", zip(target.description.kernels, target.facts), [&](const auto &pair) {
      const auto &[kernel, facts] = pair;
      writeKernelFields(json, kernel);
      json.attribute("slice", facts ? json::Value(facts->slice) : nullptr);
      json.attribute("calleeSpills",
                     facts && kernel.resources ? json::Value(facts->causes.calleeSpills) : nullptr);
      writeAdvice(json, adviseOnKernel(kernel, facts));
      writeFacts(kernel, facts ? *facts : device::KernelFacts());
    });
  }

  void writeSlice(const device::SliceRecord &slice) {
    json.attribute("kernels", json::Array(map_range(slice.kernels, jsonText)));
    json.attribute("sharedFunctions", json::Array(map_range(slice.sharedFunctions, [](auto &name) {
                     return jsonText(KernelName(name).readable());
                   })));
    json.attribute("calledSlices", json::Array(slice.calledSlices));
    text("name", slice.name);
    text("reason", slice.reason);
    text("whyCompiled", report.link.usesCache ? slice.whyCompiled : "");
    text("cache", report.cacheResult(slice));
    json.attribute("distributed", slice.distributed);
    json.attribute("thread", slice.worker);
    writeTime(report.link.timeline.deviceStart() + slice.start, slice.duration);
  }

  void writeNote(const device::OpenMPNote &note) {
    text("id", note.id);
    text("text", note.text);
    text("function", KernelName(note.function).readable());
    text("location", note.location);
  }

  void writeFacts(const KernelDescription &kernel, const device::KernelFacts &facts) {
    text("object", facts.origin);
    text("sourceFile", facts.sourceFile);
    json.attribute("line", facts.line != 0 ? json::Value(facts.line) : nullptr);
    json.attribute("customStateMachine", facts.mode == device::OpenMPMode::CustomStateMachine);
    bool isOpenMP = facts.mode != device::OpenMPMode::NotOpenMP;
    json.attribute("lean", isOpenMP ? json::Value(facts.isLean()) : nullptr);
    json.attribute("notableCallees", json::Array(map_range(functionsInAdvice(facts), jsonText)));
    text("leanObstacle", facts.leanObstacle);
    list("spmdBlockers", facts.spmdBlockers, [&](const auto &note) { writeNote(note); });
    list("globalizedVariables", globalizedVariables(facts), [&](const auto &note) {
      text("placement", placementOf(note));
      writeNote(note);
    });
    list("lds", ldsLayout(kernel, facts), [&](const device::LdsVariable &variable) {
      text("name", variable.name);
      text("readableName", readableLdsName(variable));
      text("shortName", shortenName(readableLdsName(variable)));
      json.attribute("offset", variable.offset);
      json.attribute("bytes", variable.bytes);
    });
  }

  const Report &report;
  json::OStream json;
};

} // namespace

std::string formatJson(const Report &report, unsigned indent) {
  std::string result;
  raw_string_ostream out(result);
  Writer(report, out, indent).write();
  return result;
}

} // namespace offlink::wrapper
