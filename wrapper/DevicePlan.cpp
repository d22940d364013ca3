#include "wrapper/DevicePlan.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/format/Bundle.h"
#include "host/targets/CheckRelease.h"
#include "host/targets/OpenMPRuntime.h"
#include "host/targets/SupportLibrary.h"
#include "wrapper/DeviceFlags.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Passes/OptimizationLevel.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using host::TargetGroup;
using Kind = host::LinkArgument::Kind;

Error missingLibrary(StringRef name, const TargetId &target) {
  std::string advice = "name its folder with -Xoffload-linker -LDIR";
  if (name == release::deviceRuntimeLibrary && !release::hasDeviceRuntimeArchive)
    advice = "a newer clang asks for it, but this offlink is built for LLVM " +
             std::to_string(release::major);
  return failure("cannot find the device library -l" + name + " for " + target.name() + "\n>>> " +
                 advice);
}

Error addNamedFiles(TargetGroup &group, DeviceFlags &flags, const Options &options,
                    host::DeviceLibraries &libraries) {
  // A CPU's linker finds and reads its own libraries.
  if (!group.target.isGpu()) {
    for (const std::string &folder : flags.searchPaths)
      flags.linkerArguments.push_back("-L" + folder);
    for (const DeviceFile &file : flags.files)
      append_values(flags.linkerArguments,
                    file.wholeArchive ? "--whole-archive" : "--no-whole-archive",
                    (file.isLibrary ? "-l" : "") + file.name, "--no-whole-archive");
    return Error::success();
  }
  std::set<std::string> added;
  for (const DeviceFile &file : flags.files) {
    std::optional<std::string> path = file.name;
    if (file.isLibrary)
      path = host::findDeviceLibrary(file.name, flags.searchPaths, group.target);
    if (!path && file.name == release::deviceRuntimeLibrary && release::hasDeviceRuntimeArchive &&
        host::hasOwnRuntimeFor(group) && !options.wantsToolchainRuntime)
      continue;
    if (!path)
      return missingLibrary(file.name, group.target);
    // Clang may name a library twice.
    if (added.insert(*path).second)
      if (Error error = libraries.addFile(group, *path, file.wholeArchive))
        return error;
  }
  return Error::success();
}

bool isMeantFor(const BitcodeLibrary &library, const TargetGroup &group) {
  DeviceImage image = describeBundleEntry(library.target, "");
  return group.kinds.contains(image.kind) && image.target().fits(group.target);
}

Error addLibraries(TargetGroup &group, DeviceFlags &flags, const Options &options,
                   host::DeviceLibraries &libraries) {
  for (const BitcodeLibrary &library : options.bitcodeLibraries)
    if (isMeantFor(library, group))
      if (Error error = libraries.addFile(group, library.path))
        return error;
  if (Error error = addNamedFiles(group, flags, options, libraries))
    return error;
  // Here the named files are the program itself.
  if (options.action == Options::Action::EmitImage) {
    for_each(group.members, std::mem_fn(&host::GroupMember::nameAfterSource));
    if (Error error = host::checkHipRelease(group.members))
      return error;
  }
  for (const TargetValue &builtin : options.builtinBitcode)
    if (builtin.appliesTo(group.target.triple))
      if (Error error = libraries.addBuiltin(group, builtin.text))
        return error;

  // Clang 19 leaves the runtime out of a "-r" link, although the device link is final.
  std::string runtime = (OFFLINK_LLVM_PREFIX "/lib/" + release::hostRuntimeArchive).str();
  if (options.line.has(Kind::Relocatable) && group.kinds.contains(OffloadKind::OpenMP) &&
      group.target.isGpu() && sys::fs::exists(runtime))
    if (Error error = libraries.addFile(group, runtime))
      return error;
  if (Error error = host::chooseOpenMPRuntime(group, options.wantsToolchainRuntime))
    return error;
  host::addSupportLibrary(group);
  return libraries.addRocm(group, flags.rocm);
}

