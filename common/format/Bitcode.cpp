#include "common/format/Bitcode.h"

#include "common/Errors.h"
#include "common/abi/TargetId.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CrashRecoveryContext.h"

using namespace llvm;

namespace offlink {

Error visitModule(StringRef bitcode, function_ref<Error(Module &)> visit) {
  std::optional<Error> result;
  // LLVM's reader can crash on damaged bitcode.
  CrashRecoveryContext::Enable();
  CrashRecoveryContext().RunSafely([&] {
    LLVMContext context;
    // A file with a ThinLTO summary may be split into two modules.
    Expected<std::vector<BitcodeModule>> parts = getBitcodeModuleList({bitcode, ""});
    Error error = parts.takeError();
    for (size_t i = 0; !error && i < parts->size(); ++i) {
      auto module = (*parts)[i].getLazyModule(context, true, false);
      error = module ? visit(**module) : module.takeError();
    }
    result.emplace(std::move(error));
  });
  return result ? std::move(*result) : failure("damaged bitcode");
}

unsigned bitcodeRelease(StringRef contents) {
  if (identify_magic(contents) != file_magic::bitcode)
    return 0;
  std::string producer = expectedToOptional(getBitcodeProducerString({contents, ""})).value_or("");
  StringRef version = producer;
  unsigned major = 0;
  return version.consume_front("LLVM") && !version.consumeInteger(10, major) ? major : 0;
}

bool isGpuBitcode(StringRef bytes) {
  std::optional<std::string> triple = expectedToOptional(getBitcodeTargetTriple({bytes, ""}));
  return triple && TargetId(*triple, "").isGpu();
}

} // namespace offlink
