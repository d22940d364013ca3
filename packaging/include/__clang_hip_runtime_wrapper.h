// Clang includes a header of this name in each HIP compile. HIP's older headers take warpSize from
// a macro that this clang no longer defines.
#pragma clang system_header

#ifndef __AMDGCN_WAVEFRONT_SIZE
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_ballot_w32)
#define __AMDGCN_WAVEFRONT_SIZE 32
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#endif

#include_next <__clang_hip_runtime_wrapper.h>
