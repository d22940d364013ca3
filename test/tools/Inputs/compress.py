"""usage: compress.py VERSION METHOD INPUT OUTPUT

Writes a compressed bundle in a form that the installed bundler may no longer, or not yet, write.
"""
import hashlib
import struct
import subprocess
import sys
import zlib
from pathlib import Path

version, method, raw = int(sys.argv[1]), sys.argv[2], Path(sys.argv[3]).read_bytes()
stream = zlib.compress(raw) if method == "zlib" else subprocess.check_output(
    ["zstd", "--stdout", sys.argv[3]])
sizes = {1: struct.pack("<I", len(raw)),
         2: struct.pack("<II", 24 + len(stream), len(raw)),
         3: struct.pack("<QQ", 32 + len(stream), len(raw))}[version]
header = b"CCOB" + struct.pack("<HH", version, method == "zstd") + sizes
Path(sys.argv[4]).write_bytes(header + hashlib.md5(raw).digest()[:8] + stream)
