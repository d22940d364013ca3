"""usage: terminal.py LINK_COMMAND...

Runs a link on a terminal until it shows progress, then types Ctrl-C. Prints what the link showed.
"""
import os
import pty
import select
import sys

child, terminal = pty.fork()
if child == 0:
    os.execvp(sys.argv[1], sys.argv[1:])
shown = b""
while b"linking device code" not in shown:
    assert select.select([terminal], [], [], 120)[0], f"no progress was shown: {shown}"
    shown += os.read(terminal, 4096)
assert os.listdir(os.environ["TMPDIR"]), "the link has no temporary file to remove"
os.write(terminal, b"\x03")
try:
    # The terminal closes when the last process of the link has ended.
    while os.read(terminal, 4096):
        pass
except OSError:
    pass
assert os.waitpid(child, 0)[1] != 0, "the interrupted link succeeded"
print(shown.decode())
