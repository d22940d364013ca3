// What the vector ALU computes, apart from where operands come from and results go.
//
// An operation is written as a function of one lane's values. Its C++ signature gives the types of
// its operands, and one small loop is generated from it. Everything that encodings add (SDWA, DPP,
// packing, modifiers, EXEC) is done around that loop, once, in Vector.cpp.

#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_VECTORTABLE_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_VECTORTABLE_H

#include "runtime-stubs/interpreter/Types.h"
#include "runtime-stubs/interpreter/Wave.h"

#include "llvm/ADT/StringRef.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

namespace offlink::stubs {

/// Lanes are computed in groups, so that the host's vector unit is used and idle groups are not.
constexpr unsigned groupSize = 8;

struct LaneRange {
  unsigned begin, end;

  /// The groups from the first to the last that has a lane in `mask`.
  explicit LaneRange(uint64_t mask)
      : begin(std::countr_zero(mask) / groupSize * groupSize),
        end(maxWaveSize - std::countl_zero(mask) / groupSize * groupSize) {}

  template <class F> [[gnu::always_inline]] void forEach(F visit) const {
    for (size_t group = begin; group < end; group += groupSize)
      for (size_t lane = 0; lane < groupSize; ++lane)
        visit(group + lane);
  }
};

constexpr unsigned maxSources = 3;

struct LaneResults {
  std::array<Row, 2> value;
  /// A comparison's outcome or a carry: all ones or zero. Lanes that were not computed hold
  /// anything.
  Row flag;
};

/// The result of an operation that also writes a lane mask.
template <class T> struct Flagged {
  T value;
  bool flag;
};

template <class T> T loadLane(const Row *rows, size_t lane) {
  if constexpr (std::is_same_v<T, bool>)
    return rows[0][lane];
  else if constexpr (sizeof(T) == 8)
    return fromBits<T>(rows[0][lane] | uint64_t(rows[1][lane]) << 32);
  else
    return fromBits<T>(rows[0][lane]);
}

template <class T> void storeLane(Row *rows, size_t lane, T value) {
  rows[0][lane] = toBits(value);
  if constexpr (sizeof(T) == 8)
    rows[1][lane] = toBits(value) >> 32;
}

/// The value of T that is nearest to `value`; zero for a NaN.
template <class T, class From> T saturate(From value) {
  using Limits = std::numeric_limits<T>;
  if (value >= From(Limits::max()))
    return Limits::max();
  if (value > From(Limits::min()))
    return T(value);
  return value <= From(Limits::min()) ? Limits::min() : 0;
}

struct VectorOperation {
  void (*compute)(const Row *a, const Row *b, const Row *c, LaneResults *out, LaneRange lanes);
  unsigned sourceCount;
  std::array<Type, maxSources> sources;
  /// `Mask` if the flag is all there is.
  Type result;
  bool hasFlag;
};

class VectorTable {
public:
  /// By mnemonic without `v_`. An integer operation's saturating form has ` clamp` after its name.
  static const VectorOperation *find(llvm::StringRef name);

  template <class F> void add(llvm::StringRef stem, llvm::StringRef suffix, F) {
    static constexpr VectorOperation operation = describe(&F::operator());
    insert(stem, suffix, operation);
  }
  template <class F> void add(llvm::StringRef name, F function) { add(name, "", function); }

  /// Gives further names to an operation that has been added.
  void alias(llvm::StringRef existing, std::initializer_list<const char *> names);

private:
  template <class T> struct Output {
    static constexpr Type type = typeOf<T>();
    static constexpr bool hasFlag = type == Type::Mask;
    static void store(LaneResults &results, size_t lane, T value) {
      if constexpr (hasFlag)
        results.flag[lane] = value ? ~0u : 0;
      else
        storeLane(results.value.data(), lane, value);
    }
  };
  template <class T> struct Output<Flagged<T>> {
    static constexpr Type type = typeOf<T>();
    static constexpr bool hasFlag = true;
    static void store(LaneResults &results, size_t lane, Flagged<T> flagged) {
      Output<T>::store(results, lane, flagged.value);
      Output<bool>::store(results, lane, flagged.flag);
    }
  };

  template <class F, class R, class A, class B = void, class C = void>
  static void compute(const Row *first, const Row *second, const Row *third,
                      LaneResults *__restrict out, LaneRange lanes) {
    for (size_t group = lanes.begin; group < lanes.end; group += groupSize)
      for (size_t lane = group; lane != group + groupSize; ++lane) {
        A a = loadLane<A>(first, lane);
        if constexpr (std::is_void_v<B>)
          Output<R>::store(*out, lane, F()(a));
        else if constexpr (std::is_void_v<C>)
          Output<R>::store(*out, lane, F()(a, loadLane<B>(second, lane)));
        else
          Output<R>::store(*out, lane, F()(a, loadLane<B>(second, lane), loadLane<C>(third, lane)));
      }
  }

  template <class F, class R, class... Sources>
  static constexpr VectorOperation describe(R (F::*)(Sources...) const) {
    return {compute<F, R, Sources...>,
            sizeof...(Sources),
            {typeOf<Sources>()...},
            Output<R>::type,
            Output<R>::hasFlag};
  }

  void insert(llvm::StringRef stem, llvm::StringRef suffix, const VectorOperation &operation);

  std::unordered_map<std::string, const VectorOperation *> operations;
};

void addIntegerOperations(VectorTable &table);
void addFloatOperations(VectorTable &table);
void addSmallFloatOperations(VectorTable &table);

} // namespace offlink::stubs

#endif
