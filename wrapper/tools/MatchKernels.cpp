// An OpenMP kernel's symbol holds its file's inode and its line. A new checkout changes the first,
// and an edit further up the second; a region may even land on the line that another one had. So
// symbols are not compared. The regions of one function are paired in their order, and where their
// number has changed, those that resemble the other side least count as added or removed.
#include "wrapper/tools/MatchKernels.h"

#include "common/abi/KernelName.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

#include <map>

using namespace llvm;

namespace offlink::wrapper {
namespace {

struct Kernel {
  const KernelDescription *description;
  KernelName name;
  size_t position;

  auto shape() const {
    return std::tuple(description->codeBytes, description->resources, description->mode.str());
  }
};

using Group = std::vector<const Kernel *>;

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
std::string withoutParameters(StringRef symbol) {
  std::string name = demangled(symbol);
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

class Matcher {
public:
  Matcher(ArrayRef<const KernelDescription *> before, ArrayRef<const KernelDescription *> after)
      : sides{inSourceOrder(before), inSourceOrder(after)} {}

  /// Pairs unmatched kernels that have equal keys. With `mustBeAlone`, only if each side has
  /// exactly one kernel with that key.
  template <class KeyOf> void matchBy(bool mustBeAlone, KeyOf keyOf) {
    std::map<decltype(keyOf(sides[0][0])), std::array<Group, 2>> groups;
    for (size_t side : {0, 1})
      for (const Kernel &kernel : sides[side])
        if (!partners.contains(kernel.description))
          groups[keyOf(kernel)][side].push_back(&kernel);
    for (auto &[key, group] : groups) {
      auto &[few, many] = group;
      if (few.size() > many.size())
        std::swap(few, many);
      if (few.empty() || (mustBeAlone && many.size() > 1))
        continue;
      for (auto [kernel, index] : zip(few, alignInOrder(few, many))) {
        partners[kernel->description] = many[index]->description;
        partners[many[index]->description] = kernel->description;
      }
    }
  }

  /// Equal copies of a symbol count once. So a copy that no longer equals the others is not new,
  /// and is compared with what they are compared with.
  void matchCopies() {
    for (const std::vector<Kernel> &side : sides) {
      StringMap<const KernelDescription *> partnerOfSymbol;
      for (const Kernel &kernel : side)
        if (const KernelDescription *partner = partners.lookup(kernel.description))
          partnerOfSymbol.try_emplace(kernel.description->name, partner);
      for (const Kernel &kernel : side)
        if (const KernelDescription *partner = partnerOfSymbol.lookup(kernel.description->name))
          partners.try_emplace(kernel.description, partner);
    }
  }

  DenseMap<const KernelDescription *, const KernelDescription *> partners;

private:
  static std::vector<Kernel> inSourceOrder(ArrayRef<const KernelDescription *> descriptions) {
    std::vector<Kernel> kernels;
    for (const KernelDescription *description : descriptions)
      kernels.push_back({description, KernelName(description->name), kernels.size()});
    std::ranges::sort(kernels, {}, [](const Kernel &kernel) {
      return std::tuple(kernel.name.line, kernel.name.repeat, kernel.position);
    });
    return kernels;
  }

  std::array<std::vector<Kernel>, 2> sides;
};

} // namespace

std::vector<KernelPair> matchKernels(ArrayRef<const KernelDescription *> before,
                                     ArrayRef<const KernelDescription *> after) {
  auto function = [](const Kernel &kernel) {
    return std::pair(kernel.name.function.str(), kernel.name.isTargetRegion());
  };
  Matcher matcher(before, after);
  // A kernel that is unchanged and has no look-alike may have changed places with another.
  matcher.matchBy(true, [&](const Kernel &one) { return std::pair(function(one), one.shape()); });
  // Static functions of different files can have one name.
  matcher.matchBy(false,
                  [&](const Kernel &one) { return std::pair(function(one), one.name.unit.str()); });
  matcher.matchBy(false, function);
  matcher.matchBy(true, [](const Kernel &one) {
    return std::pair(withoutParameters(one.name.function), one.name.isTargetRegion());
  });
  // An unchanged region whose function was renamed. Any other kernel is known by its name.
  matcher.matchBy(true, [](const Kernel &one) {
    bool mayMove = one.name.isTargetRegion() && one.description->codeBytes != 0;
    return std::pair(mayMove ? nullptr : &one, one.shape());
  });

  matcher.matchCopies();

  std::vector<KernelPair> pairs;
  for (const KernelDescription *kernel : after)
    pairs.push_back({matcher.partners.lookup(kernel), kernel});
  for (const KernelDescription *kernel : before)
    if (const KernelDescription *partner = matcher.partners.lookup(kernel);
        !partner || matcher.partners.lookup(partner) != kernel)
      pairs.push_back({kernel, partner});
  return pairs;
}

} // namespace offlink::wrapper
