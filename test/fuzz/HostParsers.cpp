// A libFuzzer target for the parsers that offlink has of its own. Archives and bitcode are LLVM's
// to parse; test/host/damaged.test covers what offlink makes of their faults.
#include "common/abi/TargetId.h"
#include "common/format/Bundle.h"
#include "host/inputs/HostObject.h"
#include "host/inputs/LinkLine.h"
#include "host/inputs/LinkerScript.h"
#include "host/output/DependencyFile.h"

#include "llvm/ADT/StringExtras.h"

#include <cstdlib>

using namespace llvm;
using namespace offlink;
using namespace offlink::host;

namespace {

void require(bool condition) {
  if (!condition)
    std::abort();
}

/// Reads every byte that an image claims, and checks that its target is a consistent one.
void checkImages(ArrayRef<DeviceImage> images) {
  for (const DeviceImage &image : images) {
    for (StringRef part : {image.triple, image.arch, image.features, image.contents})
      require(part.str() == part);
    TargetId target = image.target();
    require(target.merge(target) == target);
  }
}

void parseBinary(StringRef bytes) {
  BumpPtrAllocator storage;
  if (auto contents = expectedToOptional(readOffloadContents(bytes, storage)))
    checkImages(contents->images);
  if (auto images = expectedToOptional(readLinkedImages(bytes, storage)))
    checkImages(*images);
}

void parseText(StringRef text) {
  for (const ScriptReference &reference : findScriptReferences(text))
    require(text.contains(reference.name));

  std::vector<std::string> words, parsedWords;
  for (StringRef word : split(text, ' '))
    words.push_back(word.str());
  LinkLine line(words);
  for (const LinkArgument &argument : line.arguments()) {
    require(argument.words.back().ends_with(argument.value));
    append_range(parsedWords, argument.words);
  }
  require(parsedWords == words);

  require(StringRef(editDependencies(text, {"gone.o"}, {"new.o"})).ends_with("\nnew.o:\n"));
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  StringRef bytes(data, size);
  if (!bytes.contains("BC\xC0\xDE") && !bytes.contains("\xDE\xC0\x17\x0B"))
    parseBinary(bytes);
  parseText(bytes);
  return 0;
}
