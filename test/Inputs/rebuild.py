"""usage: rebuild.py PROGRAM COPY

Copies a program, giving it another build ID.
"""
import re
import shutil
import subprocess
import sys
from pathlib import Path

copy = Path(shutil.copy(*sys.argv[1:]))
notes = subprocess.check_output(["llvm-readelf", "--notes", copy], text=True)
identity = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
copy.write_bytes(copy.read_bytes().replace(identity, identity[::-1]))
