"""Random choices that do not disturb each other.

A choice is a hash of the seed and of its own path in the program's tree, not the next number of a
stream. So one can be made plain, or a feature left out, and the rest of the program stays as it is.
"""
import hashlib
import math
import re
from dataclasses import dataclass, field


@dataclass
class Recipe:
    """All that decides a program."""
    seed: int
    # A pattern for the features to leave out.
    without: str | None = None
    # The paths of choices that take their first option, which is the plainest.
    plain: frozenset = frozenset()

    @property
    def is_c(self):
        return self.seed % 4 == 0


@dataclass
class Draw:
    recipe: Recipe
    path: str = ""
    # The feature that each path chose, where that is not the plainest.
    taken: dict = field(default_factory=dict)

    def at(self, label):
        return Draw(self.recipe, f"{self.path}/{label}", self.taken)

    def fraction(self, label):
        digest = hashlib.md5(f"{self.recipe.seed}{self.path}/{label}".encode()).digest()
        return (int.from_bytes(digest[:6], "big") + 1) / (2**48 + 1)

    def number(self, label, limit):
        return int(self.fraction(label) * limit)

    def allows(self, feature):
        return not (self.recipe.without and re.search(self.recipe.without, feature))

    def maybe(self, feature, chance):
        path = f"{self.path}/{feature}"
        if path in self.recipe.plain or not self.allows(feature) or self.fraction(feature) > chance:
            return False
        self.taken[path] = feature
        return True

    def pick(self, subject, options):
        """Takes a list, or a dictionary of weights. The features are named SUBJECT:OPTION."""
        weights = options if isinstance(options, dict) else dict.fromkeys(options, 1)
        possible = [option for option, weight in weights.items() if weight]
        allowed = [option for option in possible if self.allows(f"{subject}:{option}")] or possible
        path = f"{self.path}/{subject}"
        if path in self.recipe.plain:
            return allowed[0]
        # Each option runs its own race, so the winner stays when another option comes or goes.
        winner = min(allowed, key=lambda option:
                     -math.log(self.fraction(f"{subject}:{option}")) / weights[option])
        if winner != allowed[0]:
            self.taken[path] = f"{subject}:{winner}"
        return winner

    def among(self, label, variables):
        return min(variables, key=lambda variable: self.fraction(f"{label}:{variable.key}"))
