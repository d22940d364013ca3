"""Blocks, and the statements that are not OpenMP's."""
from . import data
from .model import DEVICE, Right, braced

MOST_WORK = 500
# By depth, the chances of a block's first, second and third statement.
CHANCES = [(1, 0.5, 0.15), (0.95, 0.3, 0.05), (0.7, 0.15, 0), (0.5, 0.05, 0), (0.3, 0, 0)]


def updates(scope, draw, chance):
    return [line for variable in scope.variables if draw.at(variable.key).maybe("update", chance)
            for line in data.update(scope, draw.at(variable.key), variable)]


def statement(scope, draw):
    weights = {maker: weight for permitted in scope.program.statements
               for maker, weight in permitted(scope).items()}
    makers = {maker.__name__: maker for maker in weights}
    name = draw.pick("statement", {name: weights[maker] for name, maker in makers.items()})
    return makers[name](scope, draw)


def block(scope, draw):
    """The lines of a body, without its braces. The path is the same whatever encloses it."""
    draw, lines, declared = draw.at("body"), [], []
    chances = CHANCES[scope.depth] if scope.depth < len(CHANCES) else ()
    scope = scope.but(depth=scope.depth + 1)
    for number, chance in enumerate(chances[:2]):
        if draw.at(f"local{number}").maybe("local", 0.7 * chance):
            variable, declaration = data.declare_local(scope, draw.at(f"local{number}"))
            scope, lines = scope.adding(variable), lines + declaration
            declared.append(variable)
    lines += updates(scope, draw.at("before"), 0.15)
    inner = [draw.at(number) for number, chance in enumerate(chances)
             if draw.at(number).maybe("present", chance)]
    for each in inner:
        lines += statement(scope, each)
    lines += updates(scope, draw.at("after"), 0.3 if inner else 0.8)
    if draw.maybe("note", 0.1 if inner else 0.5):
        lines += data.note(scope, draw, data.value(scope, draw.at("note")))
    for variable in reversed(declared):
        scope = scope.lacking(variable)
        lines += data.observe(scope, draw.at(variable.key), variable)
    return lines


def plain(scope, draw):
    return braced(block(scope, draw))


def branch(scope, draw):
    return [f"if (({data.value(scope, draw)}) % 4)", *plain(scope, draw)]


def repeat(scope, draw):
    name = scope.program.local_name("round")
    inner = scope.but(counters=(*scope.counters, name), work=2 * scope.work)
    return [f"for (unsigned {name} = 0; {name} < {data.opaque(draw, 2)}; ++{name})",
            *plain(inner, draw)]


def never(scope, draw):
    """A call that does not happen, but may keep a kernel generic."""
    call = draw.pick("never", ['printf("never")', "assert(zero == 0)"])
    return [f"{DEVICE}if (zero) {call};", *plain(scope, draw)]


def skew(scope, draw, number, barrier):
    """Makes private variables differ for a while, which shows if they are in fact shared."""
    cells = [data.cell(scope, draw.at(variable.key), variable)
             for variable in scope.with_right(Right.OWN) if variable.scalar.name != "bool"]
    if not cells or not draw.maybe("skew", 0.6):
        return []
    return [*(f"{cell} += {number};" for cell in cells), *barrier,
            *(f"{cell} -= {number};" for cell in cells)]


def permitted(scope):
    return {plain: 0.1, branch: 0.7, repeat: 0.7 * (2 * scope.work < MOST_WORK), never: 0.3}
