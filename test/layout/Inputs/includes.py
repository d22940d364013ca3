"""Prints each include that points against the design's direction, and fails if there is one.

usage: includes.py SOURCE_FOLDER
"""
import re
import sys
from pathlib import Path

# The top folders that each may use besides itself.
MAY_USE = {
    "common": [],
    "workarounds": ["common", "embedded"],
    "embedded": ["common"],
    "host": ["common", "workarounds", "embedded"],
    "device": ["common", "workarounds"],
    "wrapper": ["common", "workarounds", "host", "device"],
    "plugin": ["common", "workarounds"],
    "runtime-stubs": [],
}
# Within a top folder, a part may use those before it. "*" stands for the remaining files.
ORDER = {
    "common": ["Errors.h", "Interrupts.h", "Files.h", "Files.cpp", "abi", "LlvmRelease.h", "format",
               "Components.h", "ir", "*"],
    "workarounds": ["Outcome.h", "Selection.h", "Table.def", "Table.h", "runtime", "clang", "flang",
                    "openmp-opt", "backend", "*"],
    "host": ["*", "inputs", "targets", "output"],
    "device": ["Request.h", "Result.h", "support", "prepare", "index", "plan", "openmp", "cut",
               "schedule", "compile", "link", "verify", "explain", "replan", "*"],
}


def rank(path):
    order = ORDER[path.parts[0]]
    if path.parts[1] not in order and len(path.parts) > 2:
        sys.exit(f"{path.parent} has no place in the design")
    return order.index(path.parts[1] if path.parts[1] in order else "*")


def is_allowed(user, used):
    if user.parts[0] != used.parts[0]:
        return used.parts[0] in MAY_USE[user.parts[0]]
    return user.parts[0] not in ORDER or rank(used) <= rank(user)


def faults_of(file, root):
    for name in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', file.read_text(), re.MULTILINE):
        found = [path.resolve() for path in (file.parent / name, root / name) if path.is_file()]
        if found and not is_allowed(file.relative_to(root), found[0].relative_to(root)):
            yield f"{file.relative_to(root)} must not include {name}"


def main():
    root = Path(sys.argv[1]).resolve()
    faults = [fault for top in MAY_USE for file in sorted((root / top).rglob("*"))
              if file.suffix in (".c", ".cpp", ".h") for fault in faults_of(file, root)]
    sys.exit("\n".join(faults) or None)


main()
