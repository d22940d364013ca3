"""Declares, reads, updates and observes variables."""
from .choices import Draw
from .model import DEVICE, SCALARS, TWIN, Place, Record, Right, Variable, braced, pragma

ALLOCATORS = [f"omp_{kind}_mem_alloc"
              for kind in ["default", "large_cap", "high_bw", "low_lat", "cgroup"]]
IDEMPOTENT = ("max", "min", "|", "&", "||", "&&")
# An atomic increment whose old value is observed: the set of those values is determined.
TICKET = "++"


def counter_or_number(scope, draw):
    if scope.counters and draw.maybe("counter", 0.8):
        return scope.counters[-1 - draw.number("which counter", 3) // 2 % len(scope.counters)]
    return f"{draw.number('number', 97)}u"


def cell(scope, draw, variable):
    part = draw.among("part", variable.parts())
    if not part.count:
        return part.text
    return f"{part.text}[{counter_or_number(scope, draw.at('index'))} % {part.count}]"


def value(scope, draw):
    """An unsigned expression."""
    terms = [f"{counter_or_number(scope, draw)} * {2 * draw.number('factor', 40) + 3}"]
    readable = scope.with_right(Right.OWN, Right.READ)
    for operand in draw.at("first"), draw.at("second"):
        if readable and operand.maybe("operand", 0.6):
            variable = operand.among("variable", readable)
            terms.append(variable.scalar.load.format(cell(scope, operand, variable)))
    return " + ".join(terms)


def opaque(draw, number):
    return f"(zero + {number})" if draw.maybe("opaque", 0.4) else str(number)


def allocator(scope, draw):
    name = draw.pick("allocator", ALLOCATORS)
    scope.program.allocators.add(name)
    return name


def draw_variable(scope, draw):
    scalar = SCALARS[draw.pick("type", {**dict.fromkeys(SCALARS, 1), "unsigned": 3, "int": 3})]
    variable = Variable(draw.path, scope.program.local_name("v"), scalar, repeats=scope.repeats)
    may_track = not scope.program.is_c and scope.place != Place.HOST
    shape = draw.pick("shape", {"scalar": 4, "array": 2, "record": 2, "tracked": may_track})
    if shape == "scalar":
        return variable
    count = draw.pick("count", {2: 1, 3: 2, 9: 1, 70: 2 * (shape == "array" and scope.work < 5)})
    if shape == "array":
        return variable.but(count=count)
    record = Record(scope.program.global_name("Record"), shape == "tracked")
    variable = variable.but(count=count, record=record)
    scope.program.records.append(variable)
    return variable


def define_record(variable):
    record, name = variable.record, variable.type
    lines = [f"typedef struct {name} {{", f"{variable.scalar.name} head, tail[{variable.count}];"]
    if record.is_tracked:
        lines += [f"{name} *self = this;", f"{name}() : head(), tail() {{ live(1); }}",
                  f"{name}(const {name} &from) : {name}() {{ *this = from; }}",
                  f"~{name}() {{ live(self == this ? -1 : 1000); }}",
                  f"void operator=(const {name} &from) {{", "head = from.head;",
                  "__builtin_memcpy(tail, from.tail, sizeof tail);", "}"]
    lines += [*record.members, f"}} {name};"]
    if record.has_reduction:
        zero = "" if record.is_tracked else "initializer(omp_priv = {0})"
        lines += [f"static inline void {name}_add({name} *to, {name} *from) {{",
                  "to->head += from->head;",
                  f"for (int k = 0; k < {variable.count}; ++k) to->tail[k] += from->tail[k];", "}",
                  pragma(f"declare reduction(add : {name} : {name}_add(&omp_out, &omp_in))", zero)]
    return lines


def fill(scope, draw, variable):
    start = value(scope, draw.at("fill"))
    return variable.for_each(
        lambda cell, index: f"{cell} = {variable.scalar.store.format(f'{start} + 7 * {index}')};")


def declare_local(scope, draw):
    """A new variable, and the lines that declare and fill it."""
    variable = draw_variable(scope, draw)
    name = variable.text
    storage = draw.pick("storage", {
        "automatic": 12, "aligned": 2, "vla": 2 * (variable.is_array and scope.place != Place.SIMD),
        "allocate": scope.permits_critical})
    lines = [f"{variable.declare(name)};"]
    if storage == "aligned":
        alignment = draw.pick("alignment", [64, 32, 256])
        lines = [f"{variable.declare(name)} __attribute__((aligned({alignment})));",
                 f"{DEVICE}expect(address(&{name}) % {alignment} == 0);"]
    elif storage == "vla":
        variable = variable.but(form="vla")
        lines = [f"int {name}Count = {opaque(draw, variable.count)};",
                 f"{variable.type} {name}[{name}Count];"]
    elif storage == "allocate":
        lines.append(pragma(f"allocate({name}) allocator({allocator(scope, draw)})"))
    return variable, lines + fill(scope, draw, variable)


def note(scope, draw, number):
    """Makes a number part of the answer."""
    return [f"{'mark' if scope.repeats else 'note'}({number} + {draw.number('site', 1000)});"]


def digest(variable):
    """Lines that declare `sum`."""
    return ["unsigned sum = 0;", *variable.for_each(
        lambda cell, _: f"sum = sum * 31 + {variable.scalar.load.format(cell)};")]


def observe(scope, draw, variable):
    """Adds a variable that ends here to another, or to the answer."""
    if not draw.maybe("observe", 1):
        return []
    others = scope.lacking(variable).with_right(Right.OWN)
    if others and draw.maybe("fold", 0.6):
        return braced(digest(variable) + assign(scope, draw, draw.among("into", others), "sum"))
    return braced(digest(variable) + note(scope, draw, "sum"))


def keep_in_twin(scope, variable):
    """Lines for before and after a construct that works on a copy."""
    kept, name = scope.program.local_name("kept"), variable.text
    return ([f"{TWIN}char {kept}[sizeof {name}];",
             f"{TWIN}__builtin_memcpy({kept}, (void *)&{name}, sizeof {name});"],
            [f"{TWIN}__builtin_memcpy((void *)&{name}, {kept}, sizeof {name});"])


def assign(scope, draw, variable, number):
    target, scalar = cell(scope, draw, variable), variable.scalar
    return [f"{target} = {scalar.store.format(f'{scalar.load.format(target)} * 3 + {number}')};"]


def atomic(draw, kind):
    order = draw.pick("order", {"": 6, "seq_cst": 1, "relaxed": 1, "acq_rel": "capture" in kind})
    return pragma("atomic", kind, order)


def atomic_alone(scope, draw, variable):
    """Any form of `atomic`, on a variable that no other thread uses."""
    scalar = variable.scalar
    operator = draw.pick("atomic operator", ["+", "-", *"^|&" * scalar.is_integer])
    forms = {
        "update": ["X OP= e;", "X = X OP e;", "X = e OP X;", "X++;", "--X;"],
        "read": ["v = X;"], "write": ["X = e;"],
        "capture": ["v = X OP= e;", "v = X++;", "v = --X;", "v = X = e OP X;", "{ v = X; X = e; }",
                    "{ v = X; X OP= e; }", "{ X = e OP X; v = X; }"],
        "compare": ["if (X < e) { X = e; }", "X = e < X ? e : X;", "X = X > e ? e : X;",
                    "if (e > X) { X = e; }", "X = X == d ? e : X;", "if (X == d) { X = e; }"],
        "compare capture": [
            "{ v = X; if (X < e) { X = e; } }", "{ X = X > e ? e : X; v = X; }",
            "{ v = X; if (X == d) { X = e; } }", "{ if (X == d) { X = e; } v = X; }",
            "if (X == d) { X = e; } else { v = X; }",
            *["{ r = X == d; if (r) { X = e; } }",
              "{ r = X == d; if (r) { X = e; } else { v = X; } }"] * scalar.is_integer]}
    kind = draw.pick("atomic", forms.keys())
    form = draw.pick("atomic form", forms[kind]).replace("OP", operator)
    target = cell(scope, draw, variable)
    expected = target if draw.maybe("equal", 0.6) else "5"
    return braced([
        f"{scalar.name} e = {scalar.store.format(value(scope, draw))}, d = {expected}, v = 0,"
        " r = 0;", atomic(draw, kind), form.replace("X", target),
        *note(scope, draw, f"{scalar.load.format('v')} * 5 + {scalar.load.format('r')}")])


def accumulate(scope, draw, variable):
    scalar, operator, target = variable.scalar, variable.operator, cell(scope, draw, variable)
    operand = scalar.store.format(value(scope, draw))
    if variable.repeats != scope.repeats and operator not in IDEMPOTENT:
        if (operator, scope.place, variable.repeats + 1) != ("+", Place.PARALLEL, scope.repeats):
            return []
        # All threads add, and the first takes back what the others do.
        operand += " * (omp_get_thread_num() ? 1 : 2 - omp_get_num_threads())"
    start = f"{scalar.name} e = {operand}{' | 1' * (operator == '*')};"
    if operator in ("max", "min"):
        test = f"{target} {'<' if operator == 'max' else '>'} e"
        kind, forms = "compare", [f"if ({test}) {{ {target} = e; }}",
                                  f"{target} = {test} ? e : {target};"]
    else:
        kind, forms = "update", [f"{target} = {target} {operator} e;",
                                 f"{target} = e {operator} {target};",
                                 *[f"{target} {operator}= e;"] * (len(operator) == 1)]
    statement = forms[draw.number("form", len(forms))]
    if variable.right == Right.REDUCE:
        return braced([start, statement])
    if variable.right == Right.CRITICAL:
        name = f"(lock{draw.recipe.seed % 2})" if len(variable.key) % 2 else ""
        return braced([start, pragma("critical", name), statement]) * scope.permits_critical
    if not scope.permits_atomic:
        return []
    if operator == TICKET:
        # Any increment may get any of the values, so all must note it alike.
        return braced([f"{scalar.name} old;", atomic(draw, "capture"), f"old = {target}++;",
                       *note(scope, Draw(draw.recipe), scalar.load.format("old"))])
    if draw.maybe("capture", 0.2):
        return braced([start, f"{scalar.name} old;",
                       atomic(draw, "compare capture" if kind == "compare" else "capture"),
                       f"{{ old = {target}; {statement} }}"])
    return braced([start, atomic(draw, kind), statement])


def update(scope, draw, variable):
    """Uses whatever right there is to change it."""
    if variable.right in (Right.READ, Right.TEAM):
        return []
    if variable.right != Right.OWN:
        return accumulate(scope, draw, variable)
    if scope.permits_atomic and variable.scalar.name != "bool" and draw.maybe("lone atomic", 0.12):
        return atomic_alone(scope, draw, variable)
    return assign(scope, draw, variable, value(scope, draw))
