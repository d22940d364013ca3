"""Gives each variable a role in a directive: its clauses, and its right within."""
from . import data
from .model import Place, Right

ONE_THREAD = {"target", "single", "masked", "task"}


class Sharing:
    """`words` are the directive's leaves. `inner` is the scope within, still without variables."""

    def __init__(self, words, outer, inner, trips=None):
        self.words, self.outer, self.inner, self.trips = words, outer, inner, trips
        self.clauses, self.roles, self.variables = [], {}, []
        # Lines around the construct, and at the start of each of its bodies.
        self.before, self.after, self.opening = [], [], []
        # Variables for the construct's own use: by role, each with its draw.
        self.special = {"ordered": [], "conditional": [], "linear": [], "element": [], "copy": []}
        # Whether it divides the work of a team or league that exists already.
        self.is_worksharing = (self.has("distribute") and not self.has("teams")) or (
            not self.has("target", "teams", "parallel") and inner.repeats < outer.repeats)

    def has(self, *words):
        return any(word in self.words for word in words)

    def share_all(self, draw, banned=()):
        for variable in self.outer.variables:
            own = draw.at(variable.key)
            weights = {role: weight * (role not in banned)
                       for role, weight in self.options(variable).items()}
            self.roles[variable.key] = role = own.pick("role", weights)
            self.apply(own, variable, role)
        if self.has("task", "taskloop") and not (self.has("parallel")
                                                 and draw.maybe("implicitly shared", 0.5)):
            self.share_with_tasks(draw)
        has_members = any(variable.form == "member" for variable in self.outer.variables)
        return self.inner.having(self.variables).but(
            may_capture=self.inner.may_capture and not has_members)

    def options(self, variable):
        right, has = variable.right, self.has
        if right in (Right.ATOMIC, Right.CRITICAL):
            return {"same": 1}
        if right == Right.REDUCE:
            if not has("teams", "parallel", "simd", "loop", "taskloop"):
                return {"same": 1}
            # A work-sharing construct cannot reduce what is private already.
            may_reduce = not self.is_worksharing or (has("distribute") and has("parallel", "simd"))
            return {"unused": 0.2, "reduction": 4 * (may_reduce and self.may_reduce(variable))}
        may_copy = variable.is_named and not (variable.form == "vla" and has("task", "taskloop"))
        may_start = may_copy and has("target", "teams", "parallel", "for", "distribute", "sections",
                                     "single", "task", "taskloop")
        if right == Right.READ:
            return {"read": 4, "firstprivate": may_start and not self.is_worksharing}
        if right == Right.TEAM and not self.is_worksharing:
            return {"unused": 1}
        if right == Right.OWN and self.is_worksharing:
            return {"read": 1, "copyprivate": 2 * has("single") * (
                variable.form in ("variable", "reference"))}
        return self.options_of_owner(variable, may_copy, may_start)

    def options_of_owner(self, variable, may_copy, may_start):
        has, is_loop = self.has, self.trips is not None
        is_one = self.words <= ONE_THREAD or self.words == {"parallel", "masked"}
        is_repeated = self.inner.repeats > self.outer.repeats
        may_end = may_copy and (bool(self.trips) or has("sections")) and not has("loop")
        is_simple = (may_end and variable.is_scalar and not has("distribute", "taskloop")
                     and variable.scalar.name != "bool")
        may_meet = not self.inner.is_concurrent and self.words != {"target"}
        across_teams = has("teams", "distribute") or self.outer.place == Place.TEAMS and (
            self.is_worksharing)
        return {
            "own": 6 * (is_one or has("sections")), "team": 6 * is_repeated, "read": 1.5,
            "element": 5 * (is_loop and variable.is_array),
            "private": may_copy and self.words != {"masked"}, "firstprivate": may_start,
            "lastprivate": 1.5 * may_end, "conditional": is_simple and is_loop,
            "linear": is_simple and is_loop and variable.scalar.is_integer,
            "reduction": 4 * (self.may_reduce(variable) and not is_one and not (
                self.is_worksharing and across_teams)),
            "atomic": 2 * (may_meet and variable.scalar.name != "bool"),
            "critical": may_meet and not across_teams and not has("simd"),
            "ordered": 8 * has("ordered")}

    def may_reduce(self, variable):
        return (variable.form in ("variable", "reference", "member", "pointer")
                and not (variable.form == "reference" and "bind(thread)" in self.words)
                and (not variable.record or variable.operator in ("", "+"))
                and not (variable.record and variable.scalar.name == "bool"))

    def apply(self, draw, variable, role):
        rights = {"same": variable.right, "own": Right.OWN, "team": Right.TEAM, "read": Right.READ}
        if role in rights:
            self.variables.append(variable.but(right=rights[role]))
        elif role == "reduction":
            reduced, item = reduction(draw, variable)
            self.clauses.append(f"reduction({item})")
            self.variables.append(reduced)
        elif role in ("atomic", "critical"):
            self.variables.append(contended(draw, variable, Right[role.upper()]))
        elif role == "copyprivate":
            self.clauses.append(f"copyprivate({variable.text})")
            self.variables.append(variable.but(repeats=self.inner.repeats))
        elif role.endswith("private"):
            self.privatise(draw, variable, role)
        elif role != "unused":
            self.special[role].append((variable, draw))

    def privatise(self, draw, variable, role):
        copy = variable.but(right=Right.OWN, repeats=self.inner.repeats)
        self.clauses.append(f"{role}({variable.text})")
        if not self.has("target", "loop", "simd") and draw.maybe("allocate clause", 0.12):
            self.clauses.append(f"allocate({data.allocator(self.outer, draw)} : {variable.text})")
        if role != "lastprivate":
            before, after = data.keep_in_twin(self.outer, variable)
            self.before += before
            self.after += after
        if role != "firstprivate":
            self.opening += data.fill(self.inner, draw, copy)
        elif self.trips is not None or self.has("sections"):
            # A thread's copy would carry a change on to whatever that thread runs next.
            copy = copy.but(right=Right.READ)
        self.variables.append(copy)
        if copy.right == Right.OWN:
            self.special["copy"].append((copy, draw))

    def share_with_tasks(self, draw):
        """A task would otherwise copy what is private outside it."""
        shared = [variable for variable in self.outer.variables
                  if self.roles[variable.key] not in ("private", "firstprivate", "lastprivate",
                                                      "reduction", "unused")]
        if (any(variable.form not in ("variable", "reference") for variable in shared)
                or draw.maybe("default(shared)", 0.3)):
            self.clauses.append("default(shared)")
        else:
            self.clauses += [f"shared({variable.text})" for variable in shared
                             if self.roles[variable.key] != "read"]

    def closing(self):
        return [line for copy, draw in self.special["copy"]
                for line in data.observe(self.inner, draw, copy)]


def reduction(draw, variable):
    """The variable within a reduction, and the text in the clause."""
    if variable.record:
        variable.record.has_reduction = True
        return variable.but(right=Right.REDUCE, operator="+"), f"add : {variable.text}"
    operator = variable.operator or draw_operator(draw, variable.scalar.operators)
    is_section = variable.form == "pointer" or (variable.is_array and draw.maybe("section", 0.4))
    return (variable.but(right=Right.REDUCE, operator=operator),
            f"{operator} : {variable.text}" + f"[0:{variable.count}]" * is_section)


def contended(draw, variable, right):
    operators = variable.scalar.operators + (data.TICKET,) * (right == Right.ATOMIC)
    return variable.but(right=right, operator=draw_operator(draw, operators))


def draw_operator(draw, operators):
    return draw.pick("operator", {each: 5 if each == "+" else 1 for each in operators})
