#include "common/LlvmFlags.h"

#include "common/Errors.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;

namespace offlink {

Expected<bool> setFlag(StringRef name, bool value) {
  auto *flag = static_cast<cl::opt<bool> *>(cl::getRegisteredOptions().lookup(name));
  if (!flag)
    return failure("this LLVM lacks the flag -" + name + ", which offlink needs");
  bool before = *flag;
  flag->setValue(value);
  return before;
}

Error withFlag(StringRef name, bool value, function_ref<Error()> step) {
  Expected<bool> before = setFlag(name, value);
  if (!before)
    return before.takeError();
  Error outcome = step();
  cantFail(setFlag(name, *before));
  return outcome;
}

} // namespace offlink