/// A process must have only one copy of such an archive.
bool isSanitizerRuntime(StringRef path) {
  StringRef name = sys::path::filename(path);
  // These have hidden symbols, so each image needs its own.
  return name.consume_front("libclang_rt.") && name.ends_with(".a") &&
         !name.starts_with("builtins") && !name.starts_with("asan_static") &&
         !name.starts_with("profile");
}

/// An image for a CPU is a shared library, which may call into the program's own libraries.
void addHostLibraries(std::vector<std::string> &arguments, const host::LinkLine &line,
                      const host::HostInputs &inputs) {
  for (const host::LinkArgument &argument : line.arguments())
    if (is_contained({Kind::SearchPath, Kind::RunPath}, argument.kind))
      append_range(arguments, argument.words);
  append_values(arguments, "--as-needed", "--start-group");
  copy_if(inputs.libraries, std::back_inserter(arguments), std::not_fn(isSanitizerRuntime));
  arguments.emplace_back("--end-group");
  // The program that loads the image has the sanitizer, and the libraries that a "-r" line lacks.
  if (line.has(Kind::Relocatable) || any_of(inputs.libraries, isSanitizerRuntime))
    append_values(arguments, "-z", "undefs");
}

void addToLedger(const DeviceFlags &flags, FileLedger &ledger) {
  for (const std::string &path : device::namedFiles(flags.compile))
    ledger.watch(path);
  for (const std::string &path : flags.flagFiles)
    ledger.addInput(path);
  for (const DeviceFile &file : flags.files)
    if (!file.isLibrary)
      ledger.watch(file.name);
  for (const std::string &folder : flags.searchPaths)
    ledger.addFolder(folder);
  for (const std::string &folder : {flags.rocm.root, flags.rocm.deviceLibraries})
    if (!folder.empty())
      ledger.addFolder(folder);
  if (!flags.recordFile.empty())
    ledger.addForeignOutput(flags.recordFile, "the optimisation records");
  host::LinkLine(flags.linkerArguments).addSideFiles(ledger);
}

/// Where a linker can do it, the slices stay those of a link that does not strip.
void stripDebugInformation(const TargetId &target, const Options &options, DeviceFlags &flags) {
  flags.compile.stripsDebug = target.triple.isNVPTX() || options.embedBitcode;
  if (!target.triple.isNVPTX())
    flags.linkerArguments.emplace_back("--strip-debug");
  erase_if(flags.ptxasArguments,
           [](StringRef flag) { return flag == "-g" || flag == "-lineinfo"; });
}

Error checkAllBitcode(const TargetGroup &group) {
  for (const host::GroupMember &member : group.members)
    if (!member.lazy && identify_magic(member.contents) != file_magic::bitcode)
      return failure("--whole-program was given, but " + member.origin + " holds native code for " +
                     group.target.name());
  return Error::success();
}

std::string recordFileFor(const TargetGroup &group, const DeviceFlags &flags,
                          const Options &options) {
  if (!flags.compile.recordRemarks || !flags.recordFile.empty())
    return flags.compile.recordRemarks ? flags.recordFile : "";
  return (options.line.output() + "." + group.target.triple.getArchName() + "." +
          group.target.arch() + ".img.opt.ld.yaml")
      .str();
}

