"""usage: stress.py SEED STEPS WRAPPER_FLAG DRIVER...

Mixes edits, flag changes, reordered inputs, interrupts, limits and concurrent links over one cache.
Each link that ends must give the bytes of a link without the cache, and the limit must always hold.
"""
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

FILES, VERSIONS = 3, 2
FLAGS = [[], ["-O1"], ["-Wl,--offload-opt=-unroll-threshold=0"], ["-Wl,--offlink-plan-seed=3"]]
LIMITS = [40 << 10, 120 << 10, 1 << 30]
SOURCE = """#include "mini-hip.h"
__device__ int helper{next}(int);
__attribute__((noinline)) __device__ int helper{file}(int x) {{ return x * {version} + {file}; }}
__global__ void kernel{file}(int *p) {{
  for (int i = 0; i < 8; ++i) p[i] = helper{next}(p[i + 8]);
}}
__global__ void plain{file}(int *p) {{ *p = {file}; }}
"""


class Builder:
    def __init__(self, choices, offlink, driver):
        self.choices = choices
        self.driver = [*driver, offlink, "-O2", "-shared"]
        self.versions, self.order, self.flags = [0] * FILES, list(range(FILES)), []
        self.limit, self.expected, self.links = LIMITS[-1], {}, 0
        for file in range(FILES):
            for version in range(VERSIONS):
                text = SOURCE.format(file=file, next=(file + 1) % FILES, version=version + 2)
                Path(f"{file}.hip").write_text(text)
                subprocess.run([*driver, "-O1", "-fPIC", "-c", f"{file}.hip", "-o",
                                f"{file}-{version}.o"], check=True)
            shutil.copyfile(f"{file}-0.o", f"{file}.o")

    def start(self, output, *extra):
        objects = [f"{file}.o" for file in self.order]
        command = [*self.driver, *objects, *self.flags, *extra, "-o", output]
        state = repr((self.versions, self.order, self.flags))
        return subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE), state

    def finish(self, started, output):
        process, state = started
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
        self.links += 1
        assert Path(output).read_bytes() == self.expected[state], f"stale bytes for {state}"

    def learn(self):
        if repr((self.versions, self.order, self.flags)) not in self.expected:
            process, state = self.start("cold", "-Wl,--offlink-no-cache")
            errors = process.communicate()[1]
            assert process.returncode == 0, errors
            self.expected[state] = Path("cold").read_bytes()

    def edit(self):
        file = self.choices.randrange(FILES)
        self.versions[file] = (self.versions[file] + 1) % VERSIONS
        shutil.copyfile(f"{file}-{self.versions[file]}.o", f"{file}.o")

    def change_flags(self):
        self.flags = self.choices.choice(FLAGS)

    def reorder(self):
        self.choices.shuffle(self.order)

    def change_limit(self):
        self.limit = self.choices.choice(LIMITS)
        subprocess.run(["offlink", "cache", "limit", str(self.limit)], check=True)

    def interrupt(self):
        self.edit()
        process = self.start("cut")[0]
        time.sleep(self.choices.uniform(0.02, 0.15))
        os.killpg(process.pid, self.choices.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL]))
        process.communicate()

    def edit_during_link(self):
        process = self.start("disturbed")[0]
        time.sleep(self.choices.uniform(0.02, 0.15))
        self.edit()
        process.communicate()

    def link_twice_at_once(self):
        self.learn()
        flags = self.flags
        self.change_flags()
        self.learn()
        first = self.start("first")
        self.flags = flags
        self.finish(self.start("second"), "second")
        self.finish(first, "first")

    def step(self):
        self.choices.choice([self.edit, self.change_flags, self.reorder, self.change_limit,
                             self.interrupt, self.edit_during_link, self.link_twice_at_once])()
        stored = sum(path.stat().st_size for path in Path("cache").glob("*offlink-[ep]*"))
        assert stored <= self.limit, f"{stored} bytes in a cache of {self.limit}"
        self.learn()
        self.finish(self.start("warm"), "warm")


def main():
    seed, steps, offlink, *driver = sys.argv[1:]
    os.environ["TMPDIR"] = os.getcwd()
    builder = Builder(random.Random(int(seed)), offlink, driver)
    for _ in range(int(steps)):
        builder.step()
    print(builder.links, "links matched")


main()
