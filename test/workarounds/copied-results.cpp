// RUN: %{setup} && for level in -O0 -O2; do \
// RUN:   %{omp} $level %{with-config} %s -o program && %{run} ./program | grep -x "1 1 12" || exit 1; done

extern "C" int printf(const char *, ...);

struct Anchored {
  int values[2] = {1, 2};
  Anchored *self = this;
  Anchored() = default;
  Anchored(const Anchored &other) : values{other.values[0], other.values[1]} {}
  Anchored &operator=(const Anchored &) = default;
  ~Anchored() = default;
};

[[gnu::noinline]] Anchored make() { return {}; }

[[gnu::noinline]] Anchored swapped(const Anchored &other) {
  Anchored result;
  result.values[0] = other.values[1];
  result.values[1] = other.values[0];
  return result;
}

int main() {
  int first = 0, second = 0, digits = 0;
#pragma omp target map(first, second, digits)
  {
    Anchored object = make();
    first = object.self == &object;
    const Anchored &bound = make();
    second = bound.self == &bound;
    // An assignment's copy must stay.
    object = swapped(object);
    digits = object.values[0] + 10 * object.values[1];
  }
  printf("%d %d %d\n", first, second, digits);
}
