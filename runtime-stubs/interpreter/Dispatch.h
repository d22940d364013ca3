#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_DISPATCH_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_DISPATCH_H

#include "runtime-stubs/interpreter/Describe.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace offlink::stubs {

/// Follows the waves of one workgroup, which it knows by their numbers.
class WorkgroupObserver {
public:
  virtual ~WorkgroupObserver() = default;

  /// Executes the instruction at `pc`. The wave's own counter has moved on already.
  virtual void execute(unsigned wave, const Instruction &instruction, uint64_t pc) = 0;
  /// The waves that wait at a barrier are about to go on.
  virtual void passBarrier() = 0;
};

/// Is given the waves of a workgroup that has just started, and its number.
using Observe =
    std::function<std::unique_ptr<WorkgroupObserver>(llvm::ArrayRef<Wave *>, uint64_t workgroup)>;

struct DispatchOptions {
  /// Each dispatch has its own, above zero.
  uint64_t id;
  /// Unless zero, it shuffles the turns of waves and workgroups.
  uint64_t seed = 0;
  /// Called between time slices. It says whether it answered a request from the kernel.
  llvm::function_ref<bool()> serveHost;
  Observe observe;
  /// If set, it counts the executions of each address.
  llvm::DenseMap<uint64_t, uint64_t> *profile = nullptr;
};

/// Wave instructions, by InstructionKind.
using InstructionCounts = std::array<uint64_t, instructionKinds>;

/// Runs a launch to its end on the calling thread. One dispatch may run at a time.
llvm::Expected<InstructionCounts> dispatch(const Scene &scene, const DispatchOptions &options);

} // namespace offlink::stubs

#endif
