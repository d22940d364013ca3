"""OpenMP's constructs. A combined directive is drawn from the set of its leaves."""
from . import data, loops, routes
from .model import DEVICE, Place, Right, braced, pragma
from .sharing import Sharing, contended, reduction
from .statements import block, skew

BARRIER = pragma("barrier")
FORKS = {"parallel": 5, "parallel for": 5, "parallel for simd": 1, "parallel loop": 1,
         "parallel sections": 1, "parallel masked": 0.5, "parallel masked taskloop": 0.2,
         "parallel master taskloop simd": 0.2}
DISTRIBUTES = {"distribute": 3, "distribute parallel for": 3, "distribute simd": 0.5,
               "distribute parallel for simd": 0.7, "loop bind(teams)": 0.5, "loop": 0.5}
TEAMS = {"teams": 4, "teams distribute": 3, "teams distribute parallel for": 2, "teams loop": 1,
         "teams distribute simd": 0.4, "teams distribute parallel for simd": 0.5}
WORKSHARES = {"for": 5, "for simd": 1, "sections": 1, "single": 2.5, "masked": 1,
              "loop bind(parallel)": 0.7, "master": 0.3, "master taskloop": 0.3,
              "masked taskloop simd": 0.2}
NOT_WITH_SCAN = ("reduction", "private", "lastprivate", "conditional", "linear")


def scope_within(words, scope):
    repeats = len(words & {"teams", "parallel"}) - len(
        words & {"distribute", "for", "sections", "single", "masked", "loop"})
    repeats += "bind(thread)" in words
    place = Place.WORK
    if words & {"simd", "loop"}:
        place = Place.SIMD if "simd" in words else Place.WORK
    elif repeats > 0:
        place = Place.PARALLEL if "parallel" in words else Place.TEAMS
    elif words == {"target"}:
        place = Place.TARGET
    return scope.but(variables=(), place=place, repeats=scope.repeats + repeats,
                     level=scope.level + ("parallel" in words),
                     work=scope.work * (3 if repeats > 0 else 1),
                     is_alone=scope.is_alone and words == {"target"},
                     is_concurrent=scope.is_concurrent or "loop" in words)


def launch_clauses(words, scope, draw):
    """The clauses that size a league or team, and a check of the team's size."""
    clauses, most = [], None
    if "teams" in words:
        if draw.maybe("num_teams", 0.8):
            clauses.append(f"num_teams({data.opaque(draw, draw.pick('teams', [2, 1, 3, 5]))})")
        if draw.maybe("thread_limit", 0.6):
            clauses.append(f"thread_limit({draw.pick('limit', [4, 1, 33, 64, 70, 128])})")
    if "parallel" in words:
        if draw.maybe("num_threads", 0.6):
            most = draw.pick("threads", [4, 1, 2, 33, 64, 70, 128])
            clauses.append(f"num_threads({data.opaque(draw.at('threads'), most)})")
        if draw.maybe("if", 0.15):
            holds = draw.pick("condition", [1, 0])
            clauses.append(f"if(parallel : {data.opaque(draw.at('if'), holds)})")
            most = most if holds else 1
    if most and scope.permits_critical and draw.maybe("queries", 0.3):
        return clauses, [f"{DEVICE}expect(omp_get_num_threads() <= {most}"
                         f" && omp_get_level() == {scope.level});"]
    return clauses, []


