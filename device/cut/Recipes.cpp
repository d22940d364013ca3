#include "device/cut/Recipes.h"

#include "common/abi/KernelName.h"
#include "common/abi/OpenMP.h"
#include "common/abi/WaveSize.h"
#include "device/openmp/RuntimeFacts.h"
#include "device/plan/LdsLayout.h"
#include "device/support/Serial.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/GlobalValue.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/xxhash.h"

#include <map>

using namespace llvm;

namespace offlink::device {
namespace {

/// The last mention of a feature wins, and the target ID has the last word.
std::string mergeFeatures(const Program &program) {
  const ImageRequest &request = *program.request;
  std::map<StringRef, char> signs;
  for (uint32_t input : program.linkedInputs)
    for (StringRef feature : split(request.inputs[input].features, ','))
      if (feature.size() > 1 && !isTargetIdFeature(feature.drop_front()))
        signs[feature.drop_front()] = feature.front();
  for (const auto &[feature, isOn] : request.target.features)
    signs[feature] = isOn ? '+' : '-';
  SmallVector<std::string> features;
  for (auto [name, sign] : signs)
    features.push_back(sign + name.str());
  std::string list = join(features, ",");
  return program.waveSize ? withWaveSize(list, program.waveSize) : list;
}

Renaming choosePlaceholder(const Program &program, const Slice &slice) {
  auto kernels = make_filter_range(
      slice.defined, [&](NodeId id) { return program.symbol(id).kind == Kind::Kernel; });
  if (!hasSingleElement(kernels))
    return {};
  const Symbol &kernel = program.symbol(*kernels.begin());
  if (!kernel.isTargetRegion || !KernelName(kernel.name).isTargetRegion())
    return {};
  return {kernel.name, (openmp::regionPrefix + "0_0_kernel_l0").str()};
}

/// Remarks are cached as text. Profiles, plugins and some flags for DWARF depend on the real lines.
/// One input decides for all, as a slice mixes their pieces.
bool mayHideLines(const Program &program) {
  const ImageRequest &request = *program.request;
  const CompileOptions &options = request.compile;
  auto needsLines = [](StringRef flag) {
    return any_of(std::array{"prof", "dwarf", "debug", "type-units", "accel", "print", "remark"},
                  [&](StringRef word) { return flag.contains(word); });
  };
  return request.target.triple.isAMDGCN() && options.passPlugins.empty() &&
         !options.recordRemarks &&
         (options.passedRemarks + options.missedRemarks + options.analysisRemarks).empty() &&
         none_of(options.llvmArguments, needsLines) &&
         none_of(program.linkedInputs,
                 [&](uint32_t input) { return program.inputs[input].summary.needsRealLines; });
}

/// By input. The range follows from its source's name, so that other inputs rarely change it.
std::vector<uint32_t> chooseFirstLines(const Program &program) {
  std::vector<uint32_t> firstLines(program.inputs.size()), inputs = program.linkedInputs;
  sort(inputs, [&](uint32_t a, uint32_t b) {
    return std::pair(program.inputs[a].summary.sourceOrder(), a) <
           std::pair(program.inputs[b].summary.sourceOrder(), b);
  });
  std::vector<bool> isTaken(lineRanges - 1);
  for (uint32_t input : ArrayRef(inputs).take_front(isTaken.size())) {
    size_t range = xxh3_64bits(program.inputs[input].summary.sourceFileName()) % isTaken.size();
    while (isTaken[range])
      range = (range + 1) % isTaken.size();
    isTaken[range] = true;
    firstLines[input] = (range + 1) * linesOfRange;
  }
  if (program.request->compile.isFromPlugin)
    firstLines.front() = firstNarrowLine;
  return firstLines;
}

class Describer {
public:
  Describer(const Plan &plan, const Slice &slice, const Renaming &renaming)
      : program(plan.program()), plan(plan), slice(slice), renaming(renaming) {}

  std::vector<PieceOrder> describePieces() const {
    std::vector<PieceOrder> pieces;
    if (plan.wholeImage) {
      for (uint32_t input : program.linkedInputs)
        if (!program.inputs[input].summary.native)
          pieces.push_back({input});
      return pieces;
    }
    if (slice.holdsDebugTypes)
      pieces = describeTypePieces();
    std::vector<Member> inCommonPieces;
    for (Member member : slice.members)
      if (isLargeShownData(member))
        pieces.push_back({program.nodes[member.node].input,
                          describePiece(program.nodes[member.node].input, member)});
      else
        inCommonPieces.push_back(member);
    for (ArrayRef<Member> rest = inCommonPieces; !rest.empty();) {
      uint32_t input = program.nodes[rest.front().node].input;
      ArrayRef<Member> members =
          rest.take_while([&](Member member) { return program.nodes[member.node].input == input; });
      pieces.push_back({input, describePiece(input, members)});
      rest = rest.drop_front(members.size());
    }
    sortPieces(pieces);
    return pieces;
  }

