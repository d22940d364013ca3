// The system as HSA describes it: one CPU and one GPU.

#include "runtime-stubs/hsa/Handles.h"

#include "llvm/ADT/Sequence.h"

#include <hsa/hsa_ven_amd_loader.h>

using namespace offlink::stubs;

namespace {

// Attributes that are newer than the installed headers.
constexpr unsigned agentMemoryAvailable = 0xA015, agentTimestampFrequency = 0xA016,
                   agentCopyEngines = 0xA10A, agentMemoryProperties = 0xA114,
                   systemHasVirtualMemory = 0x205;

/// The handle of an ISA is its place in Target::allIds(), counted from 1.
constexpr hsa_isa_t ownIsa = {1};
constexpr unsigned nameSize = 64;

hsa_status_t describeCapacity(unsigned attribute, void *value) {
  const Target &target = Gpu::get().target;
  const Processor &processor = target.settle();
  switch (attribute) {
  case HSA_AGENT_INFO_WAVEFRONT_SIZE:
    return answer<uint32_t>(value, processor.defaultWaveSize());
  case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
    return answer<std::array<uint16_t, 3>>(value,
                                           {maxWorkgroupSize, maxWorkgroupSize, maxWorkgroupSize});
  case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
    return answer<uint32_t>(value, maxWorkgroupSize);
  case HSA_AGENT_INFO_GRID_MAX_DIM:
    return answer<Extent>(value, {UINT32_MAX, UINT32_MAX, UINT32_MAX});
  case HSA_AGENT_INFO_GRID_MAX_SIZE:
    return answer<uint32_t>(value, UINT32_MAX);
  case HSA_AGENT_INFO_QUEUES_MAX:
  case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
  case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
    return answer<uint32_t>(value, 64);
  case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
    return answer<uint32_t>(value, 4096);
  case HSA_AGENT_INFO_CACHE_SIZE:
    return answer<std::array<uint32_t, 4>>(value, {processor.l1Size, processor.l2Size, 0, 0});
  case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
  case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
    return answer<uint32_t>(value, target.computeUnits);
  case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
    return answer<uint32_t>(value, Target::wavesPerComputeUnit);
  case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
    return answer<uint32_t>(value, processor.simdsPerComputeUnit());
  case HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS:
    return answer<uint32_t>(value, 4);
  case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
  case HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE:
    return answer<uint32_t>(value, 1);
  case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
  case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
    return answer<uint32_t>(value, Target::megahertz);
  case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
    return answer<uint32_t>(value, processor.memoryBusWidth);
  case agentMemoryAvailable:
    return answer<uint64_t>(value, Memory::capacity - Gpu::get().memory.bytesAllocated());
  case agentCopyEngines:
    return answer<uint32_t>(value, 1);
  case agentMemoryProperties:
    return answer<uint64_t>(value, 0);
  case agentTimestampFrequency:
    return answer<uint64_t>(value, 100'000'000);
  default:
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

/// Device and host addresses are the same.
hsa_status_t queryHostAddress(const void *deviceAddress, const void **hostAddress) {
  *hostAddress = deviceAddress;
  return HSA_STATUS_SUCCESS;
}

} // namespace

/// libomptarget would only say that it found no device.
hsa_status_t hsa_init() {
  Gpu::get().target.requireAnImage();
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_shut_down() { return HSA_STATUS_SUCCESS; }

/// Faults end the process before a handler could hear of them.
hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t, void *) {
  return HSA_STATUS_SUCCESS;
}

/// All memory is coherent here.
hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t, hsa_amd_coherency_type_t) {
  return HSA_STATUS_SUCCESS;
}

/// No copy engine is ever free, so HIP leaves the choice to HSA.
extern "C" hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t, hsa_agent_t,
                                                          uint32_t *freeEngines) {
  return answer<uint32_t>(freeEngines, 0);
}

