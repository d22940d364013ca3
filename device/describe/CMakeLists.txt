add_library(offlink-describe STATIC Describe.cpp KernelName.cpp Metadata.cpp Occupancy.cpp)
target_link_libraries(offlink-describe PUBLIC offlink-llvm)
