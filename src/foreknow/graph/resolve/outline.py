"""A file's outline: its package, definitions, imports and registrations, which other files resolve against."""

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

from foreknow.base.store.database import Database, unpack
from foreknow.graph.parse.facts import CONTAINERS, Definition, Import, Registration

# `_make` without its check, and without a Python call for each row.
_AS_IMPORT = partial(tuple.__new__, Import)
_TYPES = CONTAINERS - {"extension"}


class Outline:
    def __init__(
        self,
        package: str = "",
        definitions: Iterable[Any] = (),
        imports: Iterable[Any] = (),
        registrations: Iterable[Any] = (),
    ) -> None:
        self.package = package
        self.registrations: dict[str, list[Registration]] = {}  # by key
        for row in registrations:
            self.registrations.setdefault(row[0], []).append(tuple.__new__(Registration, row))
        self.lookup_keys: dict[str, int] = {}  # the invalidation key of each name that was looked up
        self.imports: list[Import] = list(map(_AS_IMPORT, imports))
        self.definitions: dict[str, Definition] = {}
        for row in definitions:
            known, definition = self.definitions.get(row[0]), tuple.__new__(Definition, row)
            self.definitions[row[0]] = _merged(known, definition) if known else definition
        self.bindings: dict[str, list[Import]] = {}  # by alias, and wildcards under "*"
        for entry in self.imports:
            self.bindings.setdefault("*" if entry.name == "*" else entry.alias, []).append(entry)

    @cached_property
    def member_names(self) -> dict[str, list[str]]:
        """The names in each container, sorted; those of the top level under ""."""
        names: dict[str, list[str]] = {}
        for qualname in sorted(self.definitions):
            container, _, name = qualname.rpartition(".")
            names.setdefault(container, []).append(name)
        return names

    def interface(self) -> set[tuple[str, object]]:
        """Each name, with what other files can see of it. Lines are left out, so moving code relinks no other file."""
        meanings: set[tuple[str, object]] = {
            (name, (entry.kind, entry.type, entry.bases, entry.signature)) for name, entry in self.definitions.items()
        }
        meanings.update((name, _without_lines(entries)) for name, entries in self.bindings.items())
        return meanings | {
            (PACKAGE, self.package),
            (IMPORTS, _without_lines(self.imports)),
            (NAMES, tuple(self.definitions)),
        }


# Pseudo-names, for lookups about the file as a whole.
PACKAGE = " package"
IMPORTS = " imports"
NAMES = " names"


def load_outline(db: Database, content: int) -> Outline:
    stored = db.value("SELECT outline FROM contents WHERE id = ?", content)
    return Outline(*unpack(stored)) if stored else Outline()


def _merged(first: Definition, later: Definition) -> Definition:
    """One definition for two with the same name: overloads, a declaration and its body, or a type and its extension."""
    is_weaker = first.kind == "extension" or (first.kind not in CONTAINERS and later.kind in _TYPES)
    main = later if is_weaker else first
    return main._replace(type=first.type or later.type, bases=tuple(dict.fromkeys(first.bases + later.bases)))


def _without_lines(imports: list[Import]) -> tuple[Import, ...]:
    return tuple(entry._replace(line=0) for entry in imports)
