// Runs the program that its argument names, or else all of them.
#include "mini-hip.h"
#include "signals.h"
#include "unwritten.h"

static bool givesItsAnswers(const Program &program) {
  int values[total], *in, *out, *zeros;
  for (int i = 0; i < total; ++i)
    values[i] = input(i);
  hipMalloc(&in, sizeof values);
  hipMalloc(&out, 2 * sizeof values);
  hipMalloc(&zeros, sizeof values);
  hipMemcpy(in, values, sizeof values);
  hipMemset(zeros, 0, sizeof values);
  program.kernel<<<groups, threads>>>(in, out, zeros);
  hipMemcpy(values, out, program.results * sizeof(int));
  for (int *memory : (int *[]){in, out, zeros})
    hipFree(memory);
  for (int i = 0; i < program.results; ++i)
    if (values[i] != program.answer(i)) {
      printf("%s: result %d is %d, not %d\n", program.name, i, values[i], program.answer(i));
      return false;
    }
  printf("%s: right\n", program.name);
  return true;
}

int main(int argc, char **argv) {
  int failures = 0;
  for (const Program *program = Program::first; program; program = program->next)
    if (argc < 2 || __builtin_strcmp(argv[1], program->name) == 0)
      failures += !givesItsAnswers(*program);
  return failures;
}
