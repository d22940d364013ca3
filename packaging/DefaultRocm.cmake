# Debian 12 keeps the ROCm device libraries where its clang does not look. If so, this lays them out
# as a ROCm for --rocm-path, the one flag over which both the user's flags and HIP_DEVICE_LIB_PATH win.

find_path(OFFLINK_DEVICE_LIBS_DIR ocml.bc PATH_SUFFIXES amdgcn/bitcode
  PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" /usr/lib /opt/rocm
  DOC "The ROCm device libraries, if clang finds none")
set(OFFLINK_DEFAULT_ROCM_FOLDER "${PROJECT_BINARY_DIR}/share/offlink/${OFFLINK_DEFAULT_ROCM}")

function(lay_out_default_rocm)
  set(bitcode "${OFFLINK_DEFAULT_ROCM_FOLDER}/amdgcn/bitcode")
  file(MAKE_DIRECTORY "${bitcode}" "${OFFLINK_DEFAULT_ROCM_FOLDER}/share")
  file(GLOB libraries RELATIVE "${OFFLINK_DEVICE_LIBS_DIR}" "${OFFLINK_DEVICE_LIBS_DIR}/*.bc")
  foreach(library IN LISTS libraries)
    file(CREATE_LINK "${OFFLINK_DEVICE_LIBS_DIR}/${library}" "${bitcode}/${library}" SYMBOLIC)
  endforeach()
  # Clang reads HIP's version here, and from 22 on names its library by a path.
  file(CREATE_LINK /usr/share/hip "${OFFLINK_DEFAULT_ROCM_FOLDER}/share/hip" SYMBOLIC)
  file(MAKE_DIRECTORY "${OFFLINK_DEFAULT_ROCM_FOLDER}/lib")
  file(CREATE_LINK "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libamdhip64.so"
    "${OFFLINK_DEFAULT_ROCM_FOLDER}/lib/libamdhip64.so" SYMBOLIC)

  # An older ROCm lacks the library for this clang's code object version, which is one constant.
  set(version ${OFFLINK_DEFAULT_CODE_OBJECT_VERSION})
  if(NOT "oclc_abi_version_${version}.bc" IN_LIST libraries)
    file(WRITE "${probe_folder}/version.ll" "@__oclc_ABI_version = linkonce_odr protected "
      "local_unnamed_addr addrspace(4) constant i32 ${version}\n")
    run_tool(opt -mtriple=amdgcn-amd-amdhsa version.ll -o "${bitcode}/oclc_abi_version_${version}.bc")
  endif()
  install(DIRECTORY "${OFFLINK_DEFAULT_ROCM_FOLDER}" DESTINATION share/offlink)
endfunction()

file(REMOVE_RECURSE "${OFFLINK_DEFAULT_ROCM_FOLDER}")
try_tool(clang "-###" --offload-arch=gfx90a -nogpuinc -c -x hip empty.o)
if(OFFLINK_DEVICE_LIBS_DIR AND NOT output MATCHES "/ocml[.]bc")
  lay_out_default_rocm()
endif()
