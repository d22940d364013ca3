// Schedules the waves of a launch.
//
// Waves take turns in slices of a fixed number of instructions, so a run repeats exactly. One
// workgroup is resident to begin with. Another joins when those present seem to be waiting, which
// lets workgroups synchronise with each other without costing the usual kernel anything.
//
// A wave is a function of its registers and of memory. So if memory has not changed, and every wave
// has come back to a state that it was in before, nothing will ever happen again: that is how a
// deadlock is told from a long computation. Each wave's cycle is found by Brent's method, which
// compares its state with one remembered at ever longer intervals.

#include "runtime-stubs/interpreter/Dispatch.h"

#include "runtime-stubs/interpreter/Code.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/xxhash.h"

#include <cfenv>
#include <chrono>

using namespace llvm;

namespace offlink::stubs {
namespace {

using State = Wave::State;
using Clock = std::chrono::steady_clock;

constexpr unsigned instructionsPerSlice = 1024;
constexpr unsigned simdsPerUnit = 4, registersPerSimd = 512;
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
  Extent id;
  std::vector<uint32_t> lds;
  /// Those beyond the workgroup's size have ended from the start.
  std::vector<std::unique_ptr<ResidentWave>> waves;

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
  Scheduler(const Launch &launch, uint64_t id, Code &code, const Memory &memory)
      : launch(launch), id(id), code(code),
        shared{memory, launch.descriptor->registers(), launch.mayWriteConstants} {}

  Expected<uint64_t> run(function_ref<bool()> serveHost);

private:
  bool admitWorkgroup();
  Workgroup makeWorkgroup();
  void start(Workgroup &workgroup);
  Error runRound(Workgroup &workgroup);
  void runSlice(ResidentWave &resident);
  bool checkRegisters(Instruction &instruction, Wave &wave);
  void restartFinishedWorkgroups();
  bool everyWaveRepeats();
  uint64_t hashState(const Wave &wave) const;
  Error reportDeadlock() const;
  Error report(const Workgroup &workgroup, size_t wave, const Twine &cause) const;

  bool hasWorkgroupsLeft() const { return nextWorkgroup[2] < launch.workgroupsAlong(2); }

