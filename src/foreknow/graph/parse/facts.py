"""The facts of one source file: its definitions, imports and references, found without looking at other files."""

from typing import Any

from foreknow.base.named_tuple import NamedTuple

# Names that follow one another, as in `a.b().c`: ("a", "b", CALL, "c"). The first may carry one of the marks below.
Chain = tuple[str, ...]
CALL = "()"
UNKNOWN = "?"  # alone: a value of unknown type
HERE = "@"  # before a qualified name: that definition of this file, as `self` means its class
SUPER = "^"  # before a qualified name: the bases of that class
INJECTED = "$"  # before a name that a framework supplies, as pytest does a fixture
QUOTED = '"'  # alone: the rest was a dotted name in a string

ROUTE = "route"  # as a `Registration.key`: a route, a router, or the mounting of one router on another
LISTED_ROUTES = "listed routes"  # the same: its owner lists routes whose handlers are other definitions

LONGEST_SIGNATURE = 200  # characters that a definition keeps
AUTOUSE = "autouse"  # as an `Import.kind`: a definition of this file that a test runner applies to every test

# Kinds of definition that hold members. An extension adds members to a type that is defined elsewhere.
CONTAINERS = frozenset({"class", "interface", "struct", "enum", "trait", "object", "namespace", "extension"})
CALLABLES = frozenset({"function", "method", "constructor", "fixture", "macro"})


class Definition(NamedTuple):
    qualname: str  # with `.` between a container and its member, in every language
    kind: str
    line: int
    end: int
    type: Chain  # the type that it holds or returns; empty if unknown
    bases: tuple[Chain, ...]
    signature: str


class Symbol(NamedTuple):
    """A definition as the graph's queries return it, with its file and its first and last line."""

    path: str
    qualname: str
    kind: str
    line: int
    end: int
    signature: str


class Import(NamedTuple):
    spec: str  # the module as written; empty for an alias of something in this file
    name: str  # what is taken from it: empty for the module itself, "*" for everything
    alias: str  # the name that this binds in the file; empty for none
    line: int
    kind: str = ""  # for the language's own use


class Reference(NamedTuple):
    context: str  # the container whose members are in scope, if any
    chain: Chain
    line: int  # of its first occurrence
    owners: tuple[str, ...]  # the definitions that contain it, the one at `line` first; "" is the file's top level


class StringReference(NamedTuple):
    """Text that may name a file, a route or code, by a convention."""

    convention: str  # the module of `graph/conventions` that resolves it
    parts: tuple[str, ...]  # what that module needs to know
    line: int  # of its first occurrence
    owners: tuple[str, ...]  # as in `Reference`


class Registration(NamedTuple):
    """Something that a file offers under a key of a framework's, such as a route, a template tag or a task."""

    key: str
    owner: str  # the definition that holds it
    value: tuple[Any, ...]  # plain tuples and strings, and no line, so that moving code relinks no other file


class Facts(NamedTuple):
    package: str
    definitions: list[Definition]
    imports: list[Import]
    references: list[Reference]
    broken: bool  # it has a syntax error, so something may be missing


def simple_name(qualname: str) -> str:
    return qualname.rpartition(".")[2]


def container_of(qualname: str) -> str:
    return qualname.rpartition(".")[0]


def is_route(name: str) -> bool:
    """Whether the name in an edge is a route's pattern, as in `/users/*`, and no definition."""
    return name[:1] == "/"


def without_labels(name: str) -> str:
    """The definition behind the name of one overload: `brew` for `brew(beans:)`. Any other name stays."""
    return name.rpartition("(")[0] if name[-1:] == ")" and not name.endswith("operator()") else name
