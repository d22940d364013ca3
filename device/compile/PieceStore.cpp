#include "device/compile/PieceStore.h"

#include "common/Errors.h"
#include "device/support/Serial.h"

#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {

size_t PieceStore::request(const Input &input, const Digest &inputDigest, PieceRecipe recipe) {
  Digest key = digestOf(serialize(std::string("piece"), inputDigest, recipe));
  auto [found, isNew] = byKey.try_emplace(key, entries.size());
  if (isNew) {
    byInput[&input].push_back(entries.size());
    entries.push_back({key, std::move(recipe)});
  }
  return found->second;
}

Error PieceStore::loadFrom(LinkContext &context, const Input &input, ArrayRef<size_t> numbers) {
  std::vector<Entry *> missing;
  std::vector<const PieceRecipe *> recipes;
  for (size_t number : numbers) {
    Entry &entry = entries[number];
    if (std::optional<std::string> cached = context.cache.get(entry.key)) {
      entry.piece.bitcode = std::move(*cached);
    } else {
      missing.push_back(&entry);
      recipes.push_back(&entry.recipe);
    }
  }
  if (!missing.empty()) {
    TimeTraceScope scope("Cut", input.origin);
    std::vector<std::string> pieces;
    if (Error error =
            context.guard.run([&] { return cutPieces(input.contents, recipes).moveInto(pieces); }))
      return failure(input.origin +
                     ": cannot slice its device code: " + toString(std::move(error)));
    for (auto [entry, bitcode] : zip(missing, pieces)) {
      context.cache.put(entry->key, bitcode);
      entry->piece.bitcode = std::move(bitcode);
    }
  }
  for (size_t number : numbers) {
    entries[number].piece.digest = digestOf(entries[number].piece.bitcode);
    entries[number].recipe = {};
  }
  return Error::success();
}

Error PieceStore::load(LinkContext &context) {
  TimeTraceScope scope("Cut pieces");
  std::vector<Task> tasks;
  for (const auto &[input, numbers] : byInput)
    tasks.push_back({.cost = input->contents.getBufferSize() * numbers.size()});
  return context.workers.run(tasks, [&](size_t task, unsigned) {
    const auto &[input, numbers] = *(byInput.begin() + task);
    return loadFrom(context, *input, numbers);
  });
}

} // namespace offlink::device
