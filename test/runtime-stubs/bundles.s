// The right entry is taken out of plain and compressed bundles, and bad files are refused by name.

#include "kernel.inc"
  show TAG
  s_endpgm

// RUN: %{setup} && %{launcher}
// RUN: %{assemble} -DTAG=1 && mv test.co any.co
// RUN: %{assemble} -DTAG=2 -mcpu=gfx90a:xnack+ && mv test.co on.co
// RUN: %{assemble} -DTAG=3 -mcpu=gfx90a:xnack- && mv test.co off.co
// DEFINE: %{bundle} = clang-offload-bundler -type=o -bundle-align=4096 -output=bundle \
// DEFINE:   -targets=host-x86_64-unknown-linux-gnu -input=/dev/null
// DEFINE: %{entry} = -targets=hipv4-amdgcn-amd-amdhsa-
// RAN: = [[TAG]]
// RAN-NEXT: done

// RUN: %{bundle} %{entry}-gfx906 -input=%s -targets=hip-amdgcn-amd-amdhsa--gfx90a -input=any.co
// RUN: offlink run ./launch bundle | FileCheck %s --check-prefix=RAN -DTAG=1
// RUN: env HSA_XNACK=1 offlink run ./launch bundle | FileCheck %s --check-prefix=RAN -DTAG=1

// RUN: export COMPRESSED_BUNDLE_FORMAT_VERSION=2
// RUN: %{bundle} -compress %{entry}-gfx90a:xnack+ -input=on.co %{entry}-gfx90a:xnack- -input=off.co
// RUN: head -c 4 bundle | grep CCOB
// RUN: offlink run ./launch bundle | FileCheck %s --check-prefix=RAN -DTAG=3
// RUN: env HSA_XNACK=1 offlink run ./launch bundle | FileCheck %s --check-prefix=RAN -DTAG=2
// RUN: head -c 200 bundle > cut
// RUN: not offlink run ./launch cut 2>&1 | FileCheck %s --check-prefix=DAMAGED
// RUN: not offlink run ./launch %s 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: offlink run: error: the fat binary is damaged

// RUN: offlink pack --bundle-version 3 bundle -o newer
// RUN: not offlink run ./launch newer 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: error: the fat binary is compressed in format version 3, which HIP 6.3 cannot read

// RUN: %{bundle} %{entry}-gfx90a:xnack+ -input=on.co %{entry}-gfx906 -input=any.co
// RUN: not offlink run ./launch bundle 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: the fat binary has no code object for gfx90a:sramecc+:xnack- {{.*}}gfx90a:xnack+,{{.*}}gfx906

// RUN: %{bundle} %{entry}-gfx90a -input=on.co
// RUN: not offlink run ./launch bundle 2>&1 | FileCheck %s --check-prefix=MISLABELLED
// MISLABELLED: error: cannot load a device image: it was not built for gfx90a:sramecc+:xnack-

// RUN: head -c 1000 any.co > cut
// RUN: not offlink run ./launch cut 2>&1 | FileCheck %s --check-prefix=UNLOADABLE
// RUN: %{assemble} -DTAG=1 -c
// RUN: not offlink run ./launch test.co 2>&1 | FileCheck %s --check-prefix=UNLOADABLE
// UNLOADABLE: error: cannot load a device image:

// Only a relocation makes an undefined symbol matter, and then a weak one does too.
#ifdef BINDING
BINDING absent
#endif
#ifdef USED
.data
.quad absent
#endif
// DEFINE: %{link} = -DTAG=1 -c && ld.lld -shared test.co -o linked.co
// RUN: for binding in .globl .weak; do \
// RUN:   %{assemble} -DBINDING=$binding %{link} && llvm-nm -D --undefined-only linked.co | grep absent && \
// RUN:   offlink run ./launch linked.co | FileCheck %s --check-prefix=RAN -DTAG=1 && \
// RUN:   %{assemble} -DBINDING=$binding -DUSED %{link} && \
// RUN:   not offlink run ./launch linked.co 2>&1 | FileCheck %s --check-prefix=ABSENT || exit 1; done
// ABSENT: error: cannot load a device image: it refers to 'absent', which it does not define

// A stripped image has no kernels, although its dynamic symbols name them.
// RUN: llvm-strip any.co -o stripped.co && llvm-nm -D stripped.co | grep test.kd
// RUN: not offlink run ./launch stripped.co 2>&1 | grep -x hipErrorNotFound
