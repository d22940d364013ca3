add_library(offlink-plugin MODULE
  CodeGenerator.cpp CompilerCommand.cpp Delegate.cpp Plugin.cpp Results.cpp UsersRocm.cpp
  WholeFile.cpp Worth.cpp ../common/CommandLine.cpp ../common/Driver.cpp ../common/abi/Maths.cpp)
# It takes LLVM's code from clang.
target_link_libraries(offlink-plugin PRIVATE offlink-workarounds)
target_compile_definitions(offlink-plugin PRIVATE OFFLINK_VERSION="${PROJECT_VERSION}"
  OFFLINK_DEFAULT_ROCM="${OFFLINK_DEFAULT_ROCM}" OFFLINK_PLUGIN_FILE="$<TARGET_FILE_NAME:offlink-plugin>"
  OFFLINK_LOADER_FILE="$<TARGET_FILE_NAME:offlink-loader>")

add_library(offlink-loader MODULE Loader.cpp ../common/CommandLine.cpp)
target_link_libraries(offlink-loader PRIVATE offlink-llvm-headers)
target_compile_options(offlink-loader PRIVATE -fplt)
target_compile_definitions(offlink-loader PRIVATE OFFLINK_FRONTEND_FILE="$<TARGET_FILE_NAME:offlink-frontend>")
# Another release's clang lacks some of LLVM's functions, and must get as far as the loader's check.
foreach(library offlink-loader offlink-plugin)
  target_link_options(${library} PRIVATE LINKER:-z,lazy)
endforeach()
set_target_properties(offlink-loader offlink-plugin PROPERTIES
  PREFIX "" CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}")

if(NOT EXISTS "${LLVM_INCLUDE_DIR}/clang/Sema/Sema.h")
  message(FATAL_ERROR "Clang's headers are missing from ${LLVM_INCLUDE_DIR}; "
    "Debian has them in libclang-${LLVM_VERSION_MAJOR}-dev")
endif()
file(GLOB source_workarounds CONFIGURE_DEPENDS ../workarounds/clang/source/*.cpp)
add_library(offlink-frontend MODULE Frontend.cpp ${source_workarounds})
target_link_libraries(offlink-frontend PRIVATE offlink-workarounds)
add_dependencies(offlink-plugin offlink-frontend offlink-loader)
# Clang's headers take most of the time, so all these files are compiled as one.
set_target_properties(offlink-frontend PROPERTIES
  PREFIX "" UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}")

install(TARGETS offlink-loader offlink-plugin offlink-frontend DESTINATION "${OFFLINK_WRAPPER_DIR}")