  Directives describeDirectives() const {
    const Sharing &sharing = plan.sharing;
    Directives directives{.reservedLds = slice.reservedLds,
                          .hasKernels = slice.hasKernels,
                          .callsEscaped = slice.callsEscaped};
    uint32_t workGroupSize = 0;
    for (NodeId id : slice.defined) {
      directives.defined.push_back(nameOf(id));
      if (program.symbol(id).kind == Kind::Kernel)
        directives.kernels.push_back(nameOf(id));
      directives.splitsRegisters |= plan.options.splitRegisters.contains(id);
      if (sharing[id].escaped)
        directives.escaped.push_back(nameOf(id));
      if (sharing[id].shared && !plan.wholeImage)
        directives.shared.push_back(nameOf(id));
      workGroupSize = std::max(workGroupSize, sharing[id].workGroupSize);
      for (NodeId query : sharing[id].queries)
        if (slice.isShared && !is_contained(directives.queries, nameOf(query)))
          directives.queries.push_back(nameOf(query));
    }
    sort(directives.queries);
    if (slice.isShared)
      directives.leastWaves = sharing[slice.defined.front()].leastWaves;
    if (!slice.hasKernels && workGroupSize < amdgpu::largestWorkGroup)
      directives.workGroupSize = workGroupSize;
    directives.usesPrintf = slice.hasKernels && any_of(slice.members, [&](Member member) {
                              return sharing[member.node].usesPrintf;
                            });
    for (NodeId id : slice.fixedLds)
      directives.fixedLds.push_back({nameOf(id), plan.ldsAddresses.lookup(id),
                                     static_cast<uint32_t>(fixedAlignmentOf(program.symbol(id)))});
    sort(directives.fixedLds, [](const auto &a, const auto &b) { return a.name < b.name; });
    if (any_of(slice.members, [&](Member member) { return program.nodes[member.node].inRuntime; }))
      for (NodeId id : program.implicitRuntimeFunctions)
        directives.implicitRuntime.push_back(nameOf(id));
    if (plan.wholeImage)
      addWholeImageDirectives(directives);
    else if (slice.startup)
      for (const ResolvedStructor &entry : program.structors)
        directives.structors.push_back(
            {entry.isDestructor, entry.priority, nameOf(entry.function)});
    return directives;
  }

private:
  std::string nameOf(NodeId id) const { return renaming.apply(plan.linkName(id)); }

  /// In a piece of its own, it is cut and cached once for all the slices that are shown it.
  bool isLargeShownData(Member member) const {
    const Node &node = program.nodes[member.node];
    return member.role == Role::Show && node.symbol->kind == Kind::Variable && node.edges.empty() &&
           !node.inRuntime && node.symbol->weight > plan.options.thresholds.affordableBytes;
  }

  bool sharesTypes(uint32_t input) const {
    return program.request->target.triple.isAMDGCN() &&
           program.inputs[input].summary.describesTypes;
  }

  std::vector<PieceOrder> describeTypePieces() const {
    std::vector<PieceOrder> pieces;
    for (uint32_t input : program.linkedInputs) {
      PieceRecipe recipe;
      for (uint32_t number : seq<uint32_t>(program.inputs[input].summary.symbols.size()))
        if (program.nodes[program.firstNode[input] + number].live)
          recipe.typesOf.push_back(number);
      if (sharesTypes(input) && !recipe.typesOf.empty())
        pieces.push_back({input, std::move(recipe)});
    }
    return pieces;
  }

  PieceSymbol describeSymbol(uint32_t number, NodeId meaning) const {
    const Symbol &symbol = program.symbol(meaning);
    bool promoted = plan.promotedNames.contains(meaning);
    return {.number = number,
            .name = plan.linkName(meaning).str(),
            .visibility = promoted ? uint8_t{GlobalValue::HiddenVisibility} : symbol.visibility,
            .weak = program.nodes[meaning].weakUndefined};
  }

  void addDefinition(PieceSymbol &reference, const Symbol &declared, NodeId meaning) const {
    const Symbol &symbol = program.symbol(meaning);
    // A variable that is declared as a function, or the reverse, keeps its declaration.
    reference.isDefined = program.nodes[meaning].live &&
                          (declared.kind == Kind::Alias || declared.isCode() == symbol.isCode());
    if (!symbol.isCode())
      reference.variable = {symbol.weight, symbol.alignment, symbol.addressSpace, symbol.readOnly};
  }

