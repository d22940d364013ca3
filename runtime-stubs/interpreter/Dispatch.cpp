// Schedules the waves of a launch.
//
// Waves take turns in slices of a fixed number of instructions, so a run repeats exactly. One
// workgroup is resident to begin with. Another joins when those present seem to be waiting, which
// lets workgroups synchronise with each other without costing the usual kernel anything. A seed
// varies the slices' lengths and order, and how many workgroups are resident. They still start in
// order, as on hardware, since kernels that look back at earlier workgroups rely on that.
//
// A wave is a function of its registers and of memory. So if memory has not changed, and every wave
// has come back to a state that it was in before, nothing will ever happen again: that is how a
// deadlock is told from a long computation. Each wave's cycle is found by Brent's method, which
// compares its state with one remembered at ever longer intervals.

#include "runtime-stubs/interpreter/Dispatch.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <cfenv>
#include <chrono>
#include <random>

using namespace llvm;

namespace offlink::stubs {
namespace {

using State = Wave::State;
using Clock = std::chrono::steady_clock;

constexpr unsigned instructionsPerSlice = 1024;
/// With a seed, up to this many workgroups are resident from the start.
constexpr unsigned mostShuffledWorkgroups = 8;
constexpr unsigned maxResidentWorkgroups = 256;
/// Rounds without progress before hashing registers becomes worth its cost.
constexpr unsigned quietRoundsBeforeWatching = 32;
/// Rounds without an end of a workgroup before the next is let in regardless.
constexpr unsigned roundsBeforeAdmitting = 4096;
/// A host thread may yet change what the waves are waiting for.
constexpr std::chrono::seconds patience(1);

class CycleDetector {
public:
  bool hasRepeated() const { return repeated; }
  void observe(uint64_t state) {
    repeated |= observations > 0 && state == remembered;
    if (std::has_single_bit(++observations))
      remembered = state;
  }

private:
  uint64_t remembered = 0, observations = 0;
  bool repeated = false;
};

struct ResidentWave {
  Wave wave;
  std::unique_ptr<std::byte[]> scratch;
  CycleDetector cycle;
  uint64_t lastInstruction;
};

struct Workgroup {
  uint64_t number;
  std::vector<uint32_t> lds;
  /// Those beyond the workgroup's size have ended from the start.
  std::vector<std::unique_ptr<ResidentWave>> waves;
  std::unique_ptr<WorkgroupObserver> observer;

  size_t count(State state) const {
    return std::count_if(waves.begin(), waves.end(),
                         [&](const auto &resident) { return resident->wave.state == state; });
  }
};

/// The host may have been built to flush denormals; kernels must not inherit that.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment &) = delete;
  DefaultFloatEnvironment &operator=(const DefaultFloatEnvironment &) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved); }

private:
  std::fenv_t saved;
};

class Scheduler {
public:
  Scheduler(const Scene &scene, const DispatchOptions &options)
      : scene(scene), options(options), launch(scene.launch), code(scene.code),
        shared{scene.memory, code.isa, launch.descriptor->registers(*code.isa.processor),
               launch.mayWriteConstants},
        random(options.seed * 0x9e3779b97f4a7c15 + options.id) {}

  Expected<InstructionCounts> run();

private:
  bool admitWorkgroup();
  Workgroup makeWorkgroup();
  void start(Workgroup &workgroup);
  Error runRound(Workgroup &workgroup);
  template <class F> void runSlice(ResidentWave &resident, F execute);
  void takeTurn(Workgroup &workgroup, unsigned wave);
  bool checkRegisters(Instruction &instruction, Wave &wave);
  void restartFinishedWorkgroups();
  bool everyWaveRepeats();
  uint64_t hashState(const Wave &wave) const;
  Error reportDeadlock() const;
  Error report(const Workgroup &workgroup, unsigned wave, const Fault &fault) const;

  bool hasWorkgroupsLeft() const {
    return launch.workgroupAt(nextWorkgroup)[2] < launch.workgroupsAlong(2);
  }

  const Scene &scene;
  const DispatchOptions &options;
  const Launch &launch;
  Code &code;
  SharedState shared;
  std::mt19937_64 random;
  std::vector<Workgroup> resident;
  uint64_t nextWorkgroup = 0;
  /// The most that any instruction so far has used.
  unsigned scalarsUsed = 0, specialScalarsUsed = 0;
  InstructionCounts executed = {};
  uint64_t quietRounds = 0, roundsSinceStart = 0;
};

Workgroup Scheduler::makeWorkgroup() {
  Workgroup workgroup;
  workgroup.lds.resize((launch.ldsSize + overrunPadding) / 4 + 1);
  auto [width, height, depth] = launch.workgroupSize;
  // An odd number of cache lines keeps the lanes' stacks from competing for the same ones.
  uint32_t stride = alignTo(launch.scratchSize + overrunPadding, 128) + 64;
  for (unsigned item = 0; item < width * height * depth; item += code.isa.waveSize) {
    ResidentWave &added = *workgroup.waves.emplace_back(new ResidentWave);
    added.scratch.reset(new std::byte[size_t(stride) * maxWaveSize]);
    added.wave.shared = &shared;
    // An atomic on a byte takes the word around it, which the hardware's allocation always has.
    added.wave.lds =
        std::as_writable_bytes(std::span(workgroup.lds)).first(alignTo(launch.ldsSize, 4));
    added.wave.scratch = added.scratch.get();
    added.wave.scratchSize = launch.scratchSize;
    added.wave.scratchStride = stride;
  }
  return workgroup;
}

