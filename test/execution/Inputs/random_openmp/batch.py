"""Builds many programs as one executable, and narrows a failure down to its program."""
import re
import shutil
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

COMMON = """\
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#ifdef _OPENMP
#include <omp.h>
#else
#define omp_get_thread_num() 0
#define omp_get_team_num() 0
#define omp_get_num_threads() 1
#endif
#pragma omp declare target
// A sum, the objects alive, the failed expectations, and then a set of bits.
extern unsigned notes[256];
extern int zero;
static inline unsigned fold(unsigned long x) { return x ^ x >> 29; }
static inline unsigned hash(unsigned x) { return x *= 2654435761u, x ^ x >> 15; }
static inline void note(unsigned x) { __atomic_fetch_add(notes, hash(x), __ATOMIC_RELAXED); }
static inline void live(int change) { __atomic_fetch_add(notes + 1, change, __ATOMIC_RELAXED); }
static inline void expect(bool holds) {
  if (!holds) __atomic_fetch_or(notes + 2, 1, __ATOMIC_RELAXED);
}
static inline void mark(unsigned x) {
  __atomic_fetch_or(notes + 3 + hash(x) / 32 % 253, 1u << hash(x) % 32, __ATOMIC_RELAXED);
}
static inline unsigned long address(void *object) {
  void *volatile hidden = object;
  return (unsigned long)hidden;
}
#pragma omp end declare target
"""
MAIN = """\
#pragma omp declare target
unsigned notes[256];
int zero;
#pragma omp end declare target
// Arguments choose the programs to run.
static void run(const char *name, void (*program)(void), int count, char **chosen) {
  bool is_chosen = count == 1;
  while (--count) is_chosen |= !__builtin_strcmp(name, chosen[count]);
  if (!is_chosen) return;
  __builtin_memset(notes, 0, sizeof notes);
#pragma omp target update to(notes)
  printf("%s:", name);
  program();
#pragma omp target update from(notes)
  unsigned marks = 0;
  for (int k = 3; k < 256; ++k) marks = hash(marks) + notes[k];
  printf(" notes %u marks %u alive %d unexpected %u\\n", notes[0], marks, notes[1], notes[2]);
  fflush(stdout);
}
"""
# A process that uses more CPU time than this hangs. A build gets one more for each program.
CPU_SECONDS = 10


@dataclass
class Verdict:
    # One of right, refused, wrong answer, failed run and failed build.
    kind: str
    detail: str = ""

    @property
    def is_wrong(self):
        return self.kind not in ("right", "refused")

    @property
    def symptom(self):
        """What stays the same while a program is reduced: the words without names and numbers."""
        words = [word for word in self.detail.split() if word.strip(":,").isalpha()]
        return self.kind, words[:12]


def execute(command, folder, seconds):
    """Gives the exit status, the output and the errors."""
    limits = ["timeout", "-sKILL", str(10 * seconds), "prlimit", f"--cpu={seconds}:", "--core=0"]
    done = subprocess.run([*limits, *command], cwd=folder, text=True, capture_output=True,
                          errors="replace")
    ending = f"\n{signal.strsignal(-done.returncode)}" if done.returncode < 0 else ""
    return done.returncode, done.stdout, done.stderr + ending


def answers(output):
    return dict(re.findall(r"^(\w+):(.* unexpected \d+)$", output, re.MULTILINE))


def gist(errors):
    lines = errors.strip().splitlines() or ["no message"]
    return next((line for line in lines if re.search("error|ERROR|Running pass", line)), lines[-1])


def mentions(text, name):
    return re.search(rf"{name}(?!\d)", text)


def blame(errors, names):
    """Verdicts for the programs that a failed build names."""
    verdicts = {}
    before, _, dump = errors.partition("Stack dump")
    # An error may go on in lines that start with >>>.
    for error in re.findall(r"^.*\berror: .*(?:\n>>>.*)*", before, re.MULTILINE):
        for name in names:
            if mentions(error, name):
                has_line = re.search(rf"\b{name}/\w+\.\w+:\d", error) and "crashed" not in error
                verdicts.setdefault(name, Verdict("refused" if has_line else "failed build",
                                                  error.splitlines()[0]))
    for line in re.findall(r"^[1-9]\d*\.\t.*", dump, re.MULTILINE):
        for name in names:
            if mentions(line, name):
                verdicts.setdefault(name, Verdict("failed build", f"clang crashes: {line[3:]}"))
    return verdicts


