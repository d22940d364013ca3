"""usage: agrees.py PROGRAM

Checks `offlink inspect` and `offlink extract` against LLVM's tools: the same targets, the same
bytes, and for each kernel the same figures. Prints how many images and kernels it compared.
"""
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

FIELDS = {
    "vgprs": "vgpr_count", "agprs": "agpr_count", "sgprs": "sgpr_count",
    "vgprSpills": "vgpr_spill_count", "sgprSpills": "sgpr_spill_count",
    "scratchBytes": "private_segment_fixed_size", "ldsBytes": "group_segment_fixed_size",
    "argumentBytes": "kernarg_segment_size", "wavefrontSize": "wavefront_size",
    "maxWorkgroupSize": "max_flat_workgroup_size",
}


def run(*command, folder=None):
    return subprocess.check_output(command, text=True, cwd=folder)


def unbundle(section, folder):
    """The bundler reads one bundle; a program has one for each unit that was linked alone."""
    magic = b"__CLANG_OFFLOAD_BUNDLE__"
    bundles = [section] if section.startswith(b"CCOB") else [
        magic + rest for rest in section.split(magic)[1:]]
    for bundle in bundles:
        (folder / "bundle").write_bytes(bundle)
        bundler = ["clang-offload-bundler", "--type=o", f"--input={folder}/bundle"]
        names = [name for name in run(*bundler, "--list").split() if not name.startswith("host-")]
        for name in names:
            run(*bundler, "--unbundle", f"--targets={name}", f"--output={folder}/entry")
            yield name.split("--")[1], (folder / "entry").read_bytes()


def unpackage(section, folder):
    (folder / "binaries").write_bytes(section)
    for target in re.findall(r"^arch +(\S+)", run("llvm-objdump", "--offloading", "binaries",
                                                  folder=folder), re.M):
        run("clang-offload-packager", "binaries", f"--image=file=entry,arch={target}",
            folder=folder)
        yield target, (folder / "entry").read_bytes()


def images_by_llvm(program, folder):
    sections = run("llvm-readelf", "--sections", program).split()
    for name, split in (".hip_fatbin", unbundle), (".llvm.offloading", unpackage):
        if name in sections:
            run("llvm-objcopy", f"--dump-section={name}={folder}/section", program, "/dev/null")
            yield from split((folder / "section").read_bytes(), folder)


def kernels_by_llvm(path):
    notes = run("llvm-readelf", "--notes", path)
    symbols = dict((name, int(size)) for size, name in re.findall(
        r"(\d+) FUNC .* (\S+)$", run("llvm-readelf", "--dyn-syms", path), re.M))
    kernels = {}
    for block in re.split(r"^  - (?=\.)", notes, flags=re.M)[1:]:
        stated = dict(re.findall(r"^(?:    )?\.(\w+): +(\S+)", block, re.M))
        figures = {ours: int(stated.get(theirs, 0)) for ours, theirs in FIELDS.items()}
        kernels[stated["name"]] = {**figures, "codeBytes": symbols[stated["name"]]}
    return kernels


def main(program, folder):
    images = json.loads(run("offlink", "inspect", "--json", program))["images"]
    paths = run("offlink", "extract", program, "-o", folder / "out").splitlines()
    ours = [(image["target"], Path(path).read_bytes()) for image, path in zip(images, paths)]
    assert sorted(ours) == sorted(images_by_llvm(program, folder)), "the images differ"
    for image, path in zip(images, paths):
        assert image["bytes"] == Path(path).stat().st_size
        listed = {kernel["name"]: {key: kernel[key] for key in [*FIELDS, "codeBytes"]}
                  for kernel in image["kernels"]}
        assert listed == kernels_by_llvm(path), (listed, kernels_by_llvm(path))
    print(len(images), "images,", sum(len(image["kernels"]) for image in images), "kernels agree")


with tempfile.TemporaryDirectory() as scratch:
    main(sys.argv[1], Path(scratch))