void Scheduler::start(Workgroup &workgroup) {
  workgroup.number = nextWorkgroup++;
  WavePosition position = {.workgroup = launch.workgroupAt(workgroup.number)};
  position.workgroupSize = launch.sizeOf(position.workgroup);
  auto [width, height, depth] = position.workgroupSize;
  SmallVector<Wave *, 32> started;
  for (const auto &resident : workgroup.waves) {
    resident->wave.state = State::Ended;
    if (position.index * code.isa.waveSize < width * height * depth)
      setInitialRegisters(*started.emplace_back(&resident->wave), launch, position, options.id);
    resident->lastInstruction = resident->wave.pc;
    ++position.index;
  }
  std::fill(workgroup.lds.begin(), workgroup.lds.end(), poison);
  if (options.observe) {
    workgroup.observer.reset();
    workgroup.observer = options.observe(started, workgroup.number);
  }
  roundsSinceStart = 0;
  shared.progressed = true;
}

bool Scheduler::admitWorkgroup() {
  if (!hasWorkgroupsLeft() || resident.size() == maxResidentWorkgroups)
    return false;
  start(resident.emplace_back(makeWorkgroup()));
  return true;
}

void Scheduler::restartFinishedWorkgroups() {
  auto isFinished = [](const Workgroup &workgroup) {
    return workgroup.count(State::Ended) == workgroup.waves.size();
  };
  for (Workgroup &workgroup : resident)
    if (hasWorkgroupsLeft() && isFinished(workgroup))
      start(workgroup);
  std::erase_if(resident, isFinished);
}

bool Scheduler::checkRegisters(Instruction &instruction, Wave &wave) {
  const RegisterCounts &used = instruction.registers, &allotted = shared.allotted;
  scalarsUsed = std::max(scalarsUsed, used.scalars);
  specialScalarsUsed = std::max(specialScalarsUsed, used.specialScalars);
  auto refuse = [&](char bank, unsigned count, unsigned limit, const Twine &kind) {
    wave.stop("register " + Twine(bank) + Twine(count - 1) + " is beyond the descriptor's " +
              Twine(limit) + " " + kind);
    return false;
  };
  if (used.vectors > allotted.vectors)
    return refuse('v', used.vectors, allotted.vectors, "VGPRs");
  if (used.accumulators > allotted.accumulators)
    return refuse('a', used.accumulators, allotted.accumulators, "AGPRs");
  if (scalarsUsed > allotted.scalars)
    return refuse('s', scalarsUsed, allotted.scalars, "SGPRs");
  if (scalarsUsed + specialScalarsUsed > allotted.scalars)
    return refuse('s', scalarsUsed, allotted.scalars,
                  "SGPRs, of which special registers such as VCC take " +
                      Twine(specialScalarsUsed));
  instruction.checkedIn = options.id;
  return true;
}

template <class F> void Scheduler::runSlice(ResidentWave &resident, F execute) {
  Wave &wave = resident.wave;
  // Short slices matter most, so each power of two is as likely.
  unsigned length =
      options.seed ? 1 + random() % (instructionsPerSlice >> random() % 10) : instructionsPerSlice;
  // As locals, these need not be read again after each instruction.
  Code &code = this->code;
  uint64_t id = options.id;
  for (; length > 0 && wave.state == State::Running; --length) {
    uint64_t pc = wave.pc;
    Instruction *instruction = code.at(pc);
    if (!instruction)
      return wave.stop("jump to 0x" + Twine::utohexstr(wave.pc) +
                       ", which is outside the image's code");
    resident.lastInstruction = pc;
    if (instruction->checkedIn != id && !checkRegisters(*instruction, wave))
      return;
    ++executed[size_t(instruction->kind)];
    wave.pc = pc + instruction->size;
    execute(*instruction);
  }
}

void Scheduler::takeTurn(Workgroup &workgroup, unsigned index) {
  ResidentWave &resident = *workgroup.waves[index];
  Wave &wave = resident.wave;
  if (wave.state == State::Sleeping)
    wave.state = State::Running;
  if (!workgroup.observer && !options.profile)
    return runSlice(resident, [&](const Instruction &instruction) { instruction.action(wave); });
  runSlice(resident, [&](const Instruction &instruction) {
    if (options.profile)
      ++(*options.profile)[resident.lastInstruction];
    if (workgroup.observer)
      workgroup.observer->execute(index, instruction, resident.lastInstruction);
    else
      instruction.action(wave);
  });
}

