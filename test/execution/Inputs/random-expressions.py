#!/usr/bin/env python3
"""Checks random integer and floating-point expressions in HIP kernels, on the interpreter.

COMMAND builds a program from one HIP file; `offlink` must be on the PATH. The last file that was
built is left in the current folder. Each wrong expression is reduced before it is printed.
"""
import argparse
import dataclasses
import subprocess
import sys
from pathlib import Path

from expression_drawing import GROUPS, LANES, RECORD_BYTES, draw_case
from expression_model import Node, Undefined

CASES_IN_KERNEL, CASES_IN_PROGRAM = 10, 500
HERE = Path(__file__).resolve().parent


class NoAnswer(Exception):
    """The program did not build, or did not run to its end."""


def source_of(cases, in_kernel):
    starts = range(0, len(cases), in_kernel)
    lines = [f"enum {{ GROUPS = {GROUPS}, LANES = {LANES}, RECORD_BYTES = {RECORD_BYTES} }};",
             '#include "expression-harness.h"']
    for start in starts:
        lines += [f"KERNEL(from{start}) {{", "  BEGIN_KERNEL;"]
        lines += [f"  CASE({number}, {tree.type}, {tree.text()})"
                  for number, (tree, _) in enumerate(cases[start:start + in_kernel], start)]
        lines += ["}"]
    kernels = ", ".join(f"from{start}" for start in starts)
    return "\n".join(lines + [f"int main() {{ return runKernels<{len(cases)}>({kernels}); }}\n"])


def record_of(row):
    record = bytearray(b"\x5a" * RECORD_BYTES)
    for node, value in row.items():
        data = node.type.encode(value)
        record[node.detail[1]:node.detail[1] + len(data)] = data
    return record


def execute(command, **streams):
    done = subprocess.run(["timeout", "300", *command], stderr=subprocess.PIPE, **streams)
    if done.returncode:
        raise NoAnswer(done.stderr.decode(errors="replace")[:600])


def run(cases, command, in_kernel):
    """For each case a description of its first wrong result, or None."""
    Path("expressions.hip").write_text(source_of(cases, in_kernel))
    Path("inputs").write_bytes(b"".join(record_of(row) for _, rows in cases for row in rows))
    execute([*command, "-std=c++20", "-w", "-ffp-contract=off", "-fno-strict-aliasing", f"-I{HERE}",
             f"-I{HERE}/../../Inputs", "expressions.hip", "-o", "expressions"])
    with open("inputs", "rb") as inputs, open("outputs", "wb") as outputs:
        execute(["offlink", "run", "./expressions"], stdin=inputs, stdout=outputs)
    with open("outputs", "rb") as outputs:
        return [first_wrong(tree, rows, [outputs.read(RECORD_BYTES) for _ in rows])
                for tree, rows in cases]


def first_wrong(tree, rows, records):
    for row, record in zip(rows, records):
        # As text, the two zeros differ and all NaNs agree.
        got, wanted = repr(tree.type.decode(record)), repr(tree.value(row))
        if got != wanted:
            given = ", ".join(f"{node.text()} = {row[node]}" for node in tree.inputs())
            return f"gives {got} for {wanted}, with {given}"
    return None


def judge(cases, command, in_kernel):
    """Like run(), but finds by halving a case that stops the program."""
    try:
        return run(cases, command, in_kernel)
    except NoAnswer as problem:
        if len(cases) == 1:
            return [f"stops the program: {problem}"]
    half = len(cases) // 2
    first = judge(cases[:half], command, in_kernel)
    return first + judge(cases[half:], command, in_kernel)


def simpler_trees(tree, rows):
    """Trees with one node replaced by an operand, or by an input or a constant of its value. Each
    comes with the rows that it needs."""
    offset = max(node.detail[1] + node.type.size for node in tree.inputs())

    def replaced(within, old, new):
        if within == old:
            return new
        return dataclasses.replace(
            within, operands=tuple(replaced(operand, old, new) for operand in within.operands))

    for node in dict.fromkeys(tree.walk()):
        if not node.operands:
            continue
        if node != tree:
            yield node, rows
        for operand in node.operands:
            if operand.type == node.type:
                yield replaced(tree, node, operand), rows
        if not node.inputs():
            yield replaced(tree, node, Node("constant", node.type, detail=node.value({}))), rows
            continue
        place = -(-offset // node.type.size) * node.type.size
        if place + node.type.size <= RECORD_BYTES:
            uniform = all(source.detail[0] for source in node.inputs())
            new = Node("input", node.type, detail=(uniform, place))
            yield replaced(tree, node, new), [{**row, new: node.value(row)} for row in rows]


def simpler_cases(case):
    cases = {}
    for tree, rows in simpler_trees(*case):
        try:
            for row in rows:
                tree.value(row)
        except Undefined:
            continue
        if inputs := tree.inputs():
            cases[tree] = [{node: row[node] for node in inputs} for row in rows]
    return sorted(cases.items(), key=lambda case: len(list(case[0].walk())))


def reduce(failures, command):
    """Takes and yields pairs of a case and its verdict. All share each round's program."""
    while failures:
        candidates = [simpler_cases(case) for case, _ in failures]
        flat = [case for cases in candidates for case in cases]
        verdicts = iter(judge(flat, command, 1) if flat else [])
        remaining = []
        for failure, cases in zip(failures, candidates):
            wrong = [(case, verdict) for case in cases if (verdict := next(verdicts))]
            if wrong:
                remaining.append(wrong[0])
            else:
                yield failure
        failures = remaining


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=CASES_IN_PROGRAM, help="of expressions")
    parser.add_argument("--no-reduce", action="store_true")
    parser.add_argument("command", metavar="COMMAND", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    wrong = 0
    for start in range(0, options.count, CASES_IN_PROGRAM):
        numbers = range(start, min(start + CASES_IN_PROGRAM, options.count))
        cases = [draw_case(options.seed, number) for number in numbers]
        verdicts = judge(cases, options.command, CASES_IN_KERNEL)
        failures = [(case, verdict) for case, verdict in zip(cases, verdicts) if verdict]
        wrong += len(failures)
        if not options.no_reduce:
            failures = reduce(failures, options.command)
        for (tree, _), verdict in failures:
            print(f"{tree.text()}\n  {verdict}", flush=True)
    print(f"seed {options.seed}: {wrong} of {options.count} expressions are wrong")
    return wrong > 0


if __name__ == "__main__":
    sys.exit(main())
