#!/usr/bin/env python3
"""Runs the jobs of a distributed link on Slurm, over a shared file system.

    clang ... -Wl,--offlink-distributor=offlink-slurm,--offlink-distributor-arg=--partition=debug

The jobs go out in batches of similar cost: as a job array, or as the tasks of an srun step inside
an allocation. Any other option is passed to sbatch or srun; write it as one word.
"""
from __future__ import annotations

import argparse
import heapq
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from types import FrameType

# About a second of compiling, which is what Slurm takes to start a batch.
SMALLEST_BATCH_BYTES = 256 << 10
# Finished batches are noticed through files, so the controller is asked only about lost ones.
FIRST_QUERY_SECONDS, LAST_QUERY_SECONDS = 2, 30
MOST_FAILED_QUERIES = 3


class Failure(Exception):
    pass


@dataclass
class Job:
    command: list[str]
    outputs: list[str]
    cost: int


class Interruption:
    """Notes a signal or the linker's death, to be acted on between two Slurm commands."""

    def __init__(self) -> None:
        self.linker = os.getppid()
        self.signalled = False
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, self.note)

    def note(self, number: int, frame: FrameType | None) -> None:
        self.signalled = True

    def pause(self) -> None:
        if self.signalled or os.getppid() != self.linker:
            raise KeyboardInterrupt
        time.sleep(0.1)


def read_jobs(path: Path) -> list[Job]:
    description = json.loads(path.read_bytes())
    return [Job(description["common"]["args"] + job["args"], job["outputs"],
                sum(map(os.path.getsize, job["inputs"]))) for job in description["jobs"]]


def slurm(*command: str) -> str:
    """A session of its own keeps Ctrl-C from cutting a command off before it names its job."""
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                            errors="replace", start_new_session=True)
    if result.returncode:
        raise Failure(f"{command[0]} failed: {(result.stderr or result.stdout).strip()}")
    return result.stdout


def array_limit() -> int:
    limits = re.findall(r"\b(?:MaxArraySize\s*= |max_array_tasks=)(\d+)",
                        slurm("scontrol", "show", "config"))
    return min(map(int, limits), default=0)


def allocated_cores() -> int:
    """Slurm writes them as "72(x2),36"."""
    groups = re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ.get("SLURM_JOB_CPUS_PER_NODE", "1"))
    return sum(int(cores) * int(nodes or 1) for cores, nodes in groups)


