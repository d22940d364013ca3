"""The loops of loop directives."""
import re

from . import data
from .model import Right, braced, pragma
from .statements import MOST_WORK, block

TRIPS = {2: 1, 0: 0.2, 1: 0.3, 3: 1, 9: 2, 66: 3, 140: 1}


class Nest:
    """The headers of one or two loops, and the number of the current iteration."""

    def __init__(self, scope, draw, may_collapse):
        room = MOST_WORK // scope.work
        self.trips = draw.pick("trips", {count: weight for count, weight in TRIPS.items()
                                         if count <= max(room, 2)})
        self.headers, self.counters = [], []
        self.at = scope.program.local_name("at")
        rows = next((rows for rows in (3, 2) if self.trips % rows == 0), 1)
        if may_collapse and self.trips and draw.maybe("collapse", 0.2):
            row, columns = self.add(scope, draw.at("rows"), rows), self.trips // rows
            self.number = f"{row} * {columns} + {self.add(scope, draw, columns)}"
        else:
            self.number = self.add(scope, draw, self.trips)

    def add(self, scope, draw, trips):
        name = scope.program.local_name("i")
        kind = draw.pick("counter type", {"int": 4, "unsigned": 1, "long": 1, "unsigned long": 1})
        self.step = step = draw.pick("step", {1: 5, 3: 1, -1: 1, -2: 1})
        first = 0 if step == 1 else 400
        end = data.opaque(draw, first + trips * step)
        test, change = ("<", "+=") if step > 0 else (">", "-=")
        self.headers.append(
            f"for ({kind} {name} = {first}; {name} {test} {end}; {name} {change} {abs(step)})")
        self.counters.append(name)
        return name if step == 1 else f"((int){name} - {first}) / {step}"

    def start(self):
        return f"unsigned {self.at} = {self.number};"


def loop_clauses(words, draw, nest):
    clauses = ["collapse(2)"] * (len(nest.headers) == 2)
    if "for" in words and "scan" not in words and draw.maybe("schedule", 0.5):
        kinds = ["static", "static, 1", "static, 5", "dynamic", "dynamic, 4", "guided", "auto",
                 "runtime", "monotonic: dynamic, 2", "simd: static, 3"]
        clauses.append(f"schedule({draw.pick('schedule kind', kinds)})")
    if "distribute" in words and draw.maybe("dist_schedule", 0.3):
        clauses.append(f"dist_schedule({draw.pick('chunk', ['static', 'static, 1', 'static, 7'])})")
    if "simd" in words:
        clauses.append(draw.pick("simd", {"": 4, "simdlen(4)": 1, "safelen(2)": 1}))
    if "taskloop" in words:
        clauses.append(draw.pick("tasks", ["", "grainsize(2)", "num_tasks(3)"]))
    return clauses


def checking_owner(body, words, clauses, nest):
    """A static schedule with a chunk size says which thread gets each iteration."""
    chunk = re.search(r"schedule\(static, (\d+)\)", " ".join(clauses))
    if not chunk or words & {"distribute", "simd"}:
        return body
    owner = f"({nest.number}) / {chunk[1]} % omp_get_num_threads()"
    return braced([f"expect({owner} == omp_get_thread_num());", *body])


def iteration(sharing, scope, draw, nest):
    """The loop's body. It adds the clauses of the roles that only loops have."""
    ending = []
    for variable, own in sharing.special["element"]:
        element = variable.but(text=f"{variable.text}[{nest.at}]", count=0, form="expression",
                               right=Right.OWN, repeats=scope.repeats)
        if nest.trips <= variable.count:
            scope = scope.adding(element)
        else:
            ending += [f"if ({nest.at} < {variable.count})",
                       *data.assign(scope, own, element, data.value(scope, own))]
    for variable, own in sharing.special["conditional"]:
        sharing.clauses.append(f"lastprivate(conditional : {variable.text})")
        ending.append(f"if ({nest.at} % 41 == {own.number('when', min(nest.trips, 41))}) "
                      f"{variable.text} = {variable.scalar.store.format(data.value(scope, own))};")
    for variable, own in sharing.special["linear"]:
        step = own.pick("linear step", [1, 3, -2])
        sharing.clauses.append(f"linear({variable.text} : {step})")
        scope = scope.adding(variable.but(right=Right.READ))
        ending.append(f"{variable.text} += {step};")
    lines = block(scope, draw)
    if sharing.has("ordered"):
        lines += ordered(sharing, scope, draw.at("ordered"), nest)
    return braced([nest.start(), *sharing.opening, *lines, *ending, *sharing.closing()])


def ordered(sharing, scope, draw, nest):
    in_turn = [variable.but(right=Right.OWN) for variable, _ in sharing.special["ordered"]]
    inner = scope.adding(*in_turn).but(is_exclusive=True, depth=scope.depth + 2)
    lines = braced(block(inner, draw))
    if len(nest.counters) > 1 or sharing.special["linear"] or not draw.maybe("doacross", 0.3):
        sharing.clauses.append("ordered")
        return [pragma("ordered"), *lines]
    sharing.clauses.append("ordered(1)")
    earlier = f"{nest.counters[0]} {'-' if nest.step > 0 else '+'} {abs(nest.step)}"
    return [pragma(f"ordered depend(sink : {earlier})"), *lines, pragma("ordered depend(source)")]


def scan(sharing, scope, draw, nest, variable):
    operator = draw.pick("scan operator", variable.scalar.operators)
    kind = draw.pick("scan", ["inclusive", "exclusive"])
    sharing.clauses.append(f"reduction(inscan, {operator} : {variable.text})")
    total = variable.but(right=Right.REDUCE, operator=operator)
    adding = braced([nest.start(), *data.accumulate(scope, draw.at("input"), total)])
    using = iteration(sharing, scope.adding(variable.but(right=Right.READ)), draw, nest)
    using[2:2] = data.note(scope, draw, f"{variable.scalar.load.format(variable.text)} * {nest.at}")
    first, second = (adding, using) if kind == "inclusive" else (using, adding)
    return braced([*first, pragma(f"scan {kind}({variable.text})"), *second])
