#include "common/CommandLine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

#include <unistd.h>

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
  StringRef all = (*text)->getBuffer();
  all.consume_back(StringRef("\0", 1));
  std::vector<std::string> words;
  for (StringRef word : split(all, '\0'))
    words.push_back(word.str());
  return words;
}

std::vector<std::string> ownCommandLine() {
  std::vector<std::string> words = commandLineOf(getpid());
  return expectedToOptional(
             expandResponseFiles(to_vector(map_range(words, std::mem_fn(&std::string::c_str)))))
      .value_or(std::vector<std::string>());
}

} // namespace offlink
