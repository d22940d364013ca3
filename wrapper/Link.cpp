#include "wrapper/Link.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"
#include "host/LinkerKind.h"
#include "host/inputs/FindInputs.h"
#include "host/output/HostLink.h"
#include "host/output/Registration.h"
#include "host/output/Relocatable.h"
#include "host/output/RunPath.h"
#include "host/targets/Audit.h"
#include "workarounds/Table.h"
#include "wrapper/CompileStep.h"
#include "wrapper/DevicePlan.h"
#include "wrapper/Reproducer.h"
#include "wrapper/Trace.h"
#include "wrapper/report/CompileReport.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Kind = host::LinkArgument::Kind;

/// Each step stores its result in a member, declared in the order of the steps. Later steps only
/// read it.
class Link {
public:
  Link(const Options &options, Console &console, device::WorkerTraces *traces)
      : options(options), console(console), traces(traces),
        workspace(options.workspace, inputs.ledger), plan(inputs.ledger) {}

  Error run() {
    listNamedFiles();
    Error outcome = runAllSteps();
    // A name that is refused has failed the link already.
    if (outcome && errorToBool(inputs.ledger.checkOutputs()))
      return outcome;
    if (isSecondRun() && all_of(plan.requests, isFinished))
      return outcome;
    if (outcome && options.forCompiler)
      return decline(std::move(outcome));
    outcome = options.compile.targets > 0
                  ? writeReportsOfCompile(options.reportFiles, options.compile, record(),
                                          std::move(outcome))
                  : writeReports(options.reportFiles, record(), std::move(outcome));
    if (traces)
      addError(outcome, writeTrace(options.timeTraceFile, traces->documents));
    return outcome;
  }

private:
  void listNamedFiles() {
    FileLedger &ledger = inputs.ledger;
    options.line.addSideFiles(ledger);
    ledger.addInput(options.compiledSource);
    ledger.addInput(options.compile.source);
    for (const OverrideImage &image : options.overrideImages)
      ledger.watch(image.path);
    if (linksHost())
      ledger.addForeignOutput(options.line.output(), "the output of the link");
    else
      ledger.addOutput(options.line.output(), "the output");
    for (const std::string &path : options.reportFiles)
      ledger.addOutput(path, "the report");
    if (traces)
      ledger.addOutput(options.timeTraceFile, "the time trace");
    if (!options.reproducerFile.empty())
      ledger.addOutput(options.reproducerFile, "the reproducer");
  }

  /// Clang has compiled the code itself, and lld has linked it.
  Error readOutput() {
    if (Error error = inputs.ledger.checkOutputs())
      return error;
    plan.requests.push_back({.target = {options.targets.onlyTriple, options.targets.onlyArch}});
    return readFile(options.line.output()).moveInto(results.emplace_back().contents);
  }

  Error runAllSteps() {
    if (options.action == Options::Action::DescribeOutput)
      return readOutput();
    Error preparation = runSteps({{"read inputs", &Link::readInputs},
                                  {"select members", &Link::selectObjects},
                                  {"group targets", &Link::planDeviceCode}});
    if (Error error = inputs.ledger.checkOutputs())
      return joinErrors(std::move(preparation), std::move(error));
    // Write the reproducer even after an error, and before the device link, which may crash.
    if (Error error = joinErrors(std::move(preparation), packReproducer()))
      return error;
    if (Error error = runSteps({{Timeline::devicePhase, &Link::linkDeviceCode},
                                {"audit", &Link::audit},
                                {"pack images", &Link::packImages}}))
      return error;
    return timeline.time("host link", [&] { return writeOutput(); });
  }

  Error runSteps(std::initializer_list<std::pair<StringRef, Error (Link::*)()>> steps) {
    for (auto [name, step] : steps)
      if (Error error = timeline.time(name, std::bind(step, this)))
        return joinErrors(inputs.ledger.checkUnchanged(), withHostErrors(std::move(error)));
    return inputs.ledger.checkUnchanged();
  }

  LinkRecord record() const {
    return {options.line.output(),
            options.link.useCache,
            timeline,
            inputs,
            selection,
            plan.requests,
            results};
  }

  /// The plugin's run of the wrapper did the work, and has written the reports. Clang 21 ends a
  /// compile with a "-r" link, where later releases ask for a fat binary.
  bool isSecondRun() const {
    return (!linksHost() || options.line.has(Kind::Relocatable)) &&
           any_of(plan.requests, isFinished);
  }

  Error decline(Error cause) {
    auto declined = std::make_unique<Declined>(std::move(cause));
    if (options.workspace.verbose)
      console.print("offlink: " + declined->message());
    return {std::move(declined)};
  }

  bool linksHost() const { return options.action == Options::Action::Link; }

  Error readInputs() {
    TimeTraceScope scope("Read inputs");
    if (Error error = host::readHostInputs(options.line, options.hostTriple, inputs))
      return error;
    if (!linksHost())
      return checkInputsExist();
    return host::withoutDeviceFiles(options.line, inputs, workspace, additions.substitutions)
        .moveInto(hostLine);
  }

