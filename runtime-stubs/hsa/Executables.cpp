// Code objects, the executables that they are loaded into, and their symbols.

#include "runtime-stubs/hsa/Handles.h"

using namespace offlink::stubs;

namespace {

using Executable = std::vector<Image *>;

/// Code objects and their readers are both just the file's bytes.
uint64_t keepFile(const void *bytes, size_t size) {
  return addressOf(new std::string(static_cast<const char *>(bytes), size));
}

template <class T, class Handle> hsa_status_t destroy(Handle handle) {
  delete pointerTo<T>(handle.handle);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t describeKernel(const Symbol &symbol, hsa_executable_symbol_info_t attribute,
                            void *value) {
  switch (attribute) {
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    return answer<uint64_t>(value, symbol.address);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
    return answer<uint32_t>(value, symbol.kernel->argumentSize);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
    return answer<uint32_t>(value, 16);
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
    return answer<uint32_t>(value, symbol.ldsSize());
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
    return answer<uint32_t>(value, symbol.scratchSize());
  case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
    return answer<bool>(value, symbol.hasDynamicStack());
  default:
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}

} // namespace

hsa_status_t hsa_code_object_deserialize(void *bytes, size_t size, const char *,
                                         hsa_code_object_t *object) {
  return answer<hsa_code_object_t>(object, {keepFile(bytes, size)});
}

hsa_status_t hsa_code_object_reader_create_from_memory(const void *bytes, size_t size,
                                                       hsa_code_object_reader_t *reader) {
  return answer<hsa_code_object_reader_t>(reader, {keepFile(bytes, size)});
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t object) {
  return destroy<std::string>(object);
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  return destroy<std::string>(reader);
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t,
                                       const char *, hsa_executable_t *executable) {
  return answer<hsa_executable_t>(executable, {addressOf(new Executable)});
}

hsa_status_t hsa_executable_create(hsa_profile_t profile, hsa_executable_state_t,
                                   const char *options, hsa_executable_t *executable) {
  return hsa_executable_create_alt(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, options,
                                   executable);
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  for (Image *image : objectOf<Executable>(executable))
    Gpu::get().unload(image);
  return destroy<Executable>(executable);
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t,
                                                   hsa_code_object_reader_t reader, const char *,
                                                   hsa_loaded_code_object_t *loaded) {
  Image *image = stopOnError(Gpu::get().load(objectOf<std::string>(reader)));
  objectOf<Executable>(executable).push_back(image);
  if (loaded)
    *loaded = {addressOf(image)};
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                             hsa_code_object_t object, const char *options) {
  return hsa_executable_load_agent_code_object(executable, agent, {object.handle}, options,
                                               nullptr);
}

// An image is checked and relocated as it is loaded, which leaves nothing for these two.

hsa_status_t hsa_executable_freeze(hsa_executable_t, const char *) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_executable_validate(hsa_executable_t, uint32_t *result) {
  return answer<uint32_t>(result, 0);
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char *name,
                                               const hsa_agent_t *,
                                               hsa_executable_symbol_t *found) {
  for (Image *image : objectOf<Executable>(executable))
    if (const Symbol *symbol = image->find(name))
      return answer<hsa_executable_symbol_t>(found, {addressOf(symbol)});
  // Runtimes probe for optional variables, but ask only for kernels that must be there.
  if (llvm::StringRef kernel = name; kernel.consume_back(".kd"))
    stopForMissingKernel(kernel);
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t, hsa_executable_symbol_t, void *), void *data) {
  return iterate(objectOf<Executable>(executable), [&](const Image *image) {
    return iterate(image->symbols(), [&](const auto &entry) {
      return callback(executable, {addressOf(&entry.second)}, data);
    });
  });
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void *value) {
  const Symbol &symbol = objectOf<const Symbol>(handle);
  switch (attribute) {
  case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
    return answer<uint32_t>(value,
                            symbol.kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
  case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
    return answer<uint32_t>(value, symbol.name.size());
  case HSA_EXECUTABLE_SYMBOL_INFO_NAME:
    return answerText(value, symbol.name, symbol.name.size());
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
    return answer<uint64_t>(value, symbol.address);
  case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
    return answer<uint32_t>(value, symbol.size);
  default:
    return symbol.kernel ? describeKernel(symbol, attribute, value)
                         : HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
}
