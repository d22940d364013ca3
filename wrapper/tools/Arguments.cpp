#include "wrapper/tools/Arguments.h"

#include "common/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace offlink::wrapper {

Error Arguments::parse(const Syntax &syntax, ArrayRef<const char *> words,
                       function_ref<Error(const Arguments &)> run) {
  Arguments parsed;
  parsed.command = syntax.command;
  for (size_t i = 0; i < words.size(); ++i) {
    StringRef word = words[i];
    auto [name, value] = word.split('=');
    if (word == "--") {
      append_range(parsed.files, words.drop_front(i + 1));
      break;
    }
    if (word == "--help" || word == "-h") {
      outs() << syntax.usage;
      return Error::success();
    }
    if (!word.starts_with("-")) {
      parsed.files.push_back(word);
    } else if (is_contained(split(syntax.switches, ' '), word)) {
      parsed.options.emplace_back(word, "");
    } else if (is_contained(split(syntax.valued, ' '), name)) {
      if (name == word && i + 1 < words.size())
        value = words[++i];
      if (value.empty())
        return parsed.misuse(name + " needs a value");
      parsed.options.emplace_back(name, value);
    } else {
      return parsed.misuse("unknown option '" + word + "'");
    }
  }
  if (parsed.files.size() < syntax.leastFiles)
    return parsed.misuse("a file is missing");
  if (parsed.files.size() > syntax.mostFiles)
    return parsed.misuse("'" + parsed.files[syntax.mostFiles] + "' is one file too many");
  return run(parsed);
}

std::optional<StringRef> Arguments::last(StringRef option) const {
  for (const auto &[name, value] : reverse(options))
    if (name == option)
      return value;
  return std::nullopt;
}

std::vector<StringRef> Arguments::list(StringRef option) const {
  std::vector<StringRef> values;
  for (const auto &[name, value] : options)
    if (name == option)
      for (StringRef item : split(value, ','))
        values.push_back(item.trim());
  return values;
}

Error Arguments::misuse(const Twine &problem) const {
  return failure(problem + "; see 'offlink " + command + " --help'");
}

} // namespace offlink::wrapper