  /// Needed only without a host link, as the host linker reports missing files.
  Error checkInputsExist() const {
    for (const host::LinkArgument &argument : options.line.arguments())
      if (argument.kind == Kind::File && !sys::fs::is_regular_file(argument.value))
        return failure("cannot read " + argument.value);
    return Error::success();
  }

  Error selectObjects() {
    if (!options.overrideImages.empty())
      return Error::success();
    if (linksHost())
      return host::selectObjects(inputs, hostLine, options.linkerPath, workspace)
          .moveInto(selection);
    for (const host::HostObject &object : inputs.objects)
      (object.lazy ? selection.left : selection.taken).push_back(&object);
    return Error::success();
  }

  Error planDeviceCode() {
    if (Error error = planDeviceLink(options, inputs, selection, console).moveInto(plan))
      return error;
    if ((options.workspace.verbose || options.workspace.dryRun) && !isSecondRun())
      for (const device::ImageRequest &request : plan.requests)
        console.print(describe(request));
    return device::checkLlvmOptions(plan.requests);
  }

  static std::string describe(const device::ImageRequest &request) {
    std::string line = "offlink: device link for " + request.target.triple.str() + " " +
                       request.target.arch() + " at O" + std::to_string(request.compile.optLevel) +
                       ":";
    for (const device::Input &input : request.inputs)
      if (!input.lazy || !input.isSupport)
        line += input.lazy ? " [" + input.origin + "]" : " " + input.origin;
    for (const auto *flags : {&request.compile.llvmArguments, &request.linkerArguments})
      for (const std::string &flag : *flags)
        line += " " + flag;
    return line;
  }

  Error packReproducer() {
    if (options.reproducerFile.empty() || isSecondRun())
      return Error::success();
    if (linksHost() && !options.workspace.dryRun) {
      auto opened = host::listLinkerInputs(options.line, options.linkerPath, workspace);
      if (!opened)
        return opened.takeError();
      for (const std::string &path : *opened)
        inputs.ledger.addInput(path);
    }
    return writeReproducer(options, inputs.ledger, plan.libraries.paths(), workspace);
  }

  Error linkDeviceCode() {
    if (!options.overrideImages.empty())
      return readOverrideImages();
    if (plan.requests.empty() || options.workspace.dryRun)
      return Error::success();

    TimeTraceScope scope("Link device code");
    Progress progress(console);
    device::Services services{
        .temporaryPath = [&](StringRef name) { return workspace.temporaryPath(name); },
        .runTool = [&](StringRef tool, auto arguments) { return workspace.run(tool, arguments); },
        .findTool = [&](StringRef tool) { return workspace.findTool(tool); },
        .warn = [&](StringRef message) { console.warn(message); },
        .print = [&](StringRef line) { console.print(line); },
        .progress = [&](size_t done, size_t total) { progress.update(done, total); },
        .traces = traces};
    auto linked = options.forCompiler ? linkForCompiler(plan.requests, options.link, services)
                  : isSecondRun()     ? takeFinishedImages(plan.requests, options.link, services)
                                      : device::linkImages(plan.requests, options.link, services);
    if (Error error = std::move(linked).moveInto(results))
      return error;
    return collectImages();
  }

  Error collectImages() {
    std::map<std::string, std::vector<StringRef>> records;
    for (const auto &[request, use, result] : zip_equal(plan.requests, plan.uses, results)) {
      const TargetId &target = request.target;
      StringRef contents = result.contents->getBuffer();
      for (OffloadKind kind : use.kinds)
        images.push_back(
            {kind, target.triple.str(), StringRef(target.arch()).copy(plan.storage), "", contents});
      if (!use.recordFile.empty())
        records[use.recordFile].emplace_back(result.optimizationRecords);
      if (Error error =
              workspace.save(target.triple.getArchName() + "." + target.arch() + ".img", contents))
        return error;
    }
    for (const auto &[path, parts] : records)
      if (Error error = writeFile(path, parts))
        return error;
    return Error::success();
  }

  Error readOverrideImages() {
    for (const auto &[kind, path] : options.overrideImages) {
      if (kind != OffloadKind::OpenMP && options.targets.onlyArch.empty())
        return failure("--override-image needs --arch for a HIP or CUDA image");
      auto contents = mapFile(path);
      if (!contents)
        return contents.takeError();
      StringRef triple = options.targets.onlyTriple;
      if (triple.empty() && kind == OffloadKind::Hip)
        triple = amdgpu::triple;
      images.push_back({kind, triple, options.targets.onlyArch, "", (*contents)->getBuffer()});
      results.push_back({std::move(*contents)});
    }
    return Error::success();
  }

  Error audit() {
    if (options.workspace.dryRun)
      return Error::success();
    std::vector<host::AuditFinding> ofImages = host::auditImages(selection, images), ofLibraries;
    if (options.missingKernels != Severity::Ignore)
      ofLibraries = host::auditSharedLibraries(inputs);
    Error problems = Error::success();
    for (const host::AuditFinding &finding :
         concat<const host::AuditFinding>(ofImages, ofLibraries)) {
      if (finding.isLost || options.missingKernels == Severity::Error)
        addFailure(problems, finding.message);
      else if (options.missingKernels == Severity::Warn)
        console.warn(finding.message);
    }
    return problems;
  }

