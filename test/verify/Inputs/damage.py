"""Writes a copy of a code object with one fault, or many copies with random ones.

usage: damage.py abi-version|processor|relocation INPUT OUTPUT
       damage.py random INPUT FOLDER COUNT
"""
import random
import struct
import sys
from pathlib import Path

SHT_RELA, R_AMDGPU_REL32 = 4, 4


def sections(image):
    """Yields each section's type, offset and size."""
    table, = struct.unpack_from("<Q", image, 0x28)
    count, = struct.unpack_from("<H", image, 0x3c)
    for index in range(count):
        yield struct.unpack_from("<4xI16xQQ", image, table + 64 * index)


def damage_randomly(image, generator):
    regions = [(offset, size) for _, offset, size in sections(image) if size]
    regions += [(0, 64), (len(image) - 1024, 1024)]
    offset, size = generator.choice(regions)
    for _ in range(generator.choice([1, 4, 64])):
        place = min(offset + generator.randrange(size), len(image) - 1)
        image[place] = generator.choice([0, 0xff, generator.randrange(256)])
    return image[:generator.randrange(len(image))] if generator.random() < 0.05 else image


def main():
    fault, image, output = sys.argv[1], bytearray(Path(sys.argv[2]).read_bytes()), Path(sys.argv[3])
    if fault == "random":
        output.mkdir(exist_ok=True)
        for seed in range(int(sys.argv[4])):
            (output / f"{seed}.co").write_bytes(damage_randomly(image.copy(), random.Random(seed)))
        return
    if fault == "abi-version":
        image[8] = 0
    elif fault == "processor":
        image = image.replace(b"gfx90a", b"gfx77z")
    else:
        offset = next(offset for kind, offset, _ in sections(image) if kind == SHT_RELA)
        image[offset + 8] = R_AMDGPU_REL32
    output.write_bytes(image)


main()
