#include "runtime-stubs/interpreter/Addressing.h"

#include "runtime-stubs/interpreter/VectorTable.h"

namespace offlink::stubs {
namespace {

/// The four scalar registers that describe a buffer.
struct BufferResource {
  BufferResource(const Wave &wave, unsigned first)
      : base(extractField(wave.pair(first), 0, 48)), stride(extractField(wave.pair(first), 48, 14)),
        swizzled(wave.pair(first) >> 63), records(wave.scalars[first + 2]) {}

  uint64_t base, stride;
  bool swizzled;
  uint64_t records;
};

template <class F> bool locateEach(Wave &wave, Places &places, F locateLane) {
  for (unsigned lane : LanesOf(wave.exec()))
    if (places[lane] = locateLane(lane); !places[lane] && wave.state == Wave::State::Faulted) {
      wave.fault.lane = lane;
      return false;
    }
  return true;
}

bool locateInBuffer(const Addressing &addressing, Wave &wave, unsigned size, Access access,
                    Places &places) {
  BufferResource resource(wave, addressing.resource.index);
  uint32_t waveOffset = addressing.scalarPart.read(wave);
  const Row *rows = &wave.vectors[addressing.vectorPart.index];
  auto offsetOf = [&](unsigned lane) -> uint32_t {
    return addressing.offset + (addressing.hasVectorOffset ? rows[addressing.hasIndex][lane] : 0);
  };

  // Compilers swizzle only scratch, which interleaves the lanes. So the scalar offset, which is the
  // stack or frame pointer, counts the bytes of a whole wave.
  if (resource.swizzled)
    return wave.checkScratchBase(resource.base, "buffer resource") &&
           locateEach(wave, places, [&](unsigned lane) {
             return wave.scratchAt(lane, waveOffset / wave.shared->isa.waveSize + offsetOf(lane),
                                   size, access);
           });

  return locateEach(wave, places, [&](unsigned lane) {
    uint64_t index = addressing.hasIndex ? rows[0][lane] : 0, offset = offsetOf(lane);
    bool inside = resource.stride && addressing.hasIndex
                      ? index < resource.records
                      : waveOffset + offset + size <= resource.records;
    uint64_t address = resource.base + waveOffset + index * resource.stride + offset;
    return inside ? wave.globalAt(address, size, access) : nullptr;
  });
}

} // namespace

bool Addressing::locate(Wave &wave, unsigned size, Access access, Places &places) const {
  if (wave.exec() == 0)
    return true;
  uint64_t base = scalarPart.read(wave) + offset;
  auto addressOfLane = [&](unsigned lane) {
    if (vectorPart.count == 2)
      return base + loadLane<uint64_t>(&wave.vectors[vectorPart.index], lane);
    return base + vectorPart.readLane(wave, lane);
  };
  switch (kind) {
  case Kind::Lds:
    return locateEach(wave, places,
                      [&](unsigned lane) { return wave.ldsAt(addressOfLane(lane), size, access); });
  case Kind::Flat:
    return locateEach(wave, places, [&](unsigned lane) {
      return wave.flatAt(lane, addressOfLane(lane), size, access);
    });
  case Kind::Global:
    return locateEach(wave, places, [&](unsigned lane) {
      return wave.globalAt(addressOfLane(lane), size, access);
    });
  case Kind::Scratch:
    return locateEach(wave, places, [&](unsigned lane) {
      return wave.flatAt(lane, privateAperture | uint32_t(addressOfLane(lane)), size, access);
    });
  case Kind::Buffer:
    break;
  }
  return locateInBuffer(*this, wave, size, access, places);
}

bool Addressing::locateAtomic(Wave &wave, unsigned size, Places &places) const {
  if (size != 4 || (kind != Kind::Flat && kind != Kind::Global))
    return locate(wave, size, Access::Write, places);
  return locate(wave, size, Access::Read, places) && locate(wave, 1, Access::Write, places);
}

} // namespace offlink::stubs
