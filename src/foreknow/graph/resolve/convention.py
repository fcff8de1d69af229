"""What linking asks of the conventions: the ways in which frameworks connect code without an import.

They are in `graph/conventions`. One must learn about other files only through the `Workspace`, and cache only through
`Workspace.remember`. Otherwise a refresh would not know which files to link again.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.parse.facts import Reference, StringReference
from foreknow.graph.resolve.workspace import Target, Targets, Workspace


class Edge(NamedTuple):
    kind: str  # one of `schema.KINDS`
    target: Target  # with an empty path, a guess at a member of that name
    line: int = 0
    owners: tuple[str, ...] = ("",)  # with none, a walk lists the file and goes no further


class LinkedFile(NamedTuple):
    """The stored facts of the file being linked, besides its outline."""

    path: str
    language: str  # that of its code, which a template or a notebook may wrap; empty if it has none
    references: Sequence[Reference]  # as plain tuples
    strings: Sequence[StringReference]  # the same


class Conventions(Protocol):
    def edges(self, ws: Workspace, file: LinkedFile) -> Iterable[Edge]:
        """The edges that a file's strings make, and those to what it depends on without naming it."""

    def injected(self, ws: Workspace, path: str, name: str) -> Targets:
        """The definitions that a framework supplies when code in this file asks for a name."""

    def route_table(self, ws: Workspace) -> list[tuple[Any, ...]]:
        """The project's routes, for `Workspace.routes`."""


def edges_to(kind: str, targets: Iterable[Target], reference: StringReference, goes_on: bool = True) -> list[Edge]:
    """An edge from a reference to each target. Unless it `goes_on`, a walk ends at the file that has the reference."""
    owners = reference.owners if goes_on else ()
    return [tuple.__new__(Edge, (kind, target, reference.line, owners)) for target in targets]
