// The lines that say where something happened, for every kind of report.

#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_DESCRIBE_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_DESCRIBE_H

#include "runtime-stubs/interpreter/Code.h"
#include "runtime-stubs/interpreter/Launch.h"
#include "runtime-stubs/interpreter/SourceMap.h"

namespace offlink::stubs {

/// One execution of an instruction by one work-item.
struct Site {
  uint64_t pc;
  /// Counted along x first.
  uint64_t workgroup;
  unsigned wave, lane;
};

/// A launch, with the code and memory that it runs in.
struct Scene {
  const Launch &launch;
  Code &code;
  const SourceMap &sources;
  const Memory &memory;

  /// Its text, function and offset.
  std::string describeInstruction(uint64_t pc) const;
  // Each line of these begins with a line break and an indent.
  std::string describe(const Site &site) const;
  /// The allocation or variable that holds a global address, or is nearest to it.
  std::string describeAddress(uint64_t address) const;
  std::string describeLds(uint64_t offset) const;
};

} // namespace offlink::stubs

#endif
