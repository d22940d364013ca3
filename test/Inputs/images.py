"""Lists the device images of a linked file, and writes each beside it as FILE.KIND.ARCH.

Prints one line an image: its kind, its architecture and the symbols that it exports. It reads the
formats on its own, so that it can judge what offlink wrote.
"""
import struct
import subprocess
import sys
from pathlib import Path

BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
OFFLOAD_BINARY = b"\x10\xff\x10\xad"


def text_at(data, offset):
    return data[offset:data.index(b"\0", offset)].decode()


def sections(data):
    table, = struct.unpack_from("<Q", data, 40)
    count, names = struct.unpack_from("<HH", data, 60)
    headers = [struct.unpack_from("<IIQQQQ", data, table + 64 * i) for i in range(count)]
    for name, _, _, _, offset, size in headers:
        yield text_at(data, headers[names][4] + name), data[offset:offset + size]


def bundle_images(data):
    start = data.find(BUNDLE)
    while start >= 0:
        position, end = start + 32, start
        for _ in range(struct.unpack_from("<Q", data, start + 24)[0]):
            offset, size, length = struct.unpack_from("<QQQ", data, position)
            target = data[position + 24:position + 24 + length].decode()
            position += 24 + length
            end = max(end, start + offset + size)
            if size:
                yield "hip", target.split("--")[1], data[start + offset:start + offset + size]
        start = data.find(BUNDLE, end)


def openmp_images(data):
    while data.startswith(OFFLOAD_BINARY):
        size, entry = struct.unpack_from("<QQ", data, 8)
        strings, count, offset, length = struct.unpack_from("<QQQQ", data, entry + 8)
        # From version 2 on, a pair also states its value's size.
        step = 16 if data[4] == 1 else 24
        pairs = [struct.unpack_from("<QQ", data, strings + step * i) for i in range(count)]
        values = {text_at(data, key): text_at(data, value) for key, value in pairs}
        yield "openmp", values["arch"] or values["triple"], data[offset:offset + length]
        data = data[size:].lstrip(b"\0")


def images(data):
    if data.startswith(BUNDLE):
        yield from bundle_images(data)
        return
    for name, contents in sections(data):
        if name == ".hip_fatbin":
            yield from bundle_images(contents)
        elif name.startswith(".llvm.offloading"):
            yield from openmp_images(contents)


def main():
    for kind, arch, image in images(Path(sys.argv[1]).read_bytes()):
        path = Path(f"{sys.argv[1]}.{kind}.{arch}")
        path.write_bytes(image)
        symbols = subprocess.check_output(
            ["llvm-nm", "--extern-only", "--defined-only", "--format=just-symbols", path],
            text=True).split()
        print(kind, f"{arch}:", *(name for name in symbols if not name.endswith(".kd")
                                  and not name.startswith("__hip_cuid")))


if __name__ == "__main__":
    main()
