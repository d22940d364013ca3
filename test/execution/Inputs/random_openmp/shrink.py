"""Reduces a failing program, by making as many of its choices plain as its failure survives.

A trial is a set of paths to make plain. Many trials share one executable, and small ones go first.
"""
from collections import defaultdict
from dataclasses import replace

from .target import generate

# The characters in one batch of trials.
BATCH_SIZE = 40000


class Shrinker:
    def __init__(self, builder, recipe, symptom):
        self.builder, self.recipe, self.symptom = builder, recipe, symptom

    def source(self, trial=frozenset(), name="p"):
        return generate(replace(self.recipe, plain=self.recipe.plain | trial), name)

    def surviving(self, trials):
        """The trials that still fail in the same way, the smallest first."""
        sources = {f"p{number}": self.source(trial, f"p{number}")
                   for number, trial in enumerate(trials)}
        verdicts = self.builder.judge(sources, self.recipe.is_c)
        return sorted((trial for name, trial in zip(sources, trials)
                       if verdicts[name].symptom == self.symptom),
                      key=lambda trial: self.source(trial).size())

    def exhaust(self, propose, may_combine):
        tried = set()
        while trials := {frozenset(trial) for trial in propose(self.source().choices)
                         if trial} - tried:
            batch, total = [], 0
            for size, _, trial in sorted((self.source(trial).size(), sorted(trial), trial)
                                         for trial in trials):
                if total < BATCH_SIZE:
                    batch.append(trial)
                    total += size
            survivors = self.surviving(batch)
            tried.update(trial for trial in batch if trial not in survivors)
            if may_combine and len(survivors) > 1:
                counts = sorted({min(2**power, len(survivors)) for power in range(1, 7)})
                unions = [frozenset().union(*survivors[:count]) for count in counts]
                survivors = self.surviving(unions) + survivors
            if survivors:
                self.recipe = replace(self.recipe, plain=self.recipe.plain | survivors[0])


def all_but_one_nest(choices):
    """For each statement, all others but those that enclose it."""
    starts = {path: path.removesuffix("present") for path, feature in choices.items()
              if feature == "present"}
    return [{other for other, start in starts.items() if not path.startswith(start)}
            for path in starts]


def by_subject(choices):
    groups = defaultdict(set)
    for path in choices:
        groups[path.rpartition("/")[2]].add(path)
    return groups.values()


def one_by_one(choices):
    return [{path} for path in choices]


def shrink(builder, recipe, symptom):
    shrinker = Shrinker(builder, recipe, symptom)
    shrinker.exhaust(all_but_one_nest, may_combine=False)
    shrinker.exhaust(by_subject, may_combine=True)
    shrinker.exhaust(one_by_one, may_combine=True)
    return shrinker.recipe
