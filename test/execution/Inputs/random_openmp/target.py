"""A whole program: the host's variables, one target region, and the text of its files."""
from dataclasses import dataclass

from . import constructs, data, routes, statements
from .choices import Draw
from .model import DEVICE, TWIN, Program, Scope, braced, pragma

DIRECTIVES = {"": 14, "split teams": 6, "simd": 0.3,
              **{name: constructs.FORKS[name] * 0.6 for name in
                 ["parallel", "parallel for", "parallel for simd", "parallel loop"]},
              **{name: weight * 0.8 for name, weight in constructs.TEAMS.items()}}


class Host:
    """The variables outside the region, and how they get to the device and back."""

    def __init__(self, program, draw):
        self.scope, self.draw, self.homes = Scope(program), draw, {}
        self.members, self.start, self.end = [], [], []
        for number, chance in enumerate([1, 0.7, 0.4]):
            if draw.at(f"host{number}").maybe("host variable", chance):
                self.declare(draw.at(f"host{number}"))

    def declare(self, draw):
        program, variable = self.scope.program, data.draw_variable(self.scope, draw)
        name = variable.text
        self.homes[variable.key] = home = draw.pick("host", {
            "local": 8, "reference": not program.is_c, "member": not program.is_c,
            "pointer": 5 * variable.is_array, "global": 1})
        if home == "local":
            self.start.append(f"{variable.declare(name)};")
        elif home == "reference":
            declaration, variable = routes.reference(variable, name)
            self.start.append(f"{variable.declare(f'{name}Object')}; {declaration} = {name}Object;")
        elif home == "member":
            variable = variable.but(form="member")
            self.members.append(f"{variable.declare(name)};")
        elif home == "pointer":
            variable = variable.but(form="pointer")
            self.start.append(f"{variable.declare(f'{name}Array')}, *{name} = {name}Array;")
        else:
            variable = variable.but(text=program.global_name("global"), form="expression")
            program.define_global(variable.declare(variable.text))
        self.start += data.fill(Scope(program), draw, variable)
        self.end += braced([*data.digest(variable), 'printf(" %u", sum);'])
        self.scope = self.scope.adding(variable)

    def map_all(self, sharing):
        maps_scalars = self.draw.maybe("defaultmap", 0.15)
        sharing.clauses += ["defaultmap(tofrom : scalar)"] * maps_scalars
        for variable in self.scope.variables:
            self.map(sharing, self.draw.at(variable.key).at("map"), variable, maps_scalars)
        if self.scope.program.allocators:
            sharing.clauses.append(
                f"uses_allocators({', '.join(sorted(self.scope.program.allocators))})")
        if self.draw.maybe("target nowait", 0.03) and not sharing.before:
            sharing.clauses.append("nowait")
            sharing.after.insert(0, pragma("taskwait"))

    def map(self, sharing, draw, variable, maps_scalars):
        role, home = sharing.roles[variable.key], self.homes[variable.key]
        item = variable.text + f"[0:{variable.count}]" * (home == "pointer")
        if role in ("private", "firstprivate") or home == "member":
            return
        if home == "global":
            sharing.before.append(pragma(f"target update to({item})"))
            sharing.after.insert(0, pragma(f"target update from({item})"))
            return
        way = draw.pick("map", {"tofrom": 4, "implicit": 3 * (home != "pointer"), "entered": 1,
                                "to": 4 * (role == "read"), "aliased": variable.is_array,
                                "strided": variable.is_array})
        if way == "aliased":
            alias = f"{variable.text}Alias"
            sharing.before += [f"__typeof__(&{variable.text}[0]) {alias} = {variable.text};",
                               pragma(f"target enter data map(alloc : {item}) "
                                      f"map(to : {alias}[0:{variable.count}])")]
            sharing.after.insert(0, pragma(f"target exit data map(release : {item}) "
                                           f"map(from : {alias}[0:{variable.count}])"))
            way = "alloc"
        if way == "strided":
            halves = [f"{variable.text}[{first}:{(variable.count + 1 - first) // 2}:2]"
                      for first in (0, 1)]
            sharing.before += [pragma(f"target enter data map(alloc : {item})"),
                               *(pragma(f"target update to({half})") for half in halves)]
            sharing.after[:0] = [*(pragma(f"target update from({half})") for half in halves),
                                 pragma(f"target exit data map(delete : {item})")]
            way = "alloc"
        if way == "entered":
            sharing.before.append(pragma(f"target enter data map(to : {item})"))
            sharing.after.insert(0, pragma(f"target exit data map(from : {item})"))
            way = "alloc"
        if way != "implicit":
            sharing.clauses.append(f"map({way} : {item})")
        elif variable.is_scalar and not maps_scalars and role not in (
                "reduction", "lastprivate", "conditional", "linear"):
            before, after = data.keep_in_twin(self.scope, variable)
            sharing.before += before
            sharing.after += after


def teams(scope, draw):
    return constructs.construct(draw.pick("directive", constructs.TEAMS), scope, draw.at("teams"))


def region(host, draw):
    directive = draw.pick("target", DIRECTIVES)
    if directive == "split teams":
        return constructs.construct("target", host.scope, draw, host.map_all, teams)
    return constructs.construct(f"target {directive}".strip(), host.scope, draw, host.map_all)


@dataclass
class Source:
    """The lines of a program's files, for both the device and the twin."""
    files: dict
    choices: dict

    def text(self, file, is_twin):
        keep, drop = (TWIN, (DEVICE, "#pragma omp")) if is_twin else (DEVICE, TWIN)
        lines, depth = [], 0
        for line in self.files[file]:
            if not line.startswith(drop):
                line = line.removeprefix(keep)
                indent = 0 if line.startswith("#") else depth - line.startswith("}")
                lines.append("  " * indent + line + "\n")
                depth += line.count("{") - line.count("}")
        return "".join(lines)

    def size(self):
        return sum(len(line) for lines in self.files.values() for line in lines)


def on_device(lines):
    return [pragma("declare target"), *lines, pragma("end declare target")] * bool(lines)


def generate(recipe, name):
    """The function `name` runs the region, and prints the host's variables."""
    draw = Draw(recipe)
    program = Program(name, recipe.is_c, [statements.permitted, routes.permitted,
                                          constructs.permitted])
    host = Host(program, draw)
    body = braced(host.start + region(host, draw) + host.end)
    if host.members:
        run = [f"struct {name}_Host {{", *host.members, "void run()", *body, "};",
               f"void {name}() {{ {name}_Host().run(); }}"]
    else:
        run = [f"void {name}(void)", *body]
    files, include = program.files, '#include "program.h"'
    records = [line for variable in program.records for line in data.define_record(variable)]
    early = [f"struct {variable.type};" for variable in program.records if not program.is_c]
    return Source({"program.h": on_device(early + records + files["types"] + files["header"]),
                   "main": [include, *on_device(files["main"]), *run],
                   "other": [include, *on_device(files["other"])]}, draw.taken)
