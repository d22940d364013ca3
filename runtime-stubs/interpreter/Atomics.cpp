#include "runtime-stubs/interpreter/Atomics.h"

#include "runtime-stubs/interpreter/SmallFloats.h"

#include "llvm/ADT/StringSwitch.h"

#include <atomic>
#include <cmath>

using namespace llvm;

namespace offlink::stubs {
namespace {

template <class T, class F> Atomic make(F) {
  return {[](uint64_t old, uint64_t first, uint64_t second) -> uint64_t {
            return toBits<T>(F()(fromBits<T>(old), fromBits<T>(first), fromBits<T>(second)));
          },
          sizeof(T)};
}

template <class T> std::optional<Atomic> findArithmetic(StringRef name) {
  // A NaN loses to a number.
  return StringSwitch<std::optional<Atomic>>(name)
      .Case("min", make<T>([](T old, T a, T) { return a < old || std::isnan(old) ? a : old; }))
      .Case("max", make<T>([](T old, T a, T) { return a > old || std::isnan(old) ? a : old; }))
      .Case("add", make<T>([](T old, T a, T) { return old + a; }))
      .Case("cmpst", make<T>([](T old, T expected, T a) { return old == expected ? a : old; }))
      .Case("cmpswap", make<T>([](T old, T a, T expected) { return old == expected ? a : old; }))
      .Default(std::nullopt);
}

template <class T> std::optional<Atomic> findUnsigned(StringRef name) {
  return StringSwitch<std::optional<Atomic>>(name)
      .Case("sub", make<T>([](T old, T a, T) { return old - a; }))
      .Case("rsub", make<T>([](T old, T a, T) { return a - old; }))
      .Case("inc", make<T>([](T old, T limit, T) { return old >= limit ? 0 : old + 1; }))
      .Case("dec", make<T>([](T old, T limit, T) { return !old || old > limit ? limit : old - 1; }))
      .Case("and", make<T>([](T old, T a, T) { return old & a; }))
      .Case("or", make<T>([](T old, T a, T) { return old | a; }))
      .Case("xor", make<T>([](T old, T a, T) { return old ^ a; }))
      .Case("mskor", make<T>([](T old, T mask, T a) { return (old & ~mask) | a; }))
      .Case("wrap", make<T>([](T old, T a, T b) { return old >= a ? old - a : old + b; }))
      .Case("wrxchg", make<T>([](T, T a, T) { return a; }))
      .Case("csub", make<T>([](T old, T a, T) { return old >= a ? old - a : 0; }))
      .Default(findArithmetic<T>(name));
}

uint32_t addBrainFloats(uint16_t a, uint16_t b) {
  return toBrainFloat(fromBrainFloat(a) + fromBrainFloat(b));
}

template <class T>
uint64_t applyAs(const Atomic &atomic, std::byte *place, uint64_t first, uint64_t second,
                 bool &changed) {
  std::atomic_ref<T> target(*reinterpret_cast<T *>(place));
  T old = target.load(), updated = 0;
  do
    updated = atomic.update(old, first, second);
  while (!target.compare_exchange_weak(old, updated));
  changed |= updated != old;
  return old;
}

} // namespace

std::optional<Atomic> Atomic::forLds(StringRef name, StringRef type) {
  name = StringSwitch<StringRef>(name)
             .Case("cmpstore", "cmpswap")
             .Case("storexchg", "wrxchg")
             .Case("swap", "wrxchg")
             .Default(name);
  // Forms such as `storexchg_2addr` are not modelled.
  if (type.contains('_'))
    return std::nullopt;
  bool wide = type.ends_with("64");
  if (type.starts_with("f"))
    return wide ? findArithmetic<double>(name) : findArithmetic<float>(name);
  if (type.starts_with("i"))
    return wide ? findArithmetic<int64_t>(name) : findArithmetic<int32_t>(name);
  return wide ? findUnsigned<uint64_t>(name) : findUnsigned<uint32_t>(name);
}

std::optional<Atomic> Atomic::packedSum(StringRef type) {
  if (type == "f16")
    return make<HalfPair>([](HalfPair old, HalfPair a, HalfPair) {
      return HalfPair{old.low + a.low, old.high + a.high};
    });
  if (type != "bf16")
    return std::nullopt;
  return make<uint32_t>([](uint32_t old, uint32_t a, uint32_t) {
    return addBrainFloats(old, a) | addBrainFloats(old >> 16, a >> 16) << 16;
  });
}

std::optional<Atomic> Atomic::forGlobal(StringRef name) {
  if (name.consume_front("pk_add_"))
    return packedSum(name);
  auto [operation, suffix] = name.split('_');
  if (!suffix.empty() && suffix != "x2")
    return forLds(operation, suffix);
  bool wide = suffix == "x2";
  if (operation == "smin" || operation == "smax")
    return forLds(operation.drop_front(), wide ? "i64" : "i32");
  operation.consume_front("u");
  return forLds(operation, wide ? "u64" : "u32");
}

uint64_t Atomic::apply(std::byte *place, uint64_t first, uint64_t second, bool &changed) const {
  return (size == 4 ? applyAs<uint32_t> : applyAs<uint64_t>)(*this, place, first, second, changed);
}

} // namespace offlink::stubs
