"""The ways in which a variable reaches other code: aliases, calls, objects and lambdas."""
import re

from . import data
from .model import Place, Right, braced
from .statements import block


def const(variable):
    return "const " * (variable.right == Right.READ)


def pointer_type(variable):
    return f"{const(variable)}{variable.type} *"


def address(variable):
    return variable.text if variable.is_array else f"&{variable.text}"


def behind(variable, pointer):
    """The variable as a pointer shows it."""
    if not variable.is_array:
        return variable.but(text=f"(*{pointer})", form="expression")
    return variable.but(text=pointer, form="pointer" if pointer.isalnum() else "expression")


def is_whole(variable):
    """Whether its text has its full type, so that a reference can bind to it."""
    return not variable.is_array or variable.form in ("variable", "reference", "member")


def reference(variable, name):
    """The declaration of a reference, and the variable as that shows it."""
    # To clang the reference is private, so a work-sharing construct cannot list it.
    form = "expression" if variable.right in (Right.READ, Right.TEAM) else "reference"
    return const(variable) + variable.declare(f"(&{name})"), variable.but(text=name, form=form)


def draw_home(scope, draw):
    """The linkage and the file of a new function."""
    home = draw.pick("home", {"static": 2 * (scope.file != "header"), "inline": 1, "same file": 1,
                              "other file": 3})
    if home == "inline":
        return "static inline " if scope.program.is_c else "inline ", "header"
    if home == "other file":
        return "", "main" if scope.file == "other" else "other"
    return "static " * (home == "static"), "main" if scope.file == "header" else scope.file


def define(scope, draw, home, signature, body, is_member=False):
    linkage, file = home
    if is_member:
        linkage = "inline " * (file == "header")
    elif not linkage:
        scope.program.files["header"].append(f"{signature};")
    inlining = draw.pick("inlining", {"": 3, "noinline": 3, "always_inline": bool(linkage)})
    attribute = f"__attribute__(({inlining})) " * bool(inlining)
    scope.program.files[file] += [f"{attribute}{linkage}{signature}", *braced(body)]


def view(scope, draw, variable, name):
    """Lines that put the variable's address into a structure `name`."""
    program, pointer = scope.program, pointer_type(variable)
    kind, function = program.global_name("View"), program.global_name("view")
    program.files["types"].append(f"typedef struct {{ long tag; {pointer}to; }} {kind};")
    way = draw.pick("view", ["initialised", "returned", "filled in", "copied"])
    if way == "returned":
        define(scope, draw.at("view"), draw_home(scope, draw.at("view")),
               f"{kind} {function}({pointer}to)", [f"{kind} view = {{1, to}};", "return view;"])
        return [f"{kind} {name} = {function}({address(variable)});"]
    if way == "filled in":
        define(scope, draw.at("view"), draw_home(scope, draw.at("view")),
               f"void {function}({kind} *view, {pointer}to)", ["view->to = to;"])
        return [f"{kind} {name};", f"{function}(&{name}, {address(variable)});"]
    if way == "copied":
        return [f"{kind} {name}First = {{1, {address(variable)}}}, {name};",
                f"__builtin_memcpy(&{name}, &{name}First, sizeof {name});"]
    return [f"{kind} {name} = {{1, {address(variable)}}};"]