Error Scheduler::runRound(Workgroup &workgroup) {
  size_t count = workgroup.waves.size();
  // The search for deadlocks needs each wave to move in each round.
  auto order = to_vector<32>(seq<unsigned>(count));
  if (options.seed)
    llvm::shuffle(order.begin(), order.end(), random);
  for (unsigned index : order) {
    takeTurn(workgroup, index);
    if (const Wave &wave = workgroup.waves[index]->wave; wave.state == State::Faulted)
      return report(workgroup, index, wave.fault);
  }
  // A barrier does not wait for waves that have ended.
  size_t waiting = workgroup.count(State::AtBarrier);
  if (waiting == 0 || waiting + workgroup.count(State::Ended) < count)
    return Error::success();
  if (workgroup.observer)
    workgroup.observer->passBarrier();
  for (const auto &resident : workgroup.waves)
    if (resident->wave.state == State::AtBarrier) {
      resident->wave.state = State::Running;
      resident->cycle = {};
    }
  return Error::success();
}

uint64_t Scheduler::hashState(const Wave &wave) const {
  auto hash = [](const void *data, size_t size) {
    return xxh3_64bits(ArrayRef(static_cast<const uint8_t *>(data), size));
  };
  uint64_t parts[] = {
      wave.pc,
      wave.scc,
      wave.scratchDigest,
      hash(&wave.scalars, sizeof wave.scalars),
      hash(&wave.vectors, shared.allotted.vectors * sizeof(Row)),
      hash(&wave.vectors[firstAccumulator], shared.allotted.accumulators * sizeof(Row))};
  return hash(parts, sizeof parts);
}

bool Scheduler::everyWaveRepeats() {
  quietRounds = std::exchange(shared.progressed, false) ? 0 : quietRounds + 1;
  if (quietRounds < quietRoundsBeforeWatching)
    return false;
  bool all = true;
  for (const Workgroup &workgroup : resident)
    for (const auto &resident : workgroup.waves) {
      if (quietRounds == quietRoundsBeforeWatching)
        resident->cycle = {};
      if (resident->wave.state == State::Ended || resident->cycle.hasRepeated())
        continue;
      resident->cycle.observe(hashState(resident->wave));
      all = false;
    }
  return all;
}

Error Scheduler::report(const Workgroup &workgroup, unsigned wave, const Fault &fault) const {
  Site site = {workgroup.waves[wave]->lastInstruction, workgroup.number, wave, fault.lane};
  return createStringError(fault.cause + scene.describe(site) +
                           (fault.address ? scene.describeAddress(*fault.address) : ""));
}

Error Scheduler::reportDeadlock() const {
  const Workgroup &workgroup = resident.front();
  size_t looping = 0;
  std::optional<size_t> waiting;
  for (size_t i = workgroup.waves.size(); i-- > 0;)
    if (State state = workgroup.waves[i]->wave.state; state == State::AtBarrier)
      waiting = i;
    else if (state != State::Ended)
      looping = i;
  Wave &stuck = workgroup.waves[waiting.value_or(looping)]->wave;
  if (waiting)
    stuck.stop("deadlocked barrier: wave " + Twine(looping) + " never arrives, and loops around " +
               scene.describeInstruction(workgroup.waves[looping]->lastInstruction));
  else
    stuck.stop("deadlock: every wave loops without changing anything");
  return report(workgroup, waiting.value_or(looping), stuck.fault);
}

Expected<InstructionCounts> Scheduler::run() {
  constexpr Clock::time_point never = Clock::time_point::max();
  Clock::time_point deadline = never;
  for (unsigned count = options.seed ? 1 + random() % mostShuffledWorkgroups : 1; count > 0;
       --count)
    admitWorkgroup();
  while (!resident.empty()) {
    if (options.seed)
      llvm::shuffle(resident.begin(), resident.end(), random);
    for (Workgroup &workgroup : resident)
      if (Error error = runRound(workgroup))
        return error;
    if (options.serveHost()) {
      shared.progressed = true;
      shared.recentRegions = {};
    }
    restartFinishedWorkgroups();

    bool stuck = !resident.empty() && everyWaveRepeats();
    if ((stuck || ++roundsSinceStart > roundsBeforeAdmitting) && admitWorkgroup())
      continue;
    deadline = stuck ? std::min(deadline, Clock::now() + patience) : never;
    if (stuck && Clock::now() > deadline)
      return reportDeadlock();
  }
  return executed;
}

} // namespace

Expected<InstructionCounts> dispatch(const Scene &scene, const DispatchOptions &options) {
  const Launch &launch = scene.launch;
  if (Error error = launch.check(*scene.code.isa.processor))
    return error;
  if (!scene.code.at(addressOf(launch.descriptor) + launch.descriptor->entryOffset))
    return createStringError("the descriptor's entry point is outside the image's code");
  if (std::find(launch.gridSize.begin(), launch.gridSize.end(), 0) != launch.gridSize.end())
    return InstructionCounts();
  DefaultFloatEnvironment environment;
  return Scheduler(scene, options).run();
}

} // namespace offlink::stubs
