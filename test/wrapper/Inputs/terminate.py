"""usage: terminate.py COMMAND...

Runs the command under a jobserver with three tokens, and terminates it once it has taken them all.
Prints how many are left afterwards.
"""
import os
import select
import signal
import subprocess
import sys

os.mkfifo("tokens")
pool = os.open("tokens", os.O_RDWR | os.O_NONBLOCK)
os.write(pool, b"+++")
flags = {"MAKEFLAGS": f"-j4 --jobserver-auth=fifo:{os.path.abspath('tokens')}"}
link = subprocess.Popen(sys.argv[1:], env=os.environ | flags, start_new_session=True,
                        stdout=subprocess.PIPE)
while select.select([pool], [], [], 0)[0]:
    assert link.poll() is None, "the link never held all tokens"
os.killpg(link.pid, signal.SIGTERM)
# The pipe ends when the last process of the link does.
link.communicate()
print(len(os.read(pool, 10)), "tokens")