def loop_construct(words, scope, draw):
    owner = Right.OWN if words & {"parallel"} or words == {"simd"} else Right.TEAM
    scanned = [variable for variable in scope.with_right(owner)
               if variable.is_scalar and variable.is_named]
    if words <= {"parallel", "for", "simd"} and scanned and draw.maybe("scan", 0.1):
        words = words | {"scan"}
    elif (words - {"target", "parallel"} == {"for"} and not scope.is_concurrent
          and draw.maybe("ordered", 0.15)):
        words = words | {"ordered"}
    nest = loops.Nest(scope, draw, "scan" not in words)
    inner = scope_within(words, scope)
    inner = inner.but(counters=(*scope.counters, nest.at), work=inner.work * max(nest.trips, 1))
    if "scan" in words:
        total = draw.among("scanned", scanned)
        sharing = Sharing(words, scope.lacking(total), inner, nest.trips)
        body = loops.scan(sharing, sharing.share_all(draw, NOT_WITH_SCAN), draw, nest, total)
    else:
        sharing = Sharing(words, scope, inner, nest.trips)
        body = loops.iteration(sharing, sharing.share_all(draw), draw, nest)
    clauses = loops.loop_clauses(words, draw, nest)
    sharing.clauses += clauses
    return sharing, [*nest.headers, *loops.checking_owner(body, words, clauses, nest)]


def sections(sharing, scope, draw):
    lines, count = [], draw.pick("sections", [2, 1, 3])
    for number in range(count):
        others = [variable for variable in scope.variables if sharing.roles[variable.key] == "own"
                  and draw.number(variable.key, count) != number]
        body = block(scope.lacking(*others).but(depth=scope.depth + 1), draw.at(f"section{number}"))
        lines += [pragma("section"), *braced(sharing.opening + body + sharing.closing())]
    return braced(lines)


def league(scope, draw):
    """Teams have no barrier, so only one construct can be given what they share."""
    private = scope.lacking(*scope.with_right(Right.TEAM))
    lines = skew(private, draw, "omp_get_team_num()", [])
    if draw.maybe("before distribute", 0.4):
        lines += block(private.but(depth=scope.depth + 1), draw.at("before"))
    deeper = scope.but(depth=scope.depth + 1)
    if draw.maybe("orphaned distribute", 0.15):
        lines += routes.call(deeper, draw.at("orphan"), distribute)
    elif draw.maybe("distribute", 0.8):
        lines += distribute(scope, draw.at("distribute"))
    return lines + block(private.but(depth=scope.depth + 1), draw)


def construct(directive, scope, draw, outside=None, inside=None):
    """`outside` adds to the finished Sharing, and `inside` writes the body in place of a block."""
    words = frozenset(directive.replace("master", "masked").split())
    clauses, checks = launch_clauses(words, scope_within(words, scope), draw)
    if words & {"for", "distribute", "simd", "loop", "taskloop"}:
        sharing, body = loop_construct(words, scope, draw)
    else:
        sharing = Sharing(words, scope, scope_within(words, scope))
        inner = sharing.share_all(draw, ("private", "firstprivate") * bool(inside))
        if inside:
            body = inside(inner, draw)
        elif "sections" in words:
            body = sections(sharing, inner, draw)
        else:
            if inner.place == Place.PARALLEL:
                checks += skew(inner, draw, "omp_get_thread_num()", [BARRIER])
            lines = league(inner, draw) if inner.place == Place.TEAMS else block(inner, draw)
            body = braced(sharing.opening + checks + lines + sharing.closing())
    if outside:
        outside(sharing)
    return braced([*sharing.before, pragma(directive, *clauses, *sharing.clauses), *body,
                   *sharing.after])


def parallel(scope, draw):
    directives = {"parallel for": 1, "parallel loop": 1} if scope.is_concurrent else FORKS
    return construct(draw.pick("directive", directives), scope, draw)


def simd(scope, draw):
    return construct(draw.pick("directive", {"simd": 3, "loop bind(thread)": 1}), scope, draw)


def distribute(scope, draw):
    # Only an enclosing directive in the same function tells a bare `loop` what it binds to.
    weights = {**DISTRIBUTES, "loop": DISTRIBUTES["loop"] * draw.path.endswith("/distribute")}
    return construct(draw.pick("directive", weights), scope, draw)


