# What is installed beside the programs, and the Debian package.

include(CMakePackageConfigHelpers)

# Fills in `source`, puts it at `path` in the build tree, and installs it there.
function(add_installed_file source path)
  configure_file("${source}" "${PROJECT_BINARY_DIR}/${path}" @ONLY)
  cmake_path(GET path PARENT_PATH folder)
  install(FILES "${PROJECT_BINARY_DIR}/${path}" DESTINATION "${folder}")
endfunction()

include(DefaultRocm.cmake)

# Sets `rocm_flags`, for files whose own folder is `folder`.
function(choose_rocm_flags folder)
  set(rocm_flags "")
  if(EXISTS "${OFFLINK_DEFAULT_ROCM_FOLDER}")
    string(APPEND rocm_flags "\"--rocm-path=${folder}/${OFFLINK_DEFAULT_ROCM}\"")
  endif()
  if(NOT OFFLINK_DEFINES_WAVE_SIZE)
    # Build systems do not count this kind of folder among the compiler's own.
    string(APPEND rocm_flags " \"-iquote${folder}/include\"")
  endif()
  return(PROPAGATE rocm_flags)
endfunction()

# <CFGDIR> lets an installation move, but for a symbolic link it is the link's folder. A build tree
# cannot move, so its files name their folder.
function(add_clang_configuration name)
  set(at "@")
  set(folder "${PROJECT_BINARY_DIR}/share/offlink")
  choose_rocm_flags("${folder}")
  configure_file(${name}.in "${folder}/${name}" @ONLY)
  set(folder <CFGDIR>)
  choose_rocm_flags(${folder})
  configure_file(${name}.in ${name} @ONLY)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${name}" DESTINATION share/offlink)
endfunction()

add_clang_configuration(offlink.cfg)
add_clang_configuration(compile.cfg)
add_installed_file(include/__clang_hip_runtime_wrapper.h
  share/offlink/include/__clang_hip_runtime_wrapper.h)
choose_rocm_flags("\${CMAKE_CURRENT_LIST_DIR}")
string(REPLACE "\"" "\\\"" rocm_flags "${rocm_flags}")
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
