#include "runtime-stubs/hip/Launcher.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

constexpr uint64_t widePoison = uint64_t(poison) << 32 | poison;

unsigned dimensionsOf(const LaunchShape &shape) {
  unsigned count = 3;
  while (count > 1 && shape.blocks[count - 1] == 1 && shape.threads[count - 1] == 1)
    --count;
  return count;
}

} // namespace

uint64_t Launcher::hiddenValue(StringRef name, const LaunchShape &shape) {
  auto [stem, last] = name.rsplit('_');
  if (size_t axis = StringRef("xyz").find(last); last.size() == 1 && axis < 3)
    return stem == "block_count"  ? shape.blocks[axis]
           : stem == "group_size" ? shape.threads[axis]
                                  : 0;
  return StringSwitch<uint64_t>(name)
      .Case("grid_dims", dimensionsOf(shape))
      .Case("dynamic_lds_size", shape.dynamicLds)
      .Case("hostcall_buffer", hostcalls.address())
      .Case("printf_buffer", printfBuffer.address())
      .Case("heap_v1", heap.address())
      .Case("queue_ptr", queue.address())
      .Case("shared_base", sharedAperture >> 32)
      .Case("private_base", privateAperture >> 32)
      .Case("none", widePoison)
      .Default(0);
}

/// What the metadata does not list stays poisoned.
void Launcher::writeArguments(const Symbol &kernel, const LaunchShape &shape,
                              const ExplicitArguments &given, const Buffer &segment) {
  std::fill_n(segment.data<uint32_t>(), divideCeil(kernel.kernel->argumentSize, 4), poison);
  void **next = given.pointers;
  for (const KernelArgument &argument : kernel.kernel->arguments) {
    char *place = segment.data<char>() + argument.offset;
    if (StringRef name = argument.kind; name.consume_front("hidden_")) {
      uint64_t value = hiddenValue(name, shape);
      std::memcpy(place, &value, std::min<uint64_t>(argument.size, sizeof value));
    } else if (next) {
      std::memcpy(place, *next++, argument.size);
    } else {
      copy(given.packed.substr(argument.offset, argument.size), place);
    }
  }
}

void Launcher::launch(const Symbol &kernel, const LaunchShape &shape,
                      const ExplicitArguments &arguments) {
  std::scoped_lock lock(mutex);
  Buffer segment(gpu.memory, alignTo(kernel.kernel->argumentSize, 4));
  writeArguments(kernel, shape, arguments, segment);

  auto &dispatch = *packet.data<hsa_kernel_dispatch_packet_t>();
  dispatch.header = HSA_PACKET_TYPE_KERNEL_DISPATCH;
  dispatch.setup = dimensionsOf(shape);
  std::tie(dispatch.workgroup_size_x, dispatch.workgroup_size_y, dispatch.workgroup_size_z) =
      std::tuple_cat(shape.threads);
  dispatch.grid_size_x = shape.blocks[0] * shape.threads[0];
  dispatch.grid_size_y = shape.blocks[1] * shape.threads[1];
  dispatch.grid_size_z = shape.blocks[2] * shape.threads[2];
  dispatch.private_segment_size =
      kernel.hasDynamicStack()
          ? std::min(std::max<size_t>(kernel.scratchSize(), stackSize), largestDynamicStack)
          : kernel.scratchSize();
  dispatch.group_segment_size = kernel.ldsSize() + shape.dynamicLds;
  dispatch.kernel_object = kernel.address;
  dispatch.kernarg_address = segment.data();

  Error fault = gpu.run(dispatch, queue.address(), [&] { return hostcalls.serve(); });
  printfBuffer.flush(kernel.image->metadata());
  stopOnError(std::move(fault));
}

} // namespace offlink::stubs