def workshare(scope, draw):
    directive = draw.pick("directive", WORKSHARES)
    ending = [BARRIER] * directive.startswith(("masked", "master"))

    def finish(sharing):
        if directive == "masked":
            sharing.clauses.append(draw.pick("filter", ["", "filter(omp_get_num_threads() - 1)"]))
        elif (sharing.has("for", "sections", "single")
              and "copyprivate" not in sharing.roles.values()
              and draw.maybe("nowait", 0.25)):
            sharing.clauses.append("nowait")
            private = scope.lacking(*scope.with_right(Right.TEAM)).but(depth=scope.depth + 2)
            ending.extend([*braced(block(private, draw.at("meanwhile"))), BARRIER])

    return construct(directive, scope, draw, finish) + ending


def phase(scope, draw):
    """Until the next barrier, all threads read a shared variable, or all add to it."""
    def hand_out(variable, own):
        right = own.pick("phase", {"read": 2, "atomic": 2 * (variable.scalar.name != "bool"),
                                   "critical": 1})
        if right == "read":
            return variable.but(right=Right.READ)
        return contended(own, variable, Right[right.upper()])

    inner = scope.having(hand_out(variable, draw.at(variable.key)) if variable.right == Right.TEAM
                         else variable for variable in scope.variables)
    return [*braced(block(inner, draw)), BARRIER]


def team_of_one(scope, draw):
    """Sequential code calls a function with orphaned work-sharing constructs."""
    team = scope.having(variable.but(right=Right.TEAM) if variable.right == Right.OWN else variable
                        for variable in scope.variables)
    return routes.call(team.but(place=Place.PARALLEL, repeats=scope.repeats + 1), draw)


def critical(scope, draw):
    inner = scope.lacking(*scope.with_right(Right.TEAM)).but(
        place=Place.WORK, is_exclusive=True, depth=scope.depth + 1, work=scope.work * 8)
    return [pragma("critical", draw.pick("name", ["", "(named)"])), *braced(block(inner, draw))]


def taskloop(scope, draw):
    return construct(draw.pick("directive", {"taskloop": 3, "taskloop simd": 1}), scope, draw)


def tasks(scope, draw):
    count = draw.pick("task count", [1, 2])
    given, group, clauses = [[] for _ in range(count)], [], []
    for variable in scope.with_right(Right.OWN, Right.READ, Right.ATOMIC, Right.CRITICAL):
        own, is_plain = draw.at(variable.key), variable.form == "variable"
        role = "same" if variable.right != Right.OWN else own.pick("task role", {
            "one task": 3, "depend": is_plain, "atomic": variable.scalar.name != "bool",
            "task_reduction": is_plain and variable.scalar.name != "bool"})
        if role == "depend":
            clauses.append(f"depend(inout : {variable.text})")
            variable = variable.but(form="expression")
        elif role == "atomic":
            variable = contended(own, variable, Right.ATOMIC)
        elif role == "task_reduction":
            variable, item = reduction(own, variable)
            variable = variable.but(form="expression")
            group.append(f"task_reduction({item})")
            clauses.append(f"in_reduction({item})")
        for number in [own.number("task", count)] if role == "one task" else range(count):
            given[number].append(variable)
    lines = []
    for number, variables in enumerate(given):
        own = draw.at(f"task{number}")
        kind = own.pick("task", {"": 5, "if(zero)": 1, "final(1)": 1, "untied": 1})
        lines += construct("task", scope.having(variables).but(depth=scope.depth + 1), own,
                           lambda sharing: sharing.clauses.extend([*clauses, kind]))
    if group or draw.maybe("taskgroup", 0.4):
        return [pragma("taskgroup", *group), *braced(lines)]
    return [*lines, pragma("taskwait")]


def permitted(scope):
    place = scope.place
    if place == Place.SIMD:
        return {}
    if place == Place.TEAMS:
        return {parallel: 6, distribute: 1}
    is_free = not scope.is_concurrent and not scope.is_exclusive
    in_team = place == Place.PARALLEL
    return {parallel: 1.2 if scope.level else 9, simd: 0.7, workshare: 12 * in_team,
            phase: 4 * in_team * bool(scope.with_right(Right.TEAM)),
            team_of_one: 0.7 * (place == Place.TARGET), critical: 0.4 * is_free,
            tasks: 1.2 * is_free, taskloop: 0.6 * is_free}