  PieceRecipe describePiece(uint32_t input, ArrayRef<Member> members) const {
    PieceRecipe piece{.declaresTypes = sharesTypes(input)};
    NodeId first = program.firstNode[input];
    std::vector<uint32_t> referenced;
    bool mentionsKernel = false;
    auto add = [&](std::vector<PieceSymbol> &list, uint32_t number, NodeId meaning) {
      mentionsKernel |= StringRef(program.symbol(meaning).name).contains(renaming.from);
      return &list.emplace_back(describeSymbol(number, meaning));
    };
    for (Member member : members) {
      const Node &node = program.nodes[member.node];
      PieceSymbol *symbol = add(piece.members, node.number, member.node);
      symbol->role = member.role;
      symbol->commonAlignment = node.commonAlignment;
      if (node.symbol->kind != Kind::Alias)
        for (Edge edge : node.symbol->edges)
          referenced.push_back(edge.target);
      for (const Handover &handover : node.symbol->handovers)
        referenced.push_back(handover.edge.target);
    }
    sort(referenced);
    referenced.erase(llvm::unique(referenced), referenced.end());
    for (uint32_t number : referenced) {
      NodeId meaning = program.nodes[first + number].resolution;
      bool isMember = binary_search(members, Member{meaning},
                                    [](Member a, Member b) { return a.node < b.node; });
      if (meaning != first + number || !isMember)
        addDefinition(*add(piece.references, number, meaning), program.symbol(first + number),
                      meaning);
    }
    // A piece that never names the kernel, such as the runtime's, then serves many slices.
    if (mentionsKernel)
      piece.renaming = renaming;
    // A defined function may be called from other slices, with other arguments.
    if (program.runtimeInput == input && program.knowsRuntime &&
        none_of(members, [](Member member) { return member.role == Role::Define; }))
      piece.facts = findRuntimeFacts(program, plan, slice, input, referenced);
    return piece;
  }

  /// The order of the link line must not change a job, and so its key.
  void sortPieces(std::vector<PieceOrder> &pieces) const {
    auto rank = [&](const PieceOrder &piece) {
      const std::vector<PieceSymbol> &members = piece.recipe.members;
      return std::tuple(program.inputs[piece.input].summary.sourceOrder(), piece.input,
                        members.empty() ? StringRef() : StringRef(members.front().name));
    };
    sort(pieces, [&](const auto &a, const auto &b) { return rank(a) < rank(b); });
  }

  void addWholeImageDirectives(Directives &directives) const {
    for (const Node &node : program.nodes)
      if (node.prevails && node.symbol->isDefined() && program.inputs[node.input].summary.native)
        directives.definedNatively.push_back(node.symbol->name);
    for (NodeId kernel : plan.options.emptied)
      directives.emptied.push_back(program.symbol(kernel).name);
  }

  const Program &program;
  const Plan &plan;
  const Slice &slice;
  const Renaming &renaming;
};

Settings describeImage(const Plan &plan) {
  const ImageRequest &request = plan.request();
  StringRef processor = request.target.processor;
  return {.triple = request.target.triple.str(),
          .processor = processor == "generic" ? "" : processor.str(),
          .features = mergeFeatures(plan.program()),
          .options = request.compile,
          .codeObjectVersion = plan.program().codeObjectVersion,
          .emitBitcode = request.emitBitcode,
          .wholeImage = plan.wholeImage};
}

} // namespace

ImageRecipe writeRecipe(const Plan &plan, bool realNames) {
  TimeTraceScope scope("Describe slices");
  const Program &program = plan.program();
  ImageRecipe image{&plan, describeImage(plan)};
  std::vector<uint32_t> firstLines(program.inputs.size());
  if (!realNames && mayHideLines(program))
    firstLines = chooseFirstLines(program);
  auto reporter = program.byName.find(openmp::reportError);
  bool readsLocations = !program.knowsRuntime ||
                        (reporter != program.byName.end() && program.nodes[reporter->second].live);
  StringMap<size_t> pieceByKey;
  for (const Slice &slice : plan.slices) {
    Renaming renaming =
        realNames || plan.wholeImage ? Renaming() : choosePlaceholder(program, slice);
    Describer describer(plan, slice, renaming);
    SliceRecipe &recipe =
        image.slices.emplace_back(SliceRecipe{describer.describeDirectives(), {}, renaming});
    for (PieceOrder &order : describer.describePieces()) {
      order.recipe.firstLine = firstLines[order.input];
      order.recipe.dropsLocationTexts = !readsLocations;
      if (program.waveSize)
        recipe.directives.waveSizes.push_back(program.inputWaveSizes[order.input]);
      order.key = digestOf(serialize(std::string("piece"), program.inputs[order.input].digest,
                                     order.recipe, program.request->compile.skippedWorkarounds));
      auto [found, isNew] = pieceByKey.try_emplace(order.key, image.pieces.size());
      if (isNew)
        image.pieces.push_back(std::move(order));
      if (program.runtimeInput == image.pieces[found->second].input) {
        recipe.directives.runtimePiece = recipe.pieces.size();
        recipe.directives.knowsRuntime = program.knowsRuntime;
      }
      recipe.pieces.push_back(found->second);
    }
  }
  return image;
}

} // namespace offlink::device
