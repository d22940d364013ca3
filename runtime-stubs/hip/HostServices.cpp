#include "runtime-stubs/hip/HostServices.h"

#include "runtime-stubs/gpu/Gpu.h"
#include "runtime-stubs/hip/Printf.h"

#include "llvm/Support/Endian.h"

#include <hsa/amd_hsa_signal.h>

using namespace llvm;

namespace offlink::stubs {
namespace {

/// A stack's top and its links are packet numbers, with a tag in the bits above `indexMask`.
struct Control {
  uint64_t headers, payloads, doorbell, freeStack, readyStack, indexMask;
};

/// A packet has 64 slots, whatever the size of the wave.
struct Header {
  uint64_t next, activeLanes;
  uint32_t service, isWaiting;
};

enum Service : uint8_t { PrintfService = 2, MemoryService = 3 };

/// More than there can be waves, since a wave does not check for an empty stack.
constexpr uint64_t packetCount = 16384;
/// Device malloc finds a slab's header by rounding an address down to this.
constexpr uint64_t slabSize = 2 << 20;

struct PrintfHeader {
  uint32_t used, capacity;
};

} // namespace

Hostcalls::Hostcalls(Memory &memory)
    : memory(memory), control(memory, sizeof(Control)),
      headers(memory, packetCount * sizeof(Header)),
      payloads(memory, packetCount * maxWaveSize * sizeof(Slot)),
      doorbell(memory, sizeof(amd_signal_t)) {
  // Packet 0 marks the bottom of a stack.
  for (uint64_t packet = 1; packet < packetCount; ++packet)
    headers.data<Header>()[packet].next = packet - 1;
  *control.data<Control>() = {
      headers.address(), payloads.address(), doorbell.address(), packetCount - 1, 0,
      packetCount - 1};
}

bool Hostcalls::serve() {
  std::vector<uint64_t> packets;
  for (uint64_t next = std::exchange(control.data<Control>()->readyStack, 0);
       next && packets.size() < packetCount; next = headers.data<Header>()[packets.back()].next)
    packets.push_back(next % packetCount);
  for (uint64_t packet : reverse(packets)) {
    Header &header = headers.data<Header>()[packet];
    for (unsigned lane : LanesOf(header.activeLanes))
      serveLane(header.service, payloads.data<Slot>()[packet * maxWaveSize + lane]);
    header.isWaiting = 0;
  }
  return !packets.empty();
}

void Hostcalls::serveLane(uint32_t service, Slot &slot) {
  if (service == PrintfService)
    continuePrintf(slot);
  else if (service != MemoryService)
    stopProgram("a kernel asks for host service " + Twine(service) + ", which is not provided");
  else if (slot[0])
    memory.release(pointerTo(slot[0]));
  else
    slot[0] = addressOf(memory.allocate(slot[1], MemoryKind::Device, slabSize));
}

/// The slot's first word has a bit each for the first and the last piece, the number of words that
/// follow in bits 5-7, and from bit 8 the message's number, which the host hands out.
void Hostcalls::continuePrintf(Slot &slot) {
  bool isFirst = slot[0] & 1, isLast = slot[0] & 2;
  uint64_t id = isFirst ? ++messageCount : slot[0] >> 8;
  std::string &message = unfinishedMessages[id];
  message.append(reinterpret_cast<const char *>(&slot[1]), (slot[0] >> 5 & 7) * 8);
  slot[0] = id << 8;
  if (!isLast)
    return;
  PrintfData data(message);
  bool toStandardError = data.takeWord() & 1;
  slot[0] = data.print(data.takeString(), toStandardError);
  unfinishedMessages.erase(id);
}

PrintfBuffer::PrintfBuffer(Memory &memory) : buffer(memory, capacity) {
  buffer.data<PrintfHeader>()->capacity = capacity;
}

/// A record starts with 32 bits: the stream, whether the format is given by its hash, and the size.
void PrintfBuffer::flush(const Metadata &metadata) {
  StringRef records =
      StringRef(buffer.data<char>(), capacity)
          .substr(sizeof(PrintfHeader), std::exchange(buffer.data<PrintfHeader>()->used, 0));
  while (records.size() >= 4) {
    uint32_t head = support::endian::read32le(records.data()), size = std::max(head >> 2, 4u);
    PrintfData data(records.slice(4, size));
    records = records.substr(size);
    if (!(head & 2)) {
      data.print(data.takeString(), head & 1);
      continue;
    }
    auto format = metadata.printfFormats.find(data.takeWord());
    if (format == metadata.printfFormats.end())
      stopProgram("a kernel prints with a format that the image's metadata does not list");
    data.print(format->second, head & 1);
  }
}

} // namespace offlink::stubs
