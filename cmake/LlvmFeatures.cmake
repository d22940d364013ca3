# Asks the toolchain what it does, and writes the answers to LlvmFeatures.h for common/LlvmRelease.h.
# The major version cannot tell, because AMD's compilers are snapshots between releases.

set(probe_sources "${CMAKE_CURRENT_LIST_DIR}/probes")
set(probe_folder "${PROJECT_BINARY_DIR}/probes")

function(set_feature name value)
  set(OFFLINK_${name} "${value}" CACHE INTERNAL "")
endfunction()

function(set_feature_if_matches name text pattern)
  if(text MATCHES "${pattern}")
    set_feature(${name} 1)
  else()
    set_feature(${name} 0)
  endif()
endfunction()

# Runs one of the toolchain's programs. Sets `output` to all that it printed, and `succeeded`.
function(try_tool tool)
  set(program "${LLVM_TOOLS_BINARY_DIR}/${tool}")
  if(NOT EXISTS "${program}")
    message(FATAL_ERROR "${program} is missing; offlink runs it to learn what this LLVM does")
  endif()
  # These variables would replace the defaults that the probes ask for.
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env --unset=COMPRESSED_BUNDLE_FORMAT_VERSION
            --unset=OFFLOAD_BUNDLER_COMPRESS --unset=CCC_OVERRIDE_OPTIONS "${program}" ${ARGN}
    WORKING_DIRECTORY "${probe_folder}"
    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(COMPARE EQUAL "${status}" 0 succeeded)
  return(PROPAGATE output succeeded)
endfunction()

# For a command that works on every release. Its failure must not pass for the answer "no".
function(run_tool)
  try_tool(${ARGN})
  if(NOT succeeded)
    list(JOIN ARGN " " command)
    message(FATAL_ERROR "The probe '${command}' failed:\n${output}")
  endif()
  return(PROPAGATE output)
endfunction()

function(probe_api)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(compiled SOURCES "${probe_sources}/Api.cpp" NO_CACHE
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${LLVM_INCLUDE_DIRS}"
    COMPILE_DEFINITIONS -w -fno-lto
    COPY_FILE "${probe_folder}/api.a" OUTPUT_VARIABLE output)
  if(NOT compiled)
    message(FATAL_ERROR "Cannot compile against LLVM's headers:\n${output}")
  endif()
  file(STRINGS "${probe_folder}/api.a" answers REGEX "OFFLINK_[A-Z_]+=[01]")
  if(NOT answers)
    message(FATAL_ERROR "${probe_folder}/api.a holds no answers")
  endif()
  foreach(answer IN LISTS answers)
    string(REGEX MATCH "OFFLINK_([A-Z_]+)=([01])" answer "${answer}")
    set_feature(${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
  endforeach()
endfunction()

function(probe_clang)
  file(WRITE "${probe_folder}/region.c" "void f(void) {\n#pragma omp target\n;\n}\n")
  run_tool(clang -fopenmp=libomp --offload-arch=gfx90a --offload-host-only -nogpulib -nogpuinc
    -S -emit-llvm region.c -o -)
  set_feature_if_matches(SHARED_ENTRY_TABLE "${output}" "llvm_offload_entries")
  set_feature_if_matches(WIDE_ENTRIES "${output}" "__tgt_offload_entry = type { i64, i16")

  run_tool(clang "-###" -fopenmp=libomp --offload-arch=gfx90a empty.o)
  set_feature_if_matches(DEVICE_RUNTIME_ARCHIVE "${output}" "-lompdevice")

  run_tool(clang --target=amdgcn-amd-amdhsa -nogpulib -S -emit-llvm -x c empty.o -o -)
  set_feature_if_matches(DEFINES_ABI_VERSION "${output}" "@__oclc_ABI_version = ")
  string(REGEX MATCH "code_object_version\", i32 ([0-9]+)" flag "${output}")
  set_feature(DEFAULT_CODE_OBJECT_VERSION "${CMAKE_MATCH_1}")

  run_tool(clang --target=amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -dM -E -x c empty.o)
  set_feature_if_matches(DEFINES_WAVE_SIZE "${output}" "#define __AMDGCN_WAVEFRONT_SIZE ")
endfunction()

function(probe_bundler)
  set(files -type=o -input=empty.o -input=empty.o -output=bundle)
  set(device hip-amdgcn-amd-amdhsa--gfx90a)
  # Clang gave the host a triple of three parts for as long as the bundler accepted one.
  set(host host-x86_64-unknown-linux)
  try_tool(clang-offload-bundler ${files} -targets=${host},${device})
  if(NOT succeeded)
    string(APPEND host -gnu)
    run_tool(clang-offload-bundler ${files} -targets=${host},${device})
  endif()
  file(STRINGS "${probe_folder}/bundle" id REGEX "^host-")
  set_feature(HOST_BUNDLE_ID "${id}")
endfunction()

function(probe_back_end)
  set(target -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a)
  run_tool(opt ${target} "-passes=lto<O2>" -print-pipeline-passes -disable-output empty.o)
  set(after_lds "amdgpu-lower-module-lds.*")
  set_feature_if_matches(LTO_RUNS_ATTRIBUTOR "${output}" "${after_lds}amdgpu-attributor")
  set_feature_if_matches(LTO_INFERS_ADDRESS_SPACES "${output}" "${after_lds}infer-address-spaces")

  try_tool(llc ${target} -filetype=obj "${probe_sources}/TailCall.ll" -o tail-call.o)
  set_feature(INDIRECT_TAIL_CALLS ${succeeded})
endfunction()

# The answers are cached until the toolchain or a probe changes.
block()
  set(inputs "${LLVM_TOOLS_BINARY_DIR}/clang" "${CMAKE_CURRENT_LIST_FILE}"
    "${probe_sources}/Api.cpp" "${probe_sources}/TailCall.ll")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
  set(key "${LLVM_DIR} ${LLVM_PACKAGE_VERSION}")
  foreach(input IN LISTS inputs)
    file(TIMESTAMP "${input}" time UTC)
    string(APPEND key " ${time}")
  endforeach()
  if(NOT key STREQUAL "${OFFLINK_PROBED}")
    file(WRITE "${probe_folder}/empty.o" "")
    probe_api()
    probe_clang()
    probe_bundler()
    probe_back_end()
    set_feature(PROBED "${key}")
  endif()
endblock()

configure_file("${CMAKE_CURRENT_LIST_DIR}/LlvmFeatures.h.in" generated/LlvmFeatures.h @ONLY)
target_include_directories(offlink-llvm-headers INTERFACE "${PROJECT_BINARY_DIR}/generated")
