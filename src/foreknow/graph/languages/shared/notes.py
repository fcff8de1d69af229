"""What Java, Kotlin and C# say that the shared captures cannot.

Their queries capture `@note.KIND` beside an `@import` on some small token. A note travels as an import with no
`spec`, and `refine` turns it into a reference or into a trait of a definition.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.shared.brackets import balanced
from foreknow.graph.parse.extract import extract
from foreknow.graph.parse.facts import (
    CALL,
    CONTAINERS,
    HERE,
    SUPER,
    UNKNOWN,
    Chain,
    Definition,
    Facts,
    Import,
    Reference,
    container_of,
    simple_name,
)
from foreknow.graph.parse.syntax import Captures, Syntax, line_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

OR = "|"  # between the return types of overloads, in the type of the first
NOTE = "note."
EXTENDS = "extends"  # the trait of an extension; its value is the receiver's type, or empty for any
_RETRIED = "\n// second try\n"
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NAME = re.compile(r"`[^`.]*[^\w`.][^`.]*`|[\w$]+")  # backticks stay where the name needs them
_COMMENT = re.compile(r"/\*.*?\*/|//.*?$", re.DOTALL | re.MULTILINE)


class NotingSyntax(Syntax):
    implicit_members = True
    unknowns: frozenset[str] = frozenset()  # variables that exist without a declaration, like Kotlin's `it`

    def read_imports(self, node: "Node", captures: Captures) -> Iterator[Import]:
        notes = [(capture, nodes[0]) for capture, nodes in captures.items() if capture.startswith(NOTE)]
        for capture, noted in notes:
            yield Import("", dotted(text_of(noted)), "", line_of(noted), capture)
        if not notes:
            yield from self.read_directive(node)

    def rewritten(self, text: str) -> str:
        """The text in a form that the grammar reads better."""
        return text

    def second_try(self, text: str) -> tuple[str, bool]:
        """What to parse when that form had an error, and whether the error is the file's own."""
        return balanced(self.rewritten(text)), True

    def prepare(self, text: str) -> str:
        return text if text.endswith(_RETRIED) else self.rewritten(text)

    def parses(self, text: str) -> bool:
        return not self.parse(text.encode("utf-8", "replace"))[0].root_node.has_error

    def read_directive(self, node: "Node") -> Iterator[Import]:
        raise NotImplementedError

    def noted(self, kind: str, name: Chain, inside: Definition | None) -> Chain:
        """The reference that a note stands for, if any."""
        return (*name, CALL) if kind == "built" else name if kind == "named" else ()

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        if facts.broken and not text.endswith(_RETRIED):
            again, is_broken = self.second_try(text)
            return extract(self, again + _RETRIED)._replace(broken=is_broken)
        return self.completed(facts, root, text)

    def completed(self, facts: Facts, root: "Node", text: str) -> Facts:
        definitions = _with_overloads(_with_enum_bases(facts.definitions))
        layout = Layout(definitions)
        references = [entry._replace(chain=self._plain(entry.chain)) for entry in facts.references]
        definitions = _with_primary_constructors(definitions, references)
        for entry in facts.imports:
            if entry.kind.startswith(NOTE):
                inside = layout.at(entry.line)
                if chain := self.noted(entry.kind.removeprefix(NOTE), tuple(entry.name.split(".")), inside):
                    references.append(layout.reference(inside, chain, entry.line))
        # A class runs a constructor of its base even where it does not say so.
        references += [
            layout.reference(entry, (SUPER + entry.qualname, CALL), entry.line) for entry in definitions if entry.bases
        ]
        imports = [entry for entry in facts.imports if not entry.kind.startswith(NOTE)]
        return facts._replace(definitions=definitions, imports=imports, references=references)

    def _plain(self, chain: Chain) -> Chain:
        if "class" in chain:  # what follows `A.class` belongs to the library
            chain = chain[: chain.index("class")] or (UNKNOWN,)
        return (UNKNOWN, *chain[1:]) if chain[0] in self.unknowns else chain


class Layout:
    """Finds the definition around a line."""

    def __init__(self, definitions: list[Definition]) -> None:
        self._ordered = sorted(definitions, key=lambda entry: (entry.line, -entry.end))
        self._lines = [entry.line for entry in self._ordered]
        self._containers = {entry.qualname: entry for entry in definitions if entry.kind in CONTAINERS}
        self._others = {entry.qualname for entry in definitions} - self._containers.keys()

    def at(self, line: int) -> Definition | None:
        before = (self._ordered[at] for at in reversed(range(bisect_right(self._lines, line))))
        return next((entry for entry in before if entry.end >= line), None)

    def reference(self, inside: Definition | None, chain: Chain, line: int) -> Reference:
        owner = context = above = inside.qualname if inside else ""
        while context and context not in self._containers:
            context = container_of(context)
        while above := container_of(above):  # a function answers for what is defined in it
            owner = above if above in self._others else owner
        return Reference(context, chain, line, (owner,))


def dotted(text: str) -> str:
    """A name as written, less its type arguments, comments and quoting."""
    text, count = _COMMENT.sub("", text), 1
    while count:
        text, count = _TYPE_ARGUMENTS.subn("", text)
    return ".".join(_NAME.findall(text))


def jvm_import(name: str, is_wildcard: bool, alias: str, line: int) -> Iterator[Import]:
    if name:
        yield Import(name, "*", "", line) if is_wildcard else Import(name, "", alias or simple_name(name), line)


def trait(qualname: str, name: str, value: str = "") -> Import:
    """A fact about a definition, kept as a binding so that a change to it relinks exactly those who asked."""
    return Import("", value, trait_key(qualname, name), 0, name)


def trait_key(qualname: str, name: str) -> str:
    return f"{qualname} {name}"


def _with_enum_bases(definitions: list[Definition]) -> list[Definition]:
    """An enum's constant with a body is a subclass of the enum."""
    enums = {entry.qualname for entry in definitions if entry.kind == "enum"}
    return [
        entry._replace(kind="object", bases=((HERE + container_of(entry.qualname),),))
        if entry.kind == "trait" and container_of(entry.qualname) in enums
        else entry
        for entry in definitions
    ]


def _with_primary_constructors(definitions: list[Definition], references: list[Reference]) -> list[Definition]:
    """The parameters in a type's head are fields, and a constructor that depends on each of them."""
    constructors: dict[str, Definition] = {}
    for entry in definitions:
        if entry.kind == "parameter":
            holder, _, name = entry.qualname.rpartition(".")
            first = Definition(f"{holder}.constructor", "constructor", entry.line, entry.end, (), (), "")
            constructors[holder] = constructors.get(holder, first)._replace(end=entry.end)
            references.append(Reference(holder, (HERE + holder, name), entry.line, (first.qualname,)))
    fields = [entry._replace(kind="field") if entry.kind == "parameter" else entry for entry in definitions]
    return [*fields, *constructors.values()]


def _with_overloads(definitions: list[Definition]) -> list[Definition]:
    types: dict[str, dict[Chain, None]] = {}
    for entry in definitions:
        if entry.type:
            types.setdefault(entry.qualname, {})[entry.type] = None
    joined = {name: tuple(part for chain in chains for part in (OR, *chain))[1:] for name, chains in types.items()}
    return [entry._replace(type=joined[entry.qualname]) if entry.type else entry for entry in definitions]
