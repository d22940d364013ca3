#!/usr/bin/env python3
"""usage: distributor.py [MISHAP] JOB_FILE

A distributor that knows only LLVM's DTLTO format. It runs each job on copies of the declared inputs
alone, and keeps the last job file as jobs.json.
"""
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

*mishap, job_file = sys.argv[1:]
description = json.loads(Path(shutil.copy(job_file, "jobs.json")).read_text())
command = description["common"]["args"]
if mishap == ["other-build"]:
    command = ["./other-wrapper"]
if mishap == ["interrupt"]:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        os.kill(os.getppid(), signal.SIGINT)
        time.sleep(600)
    except KeyboardInterrupt:
        Path("interrupted").touch()
        sys.exit(1)

for job in description["jobs"]:
    copies = {path: f"remote.{index}" for index, path in enumerate(job["inputs"] + job["outputs"])}
    arguments = job["args"]
    for path, copy in copies.items():
        arguments = [argument.replace(path, copy) for argument in arguments]
        if path in job["inputs"]:
            shutil.copy(path, copy)
    if subprocess.run(command + arguments).returncode:
        sys.exit(1)
    for path in job["outputs"]:
        shutil.move(copies[path], path)

results = [Path(job["outputs"][0]) for job in description["jobs"]]
if mishap == ["truncate"]:
    results[0].write_bytes(results[0].read_bytes()[:-1])
if mishap == ["lose"]:
    results[0].unlink()
if mishap == ["swap"] and len(results) > 1:
    shutil.copy(results[1], results[0])
