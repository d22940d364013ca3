configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(OFFLINK_LIT NAMES lit lit.py REQUIRED
  HINTS "${OFFLINK_LLVM_PREFIX}/bin" "${OFFLINK_LLVM_PREFIX}/build/utils/lit")

add_custom_target(check
  COMMAND "${Python3_EXECUTABLE}" "${OFFLINK_LIT}" --succinct --verbose "${CMAKE_CURRENT_BINARY_DIR}"
  USES_TERMINAL)

# A pass plugin for tests to load into the link.
add_library(meddling-plugin MODULE device/Inputs/Plugin.cpp)
# It takes LLVM's code from the wrapper.
target_link_libraries(meddling-plugin PRIVATE offlink-llvm-headers)

find_package(GTest REQUIRED)
add_executable(unit-tests
  unit/BudgetsTest.cpp
  unit/KeysTest.cpp
  unit/LdsLayoutTest.cpp
  unit/PassGateTest.cpp
  unit/PlanTest.cpp
  unit/TargetIdTest.cpp
  unit/WorkersTest.cpp)
target_link_libraries(unit-tests PRIVATE offlink-device offlink-host GTest::gtest_main)
# They take longer to optimise than to run.
target_compile_options(unit-tests PRIVATE -O0 -Wno-dangling-else)
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
