# What CMake's HIP language asks of ROCm. Debian keeps ROCm's own file where CMake 3.25 does
# not look, and that file forbids calls between device functions.

if(NOT TARGET hip-lang::device)
  add_library(hip-lang::device INTERFACE IMPORTED)
  # With this flag, clang finds the HIP runtime itself.
  set_property(TARGET hip-lang::device PROPERTY
    INTERFACE_LINK_OPTIONS "$<$<LINK_LANGUAGE:HIP>:--hip-link>")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