def alias(scope, draw):
    program, variable = scope.program, draw.among("aliased", scope.variables)
    name, pointer, start = program.local_name("alias"), pointer_type(variable), address(variable)
    route = draw.pick("alias", {
        "pointer": 1, "reference": not program.is_c and is_whole(variable), "view": 3,
        "two pointers": 1, "table": 1, "integer": 0.5, "global": 2 * scope.is_alone, "returned": 1,
        "closure": not program.is_c and scope.may_capture and variable.form != "vla"})
    lines, shown = [f"{pointer}{name} = {start};"], behind(variable, name)
    if route == "reference":
        declaration, shown = reference(variable, name)
        lines = [f"{declaration} = {variable.text};"]
    elif route == "view":
        lines, shown = view(scope, draw, variable, name), behind(variable, f"{name}.to")
    elif route == "two pointers":
        lines.append(f"{pointer}*{name}Again = &{name};")
        shown = behind(variable, f"(*{name}Again)")
    elif route == "table":
        lines = [f"{pointer}{name}[2] = {{0, {start}}};"]
        shown = behind(variable, f"{name}[{data.opaque(draw, 1)}]")
    elif route == "integer":
        lines = [f"unsigned long {name}Bits = (unsigned long){start} + zero;",
                 f"{pointer}{name} = ({pointer}){name}Bits;"]
    elif route == "global":
        name = program.global_name("pointer")
        program.define_global(pointer + name)
        lines, shown = [f"{name} = {start};"], behind(variable, name)
    elif route == "returned":
        function = program.global_name("same")
        define(scope, draw, draw_home(scope, draw), f"{pointer}{function}({pointer}to)",
               ["return to;"])
        lines = [f"{pointer}{name} = {function}({start});"]
    elif route == "closure":
        lines = [f"auto {name} = [&]() -> {pointer} {{ return {start}; }};"]
        shown = behind(variable, f"{name}()")
        if draw.maybe("init-capture", 0.4):
            lines = [f"auto {name} = [to = {start}]() -> {pointer} {{ return to; }};"]
    elif draw.maybe("const dropped", 0.4):
        lines = [f"{pointer}{name} = ({pointer})(const void *){start};"]
    return braced(lines + block(scope.lacking(variable).adding(shown), draw))


class Arguments:
    """Hands some of a scope's variables to a function, or to the members of an object."""

    def __init__(self, scope, draw, as_members=False):
        self.parameters, self.values, self.variables, self.copies = [], [], [], []
        self.counters = ()
        for variable in scope.variables:
            if draw.at(variable.key).maybe("argument", 0.75):
                self.add(scope, draw.at(variable.key), variable, as_members)
        if scope.counters:
            self.counters = (scope.program.local_name("at"),)
            self.parameters.append(f"unsigned {self.counters[0]}")
            self.values.append(scope.counters[-1])

    def add(self, scope, draw, variable, as_member):
        name, is_cpp = scope.program.local_name("p"), not scope.program.is_c
        may_copy = variable.is_readable and not variable.is_array
        route = draw.pick("pass", {
            "pointer": 2, "reference": 3 * (is_cpp and is_whole(variable) and not as_member),
            "value": 2 * may_copy, "temporary": may_copy and is_cpp and not as_member})
        copy = variable.but(text=name, right=Right.OWN, repeats=scope.repeats)
        if route == "pointer":
            parameter, shown = pointer_type(variable) + name, behind(variable, name)
            value = address(variable)
        elif route == "reference":
            (parameter, shown), value = reference(variable, name), variable.text
        elif route == "value":
            parameter, value = variable.declare(name), variable.text
            shown = copy.but(form="member" if as_member else "variable")
        else:
            parameter, value = variable.declare(f"&&{name}"), f"({variable.type}){variable.text}"
            shown = copy.but(form="reference")
        self.parameters.append(parameter)
        self.values.append(value)
        self.variables.append(shown)
        if route in ("value", "temporary"):
            self.copies.append(shown)

    def body(self, scope, draw, file, write=block):
        inner = scope.having(self.variables).but(file=file, counters=self.counters,
                                                 may_capture=True)
        return write(inner, draw) + [
            line for copy in self.copies
            for line in data.observe(inner.having([]), draw.at(copy.key), copy)]

    def names(self):
        return [re.search(r"\b(p|at)\d+\b", parameter)[0] for parameter in self.parameters]

    def forwarded(self):
        return [f"(decltype({name})){name}" if "&&" in parameter else name
                for name, parameter in zip(self.names(), self.parameters)]

    def declared(self):
        return ", ".join(self.parameters) or "void"

    def given(self):
        return ", ".join(self.values)


