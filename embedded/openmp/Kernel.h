// What the leader sets up when a kernel starts, or hands to the workers.
#pragma once

#include "embedded/openmp/Task.h"

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): compilers pass no context.
/// LLVM would keep the store to a pointer that nothing reads.
static TEAM_VARIABLE uintptr_t launchAddress;
/// The bytes in use of the leader's stack of globalized variables.
static TEAM_VARIABLE uint32_t teamStackUsed;
/// The function that the workers call next, or a number that OpenMPOpt has put in its place.
static TEAM_VARIABLE Address handedWork;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

INLINED LaunchEnvironment *launchEnvironment() {
  return (LaunchEnvironment *)(__attribute__((address_space(1))) LaunchEnvironment *)launchAddress;
}

/// OpenMPOpt would drop a plain store before it has written the workers' loop, which reads it.
INLINED void handOver(__attribute__((address_space(3))) volatile Address &place, void *value) {
  place = value;
}
