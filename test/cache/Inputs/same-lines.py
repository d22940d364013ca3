"""Fails unless two code objects give their functions, variables and instructions the same lines.

usage: same-lines.py ONE OTHER
"""
import re
import subprocess
import sys


def dump(path, section):
    return subprocess.check_output(["llvm-dwarfdump", section, path], text=True)


def facts_of(path):
    facts = set()
    for entry in dump(path, "--debug-info").split("\n\n"):
        name = re.search(r'DW_AT_(?:name|abstract_origin)\s.*?"(.*)"', entry)
        for kind, line in re.findall(r"DW_AT_(decl|call)_line\s\((\d+)\)", entry):
            facts.add((kind, name[1].partition(".llvm.")[0] if name else "", int(line)))
    table = dump(path, "--debug-line")
    facts |= {("row", line, column)
              for line, column in re.findall(r"^0x\w{16} +([1-9]\d*) +(\d+)", table, re.MULTILINE)}
    return facts | {("file", *each) for each in re.findall(
        r'name: "(.*)"\n.*\n +md5_checksum: (\w+)', table)}


one, other = map(facts_of, sys.argv[1:])
if one != other or len(one) < 10:
    sys.exit(f"of {len(one)} facts, these differ: {sorted(one ^ other, key=str)}")
