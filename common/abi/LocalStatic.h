// What the support library's locks of local statics agree on with the code that calls them. The
// library includes this too, so it uses nothing of LLVM's.
#pragma once

namespace offlink::local_static {

constexpr const char *acquire = "__cxa_guard_acquire", *release = "__cxa_guard_release";

/// A third answer of `acquire`: ask again once the other lanes of this wave have had their turn.
constexpr int heldByOwnWave = -2;

} // namespace offlink::local_static
