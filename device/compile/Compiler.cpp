#include "device/compile/Compiler.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "common/LlvmFlags.h"
#include "common/LlvmRelease.h"
#include "device/compile/Assemble.h"
#include "device/compile/CodeGen.h"
#include "device/compile/Diagnostics.h"
#include "device/compile/Hoisting.h"
#include "device/compile/LlvmOptions.h"
#include "device/compile/Optimize.h"
#include "device/index/Unsliceable.h"
#include "device/openmp/ReadVariables.h"
#include "device/support/Serial.h"
#include "workarounds/Stages.h"
#include "workarounds/Table.h"
#include "workarounds/clang/SharedObjects.h"

#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offlink::device {
namespace {

using namespace workarounds;

std::string bitcodeOf(const Module &module) {
  std::string bytes;
  raw_string_ostream out(bytes);
  WriteBitcodeToFile(module, out);
  return bytes;
}

/// What earlier tries at a job have shown to be needed.
struct Precautions {
  bool skipOpenMPOpt = false, keepImplicitRuntime = false, shareReadObjects = false;
};

/// One try at a job, with all that it allocates.
class Attempt {
public:
  Attempt(const Job &job, TargetMachine &machine, StringRef tempsPrefix)
      : job(job), machine(machine), tempsPrefix(tempsPrefix) {
    // Remarks name variables and blocks only by their debug information.
    context.setDiscardValueNames(true);
    context.enableDebugTypeODRUniquing();
    collectDiagnostics(context, job.settings.options, transcript);
  }

  Error optimize(Precautions precautions) {
    TimeTraceScope scope("Optimise");
    const CompileOptions &options = job.settings.options;
    if (options.recordRemarks)
      if (Error error = setupLLVMOptimizationRemarks(context, records, options.recordedPasses,
                                                     "yaml", /*RemarksWithHotness=*/false))
        return error;
    if (Error error = assembleSlice(job, machine, context).moveInto(slice))
      return error;
    if (Error error = saveTemp(".postlink.bc"))
      return error;
    std::string complaint;
    if (raw_string_ostream out(complaint); verifyModule(*slice, &out))
      return failure("the inputs disagree: " + StringRef(complaint).trim());
    if (Error error = shareObjects(precautions.shareReadObjects || options.optLevel == 0))
      return error;
    if (Error error = repairAssembledSlice(selection, *slice))
      return error;
    if (precautions.keepImplicitRuntime)
      appendToCompilerUsed(*slice, implicitRuntime());
    if (Error error = optimizeSlice(job, machine, *slice, transcript).moveInto(result.kernels))
      return error;
    if (options.stripsDebug)
      StripDebugInfo(*slice);
    return saveTemp(".postopt.bc");
  }

  /// OpenMPOpt runs several times, and may call a function that was deleted after an earlier run.
  bool lostImplicitRuntime() const {
    return any_of(implicitRuntime(), [](const GlobalValue *function) {
      return function->isDeclaration() && !function->use_empty();
    });
  }

  /// In a generic kernel, the other threads cannot read the main thread's stack.
  bool hidesReadObjects() const {
    return hasReadObjectsOnStack && any_of(result.kernels, [](const KernelFacts &kernel) {
             return kernel.mode >= OpenMPMode::CustomStateMachine;
           });
  }

  bool openMPOptGaveUp() const {
    return transcript.openMPOptGaveUp && selection.has(Id::Iterations);
  }

  Expected<JobResult> finish() {
    TimeTraceScope scope("Generate code");
    if (job.settings.emitBitcode)
      result.object = bitcodeOf(*slice);
    else if (Error error = generateWithFlags())
      return error;
    release::finishRemarkRecords(context);
    result.diagnostics = std::move(transcript.diagnostics);
    return std::move(result);
  }

private:
  /// Objects that regions only read stay on the stack at first, as an SPMDized kernel needs no
  /// more.
  Error shareObjects(bool alsoThoseRead) {
    if (selection.has(Id::SharedObjects))
      if (Error error = toError(Id::SharedObjects, globalizeSharedObjects(*slice, alsoThoseRead,
                                                                          hasReadObjectsOnStack)))
        return error;
    if (!alsoThoseRead && whyNotLean(job).empty())
      hasReadObjectsOnStack |= moveReadVariablesToStack(*slice);
    return Error::success();
  }

  SmallVector<GlobalValue *> implicitRuntime() const {
    SmallVector<GlobalValue *> functions;
    for (StringRef name : job.directives.implicitRuntime)
      if (Function *function = slice->getFunction(name))
        functions.push_back(function);
    return functions;
  }

  /// The symbol of an alias has its own size only if its variable is private, as it was in the
  /// input.
  void hideAliasedVariables() {
    for (GlobalAlias &alias : slice->aliases())
      if (!job.settings.wholeImage && isOnlyWayIn(alias))
        alias.getAliaseeObject()->setLinkage(GlobalValue::PrivateLinkage);
  }

  Error generateWithFlags() {
    hideAliasedVariables();
    return workarounds::withBackEndFlags(selection, *slice, [&] { return generate(); });
  }

  Error generate() {
    bool isPtx = machine.getTargetTriple().isNVPTX();
    if (Error error = saveAssembly())
      return error;
    return generateCode(job, machine, *slice,
                        isPtx ? CodeGenFileType::AssemblyFile : CodeGenFileType::ObjectFile,
                        result);
  }

