"""What a change does to a file's definitions, found by comparing the parsed old and new versions."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff.arity import bracketed
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.diff.line_changes import identifiers
from foreknow.graph.files.file_types import language_of
from foreknow.graph.parse.facts import (
    CALLABLES,
    CONTAINERS,
    LONGEST_SIGNATURE,
    Definition,
    Facts,
    container_of,
    simple_name,
)
from foreknow.graph.traverse.reach import TOP_LEVEL

_CONSTRUCTORS = ("__init__", "constructor")
_CATCH_ALLS = ("__getattr__", "method_missing", "__call", "__get")
_IMPORT_WORDS = frozenset(
    {"import", "from", "as", "type", "export", "default", "const", "let", "var", "require", "require_relative"}
    | {"use", "using", "pub", "crate", "self", "super", "mod", "static", "include", "function", "_"}
)


class FileVersion(NamedTuple):
    text: str
    facts: Facts
    changed_lines: Mapping[int, str]  # by number: the lines that only this version has


class TouchedNames(NamedTuple):
    """The outermost definitions that a change touches, by qualified name."""

    kept: set[str]  # those that the new text defines, and `TOP_LEVEL`
    gone: set[str]  # those that only the old text has


class SignatureChange(NamedTuple):
    """The signatures of one callable name: several, if it is overloaded."""

    old: list[str]
    new: list[str]
    line: int  # of the last new one


class ParsedDefinitions:
    """The definitions that a change touches, adds, removes and gives another signature. Get it from `FileDiff`."""

    def __init__(self, path: str, old: FileVersion, new: FileVersion) -> None:
        self._path, self._old, self._new = path, old, new

    @property
    def breaks_syntax(self) -> bool:
        """Whether the change brings a syntax error. A definition that seems removed may then only be hidden."""
        return self._new.facts.broken and not self._old.facts.broken

    @cached_property
    def touched(self) -> TouchedNames:
        old, new = self._old.facts, self._new.facts
        # An import that now binds something else changes this file's users of it, and those who take it from here.
        aliases = {entry.alias for entry in old.imports if entry.alias} - {"*"}
        rebound = {alias for alias in aliases if _bindings(old, alias) != _bindings(new, alias)}
        users = {owner or TOP_LEVEL for use in new.references if use.chain[0] in rebound for owner in use.owners}
        names = self._owners_of_changed_lines(self._old) | self._owners_of_changed_lines(self._new) | rebound | users
        present = {TOP_LEVEL, *self._new_by_name, *(entry.alias for entry in new.imports)}
        if language_of(self._path) == "javascript":
            from foreknow.graph.languages.javascript.export_names import removed_exports

            lost = removed_exports(self._old.text, self._new.text)
            names, present = names | lost, present - lost
        return TouchedNames(_outermost(names & present), _outermost(names - present))

    @cached_property
    def added(self) -> list[Definition]:
        """The definitions whose qualified name the old version lacks."""
        old_names = {definition.qualname for definition in self._old.facts.definitions}
        return [definition for definition in self._new.facts.definitions if definition.qualname not in old_names]

    @cached_property
    def removed(self) -> list[str]:
        """The qualified names that the file no longer defines, unless something else may still supply them."""
        old, new, kept = self._old.facts, self._new.facts, self._new_by_name
        missing = [definition for definition in old.definitions if definition.qualname not in kept]
        if not missing:
            return []
        imported = {entry.alias for entry in new.imports}
        added = {(container_of(entry.qualname), kept[entry.qualname].signature) for entry in self.added}
        with_catch_all = {container_of(name) for name in kept if simple_name(name) in _CATCH_ALLS}
        if {entry.spec for entry in new.imports if entry.name == "*"} - {entry.spec for entry in old.imports}:
            with_catch_all.add("")
        words = set(identifiers(self._new.text))

        def may_remain(definition: Definition) -> bool:
            container, name = container_of(definition.qualname), simple_name(definition.qualname)
            if container in with_catch_all or definition.qualname.partition(".")[0] in imported:
                return True
            if name in _CONSTRUCTORS:
                return True
            if definition.kind not in CALLABLES | CONTAINERS:
                return name.strip("$@") in words  # it may be set in another way now
            # A library's base class may have it too. A rename shows that it was the file's own.
            return container in kept and bool(kept[container].bases) and (container, definition.signature) not in added

        return [definition.qualname for definition in missing if not may_remain(definition)]

    @cached_property
    def changed_signatures(self) -> dict[str, SignatureChange]:
        """By the name that is called, which for a constructor is its class's."""
        old, new = _callables(self._old.facts), _callables(self._new.facts)
        changes = {
            name: SignatureChange(
                [_signature(entry, self._old.text) for entry in old[name]],
                [_signature(entry, self._new.text) for entry in new[name]],
                new[name][-1].line,
            )
            for name in old
            if name in new
        }
        return {name: change for name, change in changes.items() if change.old != change.new}

    @cached_property
    def _new_by_name(self) -> dict[str, Definition]:
        return {definition.qualname: definition for definition in self._new.facts.definitions}

    def _owners_of_changed_lines(self, version: FileVersion) -> set[str]:
        """The definitions that hold a version's changed lines. Comments and imports between them belong to none."""
        imports = " ".join(f"{entry.spec} {entry.name} {entry.alias}" for entry in version.facts.imports)
        # `lazy` is for Python's `lazy import`; a call of `lazy(...)` is still code.
        import_words = _IMPORT_WORDS.union(identifiers(imports), ["lazy"])
        around: dict[int, list[Definition]] = {number: [] for number in version.changed_lines}
        for definition in version.facts.definitions:
            for number in range(definition.line, definition.end + 1) if definition.kind != "namespace" else ():
                if number in around:
                    around[number].append(definition)
        owners: set[str] = set()
        for number, line in version.changed_lines.items():
            if members := [entry.qualname for entry in around[number] if entry.kind not in CONTAINERS]:
                owners.update(members)
            elif not (words := set(identifiers(line))) or is_comment(line, self._path):
                continue
            elif around[number]:
                owners.add(max(around[number], key=lambda definition: definition.line).qualname)
            elif not words <= import_words or ("(" in line and words.isdisjoint(_IMPORT_WORDS)):
                owners.add(TOP_LEVEL)
        return owners


def _callables(facts: Facts) -> dict[str, list[Definition]]:
    by_name: dict[str, list[Definition]] = {}
    for definition in facts.definitions:
        if definition.kind in CALLABLES:
            name = definition.qualname
            is_constructor = definition.kind == "constructor" or simple_name(name) in _CONSTRUCTORS
            by_name.setdefault(container_of(name) if is_constructor else name, []).append(definition)
    return by_name


def _signature(definition: Definition, text: str) -> str:
    """The signature in full. The facts keep only the start of a long one."""
    if len(definition.signature) < LONGEST_SIGNATURE:
        return definition.signature
    source = " ".join(" ".join(text.split("\n")[definition.line - 1 : definition.line + 60]).split())
    return bracketed(source, source.find(definition.signature[:40])) or definition.signature


def _bindings(facts: Facts, alias: str) -> set[tuple[str, str]]:
    return {(entry.spec, entry.name) for entry in facts.imports if entry.alias == alias}


def _outermost(names: set[str]) -> set[str]:
    """The names that are not defined inside another of them."""
    return {name for name in names if names.isdisjoint(_containers(name))}


def _containers(name: str) -> Iterator[str]:
    while name := container_of(name):
        yield name
