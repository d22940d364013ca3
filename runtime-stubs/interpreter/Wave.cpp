#include "runtime-stubs/interpreter/Wave.h"

#include "llvm/ADT/Twine.h"

#include <algorithm>

using llvm::Twine;

namespace offlink::stubs {
namespace {

/// The compiler widens a read up to its known alignment, which may pass the end of the object.
bool isWidenedRead(uint64_t address, unsigned size, Access access) {
  return access == Access::Read && address % size == 0;
}

std::string describe(const char *space, unsigned size, Access access) {
  return (Twine(space) + (access == Access::Read ? " read of " : " write of ") + Twine(size) +
          (size == 1 ? " byte" : " bytes"))
      .str();
}

} // namespace

void Wave::stop(const Twine &cause, std::optional<unsigned> lane) {
  if (state != State::Faulted)
    fault = {cause.str(), lane.value_or(std::countr_zero(exec()) % maxWaveSize)};
  state = State::Faulted;
}

std::byte *Wave::findGlobal(uint64_t address, unsigned size, Access access) {
  auto refuse = [&](const Twine &cause) {
    stop(describe("global", size, access) + " at 0x" + Twine::utohexstr(address) + " " + cause);
    fault.address = address;
    return nullptr;
  };
  auto &recent = shared->recentRegions;
  auto region = std::find_if(recent.begin(), recent.end(), [&](const Region &candidate) {
    return candidate.contains(address) && size <= candidate.bytesFrom(address);
  });
  if (region == recent.end()) {
    std::optional<Region> found = shared->memory.findReachable(address);
    if (!found && uint32_t(address >> 32) - (poison - 1) <= 2)
      return refuse("is outside any allocation: its address comes from an input that the kernel "
                    "does not ask for, or from a register that was never set");
    if (!found)
      return refuse("is outside any allocation");
    *--region = *found;
  }
  std::rotate(recent.begin(), region, region + 1);
  const Region &found = recent.front();
  if (size > found.bytesFrom(address) && !isWidenedRead(address, size, access))
    return refuse("runs outside its allocation of " + Twine(found.size) + " bytes");
  if (access == Access::Write && found.kind == MemoryKind::ReadOnlyImage &&
      !shared->mayWriteConstants)
    return refuse("is in a read-only segment of the image");
  return pointerTo(address);
}

bool Wave::allowOverrun(const char *space, uint32_t offset, unsigned size, Access access,
                        uint64_t limit) {
  if (offset < limit && isWidenedRead(offset, size, access))
    return true;
  stop(describe(space, size, access) + " at offset " + Twine(offset) + " is beyond the " +
       Twine(limit) + " bytes declared");
  return false;
}

bool Wave::checkScratchBase(uint64_t base, const char *source) {
  if (base != scratchBase)
    stop(Twine("scratch access through a ") + source + " that the kernel did not set up");
  return base == scratchBase;
}

std::byte *Wave::flatAt(unsigned lane, uint64_t address, unsigned size, Access access) {
  uint64_t aperture = address >> 32 << 32;
  if (aperture == sharedAperture)
    return ldsAt(address, size, access);
  if (aperture != privateAperture)
    return globalAt(address, size, access);
  if (!shared->isa.processor->setsUpScratch) {
    if (!checkScratchBase(pair(FlatScratch), "flat_scratch register"))
      return nullptr;
  } else if (scratchBase == 0) {
    stop("scratch access by a kernel whose descriptor does not enable scratch");
    return nullptr;
  }
  return scratchAt(lane, address, size, access);
}

} // namespace offlink::stubs