def select(sources, names):
    return {name: source for name, source in sources.items() if name in names}


def write(folder, sources, suffix, is_twin):
    shutil.rmtree(folder, ignore_errors=True)
    for name, source in sources.items():
        (folder / name).mkdir(parents=True)
        for file, path in [("program.h",) * 2, ("main", f"main.{suffix}"),
                           ("other", f"other.{suffix}")]:
            (folder / name / path).write_text(source.text(file, is_twin))
    (folder / "common.h").write_text(COMMON)
    calls = "".join(f'  run("{name}", {name}, argc, argv);\n' for name in sources)
    for file, end in [("main", f"{MAIN}int main(int argc, char **argv) {{\n{calls}}}\n"),
                      ("other", "")]:
        (folder / f"{file}.{suffix}").write_text("".join([
            '#include "common.h"\n',
            *(f'#include "{name}/{file}.{suffix}"\n' for name in sources), end]))


@dataclass
class Builder:
    # The commands that build for the device, run the result, and build the twin.
    driver: list
    runner: list
    twin_driver: list
    folder: Path

    def build(self, driver, folder, sources, is_c, is_twin):
        suffix = "c" if is_c else "cpp"
        write(folder, sources, suffix, is_twin)
        files = (["-xc", "main.c", "-xc", "other.c"] if is_c
                 else ["-fno-exceptions", "main.cpp", "other.cpp"])
        return execute([*driver, "-w", *files, "-o", "program"], folder, CPU_SECONDS + len(sources))

    def expected(self, sources, is_c):
        folder = self.folder / "twin"
        status, output, errors = self.build(self.twin_driver, folder, sources, is_c, True)
        if not status:
            status, output, errors = execute(["./program"], folder, CPU_SECONDS)
        if status:
            raise RuntimeError(f"the serial twin in {folder} fails:\n{errors}")
        return answers(output)

    def judge(self, sources, is_c):
        """Gives a verdict for each name in `sources`."""
        return self.narrow(sources, is_c, self.expected(sources, is_c))

    def narrow(self, sources, is_c, expected):
        if not sources:
            return {}
        status, _, errors = self.build(self.driver, self.folder / "device", sources, is_c, False)
        if not status:
            return self.run(list(sources), expected)
        verdicts = blame(errors, sources)
        if verdicts:
            return verdicts | self.narrow(select(sources, sources.keys() - verdicts.keys()), is_c,
                                          expected)
        names = list(sources)
        if len(names) > 1:
            for half in names[:len(names) // 2], names[len(names) // 2:]:
                verdicts |= self.narrow(select(sources, half), is_c, expected)
        if all(verdict.kind != "failed build" for verdict in verdicts.values()):
            company = f"only beside {', '.join(names[1:])}: " * (len(names) > 1)
            verdicts[names[0]] = Verdict("failed build", company + gist(errors))
        return verdicts

    def run(self, names, expected):
        verdicts = {}
        while names:
            status, output, errors = execute([*self.runner, "./program", *names],
                                             self.folder / "device", CPU_SECONDS)
            for name, answer in answers(output).items():
                verdicts[name] = Verdict("right") if answer == expected[name] else Verdict(
                    "wrong answer", f"expected{expected[name]}, got{answer}")
            unfinished = [name for name in names if name not in verdicts]
            if status or unfinished:
                # The sanitizer goes on after a finding, and names the kernel.
                named = [name for name in names if mentions(errors, name)]
                for name in unfinished[:1] + named or names[-1:]:
                    verdicts[name] = Verdict("failed run", gist(errors))
            names = [name for name in names if name not in verdicts]
        return verdicts
