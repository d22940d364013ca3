"""What a statement may do where it stands, so that a program has no race and a single answer.

Each variable in scope has a right. A construct turns the rights outside it into those within, and
an alias takes over the right of its variable, which is out of scope meanwhile.

Code in a `teams` or `parallel` region is repeated by an unknown number of teams or threads, until a
work-sharing construct undoes that. Each repetition computes the same values. It may add to a
variable only if it is repeated no more often than that variable is.

The serial twin is the same text without directives. A line that starts with TWIN or DEVICE is in
only one of the two.
"""
from dataclasses import dataclass, field, replace
from enum import Enum, auto

TWIN, DEVICE = "@twin ", "@device "


class Right(Enum):
    OWN = auto()       # To read and write.
    READ = auto()
    REDUCE = auto()    # To apply its operator, to this thread's copy.
    ATOMIC = auto()    # To apply its operator, atomically.
    CRITICAL = auto()  # To apply its operator, in a critical section.
    TEAM = auto()      # None yet: the team's next construct hands it out, and ends in a barrier.


class Place(Enum):
    """The innermost region, which decides the directives that may follow."""
    HOST = auto()
    TARGET = auto()
    TEAMS = auto()
    PARALLEL = auto()
    WORK = auto()      # A share of the work, or a task.
    SIMD = auto()


@dataclass(frozen=True)
class Scalar:
    """Values are small whole numbers where overflow or rounding would otherwise matter."""
    name: str
    operators: tuple
    # Conversions from and to `unsigned`.
    store: str = "({})"
    load: str = "(unsigned){}"

    @property
    def is_integer(self):
        return "^" in self.operators


ARITHMETIC = ("+", "max", "min")
BITWISE = (*ARITHMETIC, "^", "|", "&")
SMALL = "((int)(({}) % 251) - 99)"
SCALARS = {scalar.name: scalar for scalar in [
    Scalar("unsigned", (*BITWISE, "*")),
    Scalar("int", BITWISE, SMALL),
    Scalar("unsigned long", (*BITWISE, "*"), "(({}) * 0x10000001ul)", "fold({})"),
    Scalar("long", BITWISE, f"({SMALL} * 0x10000001l)", "fold({})"),
    Scalar("unsigned char", BITWISE, "(unsigned char)({})"),
    Scalar("short", BITWISE, f"(short){SMALL}"),
    Scalar("double", ARITHMETIC, f"(double){SMALL}", "(unsigned)(long){}"),
    Scalar("float", ARITHMETIC, f"(float){SMALL}", "(unsigned)(long){}"),
    Scalar("bool", ("||", "&&"), "(({}) % 5 < 2)"),
]}


@dataclass(eq=False)
class Record:
    """A structure with the members `head` and `tail[count]`."""
    name: str
    # It points to itself and counts its objects, so it shows a missing constructor or destructor.
    is_tracked: bool
    members: list = field(default_factory=list)
    has_reduction: bool = False


@dataclass(frozen=True)
class Variable:
    # The path that drew it.
    key: str
    text: str
    scalar: Scalar
    # The length of an array, or of a record's tail.
    count: int = 0
    record: Record | None = None
    # What `text` is: a variable, reference, member, vla, pointer to elements, or other expression.
    form: str = "variable"
    right: Right = Right.OWN
    operator: str = ""
    repeats: int = 0

    @property
    def is_scalar(self):
        return not self.count

    @property
    def is_array(self):
        return bool(self.count) and not self.record

    @property
    def is_named(self):
        """Whether a clause can list it."""
        return self.form in ("variable", "reference", "member", "vla")

    @property
    def is_readable(self):
        return self.right in (Right.OWN, Right.READ)

    @property
    def type(self):
        return self.record.name if self.record else self.scalar.name

    def declare(self, declarator):
        return f"{self.type} {declarator}" + f"[{self.count}]" * self.is_array

    def but(self, **changes):
        return replace(self, **changes)

    def parts(self):
        """The scalars and arrays that it consists of."""
        if not self.record:
            return [self]
        start = self.text + (".self->" if self.record.is_tracked else ".")
        part = self.but(record=None, form="expression")
        return [part.but(key=f"{self.key}.head", text=f"{start}head", count=0),
                part.but(key=f"{self.key}.tail", text=f"{start}tail")]

    def for_each(self, statement):
        """Lines that apply statement(cell, index) to all its scalars."""
        return [f"for (unsigned k = 0; k < {part.count}; ++k) " + statement(f"{part.text}[k]", "k")
                if part.count else statement(part.text, "1") for part in self.parts()]


@dataclass
class Program:
    name: str
    is_c: bool
    # Functions that each give the weights of the statements that a scope permits, by maker.
    statements: list
    records: list = field(default_factory=list)
    # The lines of "types", "header", "main" and "other".
    files: dict = field(default_factory=lambda: {"types": [], "header": [], "main": [],
                                                 "other": []})
    allocators: set = field(default_factory=set)
    names: int = 0

    def local_name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def global_name(self, stem):
        return f"{self.name}_{self.local_name(stem)}"

    def define_global(self, declaration):
        self.files["header"].append(f"extern {declaration};")
        self.files["main"].append(f"{declaration};")


@dataclass(frozen=True)
class Scope:
    program: Program
    variables: tuple = ()
    # Expressions that differ between iterations.
    counters: tuple = ()
    place: Place = Place.HOST
    file: str = "main"
    depth: int = 0
    # The regions whose teams or threads all run this code.
    repeats: int = 0
    # What omp_get_level() returns.
    level: int = 0
    # An estimate of how often this code runs.
    work: int = 1
    is_alone: bool = True
    # Within a `loop` construct, which permits few directives and no routines.
    is_concurrent: bool = False
    # Within a critical or ordered section.
    is_exclusive: bool = False
    # A lambda reaches a member through `this`, and so would miss a private copy of it.
    may_capture: bool = True

    def but(self, **changes):
        return replace(self, **changes)

    def having(self, variables):
        return self.but(variables=tuple(variables))

    def adding(self, *variables):
        return self.having([*self.variables, *variables])

    def lacking(self, *variables):
        return self.having(other for other in self.variables if other not in variables)

    def with_right(self, *rights):
        return [variable for variable in self.variables if variable.right in rights]

    @property
    def permits_atomic(self):
        return not self.is_concurrent and self.place != Place.TEAMS

    @property
    def permits_critical(self):
        return self.permits_atomic and not self.is_exclusive and self.place != Place.SIMD


def braced(lines):
    return ["{", *lines, "}"]


def pragma(*words):
    return " ".join(["#pragma omp", *filter(None, words)])
