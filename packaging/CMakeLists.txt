# What is installed beside the programs, and the Debian package.

include(CMakePackageConfigHelpers)

# Fills in `source`, puts it at `path` in the build tree, and installs it there.
function(add_installed_file source path)
  configure_file("${source}" "${PROJECT_BINARY_DIR}/${path}" @ONLY)
  cmake_path(GET path PARENT_PATH folder)
  install(FILES "${PROJECT_BINARY_DIR}/${path}" DESTINATION "${folder}")
endfunction()

find_path(OFFLINK_DEVICE_LIBS_DIR ocml.bc PATH_SUFFIXES amdgcn/bitcode
  PATHS "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}" /usr/lib /opt/rocm
  DOC "The ROCm device libraries that offlink.cfg names")
if(OFFLINK_DEVICE_LIBS_DIR)
  set(OFFLINK_DEVICE_LIBS_FLAGS "--rocm-device-lib-path=${OFFLINK_DEVICE_LIBS_DIR}")
  string(REPLACE " " "\\ " OFFLINK_DEVICE_LIBS_FLAGS "${OFFLINK_DEVICE_LIBS_FLAGS}")
  if(OFFLINK_DEFAULT_CODE_OBJECT_VERSION GREATER 500 AND NOT EXISTS
     "${OFFLINK_DEVICE_LIBS_DIR}/oclc_abi_version_${OFFLINK_DEFAULT_CODE_OBJECT_VERSION}.bc")
    # This ROCm is older than this clang expects.
    string(APPEND OFFLINK_DEVICE_LIBS_FLAGS " -mcode-object-version=5 -D__AMDGCN_WAVEFRONT_SIZE=64")
  endif()
endif()
set(OFFLINK_AT "@")

add_installed_file(offlink.cfg.in share/offlink/offlink.cfg)
add_installed_file(compile.cfg.in share/offlink/compile.cfg)
add_installed_file(toolchain.cmake.in share/offlink/toolchain.cmake)
add_installed_file(hip-lang-config.cmake share/offlink/rocm/lib/cmake/hip-lang/hip-lang-config.cmake)
add_installed_file(OfflinkConfig.cmake.in lib/cmake/Offlink/OfflinkConfig.cmake)
add_installed_file(offlink.1.in share/man/man1/offlink.1)
add_installed_file(completion/offlink.bash share/bash-completion/completions/offlink)
add_installed_file(completion/offlink.zsh share/zsh/vendor-completions/_offlink)

set(version_file "${PROJECT_BINARY_DIR}/lib/cmake/Offlink/OfflinkConfigVersion.cmake")
write_basic_package_version_file("${version_file}" COMPATIBILITY SameMinorVersion)
install(FILES "${version_file}" DESTINATION lib/cmake/Offlink)

install(DIRECTORY "${PROJECT_SOURCE_DIR}/examples" DESTINATION share/doc/offlink
  FILES_MATCHING REGEX "/(Makefile|CMakeLists[.]txt|[^/]*[.](cpp|h|hip))$" PATTERN build EXCLUDE)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION share/doc/offlink)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" DESTINATION share/doc/offlink OPTIONAL)

include(Debian.cmake)
