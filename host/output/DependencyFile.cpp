// The file is one rule, on one line (mold) or continued over many, and then an empty rule for each
// prerequisite. Only lld escapes names, and some linkers tidy the path.
#include "host/output/DependencyFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::host {
namespace {

std::string escapeForMake(StringRef path) {
  std::string escaped;
  for (char c : path) {
    if (c == ' ' || c == '#')
      escaped += '\\';
    else if (c == '$')
      escaped += '$';
    escaped += c;
  }
  return escaped;
}

void eraseAll(std::string &text, const Twine &part) {
  std::string needle = part.str();
  for (size_t at = text.find(needle); at != std::string::npos; at = text.find(needle, at))
    text.erase(at, needle.size());
}

} // namespace

std::string editDependencies(StringRef text, ArrayRef<std::string> removed,
                             ArrayRef<std::string> added) {
  std::string edited = text.str();
  for (const std::string &path : removed) {
    SmallString<128> tidy(path);
    sys::path::remove_dots(tidy, true);
    for (const std::string &name : {path, std::string(tidy), escapeForMake(tidy)}) {
      eraseAll(edited, "\n" + name + ":\n");
      for (StringRef separator : {" \\\n  ", " \\\n ", " "})
        eraseAll(edited, separator + name);
    }
  }
  for (const std::string &path : added) {
    std::string name = escapeForMake(path);
    edited.insert(std::min(edited.find("\n\n"), StringRef(edited).rtrim().size()),
                  " \\\n  " + name);
    edited += "\n" + name + ":\n";
  }
  return edited;
}

} // namespace offlink::host
