// Three steps. Calls are resolved to functions, or to the entries of constant tables. Then what
// callees do with their inputs is passed up to their callers. That completes the list of what
// becomes of each address, which decides who may call it through a pointer.
#include "device/verify/CallGraph.h"

#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"

#include "llvm/ADT/SetVector.h"

#include <map>

using namespace llvm;

namespace offlink::device::verify {
namespace {

constexpr uint64_t pointerBytes = 8;

struct Addresses {
  std::vector<uint64_t> list;
  /// Whether they were read from memory that may hold others by then.
  bool isOpen = false;
};

class Builder {
public:
  Builder(const Image &image, const DataMap &data, ArrayRef<FunctionCode> code,
          const Summaries &summaries)
      : image(image), data(data), code(code), summaries(summaries) {}

  CallGraph build() && {
    uint32_t functions = image.functions.size();
    nodes.resize(functions + data.objects.size());
    escaped = addNode({});
    lost = addNode({});
    addObjects();
    for (uint32_t function = 0; function < functions; ++function)
      addCalls(function);
    passInputUsesUp();
    for (uint32_t function = 0; function < functions; ++function)
      addTakenAddresses(function);
    return {std::move(nodes), escaped, lost};
  }

private:
  using Key = std::tuple<uint64_t, uint8_t, int32_t>;

  uint32_t addNode(Node node) {
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
  }

  /// Kernels cannot be called.
  uint32_t functionAt(uint64_t address) const {
    uint32_t index = indexAt(image.functions, address);
    return index != none && image.functions[index].range.begin == address &&
                   image.functions[index].kernel == none
               ? index
               : none;
  }

  void hold(Node &holder, uint64_t address) const {
    if (const DataObject *object = data.objectAt(address))
      holder.holds.push_back(image.functions.size() + (object - data.objects.data()));
    else if (uint32_t function = functionAt(address); function != none)
      holder.holds.push_back(function);
  }

  void addObjects() {
    for (auto [index, object] : enumerate(data.objects)) {
      uint32_t node = image.functions.size() + index;
      for (const Relocation &pointer : object.pointers)
        hold(nodes[node], pointer.target);
      if (object.isWritable || object.isExported)
        nodes[escaped].holds.push_back(node);
    }
  }

  Addresses resolve(const Key &key) const {
    auto [start, loads, offset] = key;
    bool isExact = offset != Origin::anyOffset;
    Addresses found{{isExact && loads ? start + offset : start}, !loads && offset};
    for (unsigned load = 0; load < loads; ++load) {
      SetVector<const DataObject *> objects;
      for (uint64_t address : found.list)
        objects.insert(data.objectAt(address));
      uint64_t first = found.list.empty() ? 0 : found.list[0];
      found.list.clear();
      for (const DataObject *object : objects) {
        found.isOpen |= !object || object->isWritable;
        if (!object)
          continue;
        for (const Relocation &pointer :
             isExact && !load ? data.pointersIn({first - (pointerBytes - 1), first + 1})
                              : object->pointers)
          found.list.push_back(pointer.target);
      }
    }
    return found;
  }

  Key keyOf(uint32_t function, const Origin &origin) const {
    uint64_t start = code[function].sites[origin.index].target;
    // All indexed loads from one object share their result.
    if (const DataObject *object = data.objectAt(start);
        object && origin.offset == Origin::anyOffset)
      start = object->range.begin;
    return {start, origin.loads, origin.offset};
  }

  /// The one function among `addresses`, or a node that calls them all, or `none`.
  uint32_t calleeAmong(ArrayRef<uint64_t> addresses) {
    Node table;
    for (uint64_t address : addresses)
      if (uint32_t function = functionAt(address); function != none)
        table.calls.push_back({function});
    if (table.calls.size() > 1)
      return addNode(std::move(table));
    return table.calls.empty() ? none : table.calls[0].callee;
  }

  uint32_t calleeOf(uint32_t function, const Origin &target) {
    if (target.kind != Origin::Kind::Address)
      return none;
    auto [entry, isNew] = callees.try_emplace(keyOf(function, target), none);
    if (isNew)
      if (Addresses found = resolve(entry->first); !found.isOpen)
        entry->second = calleeAmong(found.list);
    return entry->second;
  }

  /// The start-up kernels walk a section from end to end, which no single object describes.
  std::optional<std::vector<uint64_t>> structorsRunBy(uint32_t function) const {
    uint32_t kernel = image.functions[function].kernel;
    if (kernel == none || !is_contained(amdgpu::startupKernels, image.kernels[kernel].name))
      return std::nullopt;
    bool constructs = image.kernels[kernel].name == amdgpu::startupKernels[0];
    std::vector<uint64_t> addresses;
    for (const Section &section : image.sections)
      if (section.type == (constructs ? ELF::SHT_INIT_ARRAY : ELF::SHT_FINI_ARRAY))
        for (const Relocation &pointer : data.pointersIn(section.range))
          addresses.push_back(pointer.target);
    return addresses;
  }