  Error packImages() {
    if (options.action == Options::Action::EmitImage)
      return Error::success();
    return host::packImages(images, options.compression, workspace).moveInto(fatBinaries);
  }

  Error writeOutput() {
    if (linksHost())
      return linkHost();
    if (options.workspace.dryRun)
      return Error::success();
    if (options.action == Options::Action::EmitImage)
      return writeFile(options.line.output(), images.front().contents);
    if (fatBinaries.size() != 1)
      return failure("--emit-fatbin-only needs device code for exactly one of HIP, CUDA "
                     "and OpenMP");
    return writeFile(options.line.output(), SmallVector<StringRef>(ArrayRef(fatBinaries[0].parts)));
  }

  Error linkHost() {
    bool isRelocatable = hostLine.has(Kind::Relocatable) && !fatBinaries.empty();
    bool usesHeap = any_of(results, [](const device::Image &image) {
      return is_contained(image.supplied, openmp::allocateOnHeap);
    });
    bool asksForStack = workarounds::Selection(options.hostTriple, options.skippedWorkarounds)
                            .has(workarounds::Id::LargeStacks);
    host::RegistrationOptions registration{
        .host = options.hostTriple,
        .tableSuffix = isRelocatable ? host::entryTableSuffix(fatBinaries) : "",
        .mayCollectGarbage = isRelocatable || hostLine.has(Kind::GcSections),
        .hooks = {plan.printing, usesHeap && host::leavesHeapPoolToHost(options.hostTriple, images),
                  asksForStack ? host::stackToAskFor(images) : 0},
        .printModule = options.printWrappedModule};
    // A script of the user's own decides the layout.
    if (!isRelocatable && !hostLine.has(Kind::Script))
      if (Error error = host::placeLargeImages(fatBinaries, options.linkerPath, workspace)
                            .moveInto(registration.placement))
        return error;
    additions.script = registration.placement.script;
    for (const host::FatBinary &binary : fatBinaries)
      if (Error error = host::writeRegistrationObject(binary, selection, registration, workspace)
                            .moveInto(additions.objects.emplace_back()))
        return error;
    additions.options = registration.hooks.linkerOptions(isRelocatable);
    additions.dependencies = plan.libraries.paths();

    if (Error error = addLldFlags())
      return error;
    if (Error error = runHostLinker())
      return error;
    if (Error error = discardOutputIfInputChanged())
      return error;
    if (isRelocatable && !options.workspace.dryRun)
      return host::sealRelocatable(hostLine.output(), registration.tableSuffix);
    return Error::success();
  }

  Error addLldFlags() {
    if (options.lldFlags.empty())
      return Error::success();
    Expected<host::LinkerKind> kind = host::identifyLinker(options.linkerPath, workspace);
    if (kind && *kind == host::LinkerKind::Lld)
      append_range(additions.options, options.lldFlags);
    return kind.takeError();
  }

  Error runHostLinker() {
    auto linkWith = [&](const host::LinkLine &line) {
      return host::runHostLink(options.linkerPath, line, additions, workspace);
    };
    if (!options.addsRunPath || !host::lacksRunPath(hostLine, inputs))
      return linkWith(hostLine);
    // Without an image to register, only the linker can tell whether the runtime is needed.
    if (fatBinaries.empty() && host::mayDropRuntime(hostLine) && !options.workspace.dryRun)
      if (Error error = linkWith(hostLine); error || !host::needsRuntime(hostLine.output()))
        return error;
    Expected<host::LinkLine> line = host::withRunPath(hostLine, options.linkerPath, workspace);
    return line ? linkWith(*line) : line.takeError();
  }

  /// The host linker may have read other objects than those that the device code came from.
  Error discardOutputIfInputChanged() const {
    StringRef output = hostLine.output();
    // Some linkers let the output replace an input.
    if (is_contained(inputs.ledger.inputs(), output))
      return Error::success();
    Error error = inputs.ledger.checkUnchanged();
    if (error && sys::fs::is_regular_file(output))
      std::ignore = sys::fs::remove(output);
    return error;
  }

  /// Adds the trial link's errors: a library that is missing there often explains a device error.
  Error withHostErrors(Error error) const {
    if (selection.hostErrors.empty())
      return error;
    return joinErrors(std::move(error), failure("the host link fails too:\n" +
                                                StringRef(selection.hostErrors).rtrim()));
  }

  const Options &options;
  Console &console;
  device::WorkerTraces *traces;
  Timeline timeline;

  host::HostInputs inputs;
  host::Workspace workspace;
  host::LinkLine hostLine;
  host::Selection selection;
  DevicePlan plan;
  /// One for each request of the plan.
  std::vector<device::Image> results;
  /// One for each runtime and target.
  std::vector<DeviceImage> images;
  std::vector<host::FatBinary> fatBinaries;
  host::HostLinkAdditions additions;
};

} // namespace

Error link(const Options &options, Console &console, device::WorkerTraces *traces) {
  return Link(options, console, traces).run();
}

} // namespace offlink::wrapper
