// `offlink run --sanitize`. Ordering.h and Races.h explain how it finds races, Outstanding.h
// missing waits, and Twin.h uses of unwritten memory.

#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_SANITIZER_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_SANITIZER_H

#include "runtime-stubs/interpreter/Dispatch.h"
#include "runtime-stubs/sanitizer/DeviceShadow.h"
#include "runtime-stubs/sanitizer/Effects.h"
#include "runtime-stubs/sanitizer/Reports.h"

namespace offlink::stubs {

class Sanitizer {
public:
  /// By Instruction::number.
  using EffectsTable = std::vector<std::unique_ptr<Effects>>;

  MemoryObserver &memoryObserver() { return shadow; }

  /// As dispatch(). The launch goes on after a finding, which is given to `print`.
  llvm::Expected<InstructionCounts> dispatch(const Scene &scene, DispatchOptions options,
                                             Reports::Print print);
  /// Must be called when an image is unloaded.
  void forgetCode() { effects.clear(); }
  size_t findings() const { return reports.count(); }

private:
  DeviceShadow shadow;
  Reports reports;
  std::map<const Code *, EffectsTable> effects;
  Wave spare = {};
};

} // namespace offlink::stubs

#endif
