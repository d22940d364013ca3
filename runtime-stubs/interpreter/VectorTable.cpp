#include "runtime-stubs/interpreter/VectorTable.h"

using llvm::StringRef;

namespace offlink::stubs {

const VectorOperation *VectorTable::find(StringRef name) {
  // Never destroyed, since kernels still run while the process exits.
  static const VectorTable *const table = [] {
    auto *filled = new VectorTable;
    addIntegerOperations(*filled);
    addFloatOperations(*filled);
    addSmallFloatOperations(*filled);
    return filled;
  }();
  auto found = table->operations.find(name.str());
  return found == table->operations.end() ? nullptr : found->second;
}

void VectorTable::insert(StringRef stem, StringRef suffix, const VectorOperation &operation) {
  operations[stem.str().append(suffix)] = &operation;
}

void VectorTable::alias(StringRef existing, std::initializer_list<const char *> names) {
  for (const char *name : names) {
    insert(name, "", *operations.at(existing.str()));
    if (auto saturating = operations.find(existing.str() + " clamp");
        saturating != operations.end())
      insert(name, " clamp", *saturating->second);
  }
}

} // namespace offlink::stubs
