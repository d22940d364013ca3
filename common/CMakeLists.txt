add_library(offlink-common STATIC
  Files.cpp
  abi/KernelName.cpp
  abi/Occupancy.cpp
  abi/Processor.cpp
  abi/TargetId.cpp
  format/ImageDescription.cpp
  format/Metadata.cpp)
target_link_libraries(offlink-common PUBLIC offlink-llvm)
