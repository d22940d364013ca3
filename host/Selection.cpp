// Linkers differ in which archive members they take, so the host linker is asked, by a trial link
// to /dev/null. It gives two kinds of evidence, and neither is enough alone:
//
//   --trace         lists the files in the order of loading. mold lists unused members as well,
//                   gold omits bitcode, and members that share a name look alike.
//   --trace-symbol  says "FILE: definition of SYMBOL" for loaded files only, but lld may be silent
//                   about a weak definition that loses.
//
// Both are requested from every linker, so there is no need to know which one it is.
#include "host/Selection.h"

#include "host/Symbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Kind = LinkArgument::Kind;
/// An object as a linker can name it: the file, and the name within it.
using ObjectName = std::pair<sys::fs::UniqueID, std::string>;

struct Candidate {
  size_t object;
  /// The definitions to trace: strong ones if `strong`, since a loaded file shows all of those.
  std::vector<std::string> symbols;
  bool strong;
};

/// Lazy objects by name; several are namesakes in one archive.
using Candidates = std::map<ObjectName, std::vector<Candidate>>;

struct Evidence {
  std::map<ObjectName, size_t> loadOrder;
  std::map<ObjectName, StringMap<unsigned>> definitions;
  std::vector<std::string> files;
  std::string errors;
};

ObjectName nameOf(const HostObject &object) { return {object.file, object.member}; }

Candidate describeCandidate(const HostInputs &inputs, size_t index) {
  std::vector<Symbol> symbols = readSymbols(inputs.objects[index].bytes);
  erase_if(symbols, [](const Symbol &symbol) { return !symbol.defined; });
  Candidate candidate{index, {}, !all_of(symbols, std::mem_fn(&Symbol::weak))};
  for (Symbol &symbol : symbols)
    if (symbol.weak != candidate.strong)
      candidate.symbols.push_back(std::move(symbol.name));
  return candidate;
}

Candidates findCandidates(const HostInputs &inputs) {
  Candidates candidates;
  for (const HostObject &object : inputs.objects)
    if (object.lazy && object.offload.offloads())
      candidates.try_emplace(nameOf(object));
  for (const auto &[index, object] : enumerate(inputs.objects)) {
    auto namesakes = candidates.find(nameOf(object));
    if (namesakes == candidates.end())
      continue;
    // One that defines nothing is never taken. The OpenMP device runtime is all of this sort.
    if (Candidate candidate = describeCandidate(inputs, index); !candidate.symbols.empty())
      namesakes->second.push_back(std::move(candidate));
  }
  std::erase_if(candidates, [](const auto &entry) { return entry.second.empty(); });
  for (auto &[name, namesakes] : candidates)
    if (namesakes.size() == 1)
      namesakes.front().symbols.resize(1);
  return candidates;
}

std::vector<std::string> trialArguments(const LinkLine &line, const Candidates &candidates) {
  std::vector<std::string> words;
  bool usesLto = false;
  for (const LinkArgument &argument : line.arguments()) {
    bool isLtoOption = StringRef(argument.words.front()).ltrim('-').starts_with("plugin-opt");
    usesLto |= isLtoOption;
    bool writesFiles =
        is_contained({Kind::Output, Kind::DependencyFile, Kind::Report}, argument.kind) ||
        (isLtoOption && argument.value == "save-temps");
    if (!writesFiles)
      append_range(words, argument.words);
  }
  append_values(words, "-o", "/dev/null", "--trace", "--trace", "--no-demangle");
  if (usesLto)
    words.emplace_back("-plugin-opt=O0");
  for (const auto &[name, namesakes] : candidates)
    for (const Candidate &candidate : namesakes)
      for (const std::string &symbol : candidate.symbols)
        words.push_back("--trace-symbol=" + symbol);
  return words;
}

std::optional<sys::fs::UniqueID> fileId(const Twine &path) {
  sys::fs::file_status status;
  if (sys::fs::status(path, status) || !sys::fs::is_regular_file(status))
    return std::nullopt;
  return status.getUniqueID();
}

struct Mention {
  StringRef path;
  /// A member of a thin archive goes by the file that it refers to.
  SmallVector<ObjectName, 2> names;
};

