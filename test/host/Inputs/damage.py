"""usage: damage.py SEED COUNT FILE LINK_COMMAND...

Links with randomly damaged copies of FILE, which the command names as "damaged". A link may
survive; otherwise it fails without a crash, and leaves no output and no temporary file.
"""
import os
import random
import subprocess
import sys
from pathlib import Path

seed, count, original, *command = sys.argv[1:]
rng = random.Random(int(seed))
data = Path(original).read_bytes()
# Damage does most where a format begins, and in the section headers at the end.
magics = (b"\x7fELF", b"\x10\xff\x10\xad", b"BC\xc0\xde", b"__CLANG_OFFLOAD_BUNDLE__", b"!<arch>")
spots = [data.find(magic) for magic in magics if magic in data] + [len(data) - 200]
temporary = Path("tmp")
temporary.mkdir(exist_ok=True)
named = 0
for _ in range(int(count)):
    damaged = bytearray(data)
    start = min(rng.choice(spots) + rng.randrange(4, 160), len(data) - 8)
    if rng.random() < 0.2:
        del damaged[start:]
    else:
        damaged[start:start + 8] = rng.choice([b"\xff" * 8, bytes(8), rng.randbytes(8)])
    Path("damaged").write_bytes(damaged)
    Path("out").unlink(missing_ok=True)
    result = subprocess.run([*command, "-o", "out"], capture_output=True, timeout=60,
                            env=os.environ | {"TMPDIR": str(temporary)})
    said = result.stderr.decode(errors="replace")
    assert result.returncode in (0, 1) and "offlink crashed" not in said, (start, said)
    assert Path("out").exists() == (result.returncode == 0), (start, said)
    assert not any(temporary.iterdir()), (start, said)
    named += any("offlink: error" in line and "damaged" in line for line in said.splitlines())
assert named >= int(count) // 4, f"only {named} errors named the file"
