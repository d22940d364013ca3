// What each of offlink's programs does first.
#pragma once

namespace offlink::wrapper {

/// Keeps a closed standard stream from being taken for a file, and turns the fault that follows the
/// truncation of a mapped input into an error.
void prepareProcess();

/// Without this, a compiler that is killed would leave its wrapper and workers running.
void endWithClang();

} // namespace offlink::wrapper
