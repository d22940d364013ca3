#include "device/schedule/CutPieces.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace offlink::device {
namespace {

Piece makePiece(CutPiece cut) {
  Digest digest = digestOf(cut.bitcode);
  return {std::move(cut), std::move(digest)};
}

/// The pieces of one input that the cache lacks. One task cuts them all, to parse the input once.
struct Misses {
  const ImageRequest *request = nullptr;
  std::vector<std::pair<const PieceOrder *, Piece *>> pieces;

  Reply cutInWorker(const Input &input) const {
    TimeTraceScope scope("Cut", input.origin);
    std::vector<const PieceRecipe *> recipes;
    for (const PieceOrder *order : make_first_range(pieces))
      recipes.push_back(&order->recipe);
    return toReply(cutInput(input.contents, request->selection(), recipes));
  }

  bool accept(const Input &input, Reply reply, Cache &cache) const {
    if (!reply) {
      TaskFailure problem = classify(reply.takeError());
      problem.cause = "cannot slice the device code of " + input.origin + ": " + problem.cause;
      for (Piece *piece : make_second_range(pieces))
        piece->problem = problem;
      return false;
    }
    std::vector<CutPiece> cuts = *deserialize<std::vector<CutPiece>>(*reply);
    for (auto [miss, cut] : zip_equal(pieces, cuts)) {
      cache.put(miss.first->key, serialize(cut));
      *miss.second = makePiece(std::move(cut));
    }
    return true;
  }
};

} // namespace

std::vector<CutImage> cutPieces(ArrayRef<ImageRecipe> images, const Tools &tools) {
  TimeTraceScope scope("Cut pieces");
  std::vector<CutImage> pieces(images.size());
  MapVector<const Input *, Misses> missesByInput;
  for (auto [image, found] : zip(images, pieces)) {
    found.resize(image.pieces.size());
    for (auto [order, piece] : zip(image.pieces, found)) {
      const Input &input = image.plan->request().inputs[order.input];
      if (image.settings.wholeImage)
        piece = {{input.contents.getBuffer().str()},
                 image.plan->program().inputs[order.input].digest};
      else if (std::optional<std::string> cached = tools.cache.get(order.key))
        piece = makePiece(*deserialize<CutPiece>(*cached));
      else
        missesByInput.try_emplace(&input, Misses{&image.plan->request()})
            .first->second.pieces.emplace_back(&order, &piece);
    }
  }

  auto misses = missesByInput.takeVector();
  std::vector<Task> tasks;
  for (const auto &[input, missing] : misses)
    tasks.push_back({.cost = input->contents.getBufferSize() * missing.pieces.size()});
  tools.workers.run(
      tasks,
      {.perform = [&](size_t task,
                      StringRef) { return misses[task].second.cutInWorker(*misses[task].first); },
       .finish =
           [&](size_t task, Reply reply) {
             return misses[task].second.accept(*misses[task].first, std::move(reply), tools.cache);
           }});

  return pieces;
}

} // namespace offlink::device
