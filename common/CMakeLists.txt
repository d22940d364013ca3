# The part that the plugins share. They take LLVM's code from clang, and bind it lazily.
add_library(offlink-ir STATIC
  Components.cpp
  LlvmFlags.cpp
  abi/KernelName.cpp
  abi/OpenMP.cpp
  abi/Processor.cpp
  ir/Accesses.cpp
  ir/Calls.cpp
  ir/Captures.cpp
  ir/Globalized.cpp
  ir/OpenMPCalls.cpp
  ir/RuntimeMark.cpp)
target_link_libraries(offlink-ir PUBLIC offlink-llvm-headers)
target_compile_options(offlink-ir PUBLIC -fplt)
set_target_properties(offlink-ir PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_precompile_headers(offlink-ir PRIVATE
  <llvm/Analysis/ValueTracking.h> <llvm/IR/IRBuilder.h> <llvm/IR/InstIterator.h>
  <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/Target/TargetMachine.h>)

add_library(offlink-common STATIC
  CommandLine.cpp
  Driver.cpp
  FileLedger.cpp
  Files.cpp
  Interrupts.cpp
  abi/Maths.cpp
  abi/Occupancy.cpp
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
  format/Symbols.cpp)
target_link_libraries(offlink-common PUBLIC offlink-ir offlink-llvm)
target_precompile_headers(offlink-common PRIVATE
  <llvm/ADT/StringExtras.h> <llvm/IR/Module.h> <llvm/Object/ELF.h> <llvm/TargetParser/Triple.h> <map>)
