# `cpack` in the build tree makes offlink_VERSION-llvmN_ARCH.deb.

set(llvm ${LLVM_VERSION_MAJOR})
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME offlink)
set(CPACK_PACKAGE_CONTACT "The offlink project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "offloading linker for OpenMP and HIP with clang ${llvm}")
string(JOIN "\n" CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "A replacement for clang-linker-wrapper that optimises each GPU kernel on its"
  "own, in parallel and through a cache, with tools that inspect, compare, pack"
  "and prune device code.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RELEASE llvm${llvm})
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# dpkg-shlibdeps adds the shared libraries but LLVM, which it cannot see behind the rpath. The rest
# are what offlink.cfg names, and what clang runs.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${llvm}, clang-tools-${llvm}, lld-${llvm}, libllvm${llvm}, rocm-device-libs")
if(llvm GREATER 19)
  # Only one release of libomp can be installed, and HIP needs none.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libamdhip64-dev, liboffload-${llvm}-dev, python3")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libomp-${llvm}-dev")
else()
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libomp-${llvm}-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libamdhip64-dev, python3")
endif()

include(CPack)
