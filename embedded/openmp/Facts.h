// What the link may know about the kernels that a copy of the runtime serves. Each constant has the
// value that is always safe, and device/openmp/RuntimeFacts.cpp replaces those that it can prove.
#pragma once

// They are weak so that the compiler leaves their loads in place.
// NOLINTBEGIN(misc-definitions-in-headers): the runtime is one module.
extern "C" {
/// A parallel region may start inside another.
[[gnu::weak]] extern const int __offlink_may_nest = 1;
/// An SPMD kernel may run a region with fewer threads than its work-group has.
[[gnu::weak]] extern const int __offlink_may_shrink_teams = 1;
/// A thread may need a Task of its own.
[[gnu::weak]] extern const int __offlink_may_keep_tasks = 1;
/// Code outside every parallel region may ask for something that depends on its being there.
[[gnu::weak]] extern const int __offlink_may_ask_outside = 1;
/// The code object version is at least 5.
[[gnu::weak]] extern const int __offlink_has_hidden_sizes = 0;
/// The processor has DPP, which moves values within a row of 16 lanes.
[[gnu::weak]] extern const int __offlink_has_row_moves = 0;
}
// NOLINTEND(misc-definitions-in-headers)
