// A symbol does not identify a kernel. That of an OpenMP region holds its file's inode and its
// line, a lambda is numbered by its place in its function, and static kernels of several files may
// have one name. So kernels are first matched within each file that holds them, and the rest across
// files.
//
// The regions or lambdas of one function are paired in their order, and where their number has
// changed, those that resemble the other side least count as added or removed.

#include "wrapper/tools/MatchKernels.h"

#include "common/abi/KernelName.h"
#include "wrapper/report/ShortNames.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

struct Kernel {
  Kernel(const KernelDescription &description, const Holders &holders)
      : description(&description), holders(&holders), name(description.name) {
    std::string written = demangled(name.function);
    StringRef rest = written;
    while (!rest.empty()) {
      size_t length = std::min(rest.find("'lambda"), rest.find("$_"));
      length = length == StringRef::npos ? rest.size()
                                         : length + (rest[length] == '$' ? 2 : strlen("'lambda"));
      function += rest.take_front(length);
      rest = rest.drop_front(length);
      // The first lambda has no number.
      int number = -1;
      std::ignore = rest.consumeInteger(10, number);
      lambdas.push_back(number);
    }
  }

  auto identity() const { return std::pair(StringRef(function), name.isTargetRegion()); }
  auto shape() const {
    return std::tuple(description->codeBytes, description->resources, description->mode.str());
  }

  const KernelDescription *description;
  const Holders *holders;
  KernelName name;
  /// Demangled, with the numbers of its lambdas moved to `lambdas`.
  std::string function;
  SmallVector<int, 2> lambdas;
  SmallVector<Kernel *, 1> partners;
};

/// In source order. A kernel stands in it once for each of its copies.
using Group = std::vector<Kernel *>;
using Sides = std::array<Group, 2>;

/// 0 for kernels that look the same, and more the less they do.
double distance(const Kernel &a, const Kernel &b) {
  auto apart = [](double x, double y) { return std::abs(x - y) / std::max({x, y, 1.0}); };
  auto x = a.description->resources.value_or(Resources());
  auto y = b.description->resources.value_or(Resources());
  constexpr double lineWeight = 0.01;
  return apart(a.description->codeBytes, b.description->codeBytes) + apart(x.vgprs, y.vgprs) +
         apart(x.sgprs, y.sgprs) + apart(x.argumentBytes, y.argumentBytes) +
         apart(x.ldsBytes, y.ldsBytes) + (a.description->mode != b.description->mode) +
         lineWeight * apart(a.name.line, b.name.line);
}

/// For each of `few`, the index of its partner in `many`: rising, and with the least distance.
std::vector<size_t> alignInOrder(const Group &few, const Group &many) {
  // cost[s] is the least total distance for the kernels so far, if s of `many` are skipped.
  size_t spare = many.size() - few.size();
  std::vector<double> cost(spare + 1);
  std::vector<bool> passesOver(few.size() * (spare + 1));
  for (size_t i = 0; i < few.size(); ++i) {
    for (size_t s = 0; s <= spare; ++s) {
      cost[s] += distance(*few[i], *many[i + s]);
      if (s > 0 && cost[s - 1] <= cost[s]) {
        cost[s] = cost[s - 1];
        passesOver[i * (spare + 1) + s] = true;
      }
    }
  }
  std::vector<size_t> partners(few.size());
  for (size_t i = few.size(), s = spare; i-- > 0;) {
    while (passesOver[i * (spare + 1) + s])
      --s;
    partners[i] = i + s;
  }
  return partners;
}

/// A function stays the same one when its parameters change.
std::string withoutParameters(std::string name) {
  if (!StringRef(name).ends_with(")"))
    return name;
  for (int depth = 0; !name.empty();) {
    depth += int(name.back() == ')') - int(name.back() == '(');
    name.pop_back();
    if (depth == 0)
      break;
  }
  return name;
}

