#include "host/output/HostLink.h"

#include "common/Files.h"
#include "host/output/DependencyFile.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Kind = LinkArgument::Kind;

Error repairDependencyFile(StringRef path, const HostLinkAdditions &additions) {
  if (!sys::fs::is_regular_file(path))
    return Error::success();
  auto text = readFile(path);
  if (!text)
    return text.takeError();
  std::vector<std::string> removed = additions.objects, added = additions.dependencies;
  if (!additions.script.empty())
    removed.push_back(additions.script);
  for (const auto &[temporary, original] : additions.substitutions) {
    removed.push_back(temporary);
    added.push_back(original);
  }
  return writeFile(path, editDependencies((*text)->getBuffer(), removed, added));
}

} // namespace

Expected<LinkLine> withoutDeviceFiles(const LinkLine &line, const HostInputs &inputs,
                                      Workspace &workspace, Substitutions &substitutions) {
  std::map<std::string, StringRef> hostParts;
  for (const HostObject &object : inputs.objects)
    if (object.offload.isPassedOn ||
        (!object.offload.images.empty() &&
         !is_contained({file_magic::elf_relocatable, file_magic::bitcode},
                       identify_magic(object.bytes))))
      hostParts[object.origin] = object.offload.bundledHostCode;
  if (hostParts.empty())
    return line;

  std::vector<std::string> words;
  for (const LinkArgument &argument : line.arguments()) {
    auto hostPart = hostParts.find(argument.value);
    if (argument.kind != Kind::File || hostPart == hostParts.end()) {
      append_range(words, argument.words);
    } else if (!hostPart->second.empty()) {
      Expected<std::string> path =
          workspace.write("host" + Twine(substitutions.size()) + ".o", hostPart->second);
      if (!path)
        return path.takeError();
      substitutions[*path] = argument.value;
      words.push_back(*path);
    }
  }
  return LinkLine(words);
}

Error runHostLink(StringRef linker, const LinkLine &line, const HostLinkAdditions &additions,
                  Workspace &workspace) {
  // lld looks for its flavour in the first two words only.
  ArrayRef<LinkArgument> arguments = line.arguments();
  std::vector<std::string> words;
  if (!arguments.empty() && arguments.front().words.front() == "-flavor") {
    words = arguments.front().words;
    arguments = arguments.drop_front();
  }
  append_range(words, additions.options);
  if (!additions.script.empty())
    append_values(words, "-T", additions.script);
  append_range(words, additions.objects);
  for (const LinkArgument &argument : arguments)
    append_range(words, argument.words);

  Error result = workspace.run(linker, words);
  // Some linkers write the file even if they fail.
  if (line.has(Kind::DependencyFile) &&
      !(additions.objects.empty() && additions.dependencies.empty()))
    return joinErrors(std::move(result),
                      repairDependencyFile(line.last(Kind::DependencyFile), additions));
  return result;
}

} // namespace offlink::host
