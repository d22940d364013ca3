"""Kills clang's compiler while its wrapper works, and fails unless the wrapper ends too.

usage: kill-compiler.py COMMAND...
"""
import os
import signal
import subprocess
import sys
import time
from pathlib import Path


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not (value := condition()):
        if time.monotonic() > deadline:
            sys.exit("timed out")
        time.sleep(0.01)
    return value


def child_of(process, program):
    for child in Path(f"/proc/{process}/task/{process}/children").read_text().split():
        if program in Path(f"/proc/{child}/cmdline").read_text():
            return int(child)
    return None


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[0] == "Z"
    except OSError:
        return True


# Nobody reads this report, so the wrapper never ends by itself.
os.mkfifo("unread")
with subprocess.Popen(sys.argv[1:],
                      env=os.environ | {"OFFLINK_FLAGS": "--offlink-report=unread"}) as driver:
    compiler = wait_for(lambda: child_of(driver.pid, "-cc1"))
    wrapper = wait_for(lambda: child_of(compiler, "clang-linker-wrapper"))
    wait_for(lambda: any(Path("cache").glob("offlink-entry-*")))
    os.kill(compiler, signal.SIGKILL)
    wait_for(lambda: has_ended(wrapper))
