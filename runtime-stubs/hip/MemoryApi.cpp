// HIP's entry points for memory and device variables. All work is done before a call returns, so
// the asynchronous forms are the plain ones.

#include "runtime-stubs/hip/Runtime.h"

#include "llvm/Support/MathExtras.h"

using namespace offlink::stubs;

namespace {

Memory &memory() { return Gpu::get().memory; }

hipError_t allocate(void **pointer, size_t size, MemoryKind kind) {
  if (!pointer)
    return fail(hipErrorInvalidValue);
  *pointer = size ? memory().allocate(size, kind) : nullptr;
  return *pointer || !size ? hipSuccess : fail(hipErrorOutOfMemory);
}

hipError_t release(void *pointer) {
  return !pointer || memory().release(pointer) ? hipSuccess : fail(hipErrorInvalidValue);
}

/// Memory that HIP does not know is taken to be the host's, unless the caller says otherwise.
bool isAccessible(const void *pointer, size_t size, bool saidToBeOnDevice) {
  std::optional<Region> region = memory().find(addressOf(pointer));
  if (region && region->kind != MemoryKind::Pinned)
    return size <= region->bytesFrom(addressOf(pointer));
  return pointer && (!saidToBeOnDevice || memory().findReachable(addressOf(pointer)));
}

template <class T> hipError_t fill(void *pointer, T value, size_t count) {
  if (count && !isAccessible(pointer, count * sizeof value, true))
    return fail(hipErrorInvalidValue);
  memory().fill(pointer, value, count);
  return hipSuccess;
}

template <class F> hipError_t withVariable(const void *symbol, size_t offset, size_t size, F use) {
  std::optional<Region> variable = Runtime::get().findVariable(symbol);
  if (!variable)
    return fail(hipErrorInvalidSymbol);
  if (offset > variable->size || size > variable->size - offset)
    return fail(hipErrorInvalidValue);
  return use(pointerTo(variable->begin + offset), variable->size);
}

template <class F> hipError_t withRegion(const void *pointer, F use) {
  std::optional<Region> region = memory().find(addressOf(pointer));
  return region ? use(*region) : fail(hipErrorInvalidValue);
}

template <class F> hipError_t forEachRow(size_t width, size_t height, size_t pitch, F handleRow) {
  hipError_t status = width > pitch ? fail(hipErrorInvalidPitchValue) : hipSuccess;
  for (size_t row = 0; row < height && status == hipSuccess; ++row)
    status = handleRow(row);
  return status;
}

} // namespace

hipError_t hipMalloc(void **pointer, size_t size) {
  return allocate(pointer, size, MemoryKind::Device);
}
hipError_t hipMallocAsync(void **pointer, size_t size, hipStream_t) {
  return hipMalloc(pointer, size);
}
hipError_t hipExtMallocWithFlags(void **pointer, size_t size, unsigned) {
  return hipMalloc(pointer, size);
}
hipError_t hipMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  hipError_t status = give(pitch, llvm::alignTo(width, 256));
  return status == hipSuccess ? hipMalloc(pointer, *pitch * height) : status;
}
hipError_t hipMallocManaged(void **pointer, size_t size, unsigned) {
  return allocate(pointer, size, MemoryKind::Managed);
}
hipError_t hipHostMalloc(void **pointer, size_t size, unsigned) {
  return allocate(pointer, size, MemoryKind::Host);
}
hipError_t hipHostAlloc(void **pointer, size_t size, unsigned flags) {
  return hipHostMalloc(pointer, size, flags);
}
hipError_t hipMallocHost(void **pointer, size_t size) { return hipHostMalloc(pointer, size, 0); }

hipError_t hipFree(void *pointer) { return release(pointer); }
hipError_t hipFreeAsync(void *pointer, hipStream_t) { return release(pointer); }
hipError_t hipHostFree(void *pointer) { return release(pointer); }
hipError_t hipFreeHost(void *pointer) { return release(pointer); }

hipError_t hipHostRegister(void *pointer, size_t size, unsigned) {
  if (!pointer || !size)
    return fail(hipErrorInvalidValue);
  memory().attach({addressOf(pointer), size, MemoryKind::Pinned});
  return hipSuccess;
}
hipError_t hipHostUnregister(void *pointer) {
  return memory().detach(pointer) ? hipSuccess : fail(hipErrorHostMemoryNotRegistered);
}
hipError_t hipHostGetDevicePointer(void **device, void *host, unsigned) {
  return withRegion(host, [&](const Region &) { return give(device, host); });
}

// Managed memory has only one place to be.

