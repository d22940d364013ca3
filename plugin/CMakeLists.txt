add_library(offlink-plugin MODULE
  CodeGenerator.cpp CompilerCommand.cpp Delegate.cpp Plugin.cpp Results.cpp UsersRocm.cpp
  WholeFile.cpp ../common/CommandLine.cpp ../common/Driver.cpp ../common/abi/Maths.cpp)
# It takes LLVM's code from clang.
target_link_libraries(offlink-plugin PRIVATE offlink-workarounds)
# Another release's clang lacks some of those functions, and must get as far as the plugin's check.
target_link_options(offlink-plugin PRIVATE LINKER:-z,lazy)
target_compile_definitions(offlink-plugin PRIVATE OFFLINK_VERSION="${PROJECT_VERSION}"
  OFFLINK_DEFAULT_ROCM="${OFFLINK_DEFAULT_ROCM}" OFFLINK_PLUGIN_FILE="$<TARGET_FILE_NAME:offlink-plugin>"
  OFFLINK_FRONTEND_FILE="$<TARGET_FILE_NAME:offlink-frontend>")
set_target_properties(offlink-plugin PROPERTIES
  PREFIX "" CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}")

if(NOT EXISTS "${LLVM_INCLUDE_DIR}/clang/Sema/Sema.h")
  message(FATAL_ERROR "Clang's headers are missing from ${LLVM_INCLUDE_DIR}; "
    "Debian has them in libclang-${LLVM_VERSION_MAJOR}-dev")
endif()
file(GLOB source_workarounds CONFIGURE_DEPENDS ../workarounds/clang/source/*.cpp)
add_library(offlink-frontend MODULE Frontend.cpp ${source_workarounds})
target_link_libraries(offlink-frontend PRIVATE offlink-workarounds)
add_dependencies(offlink-plugin offlink-frontend)
# Clang's headers take most of the time, so all these files are compiled as one.
set_target_properties(offlink-frontend PROPERTIES
  PREFIX "" UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}")

install(TARGETS offlink-plugin offlink-frontend DESTINATION "${OFFLINK_WRAPPER_DIR}")
