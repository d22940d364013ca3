#include "device/compile/PassGate.h"
#include "common/abi/Amdgpu.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace offlink::device {
namespace {

/// What the gate says of an -O0 pipeline of just this pass.
std::string complaintAbout(StringRef pass, const Directives &directives = {}) {
  LLVMContext context;
  SMDiagnostic problem;
  auto slice = parseAssemblyString("define internal void @f() { ret void }", problem, context);
  Transcript transcript;
  Job job{{.triple = amdgpu::triple.str(), .options = {.optLevel = 0}}, directives};
  PassGate gate(*slice, job.settings.selection(), transcript);
  gate.shouldRunPass(pass, "");
  return toString(gate.checkHooks(job));
}

TEST(PassGate, NoticesARenamedPass) {
  EXPECT_EQ(complaintAbout("AMDGPULowerModuleLDSPass"), "");
  EXPECT_EQ(
      complaintAbout("AMDGPULowerLDSPass"),
      "this LLVM's pipeline lacks the pass amdgpu-lower-module-lds, which offlink hooks into");
}

TEST(PassGate, NoticesAnInternalizedDefinition) {
  EXPECT_EQ(complaintAbout("AMDGPULowerModuleLDSPass", {.defined = {"f"}}),
            "a pass made f local, but the image must export it");
}

} // namespace
} // namespace offlink::device
