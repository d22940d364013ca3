#include "device/compile/Diagnostics.h"
#include "workarounds/openmp-opt/Obstacles.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offlink::device {
namespace {

class PassFilter {
public:
  explicit PassFilter(StringRef pattern) {
    if (!pattern.empty())
      regex.emplace(pattern);
  }
  bool isSet() const { return regex.has_value(); }
  bool matches(StringRef pass) const { return regex && regex->match(pass); }

private:
  std::optional<Regex> regex;
};

/// A remark points to a block, not to its instruction. The call that OpenMPOpt cannot see into is
/// one whose callee has no body.
std::string findUnknownCallee(const DiagnosticInfoOptimizationBase &remark) {
  const auto *onCode = dyn_cast<DiagnosticInfoIROptimization>(&remark);
  const auto *block = onCode ? dyn_cast_or_null<BasicBlock>(onCode->getCodeRegion()) : nullptr;
  if (!block || remark.getRemarkName() != "OMP121" ||
      !StringRef(remark.getMsg()).contains("called function"))
    return "";
  for (const Instruction &instruction : *block)
    if (const CallBase *call = workarounds::findObstructedCall(instruction))
      return (call->isIndirectCall() ? StringRef(OpenMPNote::throughPointer)
                                     : call->getCalledOperand()->getName())
          .str();
  for (const Instruction &instruction : *block)
    if (const auto *call = dyn_cast<CallBase>(&instruction);
        call && !call->onlyReadsMemory() && !call->isInlineAsm())
      if (const Function *callee = call->getCalledFunction();
          !callee || (callee->isDeclaration() && !callee->isIntrinsic()))
        return (callee ? callee->getName() : StringRef(OpenMPNote::throughPointer)).str();
  return "";
}

/// The base class answers for -pass-remarks and its like, given with -mllvm.
class Collector final : public DiagnosticHandler {
public:
  Collector(const CompileOptions &options, Transcript &transcript)
      : passed(options.passedRemarks), missed(options.missedRemarks),
        analysis(options.analysisRemarks), transcript(transcript) {}

  bool isPassedOptRemarkEnabled(StringRef pass) const override {
    return passed.matches(pass) || DiagnosticHandler::isPassedOptRemarkEnabled(pass);
  }
  bool isMissedOptRemarkEnabled(StringRef pass) const override {
    return missed.matches(pass) || DiagnosticHandler::isMissedOptRemarkEnabled(pass);
  }
  bool isAnalysisRemarkEnabled(StringRef pass) const override {
    return analysis.matches(pass) || DiagnosticHandler::isAnalysisRemarkEnabled(pass);
  }
  bool isAnyRemarkEnabled() const override {
    return transcript.inOpenMPOpt || passed.isSet() || missed.isSet() || analysis.isSet() ||
           DiagnosticHandler::isAnyRemarkEnabled();
  }

  bool handleDiagnostics(const DiagnosticInfo &info) override {
    Diagnostic diagnostic{.severity = severityOf(info)};
    if (const auto *remark = dyn_cast<DiagnosticInfoOptimizationBase>(&info)) {
      transcript.openMPOptGaveUp |=
          transcript.inOpenMPOpt && remark->getRemarkName() == "FixedPoint";
      if (remark->getRemarkName().starts_with("OMP"))
        transcript.openMPNotes.push_back(
            {remark->getRemarkName().str(), StringRef(remark->getMsg()).rsplit(" [OMP").first.str(),
             remark->getFunction().getName().str(),
             remark->isLocationAvailable() ? remark->getLocationStr() : "",
             findUnknownCallee(*remark)});
      if (!remark->isEnabled() || (remark->isVerbose() && !remark->getHotness()))
        return true;
      diagnostic.function = remark->getFunction().getName();
      diagnostic.text =
          (remark->isLocationAvailable() ? remark->getLocationStr() + ": " : "") + remark->getMsg();
    } else {
      raw_string_ostream out(diagnostic.text);
      DiagnosticPrinterRawOStream printer(out);
      info.print(printer);
      diagnostic.text = StringRef(diagnostic.text).rtrim().str();
    }
    if (const auto *limit = dyn_cast<DiagnosticInfoResourceLimit>(&info);
        limit && diagnostic.isError() && Twine(limit->getResourceName()).str() == "local memory") {
      diagnostic = {Diagnostic::Severity::LdsOverflow,
                    ("needs " + Twine(limit->getResourceSize()) +
                     " bytes of LDS, but the limit is " + Twine(limit->getResourceLimit()))
                        .str(),
                    limit->getFunction().getName().str()};
    }
    transcript.diagnostics.push_back(std::move(diagnostic));
    return true;
  }

private:
  static Diagnostic::Severity severityOf(const DiagnosticInfo &info) {
    if (info.getSeverity() == DS_Error)
      return Diagnostic::Severity::Error;
    return info.getSeverity() == DS_Warning ? Diagnostic::Severity::Warning
                                            : Diagnostic::Severity::Remark;
  }

  PassFilter passed, missed, analysis;
  Transcript &transcript;
};

} // namespace

void collectDiagnostics(LLVMContext &context, const CompileOptions &options, Transcript &into) {
  context.setDiagnosticHandler(std::make_unique<Collector>(options, into));
}

} // namespace offlink::device
