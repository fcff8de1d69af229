"""The definitions that the changed lines of one file belong to."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foreknow.base.records import Hunk
from foreknow.graph.files.file_types import language_of
from foreknow.graph.languages import registry
from foreknow.graph.languages.javascript.offered import unexported
from foreknow.graph.parse.extract import extract
from foreknow.graph.parse.facts import CONTAINERS, Definition, Facts, container_of
from foreknow.graph.traverse.reach import TOP_LEVEL

_HASH_COMMENTS = ("python", "ruby", "php")
_COMMENT_STARTS = ("//", "/*", "* ", "*/", '"""', "'''", "<!--")
_IMPORT_WORDS = frozenset(
    {"import", "from", "as", "type", "export", "default", "const", "let", "var", "require", "require_relative"}
    | {"use", "using", "pub", "crate", "self", "super", "mod", "static", "include", "function", "_"}
)


class Touched(NamedTuple):
    kept: set[str]  # qualified names that the new text defines, and `TOP_LEVEL`
    gone: set[str]  # those that only the old text has


def touched(path: str, old_text: str, new_text: str, hunks: Sequence[Hunk]) -> Touched:
    syntax = registry.syntax_of(path)
    old, new = extract(syntax, old_text), extract(syntax, new_text)
    before = _holders(path, old, [entry for hunk in hunks for entry in enumerate(hunk.removed, hunk.old_start)])
    after = _holders(path, new, [entry for hunk in hunks for entry in enumerate(hunk.added, hunk.new_start)])
    # An import that now binds something else changes this file's users of it, and those who take it from here.
    rebound = {entry.alias for entry in old.imports if entry.alias} - {"*"}
    rebound -= {alias for alias in rebound if _bindings(old, alias) == _bindings(new, alias)}
    users = {owner or TOP_LEVEL for use in new.references if use.chain[0] in rebound for owner in use.owners}
    present = {TOP_LEVEL, *(one.qualname for one in new.definitions), *(entry.alias for entry in new.imports)}
    named = before | after | rebound | users
    if language_of(path) == "javascript":
        lost = unexported(old_text, new_text)
        named, present = named | lost, present - lost
    return Touched(_outermost(named & present), _outermost(named - present))


def _holders(path: str, facts: Facts, lines: Sequence[tuple[int, str]]) -> set[str]:
    comments = _COMMENT_STARTS + (("#",) if language_of(path) in _HASH_COMMENTS else ())
    imported = _IMPORT_WORDS.union(*(_words(f"{entry.spec} {entry.name} {entry.alias}") for entry in facts.imports))
    imported |= {"lazy"}  # Python's `lazy import`; a call of `lazy(...)` is still code
    around: dict[int, list[Definition]] = {number: [] for number, _ in lines}
    for definition in facts.definitions:
        for number in range(definition.line, definition.end + 1) if definition.kind != "namespace" else ():
            if number in around:
                around[number].append(definition)
    found: set[str] = set()
    for number, text in lines:
        if inside := [one.qualname for one in around[number] if one.kind not in CONTAINERS]:
            found.update(inside)
        elif not (words := _words(text)) or text.lstrip().startswith(comments):
            continue
        elif around[number]:
            found.add(max(around[number], key=lambda one: one.line).qualname)
        elif not words <= imported or ("(" in text and words.isdisjoint(_IMPORT_WORDS)):
            found.add(TOP_LEVEL)
    return found


def _bindings(facts: Facts, alias: str) -> set[tuple[str, str]]:
    return {(entry.spec, entry.name) for entry in facts.imports if entry.alias == alias}


def _outermost(names: set[str]) -> set[str]:
    """A target includes what is defined inside it."""
    return {name for name in names if names.isdisjoint(_containers(name))}


def _containers(name: str) -> Iterator[str]:
    while name := container_of(name):
        yield name


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))
