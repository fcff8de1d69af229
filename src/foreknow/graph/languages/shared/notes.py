"""Base parser for Java, Kotlin and C#, which records what the standard captures cannot express.

Their queries capture `@note.KIND` beside an `@import` on some small token. Such a note passes through extraction as an
import with no `spec`, and `refine` turns it into a reference or into a tag on a definition.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import TYPE_CHECKING

from foreknow.graph.languages.shared.brackets import balance_brackets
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
from foreknow.graph.parse.query import Captures
from foreknow.graph.parse.syntax import Syntax, line_of, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

OVERLOAD_SEPARATOR = "|"  # separates the return types of overloads, which share one `type`
NOTE = "note."
EXTENDS = "extends"  # the tag of an extension; its value is the receiver's type, or empty for any type
_RETRIED = "\n// second try\n"
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NAME = re.compile(r"`[^`.]*[^\w`.][^`.]*`|[\w$]+")  # backticks stay where the name needs them
_COMMENT = re.compile(r"/\*.*?\*/|//.*?$", re.DOTALL | re.MULTILINE)


class NoteSyntax(Syntax):
    """Turns notes into references and tags, and parses a file with a syntax error again after repairing it."""

    implicit_members = True
    unknowns: frozenset[str] = frozenset()  # variables that exist without a declaration, like Kotlin's `it`

    def read_imports(self, node: "Node", captures: Captures) -> Iterator[Import]:
        notes = [(capture, nodes[0]) for capture, nodes in captures.items() if capture.startswith(NOTE)]
        for capture, noted in notes:
            yield Import("", dotted_name(text_of(noted)), "", line_of(noted), capture)
        if not notes:
            yield from self.read_directive(node)

    def rewrite(self, text: str) -> str:
        """The text in a form that the grammar parses better. Lines must keep their numbers."""
        return text

    def repair(self, text: str) -> tuple[str, bool]:
        """The text to parse after a syntax error, and whether the error is the file's fault and not the grammar's."""
        return balance_brackets(self.rewrite(text)), True

    def prepare(self, text: str) -> str:
        return text if text.endswith(_RETRIED) else self.rewrite(text)

    def parses_cleanly(self, text: str) -> bool:
        return not self.parse(text.encode("utf-8", "replace"))[0].root_node.has_error

    def read_directive(self, node: "Node") -> Iterator[Import]:
        """The imports of an import statement."""
        raise NotImplementedError

    def note_chain(self, kind: str, name: Chain, inside: Definition | None) -> Chain:
        """The chain that a note refers to, or an empty one. `inside` is the definition around the note."""
        return (*name, CALL) if kind == "built" else name if kind == "named" else ()

    def refine(self, facts: Facts, root: "Node", text: str) -> Facts:
        if facts.broken and not text.endswith(_RETRIED):
            repaired, is_broken = self.repair(text)
            return extract(self, repaired + _RETRIED)._replace(broken=is_broken)
        return self.complete_facts(facts, root, text)

    def complete_facts(self, facts: Facts, root: "Node", text: str) -> Facts:
        """Adds primary constructors, enum bases, overload types and the references that notes stand for."""
        definitions = _with_overloads(_with_enum_bases(facts.definitions))
        by_line = DefinitionsByLine(definitions)
        references = [entry._replace(chain=self._simplify_chain(entry.chain)) for entry in facts.references]
        definitions = _with_primary_constructors(definitions, references)
        for entry in facts.imports:
            if entry.kind.startswith(NOTE):
                inside = by_line.around(entry.line)
                if chain := self.note_chain(entry.kind.removeprefix(NOTE), tuple(entry.name.split(".")), inside):
                    references.append(by_line.reference(inside, chain, entry.line))
        # A class runs a constructor of its base even where it does not say so.
        references += [
            by_line.reference(entry, (SUPER + entry.qualname, CALL), entry.line) for entry in definitions if entry.bases
        ]
        imports = [entry for entry in facts.imports if not entry.kind.startswith(NOTE)]
        return facts._replace(definitions=definitions, imports=imports, references=references)

    def _simplify_chain(self, chain: Chain) -> Chain:
        if "class" in chain:  # what follows `A.class` belongs to the library
            chain = chain[: chain.index("class")] or (UNKNOWN,)
        return (UNKNOWN, *chain[1:]) if chain[0] in self.unknowns else chain


class DefinitionsByLine:
    """Finds the definition around a line."""

    def __init__(self, definitions: list[Definition]) -> None:
        self._ordered = sorted(definitions, key=lambda entry: (entry.line, -entry.end))
        self._lines = [entry.line for entry in self._ordered]
        self._containers = {entry.qualname: entry for entry in definitions if entry.kind in CONTAINERS}
        self._others = {entry.qualname for entry in definitions} - self._containers.keys()

    def around(self, line: int) -> Definition | None:
        """The innermost definition that contains a line."""
        before = (self._ordered[index] for index in reversed(range(bisect_right(self._lines, line))))
        return next((entry for entry in before if entry.end >= line), None)

    def reference(self, inside: Definition | None, chain: Chain, line: int) -> Reference:
        """A reference made in `inside`, with its enclosing type as context and its outermost function as owner."""
        owner = context = above = inside.qualname if inside else ""
        while context and context not in self._containers:
            context = container_of(context)
        while above := container_of(above):  # a function owns the references of what is nested in it
            owner = above if above in self._others else owner
        return Reference(context, chain, line, (owner,))


def dotted_name(text: str) -> str:
    """A name with `.` between its parts, and without type arguments, comments or quoting."""
    text, count = _COMMENT.sub("", text), 1
    while count:
        text, count = _TYPE_ARGUMENTS.subn("", text)
    return ".".join(_NAME.findall(text))


def jvm_import(name: str, is_wildcard: bool, alias: str, line: int) -> Iterator[Import]:
    """The import of a Java or Kotlin import statement; none if its name is missing."""
    if name:
        yield Import(name, "*", "", line) if is_wildcard else Import(name, "", alias or simple_name(name), line)


def tag(qualname: str, name: str, value: str = "") -> Import:
    """Attaches a named value to a definition.

    It is stored as a binding, so a change relinks exactly the files that read it.
    """
    return Import("", value, tag_key(qualname, name), 0, name)


def tag_key(qualname: str, name: str) -> str:
    return f"{qualname} {name}"


def _with_enum_bases(definitions: list[Definition]) -> list[Definition]:
    """Makes each enum constant that has a body a subclass of its enum."""
    enums = {entry.qualname for entry in definitions if entry.kind == "enum"}
    return [
        entry._replace(kind="object", bases=((HERE + container_of(entry.qualname),),))
        if entry.kind == "trait" and container_of(entry.qualname) in enums
        else entry
        for entry in definitions
    ]


def _with_primary_constructors(definitions: list[Definition], references: list[Reference]) -> list[Definition]:
    """Turns the parameters in a type's header into fields and a constructor.

    Appends its uses of them to `references`.
    """
    constructors: dict[str, Definition] = {}
    for entry in definitions:
        if entry.kind == "parameter":
            owner, _, name = entry.qualname.rpartition(".")
            first = Definition(f"{owner}.constructor", "constructor", entry.line, entry.end, (), (), "")
            constructors[owner] = constructors.get(owner, first)._replace(end=entry.end)
            references.append(Reference(owner, (HERE + owner, name), entry.line, (first.qualname,)))
    fields = [entry._replace(kind="field") if entry.kind == "parameter" else entry for entry in definitions]
    return [*fields, *constructors.values()]


def _with_overloads(definitions: list[Definition]) -> list[Definition]:
    """Gives each overload the return types of all the overloads of its name."""
    types: dict[str, dict[Chain, None]] = {}
    for entry in definitions:
        if entry.type:
            types.setdefault(entry.qualname, {})[entry.type] = None
    joined = {
        name: tuple(part for chain in chains for part in (OVERLOAD_SEPARATOR, *chain))[1:]
        for name, chains in types.items()
    }
    return [entry._replace(type=joined[entry.qualname]) if entry.type else entry for entry in definitions]
