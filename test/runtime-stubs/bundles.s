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

// RUN: %{bundle} -compress %{entry}-gfx90a:xnack+ -input=on.co %{entry}-gfx90a:xnack- -input=off.co
// RUN: head -c 4 bundle | grep CCOB
// RUN: offlink run ./launch bundle | FileCheck %s --check-prefix=RAN -DTAG=3
// RUN: env HSA_XNACK=1 offlink run ./launch bundle | FileCheck %s --check-prefix=RAN -DTAG=2
// RUN: head -c 200 bundle > cut
// RUN: not offlink run ./launch cut 2>&1 | FileCheck %s --check-prefix=DAMAGED
// RUN: not offlink run ./launch %s 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: offlink run: error: the fat binary is damaged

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

#ifdef UNDEFINED
.data
.quad absent
#endif
// RUN: %{assemble} -DTAG=1 -DUNDEFINED -c && ld.lld -shared test.co -o undefined.co
// RUN: not offlink run ./launch undefined.co 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: cannot load a device image: it refers to 'absent', which it does not define
