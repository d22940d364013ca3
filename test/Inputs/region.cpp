// Defines run_NAME like kernel.hip, with an OpenMP target region.
#define JOIN(a, b) a##b
#define RUN(name) JOIN(run_, name)
#define QUOTE(name) #name
#define TEXT(name) QUOTE(name)

extern "C" int printf(const char *, ...);

extern "C" void RUN(NAME)() {
  int copy = 0, done = 0;
#pragma omp target map(to : copy) map(from : done)
  done = ++copy;
  // A region that fell back to the host has changed the original.
  printf("%s %s\n", TEXT(NAME), done == 1 && copy == 0 ? "ran" : "failed");
}
