#include "device/compile/KernelFacts.h"

#include "common/ir/OpenMPKernel.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Frontend/OpenMP/OMPDeviceConstants.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace offlink::device {
namespace {

OpenMPMode openMPModeOf(const Function &kernel) {
  switch (settingOf(kernel, KernelSetting::ExecutionMode)) {
  case 0:
    return OpenMPMode::NotOpenMP;
  case omp::OMP_TGT_EXEC_MODE_GENERIC_SPMD:
    return OpenMPMode::Spmdized;
  case omp::OMP_TGT_EXEC_MODE_GENERIC:
    return settingOf(kernel, KernelSetting::UsesGenericStateMachine)
               ? OpenMPMode::Generic
               : OpenMPMode::CustomStateMachine;
  default:
    return OpenMPMode::Spmd;
  }
}

/// A note on a function that clang outlined from a kernel is that kernel's. One on any other
/// function is put with all the slice's kernels.
bool concerns(const OpenMPNote &note, StringRef kernel) {
  StringRef function = note.function;
  if (!function.starts_with(openmp::regionPrefix))
    return true;
  return function.consume_front(kernel) && (function.empty() || !isDigit(function.front()));
}

/// OpenMPOpt knows that the other entry points mean the same in every thread.
bool mayNeedGenericMode(StringRef entryPoint) {
  return entryPoint.starts_with("omp_set_") || entryPoint.contains("task") ||
         entryPoint == openmp::printFunction;
}

constexpr std::array<StringLiteral, 3> toStackLdsOrHeap = {"OMP110", "OMP111", "OMP112"};

void addNote(KernelFacts &facts, const OpenMPNote &note) {
  constexpr StringLiteral sideEffect = "OMP121";
  // Each run of the pass says again what it still cannot change.
  auto addOnce = [&](std::vector<OpenMPNote> &notes) {
    if (none_of(notes, [&](const OpenMPNote &other) {
          return std::tie(other.text, other.function, other.location, other.callee) ==
                 std::tie(note.text, note.function, note.location, note.callee);
        }))
      notes.push_back(note);
  };
  if ((note.id == sideEffect || note.id.empty()) && facts.mode >= OpenMPMode::CustomStateMachine)
    addOnce(facts.spmdBlockers);
  else if (note.id == toStackLdsOrHeap.back())
    addOnce(facts.globalizedVariables);
  else if (is_contained(toStackLdsOrHeap, note.id))
    facts.globalizedVariables.push_back(note);
}

std::string findLeanObstacle(const KernelFacts &facts, ArrayRef<OpenMPNote> obstacles) {
  for (const OpenMPNote &obstacle : obstacles)
    if (concerns(obstacle, facts.name))
      return obstacle.text;
  if (facts.mode >= OpenMPMode::CustomStateMachine)
    return "sequential code that keeps it in generic mode";
  bool usesHeap = any_of(facts.globalizedVariables,
                         [](const OpenMPNote &note) { return note.id == toStackLdsOrHeap.back(); });
  return usesHeap ? "a globalized variable on the heap" : "";
}

} // namespace

std::vector<OpenMPNote> findSequentialRuntimeCalls(const Module &slice) {
  SetVector<const Function *> sequential;
  for (const Function &function : slice)
    if (isGenericKernel(function))
      sequential.insert(&function);
  std::vector<OpenMPNote> notes;
  for (size_t next = 0; next < sequential.size(); ++next)
    for (const Instruction &instruction : instructions(*sequential[next])) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      if (callee && !isMarkedAsRuntime(*callee))
        sequential.insert(callee);
      else if (callee && mayNeedGenericMode(callee->getName()))
        notes.push_back({"", "The main thread alone calls the OpenMP runtime.",
                         sequential[next]->getName().str(), "", callee->getName().str()});
    }
  return notes;
}

std::vector<KernelFacts> describeKernels(const Directives &directives, const Module &slice,
                                         ArrayRef<OpenMPNote> notes,
                                         ArrayRef<OpenMPNote> leanObstacles) {
  std::vector<KernelFacts> kernels;
  for (const std::string &name : directives.kernels) {
    const Function &kernel = *slice.getFunction(name);
    KernelFacts &facts =
        kernels.emplace_back(KernelFacts{.name = name, .mode = openMPModeOf(kernel)});
    if (const DISubprogram *source = kernel.getSubprogram()) {
      facts.sourceFile = source->getFilename();
      facts.line = source->getLine();
    }
    for (const OpenMPNote &note : notes)
      if (concerns(note, name))
        addNote(facts, note);
    if (facts.mode != OpenMPMode::NotOpenMP)
      facts.leanObstacle = findLeanObstacle(facts, leanObstacles);
  }
  return kernels;
}

} // namespace offlink::device
