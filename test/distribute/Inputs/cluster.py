"""usage: cluster.py COMMAND...

Runs the command while a Slurm of one node listens on loopback, with a munge of its own.
"""
import contextlib
import getpass
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def free_ports(count):
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0)))
                     for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def configuration(folder):
    controller, node = free_ports(2)
    user, host = getpass.getuser(), socket.gethostname().partition(".")[0]
    return f"""
        ClusterName=test
        SlurmctldHost={host}(127.0.0.1)
        SlurmctldPort={controller}
        SlurmdPort={node}
        SlurmUser={user}
        SlurmdUser={user}
        AuthInfo=socket={folder}/munge
        CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
        StateSaveLocation={folder}
        SlurmdSpoolDir={folder}/spool
        SlurmctldPidFile={folder}/slurmctld.pid
        SlurmdPidFile={folder}/slurmd.pid
        ProctrackType=proctrack/pgid
        TaskPlugin=task/none
        MpiDefault=none
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SchedulerParameters=batch_sched_delay=0,sched_interval=1
        SlurmdParameters=config_overrides
        MaxArraySize=3
        MessageTimeout=3
        JobCompType=jobcomp/filetxt
        JobCompLoc={Path.cwd()}/completed
        NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=2
        PartitionName=main Nodes=node Default=YES
        PartitionName=other Nodes=node
        PartitionName=closed Nodes=node State=DOWN
    """.replace("    ", "")


def wait_until(is_ready, what):
    deadline = time.monotonic() + 60
    while not is_ready():
        if time.monotonic() > deadline:
            sys.exit(f"{what} did not start; see {Path.cwd()}/daemons.log")
        time.sleep(0.1)


def main():
    os.environ["PATH"] += ":/usr/sbin"
    with contextlib.ExitStack() as stack:
        # The path of a socket must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        log = stack.enter_context(open("daemons.log", "w"))

        def start(*command):
            daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
            stack.callback(daemon.terminate)

        (folder / "key").write_bytes(os.urandom(128))
        (folder / "spool").mkdir()
        (folder / "slurm.conf").write_text(configuration(folder))
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
        start("munged", "--foreground", "--force", f"--socket={folder}/munge",
              *(f"--{name}-file={folder}/{name}" for name in ("key", "pid", "seed")))
        wait_until((folder / "munge").exists, "munge")
        start("slurmctld", "-D")
        start("slurmd", "-D", "-N", "node")
        wait_until(lambda: subprocess.run(["sinfo", "--noheader", "--format=%T"],
                                          capture_output=True).stdout == b"idle\n", "Slurm")
        return subprocess.run(sys.argv[1:]).returncode


sys.exit(main())