/// Pairs the kernels that have equal keys, and takes them out of `sides`. With `mustBeAlone`, only
/// if each side has exactly one kernel with that key.
template <class KeyOf> void matchBy(Sides &sides, bool mustBeAlone, KeyOf keyOf) {
  if (sides[0].empty() || sides[1].empty())
    return;
  std::map<decltype(keyOf(*sides[0][0])), std::array<std::vector<Kernel **>, 2>> groups;
  for (size_t side : {0, 1})
    for (Kernel *&kernel : sides[side])
      groups[keyOf(*kernel)][side].push_back(&kernel);
  auto kernelsAt = [](ArrayRef<Kernel **> places) {
    auto kernels = make_pointee_range(places);
    return Group(kernels.begin(), kernels.end());
  };
  for (auto &[few, many] : make_second_range(groups)) {
    if (few.size() > many.size())
      std::swap(few, many);
    if (few.empty() || (mustBeAlone && many.size() > 1))
      continue;
    for (auto [place, index] : zip(few, alignInOrder(kernelsAt(few), kernelsAt(many)))) {
      Kernel *one = std::exchange(*place, nullptr), *other = std::exchange(*many[index], nullptr);
      if (!is_contained(one->partners, other)) {
        one->partners.push_back(other);
        other->partners.push_back(one);
      }
    }
  }
  for (Group &side : sides)
    std::erase(side, nullptr);
}

void matchByFunction(Sides &sides) {
  // A kernel that is unchanged and has no look-alike may have changed places with another.
  matchBy(sides, true, [](const Kernel &one) { return std::pair(one.identity(), one.shape()); });
  matchBy(sides, false, [](const Kernel &one) { return std::pair(one.identity(), one.name.unit); });
  matchBy(sides, false, [](const Kernel &one) { return one.identity(); });
}

/// Each of these finds a kernel only if no other could be meant.
void matchRenamed(Sides &sides) {
  matchBy(sides, true, [](const Kernel &one) {
    return std::pair(withoutParameters(one.function), one.name.isTargetRegion());
  });
  matchBy(sides, true, [](const Kernel &one) {
    return std::pair(withoutArguments(one.function), one.name.isTargetRegion());
  });
  // An unchanged region whose function was renamed.
  matchBy(sides, true, [](const Kernel &one) {
    bool mayMove = one.name.isTargetRegion() && one.description->codeBytes != 0;
    return std::pair(mayMove ? nullptr : &one, one.shape());
  });
}

void matchWithinFiles(const Sides &all, function_ref<StringRef(StringRef)> keyOfFile) {
  std::map<StringRef, Sides> byFile;
  for (size_t side : {0, 1})
    for (Kernel *kernel : all[side])
      for (StringRef file : *kernel->holders)
        byFile[keyOfFile(file)][side].push_back(kernel);
  for (Sides &sides : make_second_range(byFile))
    matchByFunction(sides);
}

void dropMatched(Sides &sides) {
  for (Group &side : sides)
    erase_if(side, [](const Kernel *kernel) { return !kernel->partners.empty(); });
}

std::vector<Kernel> kernelsOf(const BuildTarget &target) {
  std::vector<Kernel> kernels;
  for (auto [description, holders] : zip(target.kernels, target.holders))
    kernels.emplace_back(description, holders);
  return kernels;
}

Group inSourceOrder(std::vector<Kernel> &kernels) {
  Group group;
  append_range(group, make_pointer_range(kernels));
  std::ranges::sort(group, {}, [](const Kernel *kernel) {
    return std::tuple(kernel->name.line, kernel->name.repeat, kernel->lambdas, kernel);
  });
  return group;
}

} // namespace

std::vector<KernelPair> matchKernels(const BuildTarget &before, const BuildTarget &after) {
  std::vector<Kernel> old = kernelsOf(before), now = kernelsOf(after);
  Sides sides = {inSourceOrder(old), inSourceOrder(now)};
  matchWithinFiles(sides, [](StringRef file) { return file; });
  dropMatched(sides);
  matchWithinFiles(sides, [](StringRef file) { return sys::path::filename(file); });
  dropMatched(sides);
  matchByFunction(sides);
  matchRenamed(sides);

  std::vector<KernelPair> pairs;
  for (const Kernel &kernel : now) {
    if (kernel.partners.empty())
      pairs.push_back({nullptr, kernel.description});
    for (const Kernel *partner : kernel.partners)
      pairs.push_back({partner->description, kernel.description});
  }
  for (const Kernel &kernel : old)
    if (kernel.partners.empty())
      pairs.push_back({kernel.description, nullptr});
  return pairs;
}

} // namespace offlink::wrapper
