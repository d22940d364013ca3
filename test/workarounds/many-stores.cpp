// The trace counts the Attributor's steps. It must decide most of what is dead at first sight.
// LLVM 23 takes more steps; without the workaround, both it and 19 take over two for each.

// RUN: %{setup} && %{omp} -O2 %{with-config} -c %s -o unrolled.o
// RUN: %{omp} -O2 %{with-config} unrolled.o -o program \
// RUN:   -Wl,--wrapper-time-trace=trace.json,--wrapper-time-trace-granularity=0
// RUN: jq -e --argjson most %if llvm-23 %{ 1.9 %} %else %{ 1.5 %} \
// RUN:   '[.traceEvents[] | select(.args.detail // "" | startswith("AAIsDead")) | .name] | \
// RUN:   (indices("updateAA") | length) < $most * (indices("initialize") | length)' trace.json
// RUN: %{run} ./program | FileCheck %s
// CHECK: equal

extern "C" int puts(const char *);

unsigned mix(unsigned depth, unsigned x) {
  constexpr unsigned count = 50;
  unsigned values[count];
#pragma unroll
  for (unsigned i = 0; i < count; ++i)
    values[i] = x = x * 69069 + i;
#pragma unroll
  for (unsigned i = 6 * count; i-- > 0;)
    x = values[i % count] = (values[i % count] ^ x >> 3) + x * 5;
  return depth == 0 ? x : mix(depth - 1, x) / 3;
}

int main(int count, char **) {
  unsigned result = 0;
#pragma omp target parallel num_threads(1) map(result)
  result = mix(count, count);
  puts(result == mix(count, count) ? "equal" : "different");
}
