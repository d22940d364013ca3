#include "common/CommandLine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace offlink {

Expected<std::vector<std::string>> expandResponseFiles(ArrayRef<const char *> words) {
  BumpPtrAllocator storage;
  SmallVector<const char *, 0> expanded(words);
  if (Error error =
          cl::ExpansionContext(storage, cl::TokenizeGNUCommandLine).expandResponseFiles(expanded))
    return error;
  return std::vector<std::string>(expanded.begin(), expanded.end());
}

std::vector<std::string> commandLineOf(pid_t process) {
  auto text = MemoryBuffer::getFileAsStream("/proc/" + Twine(process) + "/cmdline");
  if (!text)
    return {};
  std::vector<const char *> words;
  for (StringRef word : split((*text)->getBuffer(), '\0'))
    words.push_back(word.empty() ? "" : word.data());
  return expectedToOptional(expandResponseFiles(words)).value_or(std::vector<std::string>());
}

} // namespace offlink
