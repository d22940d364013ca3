// What the compiler calls for C++'s language features, other than `new` and `delete`.
#include "common/abi/LocalStatic.h"
#include "embedded/device/Support.h"

// A message would bring the printing code into every program with an abstract class.
SUPPLIED [[noreturn]] void __cxa_pure_virtual() { __builtin_trap(); }
SUPPLIED [[noreturn]] void __cxa_deleted_virtual() { __builtin_trap(); }

namespace {

/// The compiler's own test reads the first byte.
enum LockState : uint32_t { Untouched = 0, Initialized = 1, Held = 0x100 };

} // namespace

SUPPLIED int __cxa_guard_acquire(uint32_t *lock) {
  while (true) {
    uint32_t seen = Untouched;
    bool won =
        __atomic_compare_exchange_n(lock, &seen, Held, false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
    bool waveWon = ballot(won) != 0;
    if (won || seen == Initialized)
      return won;
    // The winner cannot go on until the other lanes of its wave have returned.
    if (waveWon)
      return offlink::local_static::heldByOwnWave;
    __builtin_amdgcn_s_sleep(8);
  }
}

SUPPLIED void __cxa_guard_release(uint32_t *lock) {
  __atomic_store_n(lock, Initialized, __ATOMIC_RELEASE);
}

SUPPLIED void __cxa_guard_abort(uint32_t *lock) {
  __atomic_store_n(lock, Untouched, __ATOMIC_RELEASE);
}

// An image is unloaded without running these destructors.
SUPPLIED int __cxa_atexit(void (*)(void *), void *, void *) { return 0; }

extern "C" {
[[gnu::weak]] extern const char __dso_handle = 0;

// Each type_info points into one of these. Comparing and naming types calls nothing in them.
#define TYPE_INFO_TABLE(name)                                                                      \
  [[gnu::weak]] extern const uint64_t _ZTVN10__cxxabiv1##name##_type_infoE[3] = {};
TYPE_INFO_TABLE(17__class)
TYPE_INFO_TABLE(20__si_class)
TYPE_INFO_TABLE(21__vmi_class)
TYPE_INFO_TABLE(16__enum)
TYPE_INFO_TABLE(19__pointer)
TYPE_INFO_TABLE(20__function)
}

// As in the host's C library, -finstrument-functions does nothing until the program defines these.
SUPPLIED void __cyg_profile_func_enter(void *, void *) {}
SUPPLIED void __cyg_profile_func_exit(void *, void *) {}
SUPPLIED void __cyg_profile_func_enter_bare() {}