hsa_status_t hsa_status_string(hsa_status_t status, const char **text) {
  switch (status) {
  case HSA_STATUS_SUCCESS:
    return answer<const char *>(text, "HSA_STATUS_SUCCESS");
  case HSA_STATUS_ERROR_INVALID_ARGUMENT:
    return answer<const char *>(text, "HSA_STATUS_ERROR_INVALID_ARGUMENT");
  case HSA_STATUS_ERROR_INVALID_ALLOCATION:
    return answer<const char *>(text, "HSA_STATUS_ERROR_INVALID_ALLOCATION");
  case HSA_STATUS_ERROR_OUT_OF_RESOURCES:
    return answer<const char *>(text, "HSA_STATUS_ERROR_OUT_OF_RESOURCES");
  case HSA_STATUS_ERROR_INVALID_SYMBOL_NAME:
    return answer<const char *>(text, "HSA_STATUS_ERROR_INVALID_SYMBOL_NAME");
  default:
    return answer<const char *>(text, "HSA_STATUS_ERROR");
  }
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value) {
  switch (unsigned(attribute)) {
  case HSA_SYSTEM_INFO_VERSION_MAJOR:
  case HSA_SYSTEM_INFO_VERSION_MINOR:
    return answer<uint16_t>(value, 1);
  case HSA_SYSTEM_INFO_TIMESTAMP:
    return answer<uint64_t>(value, timestamp());
  case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
    return answer<uint64_t>(value, timestampFrequency);
  case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
  case systemHasVirtualMemory:
    return answer<bool>(value, false);
  case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    return answer<bool>(value, Gpu::get().target.xnack);
  default:
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t, uint16_t, bool *result) {
  return answer<bool>(result, extension == HSA_EXTENSION_AMD_LOADER);
}

hsa_status_t hsa_agent_extension_supported(uint16_t extension, hsa_agent_t, uint16_t major,
                                           uint16_t minor, bool *result) {
  return hsa_system_extension_supported(extension, major, minor, result);
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t, size_t size,
                                                  void *table) {
  if (extension != HSA_EXTENSION_AMD_LOADER || size < sizeof(hsa_ven_amd_loader_1_00_pfn_t))
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  std::memset(table, 0, size);
  return answer<hsa_ven_amd_loader_1_00_pfn_t>(table, {queryHostAddress});
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void *), void *data) {
  return iterate(std::array{hostAgent, gpuAgent},
                 [&](hsa_agent_t agent) { return callback(agent, data); });
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value) {
  const Target &target = Gpu::get().target;
  bool isGpu = agent.handle == gpuAgent.handle;
  switch (unsigned(attribute)) {
  case HSA_AGENT_INFO_NAME:
    return answerText(value, isGpu ? target.settle().name : "host", nameSize);
  case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
    return answerText(value, isGpu ? target.productName() : "host", nameSize);
  case HSA_AGENT_INFO_VENDOR_NAME:
    return answerText(value, isGpu ? "AMD" : "CPU", nameSize);
  case HSA_AMD_AGENT_INFO_UUID:
    return answerText(value, isGpu ? "GPU-XX" : "CPU-XX", 7);
  case HSA_AGENT_INFO_DEVICE:
    return answer<uint32_t>(value, isGpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
  case HSA_AGENT_INFO_FEATURE:
    return answer<uint32_t>(value, isGpu ? HSA_AGENT_FEATURE_KERNEL_DISPATCH : 0);
  case HSA_AGENT_INFO_PROFILE:
    return answer<uint32_t>(value, isGpu ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
  case HSA_AGENT_INFO_NODE:
  case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
    return answer<uint32_t>(value, isGpu);
  case HSA_AGENT_INFO_ISA:
    return answer<hsa_isa_t>(value, ownIsa);
  case HSA_AGENT_INFO_VERSION_MAJOR:
  case HSA_AGENT_INFO_VERSION_MINOR:
    return answer<uint16_t>(value, 1);
  case HSA_AGENT_INFO_EXTENSIONS:
    return answerText(value, "", 128);
  case HSA_AMD_AGENT_INFO_CHIP_ID:
    return answer<uint32_t>(value, target.settle().chipId);
  case HSA_AMD_AGENT_INFO_BDFID:
  case HSA_AMD_AGENT_INFO_DOMAIN:
  case HSA_AMD_AGENT_INFO_ASIC_REVISION:
    return answer<uint32_t>(value, 0);
  case HSA_AMD_AGENT_INFO_HDP_FLUSH:
    return answer<hsa_amd_hdp_flush_t>(value, {});
  case HSA_AGENT_INFO_FAST_F16_OPERATION:
    return answer<bool>(value, isGpu);
  case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
  case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
    return answer<bool>(value, false);
  default:
    return describeCapacity(attribute, value);
  }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t, void *),
                                    void *data) {
  size_t count = agent.handle == gpuAgent.handle ? Gpu::get().target.allIds().size() : 0;
  return iterate(llvm::seq<uint64_t>(count),
                 [&](uint64_t place) { return callback({ownIsa.handle + place}, data); });
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value) {
  std::vector<TargetId> ids = Gpu::get().target.allIds();
  if (isa.handle - ownIsa.handle >= ids.size())
    return HSA_STATUS_ERROR_INVALID_ISA;
  std::string name = "amdgcn-amd-amdhsa--" + ids[isa.handle - ownIsa.handle].text();
  if (attribute == HSA_ISA_INFO_NAME_LENGTH)
    return answer<uint32_t>(value, name.size() + 1);
  if (attribute == HSA_ISA_INFO_NAME)
    return answerText(value, name, name.size() + 1);
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}
