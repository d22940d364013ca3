add_library(offlink-common STATIC
  CommandLine.cpp
  Driver.cpp
  FileLedger.cpp
  Files.cpp
  Interrupts.cpp
  abi/KernelName.cpp
  abi/Maths.cpp
  abi/Occupancy.cpp
  abi/OpenMP.cpp
  abi/Processor.cpp
  abi/TargetId.cpp
  format/Archive.cpp
  format/Bitcode.cpp
  format/Bundle.cpp
  format/CompressedBundle.cpp
  format/Containers.cpp
  format/DescribeImage.cpp
  format/Elf.cpp
  format/EntryTable.cpp
  format/FindImages.cpp
  format/FinishedImage.cpp
  format/ImageDescription.cpp
  format/ImageSections.cpp
  format/Metadata.cpp
  format/OffloadBinary.cpp
  format/Symbols.cpp
  ir/Captures.cpp
  ir/NarrowShuffles.cpp
  ir/PrivateReferences.cpp
  ir/SharedParameters.cpp)
target_link_libraries(offlink-common PUBLIC offlink-llvm)
target_precompile_headers(offlink-common PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/IR/Module.h> <llvm/Object/ELF.h> <llvm/TargetParser/Triple.h> <map>)
