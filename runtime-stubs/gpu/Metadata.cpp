#include "runtime-stubs/gpu/Metadata.h"

#include "llvm/BinaryFormat/MsgPackDocument.h"

using namespace llvm;
using msgpack::DocNode;

namespace offlink::stubs {
namespace {

// A field that is absent, or of another type, reads as empty.

DocNode field(DocNode map, StringRef key) {
  if (map.isEmpty() || !map.isMap())
    return {};
  auto found = map.getMap().find(key);
  return found == map.getMap().end() ? DocNode() : found->second;
}

bool is(DocNode node, msgpack::Type type) { return !node.isEmpty() && node.getKind() == type; }

uint64_t number(DocNode node) {
  if (is(node, msgpack::Type::Boolean))
    return node.getBool();
  return is(node, msgpack::Type::UInt) ? node.getUInt() : 0;
}

StringRef text(DocNode node) { return is(node, msgpack::Type::String) ? node.getString() : ""; }

std::vector<DocNode> list(DocNode node) {
  if (!is(node, msgpack::Type::Array))
    return {};
  return {node.getArray().begin(), node.getArray().end()};
}

KernelMetadata readKernel(DocNode node) {
  KernelMetadata kernel = {.kind = text(field(node, ".kind")).str(),
                           .argumentSize = number(field(node, ".kernarg_segment_size")),
                           .ldsSize = number(field(node, ".group_segment_fixed_size")),
                           .scratchSize = number(field(node, ".private_segment_fixed_size")),
                           .maxWorkgroupSize = number(field(node, ".max_flat_workgroup_size")),
                           .hasDynamicStack = number(field(node, ".uses_dynamic_stack")) != 0};
  for (DocNode argument : list(field(node, ".args")))
    kernel.arguments.push_back({text(field(argument, ".value_kind")).str(),
                                number(field(argument, ".offset")),
                                number(field(argument, ".size"))});
  return kernel;
}

} // namespace

Error Metadata::addNote(StringRef note) {
  msgpack::Document document;
  if (!document.readFromBlob(note, /*Multi=*/false))
    return createStringError("its metadata note is damaged");

  for (DocNode node : list(field(document.getRoot(), "amdhsa.kernels"))) {
    StringRef symbol = text(field(node, ".symbol"));
    auto [entry, isNew] = kernels.emplace(symbol, readKernel(node));
    if (!isNew)
      return createStringError("its metadata lists '" + symbol + "' twice");
    uint64_t room = entry->second.argumentSize;
    for (const KernelArgument &argument : entry->second.arguments)
      if (argument.offset > room || argument.size > room - argument.offset)
        return createStringError("an argument of '" + symbol + "' lies outside its segment");
  }

  // Each is `0:0:HASH,FORMAT`.
  for (DocNode node : list(field(document.getRoot(), "amdhsa.printf"))) {
    auto [key, format] = text(node).split(',');
    if (uint64_t hash = 0; !key.rsplit(':').second.getAsInteger(16, hash))
      printfFormats[hash] = format;
  }
  return Error::success();
}

} // namespace offlink::stubs
