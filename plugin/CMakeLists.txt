add_library(offlink-plugin MODULE
  CompilerCommand.cpp Delegate.cpp Plugin.cpp Results.cpp UsersRocm.cpp
  WholeFile.cpp ../common/CommandLine.cpp ../common/Driver.cpp ../common/abi/Maths.cpp)
# It takes LLVM's code from clang.
target_link_libraries(offlink-plugin PRIVATE offlink-workarounds)
# Another release's clang lacks some of those functions, and must get as far as the plugin's check.
target_link_options(offlink-plugin PRIVATE LINKER:-z,lazy)
target_compile_definitions(offlink-plugin PRIVATE OFFLINK_VERSION="${PROJECT_VERSION}"
  OFFLINK_DEFAULT_ROCM="${OFFLINK_DEFAULT_ROCM}" OFFLINK_PLUGIN_FILE="$<TARGET_FILE_NAME:offlink-plugin>")
set_target_properties(offlink-plugin PROPERTIES
  PREFIX "" CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${OFFLINK_WRAPPER_DIR}")
install(TARGETS offlink-plugin DESTINATION "${OFFLINK_WRAPPER_DIR}")