  void addCalls(uint32_t function) {
    Node node{.summary = &summaries.of(function), .inputUses = summaries.of(function).inputUses};
    node.isOfTask = image.functions[function].name.substr(1).starts_with(openmp::taskFunctionMark);
    std::optional<std::vector<uint64_t>> structors = structorsRunBy(function);
    uint32_t structor = structors ? calleeAmong(*structors) : none;
    for (const Call &call : node.summary->calls) {
      for (const Origin &target : call.targets) {
        bool isDirect = target.kind == Origin::Kind::Address && !target.loads;
        if (structors && !isDirect) {
          if (structor != none)
            node.calls.push_back({structor, &call});
          continue;
        }
        uint32_t callee = calleeOf(function, target);
        if (callee == none && isDirect)
          node.strays = true;
        else
          node.calls.push_back({callee, &call});
      }
    }
    nodes[function] = std::move(node);
  }

  Uses usesOf(const Edge &edge, unsigned input, bool isCertain) const {
    if (edge.callee == none)
      return input >= firstVectorInput ? use::lost : 0;
    Uses uses = nodes[edge.callee].inputUses[input];
    return isCertain ? uses : weaken(uses);
  }

  /// Returns whether the caller's uses have grown.
  bool inherit(Node &caller, const Edge &edge) const {
    bool changed = false;
    auto add = [&](unsigned input, Uses uses) {
      changed |= (uses & ~caller.inputUses[input]) != 0;
      caller.inputUses[input] |= uses;
    };
    for (unsigned input = 0; input < inputCount; ++input)
      if (!edge.call || (edge.call->forwarded >> input & 1))
        add(input, usesOf(edge, input, true));
    if (edge.call)
      for (const Argument &argument : edge.call->arguments)
        if (argument.origin.kind == Origin::Kind::Input)
          add(argument.origin.index, usesOf(edge, argument.input, argument.isCertain));
    return changed;
  }

  void passInputUsesUp() {
    using Incoming = std::pair<uint32_t, const Edge *>;
    std::vector<std::vector<Incoming>> callers(nodes.size());
    std::vector<Incoming> pending;
    for (auto [index, node] : enumerate(nodes)) {
      if (!node.calls.empty())
        node.inputUses.resize(inputCount);
      for (const Edge &edge : node.calls) {
        pending.emplace_back(index, &edge);
        if (edge.callee != none)
          callers[edge.callee].emplace_back(index, &edge);
      }
    }
    while (!pending.empty()) {
      auto [caller, edge] = pending.back();
      pending.pop_back();
      if (inherit(nodes[caller], *edge))
        append_range(pending, callers[caller]);
    }
  }

  uint32_t holderOf(const Key &key) {
    auto [entry, isNew] = holders.try_emplace(key);
    if (isNew) {
      Node holder;
      for (uint64_t address : resolve(key).list)
        hold(holder, address);
      entry->second = addNode(std::move(holder));
    }
    return entry->second;
  }

  std::map<Origin, Uses> addressUsesOf(uint32_t function) const {
    std::map<Origin, Uses> all;
    for (const AddressUse &address : nodes[function].summary->addressUses)
      all[address.origin] |= address.uses;
    for (const Edge &edge : nodes[function].calls)
      for (const Argument &argument : edge.call->arguments)
        if (argument.origin.kind == Origin::Kind::Address)
          all[argument.origin] |= usesOf(edge, argument.input, argument.isCertain);
    return all;
  }

  bool isOfTask(const Site &site) const {
    uint32_t function = functionAt(site.target);
    return function != none && nodes[function].isOfTask;
  }

  void addTakenAddresses(uint32_t function) {
    ArrayRef<Site> sites = code[function].sites;
    std::vector<bool> isCalled(sites.size());
    std::vector<uint32_t> taken;
    for (auto [origin, uses] : addressUsesOf(function)) {
      bool wasFollowed = (uses & use::called) && calleeOf(function, origin) != none;
      isCalled[origin.index] = isCalled[origin.index] || wasFollowed;
      // An address that has served another purpose is often just left in a result's register.
      if (uses & (use::called | use::storedInLds))
        uses &= ~use::returned;
      if (!(uses & ~use::called) && wasFollowed)
        continue;
      taken.push_back(holderOf(keyOf(function, origin)));
      if ((uses & (use::published | use::returned | use::lost)) && !isOfTask(sites[origin.index]))
        nodes[uses & (use::published | use::returned) ? escaped : lost].holds.push_back(
            taken.back());
    }
    nodes[function].holds = std::move(taken);
    for (auto [index, site] : enumerate(sites))
      if (site.kind != Site::Kind::Plain && !isCalled[index])
        hold(nodes[function], site.target);
  }

  const Image &image;
  const DataMap &data;
  ArrayRef<FunctionCode> code;
  const Summaries &summaries;
  std::vector<Node> nodes;
  uint32_t escaped = none, lost = none;
  std::map<Key, uint32_t> callees, holders;
};

} // namespace

CallGraph buildCallGraph(const Image &image, const DataMap &data, ArrayRef<FunctionCode> code,
                         const Summaries &summaries) {
  return Builder(image, data, code, summaries).build();
}

} // namespace offlink::device::verify
