// What a function needs together with all the code that it can reach.
#pragma once

#include "device/verify/CallGraph.h"

#include <array>

namespace offlink::device::verify {

enum class Need : uint8_t {
  // Amounts.
  Vgprs,
  Agprs,
  Sgprs,
  /// The SGPRs that stand behind VCC and FLAT_SCRATCH.
  SpecialSgprs,
  LdsBytes,
  StackBytes,
  /// One more than the stack in use at a call that was not followed.
  UnknownCall,
  // The rest are 0 or 1.
  /// An unknown call whose target comes from elsewhere than LDS, and one from global memory.
  OpenCall,
  GlobalCall,
  Recursion,
  TableRecursion,
  GrowingStack,
  LostStackPointer,
  ScratchBuffer,
  FlatScratch,
  Wave32,
  Wave64,
  /// It is one of the functions of an OpenMP task.
  TaskCode,
  Problem,
  // Implicit inputs.
  DispatchPointer,
  QueuePointer,
  ImplicitArguments,
  DispatchId,
  WorkGroupX,
  WorkGroupY,
  WorkGroupZ,
  LdsKernelId,
  WorkItemX,
  WorkItemY,
  WorkItemZ,
};

/// The most that any function asks for, and one function that does.
struct Peak {
  uint32_t amount = 0, function = none;

  explicit operator bool() const { return amount != 0; }
};

class Needs {
public:
  const Peak &operator[](Need need) const { return peaks[size_t(need)]; }
  void raise(Need need, uint64_t amount, uint32_t function);
  /// `stackBytes` is where the other's stack begins.
  void include(const Needs &other, uint32_t stackBytes = 0);

private:
  std::array<Peak, size_t(Need::WorkItemZ) + 1> peaks;
};

/// Where a function receives an implicit input, and which uses show that it needs it.
struct ImplicitInput {
  Need need;
  llvm::StringLiteral name;
  uint8_t input;
  Uses evidence;
};

llvm::ArrayRef<ImplicitInput> implicitInputs();

/// Both are by node.
struct Reach {
  /// Over the calls that were followed.
  std::vector<Needs> followed;
  /// Of the functions whose addresses the node holds, or anything that it calls or holds does.
  std::vector<Needs> pointees;
};

Reach findReach(const CallGraph &graph);

} // namespace offlink::device::verify
