// Memory pools, and copies between them.

#include "runtime-stubs/hsa/Signal.h"

using namespace offlink::stubs;

namespace {

struct Pool {
  hsa_agent_t owner;
  hsa_amd_segment_t segment;
  uint32_t flags;

  bool isGlobal() const { return segment == HSA_AMD_SEGMENT_GLOBAL; }
  bool isOnHost() const { return owner.handle == hostAgent.handle; }
};

constexpr uint32_t fine = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
constexpr uint32_t coarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
constexpr Pool pools[] = {
    {hostAgent, HSA_AMD_SEGMENT_GLOBAL, fine},
    {hostAgent, HSA_AMD_SEGMENT_GLOBAL, fine | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT},
    {hostAgent, HSA_AMD_SEGMENT_GLOBAL, coarse},
    {gpuAgent, HSA_AMD_SEGMENT_GLOBAL, coarse},
    {gpuAgent, HSA_AMD_SEGMENT_GROUP, 0},
};

Memory &memory() { return Gpu::get().memory; }

hsa_status_t copyAfter(uint32_t count, const hsa_signal_t *dependencies, hsa_signal_t completion,
                       llvm::function_ref<void()> copy) {
  for (hsa_signal_t signal : std::span(dependencies, count))
    Signal::awaitZero(signal);
  uint64_t start = timestamp();
  copy();
  Signal::complete(completion, start);
  return HSA_STATUS_SUCCESS;
}

} // namespace

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void *), void *data) {
  return iterate(pools, [&](const Pool &pool) {
    return pool.owner.handle == agent.handle ? callback({addressOf(&pool)}, data)
                                             : HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t handle,
                                          hsa_amd_memory_pool_info_t attribute, void *value) {
  const Pool &pool = objectOf<const Pool>(handle);
  switch (attribute) {
  case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
    return answer<hsa_amd_segment_t>(value, pool.segment);
  case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
    return answer<uint32_t>(value, pool.flags);
  case HSA_AMD_MEMORY_POOL_INFO_SIZE:
  case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
    return answer<size_t>(value, pool.isGlobal() ? Memory::capacity : maxLdsSize);
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
    return answer<bool>(value, pool.isGlobal());
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
  case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
    return answer<size_t>(value, pool.isGlobal() ? Memory::pageSize : 0);
  case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
    return answer<bool>(value, pool.isOnHost());
  default:
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t handle,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void *value) {
  const Pool &pool = objectOf<const Pool>(handle);
  bool isOwn = pool.owner.handle == agent.handle;
  switch (attribute) {
  case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
    return answer<uint32_t>(value, isOwn ? HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT
                                   : pool.isGlobal()
                                       ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                                       : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
  case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
    return answer<uint32_t>(value, !isOwn);
  case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO:
    return answer<hsa_amd_memory_pool_link_info_t>(value, {.atomic_support_32bit = true,
                                                           .atomic_support_64bit = true,
                                                           .coherent_support = true,
                                                           .link_type = HSA_AMD_LINK_INFO_TYPE_PCIE,
                                                           .numa_distance = 20});
  default:
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t handle, size_t size, uint32_t,
                                          void **pointer) {
  const Pool &pool = objectOf<const Pool>(handle);
  if (!pool.isGlobal())
    return HSA_STATUS_ERROR_INVALID_ALLOCATION;
  *pointer = memory().allocate(size, pool.isOnHost() ? MemoryKind::Host : MemoryKind::Device);
  return *pointer ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

hsa_status_t hsa_amd_memory_pool_free(void *pointer) {
  return !pointer || memory().release(pointer) ? HSA_STATUS_SUCCESS
                                               : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

/// Both agents reach all memory already.
hsa_status_t hsa_amd_agents_allow_access(uint32_t, const hsa_agent_t *, const uint32_t *,
                                         const void *) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock(void *host, size_t size, hsa_agent_t *, int, void **device) {
  memory().attach({addressOf(host), size, MemoryKind::Pinned});
  *device = host;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void *host, size_t size, hsa_agent_t *agents, int count,
                                         hsa_amd_memory_pool_t, uint32_t, void **device) {
  return hsa_amd_memory_lock(host, size, agents, count, device);
}

hsa_status_t hsa_amd_memory_unlock(void *host) {
  return memory().detach(host) ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t hsa_amd_pointer_info(const void *pointer, hsa_amd_pointer_info_t *info,
                                  void *(*)(size_t), uint32_t *agentCount, hsa_agent_t **) {
  hsa_amd_pointer_info_t known = {.size = std::min<uint32_t>(info->size, sizeof known)};
  if (std::optional<Region> region = memory().find(addressOf(pointer))) {
    bool isPinned = region->kind == MemoryKind::Pinned;
    bool isOnHost = isPinned || region->kind == MemoryKind::Host;
    known.type = isPinned ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA;
    known.agentBaseAddress = known.hostBaseAddress = pointerTo(region->begin);
    known.sizeInBytes = region->size;
    known.agentOwner = isOnHost ? hostAgent : gpuAgent;
    known.global_flags = isOnHost ? fine : coarse;
  }
  std::memcpy(info, &known, known.size);
  if (agentCount)
    *agentCount = 0;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *to, const void *from, size_t size) {
  memory().copy(to, from, size);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_fill(void *pointer, uint32_t value, size_t count) {
  memory().fill(pointer, value, count);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t, const void *from, hsa_agent_t,
                                       size_t size, uint32_t count,
                                       const hsa_signal_t *dependencies, hsa_signal_t completion) {
  return copyAfter(count, dependencies, completion, [&] { memory().copy(to, from, size); });
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *to, const hsa_dim3_t *toOrigin,
                                            const hsa_pitched_ptr_t *from,
                                            const hsa_dim3_t *fromOrigin, const hsa_dim3_t *range,
                                            hsa_agent_t, hsa_amd_copy_direction_t, uint32_t count,
                                            const hsa_signal_t *dependencies,
                                            hsa_signal_t completion) {
  return copyAfter(count, dependencies, completion, [&] {
    for (size_t z = 0; z < range->z; ++z)
      for (size_t y = 0; y < range->y; ++y) {
        auto row = [&](const hsa_pitched_ptr_t &box, const hsa_dim3_t &origin) {
          return static_cast<char *>(box.base) + (origin.z + z) * box.slice +
                 (origin.y + y) * box.pitch + origin.x;
        };
        memory().copy(row(*to, *toOrigin), row(*from, *fromOrigin), range->x);
      }
  });
}