std::optional<Mention> mentionOfMember(StringRef archive, StringRef member) {
  std::optional<sys::fs::UniqueID> id = fileId(archive);
  if (!id)
    return std::nullopt;
  Mention mention{archive, {{*id, member.str()}}};
  auto start = MemoryBuffer::getFileSlice(archive, 8, 0);
  if (start && (*start)->getBuffer() == "!<thin>\n") {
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

void noteDefinition(StringRef where, StringRef symbol, Evidence &evidence) {
  where.consume_back(" (symbol from plugin)");
  // The linker's name, or "trace-symbol", may come first.
  for (; !where.empty(); where = where.split(": ").second) {
    if (std::optional<Mention> mention = parseMention(where)) {
      for (const ObjectName &name : mention->names)
        ++evidence.definitions[name][symbol];
      return;
    }
  }
}

Evidence readTranscript(const Transcript &transcript) {
  Evidence evidence;
  for (const std::string *stream : {&transcript.output, &transcript.errors}) {
    for (StringRef line : split(*stream, '\n')) {
      if (auto [where, symbol] = line.split(": definition of "); !symbol.empty()) {
        noteDefinition(where, symbol, evidence);
      } else if (auto [where, symbol] = line.split(": common definition of "); !symbol.empty()) {
        noteDefinition(where, symbol, evidence);
      } else if (stream == &transcript.errors) {
        if (!transcript.succeeded && !line.empty() && !line.contains(": reference to "))
          evidence.errors += (line + "\n").str();
      } else if (std::optional<Mention> mention = parseMention(line)) {
        evidence.files.push_back(mention->path.str());
        for (const ObjectName &name : mention->names)
          evidence.loadOrder.try_emplace(name, evidence.loadOrder.size());
      }
    }
  }
  return evidence;
}

/// Namesakes are told apart by their definitions. Those with the most claim theirs first, since
/// another's may be a subset.
void markTakenNamesakes(std::vector<Candidate> namesakes, StringMap<unsigned> definitions,
                        std::vector<bool> &taken) {
  sort(namesakes, [](const Candidate &a, const Candidate &b) {
    return std::tuple(a.strong, a.symbols.size(), b.object) >
           std::tuple(b.strong, b.symbols.size(), a.object);
  });
  auto isDefined = [&](const std::string &symbol) { return definitions.lookup(symbol) > 0; };
  for (const Candidate &candidate : namesakes) {
    if (!(candidate.strong ? all_of(candidate.symbols, isDefined)
                           : any_of(candidate.symbols, isDefined)))
      continue;
    taken[candidate.object] = true;
    for (const std::string &symbol : make_filter_range(candidate.symbols, isDefined))
      --definitions[symbol];
  }
}

Selection decide(const HostInputs &inputs, const Candidates &candidates, Evidence evidence) {
  std::vector<bool> taken(inputs.objects.size());
  for (const auto &[name, namesakes] : candidates) {
    if (namesakes.size() == 1 && evidence.loadOrder.contains(name))
      taken[namesakes.front().object] = true;
    else
      markTakenNamesakes(namesakes, evidence.definitions[name], taken);
  }

  Selection selection{.hostErrors = std::move(evidence.errors)};
  for (const auto &[index, object] : enumerate(inputs.objects))
    if (object.offload.offloads())
      (!object.lazy || taken[index] ? selection.taken : selection.left).push_back(&object);
  // Among weak definitions the first one loaded wins. mold, which gives no order, goes by the line.
  auto isOrdered = [&](const HostObject *one) { return evidence.loadOrder.contains(nameOf(*one)); };
  if (all_of(selection.taken, isOrdered))
    sort(selection.taken, [&](const HostObject *a, const HostObject *b) {
      return std::pair(evidence.loadOrder.at(nameOf(*a)), a) <
             std::pair(evidence.loadOrder.at(nameOf(*b)), b);
    });
  return selection;
}

} // namespace

Expected<Selection> selectObjects(HostInputs &inputs, const LinkLine &line, StringRef linker,
                                  Workspace &workspace) {
  TimeTraceScope scope("Select archive members");
  Candidates candidates = findCandidates(inputs);
  if (candidates.empty() && !inputs.incomplete)
    return decide(inputs, candidates, {});

  // A second trial is needed only if the first comes upon device code that was not known.
  while (true) {
    Expected<Transcript> transcript = workspace.capture(linker, trialArguments(line, candidates));
    if (!transcript)
      return transcript.takeError();
    Evidence evidence = readTranscript(*transcript);
    size_t known = inputs.objects.size();
    for (const std::string &path : evidence.files)
      if (Error error = addLazyInput(inputs, path))
        return error;
    if (none_of(drop_begin(inputs.objects, known),
                [](const HostObject &object) { return object.offload.offloads(); }))
      return decide(inputs, candidates, std::move(evidence));
    candidates = findCandidates(inputs);
  }
}

} // namespace offlink::host
