#ifndef OFFLINK_RUNTIME_STUBS_GPU_STATISTICS_H
#define OFFLINK_RUNTIME_STUBS_GPU_STATISTICS_H

#include "runtime-stubs/interpreter/Dispatch.h"

namespace offlink::stubs {

/// What `--stats` and `--lines` print.
class Statistics {
public:
  void addLaunch(llvm::StringRef kernel, const InstructionCounts &counts, double seconds);
  /// Charges each address's executions to its source line.
  void addProfile(const llvm::DenseMap<uint64_t, uint64_t> &profile, const SourceMap &sources);

  void print() const;
  void printCostliestLines(size_t count) const;

private:
  struct Usage {
    uint64_t launches = 0;
    InstructionCounts counts = {};

    uint64_t instructions() const;
    std::string describe() const;
    std::string describeKinds() const;
  };

  std::map<std::string, Usage> byKernel;
  Usage total;
  double secondsRunning = 0;
  std::map<std::string, uint64_t> byLine;
};

} // namespace offlink::stubs

#endif