def write_batches(jobs: list[Job], most: int, folder: Path) -> int:
    """Gives each job, the longest first, to the lightest batch. Returns the number of batches."""
    count = max(1, min(most, len(jobs), sum(job.cost for job in jobs) // SMALLEST_BATCH_BYTES))
    commands: list[list[str]] = [[] for _ in range(count)]
    loads = [(0, batch) for batch in range(count)]
    for job in sorted(jobs, key=lambda job: -job.cost):
        load, batch = loads[0]
        heapq.heapreplace(loads, (load + job.cost, batch))
        commands[batch].append(" ".join(map(shlex.quote, job.command)))
    for batch, lines in enumerate(commands):
        log, done = (shlex.quote(str(folder / f"{batch}.{kind}")) for kind in ("log", "done"))
        script = "\n".join([f"exec >{log} 2>&1", *lines, f": >{done}\n"])
        (folder / f"{batch}.sh").write_bytes(os.fsencode(script))
    return count


def launcher(folder: Path, number_variable: str) -> list[str]:
    """The command that runs the batch which the variable names."""
    script = folder / "launch"
    script.write_text(f'#!/bin/sh\nexec sh "$1/${{{number_variable}:-0}}.sh"\n')
    return [str(script), str(folder)]


def count_files(folder: Path, suffix: str) -> int:
    return sum(name.endswith(suffix) for name in os.listdir(folder))


class Progress:
    """Gives up on a queue that starts and finishes nothing for too long, while nothing runs."""

    def __init__(self, folder: Path, patience: float) -> None:
        self.folder, self.patience = folder, patience
        self.done = 0
        self.last_activity = time.monotonic()

    def check(self, running: bool) -> None:
        done = count_files(self.folder, ".done")
        if running or done != self.done:
            self.done, self.last_activity = done, time.monotonic()
        if time.monotonic() - self.last_activity > self.patience:
            raise Failure(f"Slurm started nothing for {self.patience:g} s")


def await_array(number: str, batches: int, progress: Progress, interruption: Interruption) -> None:
    interval, failures = FIRST_QUERY_SECONDS, 0
    next_query = time.monotonic() + interval
    running = False
    while progress.done < batches:
        interruption.pause()
        progress.check(running)
        if time.monotonic() < next_query:
            continue
        try:
            states = slurm("squeue", "--noheader", "--format=%T", "--all", f"--jobs={number}",
                           "--states=PENDING,CONFIGURING,RUNNING,SUSPENDED").split()
            if not states:
                return
            failures, running = 0, "RUNNING" in states
        except Failure:
            failures += 1
            if failures == MOST_FAILED_QUERIES:
                raise
        interval = min(interval + 1, LAST_QUERY_SECONDS)
        next_query = time.monotonic() + interval


def run_as_array(jobs: list[Job], options: argparse.Namespace, progress: Progress,
                 interruption: Interruption) -> None:
    limit = array_limit()
    batches = write_batches(jobs, min(options.batches, limit), progress.folder)
    array = [f"--array=0-{batches - 1}"] if limit else []
    os.environ.pop("SBATCH_WAIT", None)
    submitted = slurm("sbatch", "--job-name=offlink", "--output=/dev/null", "--no-requeue",
                      *options.slurm, "--parsable", "--ntasks=1", *array,
                      *launcher(progress.folder, "SLURM_ARRAY_TASK_ID")).split()[-1]
    number, _, cluster = submitted.partition(";")
    if cluster:
        os.environ["SLURM_CLUSTERS"] = cluster
    try:
        await_array(number, batches, progress, interruption)
    finally:
        if progress.done < batches:
            slurm("scancel", "--quiet", number)


def run_as_step(jobs: list[Job], options: argparse.Namespace, progress: Progress,
                interruption: Interruption) -> None:
    batches = write_batches(jobs, min(options.batches, allocated_cores()), progress.folder)
    # The link may itself be a step that holds the allocation's cores.
    command = ["srun", "--quiet", "--job-name=offlink", "--overlap", "--mpi=none",
               "--cpus-per-task=1", "--kill-on-bad-exit=0", "--wait=0", *options.slurm,
               f"--ntasks={batches}", "sh", *launcher(progress.folder, "SLURM_PROCID")]
    for variable in ("SLURM_NTASKS_PER_NODE", "SLURM_ARRAY_TASK_ID", "SLURM_CPU_BIND"):
        os.environ.pop(variable, None)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True) as step:
        try:
            while step.poll() is None:
                interruption.pause()
                progress.check(running=count_files(progress.folder, ".log") > 0)
        finally:
            step.terminate()


def report(jobs: list[Job], folder: Path) -> None:
    """Batches tend to fail alike, so one log is shown."""
    logs = (log.read_bytes() for log in sorted(folder.glob("*.log")))
    sys.stderr.buffer.write(b"".join(next(filter(None, logs), b"").splitlines(True)[:10]))
    sys.stderr.flush()
    lost = sum(not all(map(os.path.exists, job.outputs)) for job in jobs)
    if lost:
        raise Failure(f"{lost} of {len(jobs)} jobs left no result")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--batches", type=int, default=256, metavar="N",
                        help="use at most N cores (256)")
    parser.add_argument("--queue-timeout", type=float, default=300, metavar="SECONDS",
                        help="give up when nothing has run for this long (300)")
    parser.add_argument("jobs", type=Path, help="a job file in the format of LLVM's DTLTO")
    options, others = parser.parse_known_args(sys.argv[-1:] + sys.argv[1:-1])
    options.slurm = others
    return options


def main() -> int:
    options = parse_options()
    interruption = Interruption()
    run = run_as_step if "SLURM_JOB_ID" in os.environ else run_as_array
    try:
        jobs = read_jobs(options.jobs)
        with tempfile.TemporaryDirectory(prefix="slurm-", dir=options.jobs.parent) as name:
            folder = Path(name).resolve()
            run(jobs, options, Progress(folder, options.queue_timeout), interruption)
            report(jobs, folder)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except (Failure, OSError, ValueError) as problem:
        print(f"offlink-slurm: error: {problem}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
