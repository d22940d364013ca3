// The part of HIP that the tests use, for -nogpuinc -nogpulib on every supported release.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))

using size_t = decltype(sizeof 0);

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

#define MINI_HIP_AXIS(name, axis)                                                                  \
  __declspec(property(get = get_##axis)) unsigned axis;                                            \
  static __device__ __attribute__((always_inline)) unsigned get_##axis() { return name(axis); }
#define MINI_HIP_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define MINI_HIP_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define MINI_HIP_BLOCK_SIZE(axis) __builtin_amdgcn_workgroup_size_##axis()
#define MINI_HIP_GRID_SIZE(axis) (__builtin_amdgcn_grid_size_##axis() / MINI_HIP_BLOCK_SIZE(axis))
#define MINI_HIP_COORDINATES(variable, name)                                                       \
  struct variable##Type {                                                                          \
    MINI_HIP_AXIS(name, x) MINI_HIP_AXIS(name, y) MINI_HIP_AXIS(name, z)                           \
  };                                                                                               \
  extern const __device__ __attribute__((weak)) variable##Type variable

MINI_HIP_COORDINATES(threadIdx, MINI_HIP_THREAD);
MINI_HIP_COORDINATES(blockIdx, MINI_HIP_BLOCK);
MINI_HIP_COORDINATES(blockDim, MINI_HIP_BLOCK_SIZE);
MINI_HIP_COORDINATES(gridDim, MINI_HIP_GRID_SIZE);

static __device__ inline __attribute__((always_inline)) void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <class T> __device__ inline __attribute__((always_inline)) T atomicAdd(T *to, T value) {
  return __atomic_fetch_add(to, value, __ATOMIC_RELAXED);
}

enum hipError_t { hipSuccess = 0 };
enum hipLimit_t { hipLimitStackSize = 0 };
enum hipMemcpyKind {
  hipMemcpyHostToHost,
  hipMemcpyHostToDevice,
  hipMemcpyDeviceToHost,
  hipMemcpyDeviceToDevice,
  hipMemcpyDefault
};
using hipStream_t = struct ihipStream_t *;

extern "C" {
int printf(const char *, ...);
hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds = 0, hipStream_t = nullptr);
hipError_t hipLaunchKernel(const void *, dim3 grid, dim3 block, void **, size_t lds, hipStream_t);
hipError_t hipGetLastError();
hipError_t hipDeviceSynchronize();
// HIP 5.2 lacks it.
__attribute__((weak)) hipError_t hipDeviceSetLimit(hipLimit_t, size_t);
hipError_t hipMalloc(void **, size_t);
hipError_t hipFree(void *);
hipError_t hipMemset(void *, int, size_t);
hipError_t hipMemcpy(void *to, const void *from, size_t, hipMemcpyKind = hipMemcpyDefault);
hipError_t hipMemcpyToSymbol(const void *symbol, const void *from, size_t, size_t offset = 0,
                             hipMemcpyKind = hipMemcpyHostToDevice);
hipError_t hipMemcpyFromSymbol(void *to, const void *symbol, size_t, size_t offset = 0,
                               hipMemcpyKind = hipMemcpyDeviceToHost);
hipError_t hipGetSymbolAddress(void **, const void *symbol);
}

template <class T> hipError_t hipMalloc(T **pointer, size_t size) {
  return hipMalloc(reinterpret_cast<void **>(pointer), size);
}
