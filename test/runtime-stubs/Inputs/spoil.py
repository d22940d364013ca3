"""usage: spoil.py PROGRAM OUTPUT KERNEL FIELD

Copies a program, making its gfx90a image wrong about the kernel whose name contains KERNEL.
FIELD is `name`, `vgprs`, `lds` or `scratch`.
"""
import re
import shutil
import struct
import subprocess
import sys

program, output, kernel, field = sys.argv[1:]
data = bytearray(open(program, "rb").read())
start = re.search(rb"\x7fELF.{14}\xe0\x00", data, re.S).start()
(headers,) = struct.unpack_from("<Q", data, start + 40)
image = data[start:start + headers]
symbols = subprocess.run(["llvm-nm", "-"], input=data[start:], capture_output=True, check=True)
address, name = re.search(rf"(\w+) [RV] (\S*{kernel}\S*)\.kd", symbols.stdout.decode()).groups()

# The segment that holds the descriptors starts the file, so their addresses are their offsets.
descriptor = int(address, 16)
if field == "name":
    image = image.replace(name.encode(), name.swapcase().encode())
elif field == "vgprs":
    image[descriptor + 44] = 0
else:
    struct.pack_into("<I", image, descriptor + (4 if field == "scratch" else 0), 16)

data[start:start + headers] = image
shutil.copy(program, output)
open(output, "wb").write(data)
