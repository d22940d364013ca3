// Asks LLVM's headers which form of each changing API they have. One file asks every question, so
// that the headers are parsed once; LlvmFeatures.cmake reads the answers from the object file.
#include "llvm/CodeGen/RegisterUsageInfo.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/LTO/LTOBackend.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/Option/OptTable.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Triple.h"

#include <array>

namespace llvm {
class PhysicalRegisterUsageInfoWrapperLegacy;
} // namespace llvm

#define PROBE(name, Type, expression)                                                              \
  template <class T> constexpr bool has##name = requires(T &subject) { expression; };              \
  extern const auto answer##name = has##name<Type> ? std::to_array("OFFLINK_" #name "=1")          \
                                                   : std::to_array("OFFLINK_" #name "=0")

PROBE(TRIPLE_ARGUMENTS, llvm::Module, subject.setTargetTriple(llvm::Triple()));
PROBE(CONST_PASS_GATE, const llvm::OptPassGate, subject.shouldRunPass("", ""));
PROBE(REGISTER_USAGE_WRAPPER, llvm::PhysicalRegisterUsageInfoWrapperLegacy, subject.getPRUI());
PROBE(FINALIZES_REMARKS, llvm::LLVMContext, finalizeLLVMOptimizationRemarks(subject));
PROBE(OPTION_STRING_TABLE, llvm::opt::OptTable::Info, subject.PrefixesOffset);
PROBE(NO_CAPTURE_ATTRIBUTE, llvm::Attribute, subject.NoCapture);
PROBE(MC_REFERENCES, llvm::TargetMachine, subject.getMCAsmInfo().getCodePointerSize());
PROBE(EXTRACTOR_ADDRESS_SIZE, llvm::DataExtractor, T("", true, 8));
PROBE(PLUGIN_FILENAMES, llvm::lto::Config, subject.PassPluginFilenames);
PROBE(LTO_LIBRARY_FUNCTIONS, llvm::lto::Config,
      opt(subject, nullptr, 0, std::declval<llvm::Module &>(), false, nullptr, nullptr, {}, {}));
