#include "plugin/UsersRocm.h"

#include "common/CommandLine.h"
#include "common/abi/Hip.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace offlink::plugin {
namespace {

constexpr StringLiteral defaultRocm = "/" OFFLINK_DEFAULT_ROCM "/";

bool differs(const Twine &theirs, const Twine &ours) {
  return sys::fs::exists(theirs) && !sys::fs::equivalent(theirs, ours);
}

} // namespace

bool checkUsersRocm(Module &module, ModuleAnalysisManager &) {
  std::string root = sys::Process::GetEnv("ROCM_PATH").value_or("");
  if (root.empty())
    root = "/opt/rocm";
  std::string library = ("/amdgcn/bitcode/" + rocm::mathLibrary).str();
  for (StringRef word : ownCommandLine())
    if (size_t at = word.find(defaultRocm);
        at != StringRef::npos &&
        (differs(root + library, word.take_front(at) + defaultRocm + library) ||
         differs(root + "/include/hip", "/usr/include/hip"))) {
      module.getContext().emitError(
          "offlink.cfg has made clang take the system's ROCm instead of " + Twine(root) +
          "; add --rocm-path=" + root);
      break;
    }
  return false;
}

} // namespace offlink::plugin