  const Launch &launch;
  uint64_t id;
  Code &code;
  SharedState shared;
  std::vector<Workgroup> resident;
  Extent nextWorkgroup = {};
  /// The most that any instruction so far has used.
  unsigned scalarsUsed = 0, specialScalarsUsed = 0;
  uint64_t executed = 0, quietRounds = 0, roundsSinceStart = 0;
};

Workgroup Scheduler::makeWorkgroup() {
  Workgroup workgroup;
  workgroup.lds.resize((launch.ldsSize + overrunPadding) / 4 + 1);
  auto [width, height, depth] = launch.workgroupSize;
  // An odd number of cache lines keeps the lanes' stacks from competing for the same ones.
  uint32_t stride = alignTo(launch.scratchSize + overrunPadding, 128) + 64;
  for (unsigned item = 0; item < width * height * depth; item += waveSize) {
    ResidentWave &added = *workgroup.waves.emplace_back(new ResidentWave);
    added.scratch.reset(new std::byte[size_t(stride) * waveSize]);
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
  WavePosition position = {.workgroup = nextWorkgroup};
  workgroup.id = nextWorkgroup;
  unsigned items = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    uint32_t size = launch.workgroupSize[axis];
    position.workgroupSize[axis] =
        std::min(size, launch.gridSize[axis] - workgroup.id[axis] * size);
    items *= position.workgroupSize[axis];
  }
  for (const auto &resident : workgroup.waves) {
    resident->wave.state = State::Ended;
    if (position.index * waveSize < items)
      setInitialRegisters(resident->wave, launch, position, id);
    resident->lastInstruction = resident->wave.pc;
    ++position.index;
  }
  std::fill(workgroup.lds.begin(), workgroup.lds.end(), poison);

  for (unsigned axis = 0; ++nextWorkgroup[axis] == launch.workgroupsAlong(axis) && axis < 2; ++axis)
    nextWorkgroup[axis] = 0;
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
  instruction.checkedIn = id;
  return true;
}

void Scheduler::runSlice(ResidentWave &resident) {
  Wave &wave = resident.wave;
  unsigned count = 0;
  for (; count < instructionsPerSlice && wave.state == State::Running; ++count) {
    Instruction *instruction = code.at(wave.pc);
    if (!instruction) {
      wave.stop("jump to 0x" + Twine::utohexstr(wave.pc) + ", which is outside the image's code");
      break;
    }
    resident.lastInstruction = wave.pc;
    if (instruction->checkedIn != id && !checkRegisters(*instruction, wave))
      break;
    wave.pc += instruction->size;
    instruction->action(wave);
  }
  executed += count;
}

Error Scheduler::runRound(Workgroup &workgroup) {
  for (size_t i = 0; i < workgroup.waves.size(); ++i) {
    Wave &wave = workgroup.waves[i]->wave;
    if (wave.state == State::Sleeping)
      wave.state = State::Running;
    runSlice(*workgroup.waves[i]);
    if (wave.state == State::Faulted)
      return report(workgroup, i, wave.fault);
  }
  // A barrier does not wait for waves that have ended.
  if (workgroup.count(State::AtBarrier) + workgroup.count(State::Ended) == workgroup.waves.size())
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

Error Scheduler::report(const Workgroup &workgroup, size_t wave, const Twine &cause) const {
  auto [x, y, z] = workgroup.id;
  return createStringError(cause + "\n  instruction " +
                           code.describe(workgroup.waves[wave]->lastInstruction) + "\n  in wave " +
                           Twine(wave) + " of workgroup (" + Twine(x) + ", " + Twine(y) + ", " +
                           Twine(z) + ")");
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
  if (!waiting)
    return report(workgroup, looping, "deadlock: every wave loops without changing anything");
  return report(workgroup, *waiting,
                "deadlocked barrier: wave " + Twine(looping) + " never arrives, and loops around " +
                    code.describe(workgroup.waves[looping]->lastInstruction));
}

Expected<uint64_t> Scheduler::run(function_ref<bool()> serveHost) {
  constexpr Clock::time_point never = Clock::time_point::max();
  Clock::time_point deadline = never;
  admitWorkgroup();
  while (!resident.empty()) {
    for (Workgroup &workgroup : resident)
      if (Error error = runRound(workgroup))
        return error;
    if (serveHost()) {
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

Expected<uint64_t> dispatch(const Launch &launch, uint64_t id, Code &code, const Memory &memory,
                            function_ref<bool()> serveHost) {
  auto [width, height, depth] = launch.workgroupSize;
  if (uint64_t items = uint64_t(width) * height * depth; items == 0 || items > maxWorkgroupSize)
    return createStringError("a workgroup cannot have " + Twine(items) + " work-items");
  RegisterCounts registers = launch.descriptor->registers();
  if (unsigned wavesPerSimd = divideCeil(width * height * depth, simdsPerUnit * waveSize);
      wavesPerSimd * (registers.vectors + registers.accumulators) > registersPerSimd)
    return createStringError("the registers of a workgroup of " + Twine(width * height * depth) +
                             " do not fit a compute unit");
  if (launch.ldsSize > maxLdsSize)
    return createStringError("a workgroup cannot have " + Twine(launch.ldsSize) + " bytes of LDS");
  if (launch.scratchSize > maxScratchSize)
    return createStringError("a work-item cannot have " + Twine(launch.scratchSize) +
                             " bytes of scratch");
  if (!code.at(addressOf(launch.descriptor) + launch.descriptor->entryOffset))
    return createStringError("the descriptor's entry point is outside the image's code");
  if (std::find(launch.gridSize.begin(), launch.gridSize.end(), 0) != launch.gridSize.end())
    return 0;
  DefaultFloatEnvironment environment;
  return Scheduler(launch, id, code, memory).run(serveHost);
}

} // namespace offlink::stubs
