#include "device/cut/UseOrder.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Like clang, it ranks all that one body names, and then enters each of those in turn.
class Ranking {
public:
  Ranking(const Source &source, const PieceRecipe &recipe) {
    for (const PieceSymbol &member : recipe.members)
      members.insert(source.globals[member.number]);
  }

  void walkFrom(const GlobalValue &root) {
    meet(root);
    for (SmallVector<const GlobalValue *> pending; !met.empty() || !pending.empty();) {
      append_range(pending, reverse(met));
      met.clear();
      enter(*pending.pop_back_val());
    }
  }

  /// What no member names comes last.
  size_t rankOf(const GlobalValue *symbol) const {
    auto found = ranks.find(symbol);
    return found == ranks.end() ? ranks.size() : found->second;
  }

private:
  void meet(const GlobalValue &symbol) {
    if (ranks.try_emplace(&symbol, ranks.size()).second && members.contains(&symbol))
      met.push_back(&symbol);
  }

  void enter(const GlobalValue &member) {
    meetOperands(member);
    if (const auto *function = dyn_cast<Function>(&member))
      for (const Instruction &instruction : instructions(*function))
        meetOperands(instruction);
  }

  void meetOperands(const User &user) {
    for (const Value *operand : user.operand_values())
      if (const auto *symbol = dyn_cast<GlobalValue>(operand))
        meet(*symbol);
      else if (isa<ConstantExpr, ConstantAggregate>(operand) && constants.insert(operand).second)
        meetOperands(*cast<Constant>(operand));
  }

  DenseSet<const Value *> members, constants;
  DenseMap<const GlobalValue *, size_t> ranks;
  /// The members that have been ranked since the last was entered.
  SmallVector<const GlobalValue *> met;
};

/// The functions that the slice defines, and then by name whatever another piece may use.
std::vector<PieceSymbol> findRoots(const Source &source, const PieceRecipe &recipe) {
  std::vector<PieceSymbol> roots;
  copy_if(recipe.members, std::back_inserter(roots),
          [](const PieceSymbol &member) { return !member.name.empty(); });
  auto rank = [&](const PieceSymbol &root) {
    bool leads = root.role == Role::Define && isa<Function>(source.globals[root.number]);
    return std::tuple(!leads, leads ? StringRef() : StringRef(root.name), root.number);
  };
  sort(roots, [&](const auto &a, const auto &b) { return rank(a) < rank(b); });
  return roots;
}

} // namespace

PieceRecipe inOrderOfUse(const Source &source, PieceRecipe recipe) {
  Ranking ranking(source, recipe);
  for (const PieceSymbol &root : findRoots(source, recipe))
    ranking.walkFrom(*source.globals[root.number]);
  auto rank = [&](const PieceSymbol &symbol) {
    return std::pair(ranking.rankOf(source.globals[symbol.number]), symbol.number);
  };
  for (std::vector<PieceSymbol> *symbols : {&recipe.members, &recipe.references})
    sort(*symbols, [&](const auto &a, const auto &b) { return rank(a) < rank(b); });
  return recipe;
}

} // namespace offlink::device
