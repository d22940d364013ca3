#include "host/inputs/LinkLine.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Kind = LinkArgument::Kind;

struct Meaning {
  Kind kind;
  bool takesValue;
};

struct OptionFamily {
  Meaning meaning;
  /// Without dashes: the linkers accept one or two.
  StringLiteral names;
};

constexpr OptionFamily optionFamilies[] = {
    {{Kind::Library, true}, "l library"},
    {{Kind::SearchPath, true}, "L library-path"},
    {{Kind::Script, true}, "T script dT default-script"},
    {{Kind::Output, true}, "o output"},
    {{Kind::Sysroot, true}, "sysroot"},
    {{Kind::RunPath, true}, "rpath"},
    {{Kind::Format, true}, "b format"},
    {{Kind::DependencyFile, true}, "dependency-file"},
    {{Kind::AuxiliaryInput, true},
     "version-script dynamic-list retain-symbols-file just-symbols symbol-ordering-file "
     "call-graph-ordering-file section-ordering-file export-dynamic-symbol-list"},
    {{Kind::Report, true},
     "Map out-implib reproduce why-extract print-archive-stats print-symbol-order "
     "print-symbol-counts time-trace-file opt-remarks-filename"},
    {{Kind::Report, false},
     "M print-map cref verbose stats perf repro time-trace print-gc-sections print-icf-sections"},
    {{Kind::Query, false}, "version help target-help"},
    {{Kind::Relocatable, false}, "r i relocatable Ur"},
    {{Kind::GcSections, false}, "gc-sections"},
    {{Kind::Strip, false}, "s strip-all S strip-debug"},
    {{Kind::Static, false}, "Bstatic static dn non_shared N omagic n nmagic"},
    {{Kind::Dynamic, false}, "Bdynamic dy call_shared"},
    {{Kind::WholeArchive, false}, "whole-archive"},
    {{Kind::NoWholeArchive, false}, "no-whole-archive"},
    {{Kind::StartLib, false}, "start-lib"},
    {{Kind::EndLib, false}, "end-lib"},
    {{Kind::PushState, false}, "push-state"},
    {{Kind::PopState, false}, "pop-state"},
    // These are listed so that their values are not taken for input files.
    {{Kind::Other, true},
     "a A c e f F G h I m O P R u y Y z architecture assert audit auxiliary defsym depaudit "
     "dynamic-linker entry error-handling-script error-limit exclude-libs export-dynamic-symbol "
     "filter fini flavor gpsize hash-style image-base init keep-unique mri-script oformat "
     "orphan-handling plugin plugin-opt require-defined rpath-link section-start soname "
     "sort-section spare-dynamic-tags task-link Tbss Tdata Ttext Ttext-segment Trodata-segment "
     "Tldata-segment thread-count trace-symbol undefined undefined-glob unresolved-symbols "
     "version-exports-section wrap compress-debug-sections lto-sample-profile "
     "opt-remarks-passes opt-remarks-format thinlto-cache-dir thinlto-cache-policy"},
};

StringMap<Meaning> indexOptions() {
  StringMap<Meaning> meanings;
  for (const OptionFamily &family : optionFamilies)
    for (StringRef name : split(family.names, ' '))
      meanings[name] = family.meaning;
  return meanings;
}

/// Parses the argument that begins at the first of `words`.
LinkArgument parseArgument(ArrayRef<std::string> words, const StringMap<Meaning> &meanings) {
  StringRef word = words.front();
  auto single = [&](Kind kind, StringRef value) {
    return LinkArgument{kind, {word.str()}, value.str()};
  };
  if (!word.starts_with("-"))
    return single(Kind::File, word);

  bool isLong = word.starts_with("--");
  StringRef body = word.drop_front(isLong ? 2 : 1);
  auto [name, value] = body.split('=');
  // After a one-letter option, "=" belongs to the value: -L=/lib is relative to the sysroot.
  auto known = meanings.find(name.size() == 1 ? body : name);
  if (known != meanings.end()) {
    Meaning meaning = known->second;
    if (meaning.takesValue && name == body && words.size() > 1)
      return {meaning.kind, {words[0], words[1]}, words[1]};
    return single(meaning.kind, value);
  }
  if (!isLong && body.size() > 1 && StringRef("lLTo").contains(body.front()))
    return single(meanings.at(body.take_front()).kind, body.drop_front());
  return single(Kind::Other, "");
}

} // namespace

LinkLine::LinkLine(ArrayRef<std::string> words) {
  StringMap<Meaning> meanings = indexOptions();
  while (!words.empty()) {
    parsed.push_back(parseArgument(words, meanings));
    words = words.drop_front(parsed.back().words.size());
  }
}

bool LinkLine::has(Kind kind) const {
  return any_of(parsed, [&](const LinkArgument &argument) { return argument.kind == kind; });
}

StringRef LinkLine::last(Kind kind, StringRef otherwise) const {
  for (const LinkArgument &argument : reverse(parsed))
    if (argument.kind == kind)
      return argument.value;
  return otherwise;
}

void LinkLine::addSideFiles(FileLedger &ledger) const {
  for (const LinkArgument &argument : parsed)
    if (is_contained({Kind::File, Kind::Script, Kind::AuxiliaryInput}, argument.kind))
      ledger.addInput(withSysroot(argument.value));
    else if (is_contained({Kind::DependencyFile, Kind::Report}, argument.kind) &&
             !argument.value.empty())
      ledger.addForeignOutput(argument.value, "an output of the linker");
}

std::string LinkLine::withSysroot(StringRef path) const {
  if (path.consume_front("=") || path.consume_front("$SYSROOT"))
    return (last(Kind::Sysroot) + (path.starts_with("/") ? "" : "/") + path).str();
  return path.str();
}

} // namespace offlink::host
