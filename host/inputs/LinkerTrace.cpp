#include "host/inputs/LinkerTrace.h"

#include "common/format/Archive.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::host {
namespace {

std::optional<sys::fs::UniqueID> fileId(const Twine &path) {
  sys::fs::file_status status;
  if (sys::fs::status(path, status) || !sys::fs::is_regular_file(status))
    return std::nullopt;
  return status.getUniqueID();
}

/// An object that a line of the linker's output names.
struct Mention {
  StringRef path;
  /// A member of a thin archive has a second name: the file that it refers to.
  SmallVector<ObjectName, 2> names;
};

std::optional<Mention> mentionOfMember(StringRef archive, StringRef member) {
  std::optional<sys::fs::UniqueID> id = fileId(archive);
  if (!id)
    return std::nullopt;
  Mention mention{archive, {{*id, member.str()}}};
  auto start = MemoryBuffer::getFileSlice(archive, 8, 0);
  if (start && isThinArchive((*start)->getBuffer())) {
    // lld gives the path from the archive's folder, and the others from the working one.
    SmallString<128> beside = sys::path::parent_path(archive);
    sys::path::append(beside, member);
    id = fileId(beside);
    if (!id)
      id = fileId(member);
    if (id)
      mention.names.emplace_back(*id, "");
  }
  return mention;
}

/// Understands "FILE", "ARCHIVE(MEMBER)" and "(ARCHIVE)MEMBER". Names may hold parentheses.
std::optional<Mention> parseMention(StringRef text) {
  if (std::optional<sys::fs::UniqueID> id = fileId(text))
    return Mention{text, {{*id, ""}}};
  for (size_t at = 1; at < text.size(); ++at) {
    std::optional<Mention> mention;
    if (text[at] == '(' && text.ends_with(")"))
      mention = mentionOfMember(text.take_front(at), text.slice(at + 1, text.size() - 1));
    else if (text[at] == ')' && text.starts_with("("))
      mention = mentionOfMember(text.slice(1, at), text.drop_front(at + 1));
    if (mention)
      return mention;
  }
  return std::nullopt;
}

void noteDefinition(StringRef where, StringRef symbol, LinkerTrace &trace) {
  where.consume_back(" (symbol from plugin)");
  // The linker's name, or "trace-symbol", may come first.
  for (; !where.empty(); where = where.split(": ").second) {
    if (std::optional<Mention> mention = parseMention(where)) {
      for (const ObjectName &name : mention->names)
        ++trace.definitions[name][symbol];
      return;
    }
  }
}

} // namespace

LinkerTrace readLinkerTrace(const Transcript &transcript) {
  LinkerTrace trace;
  for (const std::string *stream : {&transcript.output, &transcript.errors}) {
    for (StringRef line : split(*stream, '\n')) {
      if (auto [where, symbol] = line.split(": definition of "); !symbol.empty()) {
        noteDefinition(where, symbol, trace);
      } else if (auto [where, symbol] = line.split(": common definition of "); !symbol.empty()) {
        noteDefinition(where, symbol, trace);
      } else if (stream == &transcript.errors) {
        if (!transcript.succeeded && !line.empty() && !line.contains(": reference to "))
          trace.errors += (line + "\n").str();
      } else if (std::optional<Mention> mention = parseMention(line)) {
        trace.files.push_back(mention->path.str());
        for (const ObjectName &name : mention->names)
          trace.loadOrder.try_emplace(name, trace.loadOrder.size());
      }
    }
  }
  return trace;
}

} // namespace offlink::host
