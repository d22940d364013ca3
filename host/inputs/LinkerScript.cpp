#include "host/inputs/LinkerScript.h"

#include <optional>

using namespace llvm;

namespace offlink::host {
namespace {

struct Token {
  StringRef text;
  bool quoted = false;

  bool is(StringRef word) const { return !quoted && text == word; }
};

std::optional<Token> nextToken(StringRef &rest) {
  for (rest = rest.ltrim(); rest.starts_with("/*") || rest.starts_with("#"); rest = rest.ltrim())
    rest = rest.front() == '#' ? rest.split('\n').second : rest.drop_front(2).split("*/").second;
  if (rest.empty())
    return std::nullopt;
  if (rest.consume_front("\"")) {
    auto [text, after] = rest.split('"');
    rest = after;
    return Token{text, true};
  }
  StringRef text = rest.take_front(std::max<size_t>(rest.find_first_of("(){},;\" \t\r\n"), 1));
  text = text.take_front(text.find("/*"));
  rest = rest.drop_front(text.size());
  return Token{text};
}

/// Reads a parenthesised list of names, which may hold AS_NEEDED lists.
void readList(StringRef &rest, ScriptReference::Kind kind, std::vector<ScriptReference> &found) {
  size_t depth = 0;
  while (std::optional<Token> token = nextToken(rest)) {
    if (token->is("("))
      ++depth;
    else if (depth == 0 || (token->is(")") && depth == 1))
      return;
    else if (token->is(")"))
      --depth;
    else if (!token->is(",") && !token->is("AS_NEEDED"))
      found.push_back({kind, token->text});
  }
}

} // namespace

std::vector<ScriptReference> findScriptReferences(StringRef script) {
  std::vector<ScriptReference> found;
  script.consume_front("\xEF\xBB\xBF");
  while (std::optional<Token> token = nextToken(script)) {
    if (token->is("INPUT") || token->is("GROUP") || token->is("STARTUP")) {
      readList(script, ScriptReference::Kind::Input, found);
    } else if (token->is("SEARCH_DIR")) {
      readList(script, ScriptReference::Kind::SearchPath, found);
    } else if (token->is("INCLUDE")) {
      if (std::optional<Token> name = nextToken(script))
        found.push_back({ScriptReference::Kind::Include, name->text});
    }
  }
  return found;
}

} // namespace offlink::host
