// Linkers differ in which archive members they take, so the host linker is asked, by a trial link
// to /dev/null. It gives two kinds of output, and neither is enough alone:
//
//   --trace         lists the files in the order of loading. mold lists unused members as well,
//                   gold omits bitcode, and members that share a name look alike.
//   --trace-symbol  says "FILE: definition of SYMBOL" for loaded files only, but lld may be silent
//                   about a weak definition that loses.
//
// Both are requested from every linker, so there is no need to know which one it is.
#include "host/inputs/Selection.h"

#include "common/Files.h"
#include "common/format/Symbols.h"
#include "host/inputs/LinkerTrace.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Kind = LinkArgument::Kind;

/// A lazy object that the host linker may take.
struct Candidate {
  size_t object;
  /// The definitions to trace: the strong ones, which the linker always reports, or without any,
  /// the weak ones. `strong` says which.
  std::vector<std::string> symbols;
  bool strong;
};

/// Candidates by name. Members of one archive that share a name are called namesakes.
using Candidates = std::map<ObjectName, std::vector<Candidate>>;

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
    // A member with no host definitions is never taken. The OpenMP device runtime has only such.
    if (Candidate candidate = describeCandidate(inputs, index); !candidate.symbols.empty())
      namesakes->second.push_back(std::move(candidate));
  }
  std::erase_if(candidates, [](const auto &entry) { return entry.second.empty(); });
  for (auto &[name, namesakes] : candidates)
    if (namesakes.size() == 1)
      namesakes.front().symbols.resize(1);
  return candidates;
}

bool isLtoOption(const LinkArgument &argument) {
  return StringRef(argument.words.front()).ltrim('-').starts_with("plugin-opt");
}

std::vector<std::string> trialArguments(const LinkLine &line, const Candidates &candidates) {
  std::vector<std::string> words;
  for (const LinkArgument &argument : line.arguments()) {
    bool writesFiles =
        is_contained({Kind::Output, Kind::DependencyFile, Kind::Report}, argument.kind) ||
        (isLtoOption(argument) && argument.value == "save-temps");
    if (!writesFiles)
      append_range(words, argument.words);
  }
  append_values(words, "-o", "/dev/null", "--trace", "--trace", "--no-demangle", "--strip-debug");
  if (any_of(line.arguments(), isLtoOption))
    words.emplace_back("-plugin-opt=O0");
  for (const auto &[name, namesakes] : candidates)
    for (const Candidate &candidate : namesakes)
      for (const std::string &symbol : candidate.symbols)
        words.push_back("--trace-symbol=" + symbol);
  return words;
}

/// Namesakes are told apart by their definitions. The namesake with the most is matched first,
/// since another's definitions may be a subset of them.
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

Selection decide(const HostInputs &inputs, const Candidates &candidates, LinkerTrace trace) {
  std::vector<bool> taken(inputs.objects.size());
  for (const auto &[name, namesakes] : candidates) {
    if (namesakes.size() == 1 && trace.loadOrder.contains(name))
      taken[namesakes.front().object] = true;
    else
      markTakenNamesakes(namesakes, trace.definitions[name], taken);
  }

  Selection selection{.hostErrors = std::move(trace.errors)};
  for (const auto &[index, object] : enumerate(inputs.objects))
    if (object.offload.offloads())
      (!object.lazy || taken[index] ? selection.taken : selection.left).push_back(&object);
  // Among weak definitions the first one loaded wins. mold reports no order, and uses the line's.
  auto isOrdered = [&](const HostObject *one) { return trace.loadOrder.contains(nameOf(*one)); };
  if (all_of(selection.taken, isOrdered))
    sort(selection.taken, [&](const HostObject *a, const HostObject *b) {
      return std::pair(trace.loadOrder.at(nameOf(*a)), a) <
             std::pair(trace.loadOrder.at(nameOf(*b)), b);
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
    std::vector<std::string> words = trialArguments(line, candidates);
    // GNU ld then skips the libraries that shared libraries need, such as libomptarget's libLLVM.
    // It reads those only after it has chosen members, unless LTO makes it choose again.
    if (none_of(line.arguments(), isLtoOption))
      words.emplace_back("--allow-shlib-undefined");
    Expected<Transcript> transcript = workspace.capture(linker, words);
    if (!transcript)
      return transcript.takeError();
    LinkerTrace trace = readLinkerTrace(*transcript);
    size_t known = inputs.objects.size();
    for (const std::string &path : trace.files)
      if (Error error = addLazyInput(inputs, path))
        return error;
    if (none_of(drop_begin(inputs.objects, known),
                [](const HostObject &object) { return object.offload.offloads(); }))
      return decide(inputs, candidates, std::move(trace));
    candidates = findCandidates(inputs);
  }
}

Expected<std::vector<std::string>> listLinkerInputs(const LinkLine &line, StringRef linker,
                                                    Workspace &workspace) {
  Expected<std::string> list = workspace.temporaryPath("inputs.d");
  if (!list)
    return list.takeError();
  std::vector<std::string> words = trialArguments(line, {}), paths;
  append_values(words, "--dependency-file=" + *list, "--unresolved-symbols=ignore-all");
  Expected<Transcript> transcript = workspace.capture(linker, words);
  if (!transcript)
    return transcript.takeError();
  paths = readLinkerTrace(*transcript).files;
  // After the rule, each file stands on a line of its own, before a colon.
  if (auto text = expectedToOptional(readFile(*list)))
    for (StringRef rule : split((*text)->getBuffer(), '\n'))
      if (rule.consume_back(":"))
        paths.push_back(rule.str());
  return paths;
}

} // namespace offlink::host
