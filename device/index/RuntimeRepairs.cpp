// The runtime takes a team to be the whole work-group, but three kinds are smaller:
//
// - A team of one: a nested region, or one that a generic kernel leaves to its main thread. Its
//   barriers must wait for nobody.
// - A partial team: an SPMD region with `num_threads`. The other threads wait at the region's end,
//   and a hardware barrier inside it would release them. So its barriers count arrivals in LDS.
//   A kernel that offlink keeps generic has such teams too, as it would have had if SPMDized.
// - A serialized outermost region of an SPMD kernel, which every thread would run. A false `if`
//   becomes a partial team of one instead, and the thread state that an earlier region has left
//   behind is forgotten.
//
// Each repair goes before a function's own code, and tests what pruning knows, so that it costs a
// kernel without such teams nothing.

#include "device/index/RuntimeRepairs.h"

#include "common/abi/OpenMP.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// The low half of the counter holds the arrivals at a barrier, the high half the barriers passed.
constexpr unsigned arrivalBits = 16;

/// Intrinsics are given by name, as later releases lack some.
SmallVector<Instruction *> callsOf(Function &function, ArrayRef<StringRef> callees) {
  SmallVector<Instruction *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && is_contained(callees, call->getCalledOperand()->getName()))
      calls.push_back(call);
  return calls;
}

class RuntimeRepairer {
public:
  explicit RuntimeRepairer(Module &runtime)
      : runtime(runtime), builder(runtime.getContext()),
        hasPartialTeams(addState("offlink.hasPartialTeams")),
        barrierCounter(addState("offlink.barrierCounter")) {}

  void repair() {
    for (Function &function : runtime) {
      const auto *entry = openmp::EntryPoint::find(function.getName());
      if (!entry || function.isDeclaration())
        continue;
      if (entry->is(openmp::EntryPoint::Forks))
        repairFork(function);
      else if (entry->is(openmp::EntryPoint::WaitsForTeam))
        repairBarrier(function);
      else if (entry->is(openmp::EntryPoint::SchedulesDynamically))
        repairDynamicLoop(function);
      else if (entry->is(openmp::EntryPoint::RunsTask))
        keepTasks(function);
    }
    for (StringRef name : {openmp::query::inParallel, openmp::query::activeLevel})
      repairActivityQuery(*runtime.getFunction(name));
    if (runtime.getNamedGlobal(openmp::waveBarrierCounter))
      countPartialWaves();
    repairAllocation(*runtime.getFunction(openmp::allocateShared));
    yieldToSupportLibrary();
    // OpenMPOpt would merge two such calls of one function, even across the start of a region.
    for (CallInst *query : queries) {
      InlineFunctionInfo unused;
      InlineFunction(*query, unused);
    }
  }

private:
  /// A word of LDS that each kernel sets to zero.
  GlobalVariable *addState(StringRef name) {
    auto *state =
        new GlobalVariable(runtime, builder.getInt32Ty(), /*isConstant=*/false,
                           GlobalValue::InternalLinkage, UndefValue::get(builder.getInt32Ty()),
                           name, nullptr, GlobalValue::NotThreadLocal, AMDGPUAS::LOCAL_ADDRESS);
    state->setAlignment(Align(sizeof(uint32_t)));
    startOf(*runtime.getFunction(openmp::initializeKernel));
    builder.CreateStore(builder.getInt32(0), state);
    return state;
  }

  Instruction *startOf(Function &function) {
    function.removeFnAttr(Attribute::Memory);
    Instruction *first = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    builder.SetInsertPoint(first);
    return first;
  }

  Value *ask(StringRef query, ArrayRef<Value *> arguments = {}) {
    return queries.emplace_back(builder.CreateCall(runtime.getFunction(query), arguments));
  }

