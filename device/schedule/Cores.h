// How many cores this process may keep busy.
#pragma once

namespace offlink::device {

/// What both CPU affinity and the cgroup's quota allow.
unsigned availableCores();

} // namespace offlink::device