def call(scope, draw, write=block):
    program = scope.program
    name, arguments = program.global_name("function"), Arguments(scope, draw)
    way = draw.pick("call", {"direct": 5, "pointer": 1, "choice": 1, "template": not program.is_c,
                             "recursive": 0.7})
    home = ("template <int N> ", "header") if way == "template" else draw_home(scope, draw)
    body = arguments.body(scope, draw, home[1], write)
    signature = f"void {name}({arguments.declared()})"
    if way == "template":
        program.files["header"] += [home[0] + signature, *braced(body)]
        return [f"{name}<1>({arguments.given()});"]
    if way == "recursive":
        again = ", ".join([*arguments.forwarded(), "depth - 1"])
        signature = f"void {name}({', '.join([*arguments.parameters, 'int depth'])})"
        program.files["header"].append(f"{signature};")
        program.files["other" if home[1] == "other" else "main"] += [signature, *braced(
            [f"if (depth) {name}({again});", "else", *braced(body)])]
        return [f"{name}({', '.join([*arguments.values, data.opaque(draw, 1)])});"]
    define(scope, draw, home, signature, body)
    if way == "pointer":
        return braced([f"__typeof__({name}) *volatile callee = {name};",
                       f"callee({arguments.given()});"])
    if way == "choice":
        define(scope, draw.at("other"), home, f"void {name}Not({arguments.declared()})",
               ["expect(0);"])
        name = f"(zero ? {name}Not : {name})"
    return [f"{name}({arguments.given()});"]


def members(scope, draw):
    """An object holds the arguments, and one of its member functions the code."""
    program, kind = scope.program, scope.program.global_name("Object")
    arguments, home = Arguments(scope, draw, as_members=True), draw_home(scope, draw)
    way = draw.pick("object", ["method", "temporary", "virtual", "constructor", "destructor"])
    body = arguments.body(scope, draw, home[1])
    names = arguments.names()
    start = " : " * bool(names) + ", ".join(f"{name}({name})" for name in names)
    base = f" : {kind}Base" * (way == "virtual")
    if base:
        program.files["types"].append(f"struct {kind}Base {{ virtual void run() {{}} }};")
    program.files["types"] += [
        f"struct {kind}{base} {{", *(f"{parameter};" for parameter in arguments.parameters),
        f"{kind}({arguments.declared()}){start} {{{' run(); ' * (way == 'constructor')}}}",
        *[f"~{kind}() {{ run(); }}"] * (way == "destructor"), "void run();", "};"]
    define(scope, draw, home, f"void {kind}::run()", body, is_member=True)
    if way == "temporary":
        return [f"{kind}{{{arguments.given()}}}.run();"]
    uses = {"method": ["object.run();"],
            "virtual": [f"{kind}Base *{'volatile ' * draw.maybe('hidden', 0.5)}base = &object;",
                        "base->run();"]}
    return braced([f"{kind} object{{{arguments.given()}}};", *uses.get(way, [])])


def method(scope, draw):
    """A variable becomes `this`."""
    variable = draw.among("this", [each for each in scope.variables if each.record])
    name, home = scope.program.local_name("method"), draw_home(scope, draw)
    arguments = Arguments(scope.lacking(variable), draw)
    form = "expression" if variable.right in (Right.READ, Right.TEAM) else "member"
    arguments.variables += [part.but(text=part.text[-4:], form=form) for part in variable.parts()]
    signature = f"{name}({arguments.declared()}) {const(variable)}"
    variable.record.members.append(f"void {signature};")
    define(scope, draw, home, f"void {variable.type}::{signature}",
           arguments.body(scope, draw, home[1]), is_member=True)
    return [f"{variable.text}.{name}({arguments.given()});"]


def closure(scope, draw):
    capture = draw.pick("capture", ["&", "="])
    captured = [variable for variable in scope.variables if variable.form != "vla"]
    if capture == "=":
        captured = [variable.but(right=Right.READ) for variable in captured
                    if variable.is_readable and variable.is_named]
    inner = scope.having(variable.but(form="expression") for variable in captured)
    lines = [f"[{capture}]() {{", *block(inner, draw)]
    if not draw.maybe("handed on", 0.5):
        return [*lines, "}();"]
    name = scope.program.global_name("invoke")
    scope.program.files["header"].append(
        f"template <class F> {'__attribute__((noinline)) ' * draw.maybe('noinline', 0.5)}"
        f"void {name}({draw.pick('closure', ['F ', 'const F &'])}f) {{ f(); }}")
    return [f"{name}({lines[0]}", *lines[1:], "});"]


def permitted(scope):
    is_cpp = not scope.program.is_c
    has_record = any(variable.record for variable in scope.variables)
    weights = {alias: 2 * bool(scope.variables), call: 2.5, members: is_cpp,
               method: 3 * (is_cpp and has_record), closure: is_cpp and scope.may_capture}
    return {maker: weight * (0.3 if scope.place == Place.SIMD else 1)
            for maker, weight in weights.items()}