  Error saveTemp(StringRef suffix) const {
    return tempsPrefix.empty() ? Error::success()
                               : writeFile(tempsPrefix + suffix, bitcodeOf(*slice));
  }

  /// Compiles a copy in a context of its own, so that saving changes neither code nor messages.
  Error saveAssembly() const {
    if (tempsPrefix.empty())
      return Error::success();
    JobResult text;
    Transcript ignored;
    LLVMContext quiet;
    collectDiagnostics(quiet, {}, ignored);
    std::string bitcode = bitcodeOf(*slice);
    auto copy = parseBitcodeFile(MemoryBufferRef(bitcode, ""), quiet);
    if (!copy)
      return copy.takeError();
    if (Error error = generateCode(job, machine, **copy, CodeGenFileType::AssemblyFile, text))
      return error;
    return writeFile(tempsPrefix + ".s", text.object);
  }

  const Job &job;
  TargetMachine &machine;
  StringRef tempsPrefix;
  Selection selection = job.settings.selection();
  JobResult result;
  Transcript transcript;
  bool hasReadObjectsOnStack = false;
  raw_string_ostream records{result.optimizationRecords};
  LLVMContext context;
  std::unique_ptr<Module> slice;
};

Expected<JobResult> compileWithPrecautions(const Job &job, TargetMachine &machine,
                                           StringRef tempsPrefix) {
  for (Precautions precautions;;) {
    auto attempt = std::make_unique<Attempt>(job, machine, tempsPrefix);
    auto optimize = [&] {
      return withOptimizerFlags(job.settings.selection(),
                                [&] { return attempt->optimize(precautions); });
    };
    if (Error error =
            precautions.skipOpenMPOpt ? withFlag("openmp-opt-disable", true, optimize) : optimize())
      return error;
    if (attempt->openMPOptGaveUp())
      precautions.skipOpenMPOpt = true;
    else if (attempt->hidesReadObjects())
      precautions.shareReadObjects = true;
    else if (!precautions.keepImplicitRuntime && attempt->lostImplicitRuntime())
      precautions.keepImplicitRuntime = true;
    else
      return attempt->finish();
  }
}

/// Returns whichever result is better.
Expected<JobResult> tryWithoutHoisting(const Job &job, TargetMachine &machine,
                                       StringRef tempsPrefix, JobResult hoisted) {
  JobResult plain;
  auto compile = [&](StringRef prefix) {
    return withFlag("disable-machine-licm", true,
                    [&] { return compileWithPrecautions(job, machine, prefix).moveInto(plain); });
  };
  if (Error error = compile(""))
    return error;
  if (!needsLess(job, plain, hoisted))
    return hoisted;
  if (!tempsPrefix.empty())
    if (Error error = compile(tempsPrefix))
      return error;
  return plain;
}

} // namespace

Compiler::Compiler(std::vector<std::string> plugins) : plugins(std::move(plugins)) {}
Compiler::~Compiler() = default;

Error Compiler::useOptions(const Settings &settings) {
  const CompileOptions &options = settings.options;
  if (!appliedArguments) {
    append_range(plugins, options.passPlugins);
    std::vector<std::string> flags;
    // A slice for which OpenMPOpt runs out of iterations must do without it, so that should be
    // rare.
    if (settings.selection().has(Id::Iterations))
      flags.emplace_back("-openmp-opt-max-iterations=4096");
    append_range(flags, options.llvmArguments);
    if (Error error = applyLlvmOptions(flags, plugins))
      return error;
    appliedArguments = options.llvmArguments;
  }
  return appliedArguments == options.llvmArguments
             ? Error::success()
             : failure("the jobs of one link have different LLVM flags");
}

Expected<TargetMachine &> Compiler::machineFor(const Settings &settings) {
  std::unique_ptr<TargetMachine> &machine = machines[serialize(
      settings.triple, settings.processor, settings.features, settings.options.optLevel)];
  if (!machine)
    if (Error error = createMachine(settings).moveInto(machine))
      return error;
  return *machine;
}

Expected<std::unique_ptr<TargetMachine>> createMachine(const Settings &settings) {
  Triple triple(settings.triple);
  std::string problem;
  const llvm::Target *target =
      TargetRegistry::lookupTarget(release::tripleArgument(triple), problem);
  if (!target)
    return failure(problem);
  TargetOptions options = codegen::InitTargetOptionsFromCodeGenFlags(triple);
  options.UseInitArray = true;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      release::tripleArgument(triple), settings.processor, settings.features, options, Reloc::PIC_,
      std::nullopt,
      CodeGenOpt::getLevel(settings.options.optLevel).value_or(CodeGenOptLevel::Default)));
}

Expected<JobResult> Compiler::compile(const Job &job, StringRef tempsPrefix) {
  if (Error error = useOptions(job.settings))
    return error;
  Expected<TargetMachine &> machine = machineFor(job.settings);
  if (!machine)
    return machine.takeError();
  Expected<JobResult> result = compileWithPrecautions(job, *machine, tempsPrefix);
  return result && mayHoistTooMuch(job, *result)
             ? tryWithoutHoisting(job, *machine, tempsPrefix, std::move(*result))
             : std::move(result);
}

} // namespace offlink::device