  Value *isSet(Value *word) {
    return builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), word));
  }
  Value *equals(Value *number, int constant) {
    return builder.CreateICmpEQ(number, ConstantInt::getSigned(number->getType(), constant));
  }
  Value *isGeneric() { return equals(ask(openmp::query::isSpmd), 0); }

  /// Runs `body` under the condition, and goes on after it.
  void when(Value *condition, function_ref<void()> body) {
    Instruction *next = &*builder.GetInsertPoint();
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(condition, next->getIterator(), /*Unreachable=*/false));
    body();
    builder.SetInsertPoint(next);
  }

  /// These two end the body of a `when`.
  void returnWith(Value *result) {
    Instruction *branch = &*builder.GetInsertPoint();
    builder.CreateRet(result);
    branch->eraseFromParent();
  }
  void returnZero() {
    Type *type = builder.getCurrentFunctionReturnType();
    returnWith(type->isVoidTy() ? nullptr : Constant::getNullValue(type));
  }

  /// The runtime gives a generic kernel's team `threads < wave ? 1 : threads & -wave`. The size of
  /// a wave is a constant in 19's runtime, but not in 21's.
  static void skipRounding(Function &fork, Value *condition) {
    using namespace PatternMatch;
    for (Instruction &instruction : make_early_inc_range(instructions(fork))) {
      Value *threads = nullptr;
      auto rounded = m_c_And(m_Value(threads), m_CombineOr(m_Negative(), m_Neg(m_Value())));
      if (!match(&instruction, m_Select(m_Value(), m_One(), rounded)))
        continue;
      IRBuilder<> before(&instruction);
      instruction.replaceAllUsesWith(
          before.CreateSelect(condition, threads, before.Insert(instruction.clone())));
      instruction.eraseFromParent();
    }
  }

  /// A generic kernel's barrier waits for `threads / wave` waves, and so misses a partial one.
  void countPartialWaves() {
    using namespace PatternMatch;
    for (User *user : runtime.getNamedGlobal(openmp::waveBarrierCounter)->users()) {
      auto *arrival = dyn_cast<AtomicRMWInst>(user);
      if (!arrival || arrival->getOperation() != AtomicRMWInst::Add)
        continue;
      for (Instruction &division : *arrival->getParent()) {
        builder.SetInsertPoint(&division);
        Value *wave = nullptr;
        if (uint64_t bits = 0; match(&division, m_LShr(m_Value(), m_ConstantInt(bits))))
          wave = builder.getInt32(1U << bits);
        else if (!match(&division, m_UDiv(m_Value(), m_Value(wave))))
          continue;
        Value *lastLane = builder.CreateSub(wave, builder.getInt32(1));
        division.setOperand(0, builder.CreateAdd(division.getOperand(0), lastLane));
        division.dropPoisonGeneratingFlags();
      }
    }
  }

  void repairFork(Function &fork) {
    Argument *condition = fork.getArg(openmp::forkIfClause);
    Argument *threads = fork.getArg(openmp::forkThreadCount);
    auto usesOfCondition = to_vector(make_pointer_range(condition->uses()));
    auto usesOfThreads = to_vector(make_pointer_range(threads->uses()));
    startOf(fork);
    Value *isOutermostSpmd =
        builder.CreateAnd(builder.CreateNot(isGeneric()), equals(ask(openmp::query::level), 0));
    Value *isSerial = builder.CreateAnd(equals(condition, 0), isOutermostSpmd);
    Value *newCondition = builder.CreateSelect(isSerial, builder.getInt32(1), condition);
    Value *newThreads = builder.CreateSelect(isSerial, builder.getInt32(1), threads);
    for (Use *use : usesOfCondition)
      use->set(newCondition);
    for (Use *use : usesOfThreads)
      use->set(newThreads);

    skipRounding(fork, equals(fork.getArg(openmp::forkBinding), openmp::exactTeamBinding));
    when(builder.CreateNot(equals(newThreads, openmp::defaultThreadCount)),
         [&] { builder.CreateStore(builder.getInt32(1), hasPartialTeams); });
    Value *mayHaveState = builder.CreateNot(isSet(runtime.getNamedGlobal(openmp::noThreadState)));
    when(builder.CreateAnd(mayHaveState, isOutermostSpmd), [&] {
      builder.CreateStore(builder.getInt32(0),
                          builder.CreateConstInBoundsGEP1_32(
                              builder.getInt8Ty(), runtime.getNamedGlobal(openmp::teamState),
                              openmp::hasThreadStateOffset));
    });
  }

  void repairBarrier(Function &barrier) {
    startOf(barrier);
    Value *generic = isGeneric();
    Value *mayNest = builder.CreateNot(isSet(runtime.getNamedGlobal(openmp::noNestedParallelism)));
    when(builder.CreateOr({generic, mayNest, isSet(hasPartialTeams)}), [&] {
      when(builder.CreateIsNotNull(ask(openmp::query::level)), [&] {
        Value *team = ask(openmp::query::teamSize);
        when(equals(team, 1), [&] { returnZero(); });
        Value *isPartial = builder.CreateICmpNE(team, ask(openmp::query::workGroupSize));
        when(builder.CreateAnd({builder.CreateNot(generic), isSet(hasPartialTeams), isPartial}),
             [&] {
               countArrivals(team);
               returnZero();
             });
      });
    });
  }

  /// The lanes of a wave move in step, so no branch may part the last arrival from those that wait.
  void countArrivals(Value *team) {
    auto add = [&](Value *amount) {
      return builder.CreateAtomicRMW(AtomicRMWInst::Add, barrierCounter, amount, MaybeAlign(),
                                     AtomicOrdering::SequentiallyConsistent);
    };
    Value *ticket = add(builder.getInt32(1));
    Value *arrivals = builder.CreateAdd(
        builder.CreateAnd(ticket, maskTrailingOnes<uint32_t>(arrivalBits)), builder.getInt32(1));
    add(builder.CreateSelect(builder.CreateICmpEQ(arrivals, team),
                             builder.CreateSub(builder.getInt32(1 << arrivalBits), team),
                             builder.getInt32(0)));

    Instruction *next = &*builder.GetInsertPoint();
    BasicBlock *wait = SplitBlock(next->getParent(), next->getIterator());
    BasicBlock *passed = SplitBlock(wait, next->getIterator());
    wait->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(wait);
    Value *change = builder.CreateXor(add(builder.getInt32(0)), ticket);
    builder.CreateCondBr(equals(builder.CreateLShr(change, arrivalBits), 0), wait, passed);
    builder.SetInsertPoint(next);
  }

  /// Thread 0 makes and frees a table for the team, between hardware barriers. Outside nested
  /// regions, both the thread's number and the barriers become the team's own.
  void repairDynamicLoop(Function &schedule) {
    auto barriers = callsOf(schedule, {"llvm.amdgcn.s.barrier", "llvm.nvvm.barrier0",
                                       "llvm.nvvm.barrier.sync", openmp::spmdBarrier});
    auto threadIds =
        callsOf(schedule, {"llvm.amdgcn.workitem.id.x", "llvm.nvvm.read.ptx.sreg.tid.x"});
    startOf(schedule);
    Value *isNested = builder.CreateICmpSGT(ask(openmp::query::level), builder.getInt32(1));
    Value *number = ask(openmp::query::threadNumber);
    schedule.getArg(openmp::loopThread)->replaceAllUsesWith(number);
    for (Instruction *id : threadIds) {
      builder.SetInsertPoint(id);
      id->replaceAllUsesWith(builder.CreateSelect(isNested, builder.Insert(id->clone()), number));
    }
    auto waitForTeam = [&](Instruction *place) {
      builder.SetInsertPoint(place);
      when(builder.CreateNot(isNested), [&] {
        builder.CreateCall(runtime.getFunction(openmp::teamBarrier), {schedule.getArg(0), number});
      });
    };
    // The first block tests for the table. A slow wave must not find the one that it should wait
    // for.
    if (!barriers.empty())
      waitForTeam(schedule.getEntryBlock().getTerminator());
    for (Instruction *barrier : barriers) {
      waitForTeam(barrier);
      when(isNested, [&] { builder.Insert(barrier->clone()); });
      barrier->eraseFromParent();
    }
  }

  /// A thread's use of the stack in LDS is counted in one byte, which its share outgrows in a
  /// work-group of one or two.
  void repairAllocation(Function &allocate) {
    startOf(allocate);
    when(builder.CreateICmpULE(ask(openmp::query::workGroupSize), builder.getInt32(2)), [&] {
      returnWith(
          builder.CreateCall(runtime.getFunction(openmp::allocateOnHeap), allocate.getArg(0)));
    });
  }

  /// 21's runtime has these too. Its memset returns nothing, and its blocks do not suit the support
  /// library's other allocators.
  void yieldToSupportLibrary() {
    for (StringRef name : {"memset", "omp_alloc", "omp_free"})
      if (Function *function = runtime.getFunction(name); function && function->use_empty())
        function->eraseFromParent();
  }

  /// An untied task is run once for each of its parts, and freed after each.
  static void keepTasks(Function &run) {
    for (Instruction *call : callsOf(run, {openmp::freeOnHeap}))
      call->eraseFromParent();
  }

  /// A region is active only if it has several threads.
  void repairActivityQuery(Function &query) {
    startOf(query);
    when(equals(ask(openmp::query::teamSizeAtLevel, builder.getInt32(1)), 1),
         [&] { returnZero(); });
  }

  Module &runtime;
  IRBuilder<> builder;
  /// Set once a region has asked for a number of threads.
  GlobalVariable *hasPartialTeams;
  GlobalVariable *barrierCounter;
  SmallVector<CallInst *> queries;
};

} // namespace

void repairOpenMPRuntime(Module &runtime) {
  using namespace openmp;
  for (StringRef name :
       {initializeKernel, allocateShared, teamBarrier, spmdBarrier, teamState, query::isSpmd,
        query::level, query::activeLevel, query::inParallel, query::teamSize,
        query::teamSizeAtLevel, query::threadNumber, query::workGroupSize})
    if (const GlobalValue *symbol = runtime.getNamedValue(name); !symbol || symbol->isDeclaration())
      return;
  if (runtime.getNamedGlobal(noThreadState) && runtime.getNamedGlobal(noNestedParallelism) &&
      runtime.getFunction(allocateOnHeap))
    RuntimeRepairer(runtime).repair();
}

} // namespace offlink::device