hipError_t hipMemPrefetchAsync(const void *pointer, size_t size, int, hipStream_t) {
  return isAccessible(pointer, size, true) ? hipSuccess : fail(hipErrorInvalidValue);
}
hipError_t hipMemAdvise(const void *pointer, size_t size, hipMemoryAdvise, int device) {
  return hipMemPrefetchAsync(pointer, size, device, nullptr);
}

hipError_t hipMemGetInfo(size_t *free, size_t *total) {
  hipError_t status = give(total, Memory::capacity);
  return status == hipSuccess ? give(free, *total - memory().bytesAllocated()) : status;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size, hipDeviceptr_t pointer) {
  return withRegion(pointer, [&](const Region &region) {
    hipError_t status = give(size, region.size);
    return status == hipSuccess ? give(base, pointerTo(region.begin)) : status;
  });
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer) {
  return withRegion(pointer, [&](const Region &region) {
    bool isManaged = region.kind == MemoryKind::Managed;
    bool isOnHost =
        isManaged || region.kind == MemoryKind::Host || region.kind == MemoryKind::Pinned;
    void *address = const_cast<void *>(pointer);
    // The first member's name differs between releases.
    return give(attributes, {isOnHost ? hipMemoryTypeHost : hipMemoryTypeDevice, /*device=*/0,
                             address, isOnHost ? address : nullptr, isManaged});
  });
}

/// Like AMD's runtime, this goes by where the memory is and not by what `kind` says.
hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  if (unsigned(kind) > hipMemcpyDefault)
    return fail(hipErrorInvalidMemcpyDirection);
  if (size == 0)
    return hipSuccess;
  if (!isAccessible(to, size, false) || !isAccessible(from, size, false))
    return fail(hipErrorInvalidValue);
  memory().copy(to, from, size);
  return hipSuccess;
}
hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind,
                          hipStream_t) {
  return hipMemcpy(to, from, size, kind);
}
hipError_t hipMemcpyWithStream(void *to, const void *from, size_t size, hipMemcpyKind kind,
                               hipStream_t) {
  return hipMemcpy(to, from, size, kind);
}
hipError_t hipMemcpyHtoD(hipDeviceptr_t to, void *from, size_t size) {
  return hipMemcpy(to, from, size, hipMemcpyHostToDevice);
}
hipError_t hipMemcpyDtoH(void *to, hipDeviceptr_t from, size_t size) {
  return hipMemcpy(to, from, size, hipMemcpyDeviceToHost);
}
hipError_t hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t size) {
  return hipMemcpy(to, from, size, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width,
                       size_t height, hipMemcpyKind kind) {
  return forEachRow(width, height, std::min(toPitch, fromPitch), [&](size_t row) {
    return hipMemcpy(static_cast<char *>(to) + row * toPitch,
                     static_cast<const char *>(from) + row * fromPitch, width, kind);
  });
}
hipError_t hipMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch,
                            size_t width, size_t height, hipMemcpyKind kind, hipStream_t) {
  return hipMemcpy2D(to, toPitch, from, fromPitch, width, height, kind);
}

hipError_t hipMemset(void *to, int value, size_t size) { return fill<char>(to, value, size); }
hipError_t hipMemsetAsync(void *to, int value, size_t size, hipStream_t) {
  return hipMemset(to, value, size);
}
hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
  return fill(to, value, count);
}
hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return fill(to, value, count);
}
hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return fill(to, value, count);
}
hipError_t hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  return forEachRow(width, height, pitch, [&](size_t row) {
    return hipMemset(static_cast<char *>(to) + row * pitch, value, width);
  });
}

hipError_t hipGetSymbolAddress(void **address, const void *symbol) {
  return withVariable(symbol, 0, 0, [&](void *start, size_t) { return give(address, start); });
}
hipError_t hipGetSymbolSize(size_t *size, const void *symbol) {
  return withVariable(symbol, 0, 0, [&](void *, size_t whole) { return give(size, whole); });
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                             hipMemcpyKind kind) {
  return withVariable(symbol, offset, size,
                      [&](void *to, size_t) { return hipMemcpy(to, from, size, kind); });
}
hipError_t hipMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                               hipMemcpyKind kind) {
  return withVariable(symbol, offset, size,
                      [&](void *from, size_t) { return hipMemcpy(to, from, size, kind); });
}
hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size, size_t offset,
                                  hipMemcpyKind kind, hipStream_t) {
  return hipMemcpyToSymbol(symbol, from, size, offset, kind);
}
hipError_t hipMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                    hipMemcpyKind kind, hipStream_t) {
  return hipMemcpyFromSymbol(to, symbol, size, offset, kind);
}