void addRequests(const TargetGroup &group, DeviceFlags flags, const Options &options,
                 DevicePlan &plan) {
  std::string recordFile = recordFileFor(group, flags, options);
  device::ImageRequest request{
      .target = group.target,
      .compile = std::move(flags.compile),
      .linkerArguments = std::move(flags.linkerArguments),
      .ptxasArguments = std::move(flags.ptxasArguments),
      .openMPRuntime = group.runtimeChoice.owner,
      .whyThatRuntime = group.runtimeChoice.reason,
      .explainUndefined = [hints = plan.hints.get(), target = group.target](StringRef symbol) {
        return hints->explain(symbol, target);
      }};
  request.compile.makesKernelsLean = options.makesKernelsLean;
  request.compile.skippedWorkarounds = options.skippedWorkarounds;
  if (options.forCompiler) {
    request.compile.isFromPlugin = true;
    request.compile.passPipeline =
        options.isForSize && release::hasPipelineForSize<OptimizationLevel>
            ? "default<Os>"
            : "default<O" + std::to_string(request.compile.optLevel) + ">";
  }
  // A mapped file could change between being hashed and being compiled, so its code is copied.
  for (const host::GroupMember &member : group.members)
    request.inputs.push_back(
        {{member.contents.copy(plan.storage), ""},
         member.origin,
         member.features.empty() ? options.targetFeatures : member.features.str(),
         member.lazy,
         member.isSupport});

  // Only the OpenMP runtime has a JIT, and only for GPUs.
  std::set<OffloadKind> kinds = group.kinds;
  if (options.embedBitcode && group.target.isGpu() && kinds.erase(OffloadKind::OpenMP) != 0) {
    plan.requests.emplace_back(request).emitBitcode = true;
    plan.uses.push_back({{OffloadKind::OpenMP}, recordFile});
  }
  if (!kinds.empty()) {
    plan.requests.push_back(std::move(request));
    plan.uses.push_back({kinds, recordFile});
  }
}

Expected<std::vector<TargetGroup>> findGroups(const Options &options,
                                              const host::Selection &selection) {
  if (options.action != Options::Action::EmitImage)
    return host::groupByTarget(selection, options.targets);
  return std::vector<TargetGroup>{
      {{options.targets.onlyTriple, options.targets.onlyArch}, {OffloadKind::Hip}}};
}

/// LLVM's flags are global, so each target's code depends on those of all targets.
void shareLlvmFlags(MutableArrayRef<device::ImageRequest> requests) {
  std::vector<std::string> all;
  for (const device::ImageRequest &request : requests)
    for (const std::string &flag : request.compile.llvmArguments)
      if (!is_contained(all, flag))
        all.push_back(flag);
  for (device::ImageRequest &request : requests)
    request.compile.llvmArguments = all;
}

} // namespace

Expected<DevicePlan> planDeviceLink(const Options &options, host::HostInputs &inputs,
                                    const host::Selection &selection, Console &console) {
  TimeTraceScope scope("Group by target");
  Expected<std::vector<TargetGroup>> groups = findGroups(options, selection);
  if (!groups)
    return groups.takeError();

  DevicePlan plan(inputs.ledger);
  plan.hints = std::make_unique<host::UndefinedHints>(inputs);
  std::vector<DeviceFlags> groupFlags;
  for (TargetGroup &group : *groups) {
    DeviceFlags &flags = groupFlags.emplace_back();
    if (Error error = parseDeviceFlags(options, group.target.triple).moveInto(flags))
      return error;
    addToLedger(flags, inputs.ledger);
    if (options.line.has(Kind::Strip))
      stripDebugInformation(group.target, options, flags);
    if (Error error = addLibraries(group, flags, options, plan.libraries))
      return error;
    if (options.link.verbose && !group.runtimeChoice.owner.empty())
      console.print(group.target.name() + " OpenMP runtime: " + group.runtimeChoice.owner +
                    ", as " + group.runtimeChoice.reason);
    if (options.requireBitcode)
      if (Error error = checkAllBitcode(group))
        return error;
    if (!group.target.isGpu())
      addHostLibraries(flags.linkerArguments, options.line, inputs);
  }
  plan.printing = host::addDevicePrinting(*groups, plan.storage);

  std::set<std::string> unusedFlags;
  for (auto [group, flags] : zip_equal(*groups, groupFlags)) {
    unusedFlags.insert(flags.unused.begin(), flags.unused.end());
    addRequests(group, std::move(flags), options, plan);
  }
  shareLlvmFlags(plan.requests);
  for (const ImageUse &use : plan.uses)
    if (!use.recordFile.empty())
      inputs.ledger.addOutput(use.recordFile, "the optimisation records");
  for (const std::string &flag : unusedFlags)
    console.warn("the device compiler flag '" + flag + "' has no effect at link time");
  return plan;
}

} // namespace offlink::wrapper
