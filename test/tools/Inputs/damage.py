"""usage: damage.py ROUNDS FILE...

Cuts each file short and overwrites parts of it. The tools must then succeed, or fail with a message
that names the file and leave no output.
"""
import random
import subprocess
import sys
from pathlib import Path

chance = random.Random(1)
damaged, output = Path("damaged"), Path("output")
refused = 0
for path in sys.argv[2:]:
    original = Path(path).read_bytes()
    # Most of a bundle is padding.
    places = [at for at in range(len(original)) if any(original[at:at + 8])]
    for number in range(int(sys.argv[1])):
        at = chance.choice(places[:200] if number % 2 else places)
        junk = chance.choice([b"\xff" * 8, b"\0" * 4, chance.randbytes(1)])
        rest = junk + original[at + len(junk):] if number % 5 else b""
        damaged.write_bytes(original[:at] + rest)
        for command in ["inspect", "--json"], ["prune", "--keep=gfx90a", "-o", output]:
            output.unlink(missing_ok=True)
            result = subprocess.run(["offlink", *command, damaged], capture_output=True, timeout=60)
            is_clean = result.returncode == 1 and b"error: 'damaged" in result.stderr
            assert result.returncode == 0 or is_clean and not output.exists(), (number, result)
            refused += is_clean
assert refused > 0 and not list(Path().glob("output.*"))
