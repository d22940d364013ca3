// A name that fits is kept. Any other becomes the function's plain name, and the words that tell it
// from the other kernels of that name: at each place where the remaining ones first differ, its
// own.
#include "wrapper/report/ShortNames.h"
#include "common/abi/KernelName.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Demangle/Demangle.h"

#include <map>

using namespace llvm;

namespace offlink::wrapper {
namespace {

constexpr size_t longestName = 60, longestBase = 36;

/// Cuts out the middle, between whole UTF-8 characters.
std::string fit(StringRef text, size_t room) {
  constexpr StringLiteral gap = "..";
  if (text.size() <= room)
    return text.str();
  auto isInsideCharacter = [](char byte) { return (byte & 0xc0) == 0x80; };
  size_t head = (room - gap.size()) / 2;
  StringRef tail = text.take_back(room - gap.size() - head).drop_while(isInsideCharacter);
  while (head > 0 && isInsideCharacter(text[head]))
    --head;
  return (text.take_front(head) + gap + tail).str();
}

std::string baseNameOf(const KernelName &name, StringRef readable) {
  std::string symbol = name.function.str(), base = symbol;
  ItaniumPartialDemangler demangler;
  // A symbol that `readable` has left as it was may be too deep to parse.
  if (!readable.contains(symbol) && !demangler.partialDemangle(symbol.c_str()))
    if (std::unique_ptr<char, decltype(&free)> text(demangler.getFunctionBaseName(nullptr, nullptr),
                                                    &free);
        text)
      base = text.get();
  return name.isTargetRegion() ? fit(base, longestBase - 6) + ":" + utostr(name.line) : base;
}

struct Candidate {
  KernelDescription *kernel;
  std::string readable;
  SmallVector<StringRef, 0> words, telling;

  /// Identifiers and numbers, each with the `*` and `&` after it.
  void splitIntoWords() {
    auto isInWord = [](char c) {
      return isAlnum(c) || !isASCII(c) || StringRef("_$*&-#'").contains(c);
    };
    for (StringRef rest = StringRef(readable).drop_until(isInWord); !rest.empty();
         rest = rest.drop_front(words.back().size()).drop_until(isInWord))
      words.push_back(rest.take_while(isInWord));
  }

  StringRef wordAt(size_t place) const { return place < words.size() ? words[place] : ""; }
};

void findTellingWords(MutableArrayRef<Candidate *> namesakes) {
  sort(namesakes, [](const Candidate *a, const Candidate *b) { return a->words < b->words; });
  SmallVector<std::pair<MutableArrayRef<Candidate *>, size_t>> pending = {{namesakes, 0}};
  while (!pending.empty()) {
    auto [group, place] = pending.pop_back_val();
    const Candidate &first = *group.front(), &last = *group.back();
    while (place < last.words.size() && first.wordAt(place) == last.wordAt(place))
      ++place;
    while (place < last.words.size() && !group.empty()) {
      StringRef word = group.front()->wordAt(place);
      size_t count =
          find_if(group,
                  [&, place = place](const Candidate *one) { return one->wordAt(place) != word; }) -
          group.begin();
      for (Candidate *one : group.take_front(count))
        if (!word.empty())
          one->telling.push_back(word);
      pending.emplace_back(group.take_front(count), place + 1);
      group = group.drop_front(count);
    }
  }
}

std::string shorten(StringRef base, const Candidate &candidate) {
  if (candidate.telling.empty())
    return fit(base, longestName);
  std::string start = fit(base, longestBase);
  return start + "<" + fit(join(candidate.telling, ", "), longestName - start.size() - 2) + ">";
}

} // namespace

std::string withoutArguments(StringRef name) {
  std::string outline;
  unsigned depth = 0;
  for (char c : name) {
    if (depth > 0 && (c == '>' || c == ')')) {
      outline += depth == 1 ? ".." : "";
      --depth;
    }
    if (depth == 0)
      outline += c;
    depth += c == '<' || c == '(';
  }
  return depth == 0 ? outline : name.str();
}

std::string shortenName(StringRef readable) {
  if (readable.size() <= longestName)
    return readable.str();
  std::string outline = withoutArguments(readable);
  StringRef rest = outline;
  while (rest.size() > longestName && rest.contains("::"))
    rest = rest.split("::").second;
  return fit(rest, longestName);
}

void giveShortNames(MutableArrayRef<KernelDescription> kernels) {
  std::vector<Candidate> candidates;
  candidates.reserve(kernels.size());
  std::map<std::string, std::vector<Candidate *>> byBase;
  for (KernelDescription &kernel : kernels) {
    KernelName name(kernel.name);
    Candidate &candidate = candidates.emplace_back(Candidate{&kernel, name.readable()});
    candidate.splitIntoWords();
    byBase[baseNameOf(name, candidate.readable)].push_back(&candidate);
  }
  for (auto &[base, namesakes] : byBase) {
    findTellingWords(namesakes);
    for (Candidate *one : namesakes)
      one->kernel->shortName =
          one->readable.size() <= longestName ? one->readable : shorten(base, *one);
  }

  StringMap<unsigned> counts, numbers;
  for (const KernelDescription &kernel : kernels)
    ++counts[kernel.shortName];
  for (KernelDescription &kernel : kernels)
    if (std::string stem = kernel.shortName; counts[stem] > 1)
      do {
        std::string number = " #" + utostr(++numbers[stem]);
        kernel.shortName = fit(stem, longestName - number.size()) + number;
      } while (!counts.try_emplace(kernel.shortName, 1).second);
}

} // namespace offlink::wrapper
