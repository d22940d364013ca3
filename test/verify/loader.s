// What the loader asks, and the agreement of descriptor and metadata.

// RUN: %{setup} && %{sound}
#include "image.inc"

// RUN: llvm-objcopy --strip-all test.co stripped.co
// RUN: not offlink verify stripped.co | %{says}=STRIPPED
// STRIPPED: unsound: it has no .symtab, where the loader looks for kernels and variables [symbol-table]

// RUN: %{python} %S/Inputs/damage.py abi-version test.co old.co
// RUN: not offlink verify old.co | %{says}=OLD
// OLD: unproven: only HSA code objects of version 3 and later can be checked [format]

// RUN: %{python} %S/Inputs/damage.py processor test.co future.co
// RUN: not offlink verify future.co | %{says}=FUTURE
// FUTURE: unproven: code for the processor 'gfx77z' cannot be decoded [processor]

.weak missing
#ifdef POINTER
.data
object pointer, 8
  .quad POINTER
#endif

// RUN: %{broken} -DPOINTER=missing | %{says}=UNDEFINED
// UNDEFINED: unsound: a relocation refers to the undefined symbol missing, so the loader refuses the image [undefined-symbol]

// RUN: %{sound} -DPOINTER=pointer
// RUN: %{python} %S/Inputs/damage.py relocation test.co relative.co
// RUN: not offlink verify relative.co | %{says}=RELOCATION
// RELOCATION: unsound: the loader cannot apply a relocation of type 4 [relocation]

// RUN: %{broken} -DLISTED_TWICE | %{says}=TWICE
// TWICE: unsound: kernel test: one metadata note lists it twice [kernel-list]
// RUN: %{broken} -DSTATED_NAME=ghost.kd | %{says}=GHOST
// GHOST: unsound: kernel ghost: the metadata lists it, but .symtab has no descriptor for it [kernel-list]
// GHOST: unsound: kernel test: it has a descriptor, but the metadata does not list it [kernel-list]

// RUN: %{broken} -DALIGNMENT= | %{says}=ENTRY
// ENTRY: unsound: kernel test: its code is not aligned to 256 bytes [entry]

// RUN: %{broken} -DSTACK=32 -DSTATED_STACK=16 -DSTATED_LDS=8 | %{says}=METADATA
// METADATA: unsound: kernel test: the LDS size is 8 in its metadata, but 0 in its descriptor [metadata]
// METADATA: unsound: kernel test: the stack size is 16 in its metadata, but 32 in its descriptor [metadata]

kernels
