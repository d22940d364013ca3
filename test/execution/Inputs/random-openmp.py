#!/usr/bin/env python3
"""Draws valid OpenMP programs without races, and compares each with its serial twin.

A program is one target region with its own functions and types; every fourth is in C. The exit
status is 1 if any gives a wrong answer, crashes, hangs, or fails to build without an error at one
of its lines. Such a program is left in FOLDER/SEED. random_openmp/model.py has the idea.
"""
import argparse
import re
import shlex
import sys
from collections import Counter
from pathlib import Path

from random_openmp.batch import Builder, write
from random_openmp.choices import Recipe
from random_openmp.shrink import shrink
from random_openmp.target import generate


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("count", type=int)
    parser.add_argument("driver", nargs="+", help="after --, the clang++ command with its flags")
    parser.add_argument("--runner", default="offlink run", help="what runs a program")
    parser.add_argument("--twin", help="the command that builds the twin; by default that clang++")
    parser.add_argument("--batch", type=int, default=25, help="programs in one executable")
    parser.add_argument("--without", metavar="PATTERN",
                        help="leaves out the features that match, such as 'scan|storage:vla'")
    parser.add_argument("--features", action="store_true", help="only counts the features drawn")
    parser.add_argument("--reduce", metavar="PATTERN",
                        help="reduces the wrong programs whose report matches, such as 'answer'")
    return parser.parse_args()


def keep(builder, recipe, verdict, should_reduce):
    """Writes a wrong program on its own, and its twin."""
    name, folder = f"p{recipe.seed}", builder.folder / str(recipe.seed)
    if should_reduce:
        recipe = shrink(builder, recipe, verdict.symptom)
        source = generate(recipe, name)
        verdict = builder.judge({name: source}, recipe.is_c)[name]
        print(f"  reduced to {'; '.join(sorted(set(source.choices.values())))}\n"
              f"  {verdict.kind}: {verdict.detail}", flush=True)
    for path, is_twin in (folder, False), (folder / "twin", True):
        write(path, {name: generate(recipe, name)}, "c" if recipe.is_c else "cpp", is_twin)


def main():
    options = parse_arguments()
    recipes = [Recipe(seed, options.without)
               for seed in range(options.first, options.first + options.count)]
    if options.features:
        features = Counter(feature for recipe in recipes
                           for feature in set(generate(recipe, "p").choices.values()))
        print("\n".join(f"{count:6} {feature}" for feature, count in sorted(features.items())))
        return 0
    builder = Builder(options.driver, shlex.split(options.runner),
                      shlex.split(options.twin or options.driver[0]), options.folder.resolve())
    counts = Counter()
    for is_c in False, True:
        alike = [recipe for recipe in recipes if recipe.is_c == is_c]
        for start in range(0, len(alike), options.batch):
            batch = {f"p{recipe.seed}": recipe for recipe in alike[start:start + options.batch]}
            verdicts = builder.judge({name: generate(batch[name], name) for name in batch}, is_c)
            for name, recipe in batch.items():
                verdict = verdicts[name]
                counts["wrong" if verdict.is_wrong else verdict.kind] += 1
                if verdict.kind != "right":
                    print(f"seed {recipe.seed}: {verdict.kind}: {verdict.detail}", flush=True)
                if verdict.is_wrong:
                    keep(builder, recipe, verdict, options.reduce and re.search(
                        options.reduce, f"{verdict.kind}: {verdict.detail}"))
    print(f"right {counts['right']}, refused {counts['refused']}, wrong {counts['wrong']}")
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
