"""Looks up the names in a task: which exist, which are to be created, which are a library's and which are absent."""

import builtins
import os
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import starmap

from foreknow.base import paths, roles
from foreknow.domain.task import names
from foreknow.domain.task.grounding import ABSENT, DEFINED, EXTERNAL, MENTIONED, NEW, Name, Place
from foreknow.domain.task.names import EDIT, PATH, SYMBOL, WORD, Mention
from foreknow.domain.task.traces import Frame
from foreknow.domain.task.vocabulary import FILE_SUFFIXES, MEDIA_TYPES
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph, Symbol
from foreknow.usecases.impact.atlas import near_names
from foreknow.usecases.impact.targets import inherited, spellings
from foreknow.usecases.shared.project import Project

_MOST_NEAR = 3
_MOST_SPACED = 100
_SHORTEST_SLIP = 8
_SELF = ("self", "this", "cls")


def is_product_code(path: str) -> bool:
    aside = {"examples", "example", "docs", "benchmarks", "fixtures"}.intersection(path.split("/")[:-1])
    is_test = roles.is_test(path)
    return language_of(path) is not None and not is_test and not aside


class Lookup:
    def __init__(self, project: Project, graph: CodeGraph) -> None:
        self.graph = graph
        self.project = project
        self._offers_left = _MOST_NEAR  # finding near names reads every name there is

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        """The files, by their name in lower case up to its first dot."""
        found: dict[str, list[str]] = {}
        for path in self.graph.files():
            found.setdefault(_stem(path), []).append(path)
        return found

    @cached_property
    def _names(self) -> list[str]:
        return self.graph.names()

    def ground(self, mention: Mention) -> Name:
        places = self._files(mention) if mention.kind == PATH else self._definitions(mention.text)
        if mention.kind == WORD and not places:  # nobody types the capital of Go's `Redirect`
            places = self._definitions(mention.text.capitalize())
        if places:
            return Name(mention, DEFINED, tuple(places))
        if mention.kind == WORD:
            return Name(mention, EXTERNAL)
        if mention.kind == PATH and self._is_on_disk(mention.text):
            return Name(mention, DEFINED)  # a folder, or a file that is ignored
        if mention.role == names.NEW:
            return Name(mention, NEW)
        if mention.pasted or _is_foreign(mention):
            return Name(mention, EXTERNAL)
        if self._is_in_text(mention):
            return Name(mention, MENTIONED)
        if mention.role == EDIT and self._would_be_ours(mention):
            return Name(mention, ABSENT, near=tuple(self._near(mention)))
        slips = self._slips(mention.text) if mention.kind == SYMBOL else ()
        return Name(mention, ABSENT if slips else EXTERNAL, near=slips)

    def frames(self, frames: Sequence[Frame]) -> list[Place]:
        """Those of a trace that are in this repository. Its lines may be another version's, so a name counts first."""
        places = []
        for frame in frames:
            if len(found := self._ending_with(paths.join(frame.path), True)) == 1:
                symbols = [one for one in self.graph.symbols_named(frame.name) if one.path == found[0]]
                nearest = min(symbols, key=lambda one: abs(one.line - frame.line), default=None)
                places.append(Place(found[0], nearest.qualname if nearest else self._symbol_at(found[0], frame.line)))
        return list(dict.fromkeys(places))

    def _files(self, mention: Mention) -> list[Place]:
        typed = mention.text
        found = [path for path in self._from_root(typed) if self.graph.has_file(path)][:1]
        found = found or self._ending_with(paths.join(typed), mention.pasted or os.path.isabs(typed))
        if not found and "/" not in typed and "." in typed[1:]:
            return self._definitions(typed)  # `Response.json` only looks like a file
        if not found and not paths.suffix(typed):  # and so does `Shop\Cart`
            package, _, name = typed.strip("/").rpartition("/")
            symbols = self.graph.symbols_named(name) if package[:1].isupper() else []
            return _places(one for one in symbols if _steps(self.graph.package(one.path)) == package.split("/"))
        return [Place(path, self._symbol_at(path, mention.line)) for path in found]

    def _ending_with(self, typed: str, is_from_elsewhere: bool) -> list[str]:
        """A trace's paths start on another machine, so there the longest shared end counts."""
        alike = self.graph.files_called(paths.basename(typed))
        steps = typed.split("/")
        for start in range(max(1, len(steps) - 1) if is_from_elsewhere else 1):
            end = "/" + "/".join(steps[start:])
            if found := [path for path in alike if f"/{path}".endswith(end)]:
                return found
        if "." not in steps[-1] and len(steps) > 1:  # as an import spells it
            return [path for path in alike if f"/{path.rpartition('.')[0]}".endswith(f"/{typed}")]
        # Unless it is quoted, a name with a space arrives without its start.
        spaced = [] if is_from_elsewhere else self.graph.paths_containing(f" {typed}", _MOST_SPACED)
        return [path for path in spaced if path.endswith(f" {typed}")]

    def _from_root(self, typed: str) -> list[str]:
        return [path for path in spellings(self.project, typed) if path]

    def _is_on_disk(self, typed: str) -> bool:
        if any(os.path.lexists(os.path.join(self.project.root, path)) for path in self._from_root(typed)):
            return True
        return not paths.suffix(typed) and self.graph.has_folder_ending(paths.join(typed))

    def _symbol_at(self, path: str, line: int) -> str:
        around = [symbol for symbol in self.graph.symbols_in(path) if symbol.line <= line <= symbol.end] if line else []
        return around[-1].qualname if around else ""

    def _definitions(self, name: str) -> list[Place]:
        steps = name.split(".")
        for start in range(len(steps)):
            found = starmap(Place, dict.fromkeys(self.graph.places_named(".".join(steps[start:]))))
            if places := [place for place in found if not start or self._qualifies(steps[:start], place)]:
                return places
        if len(steps) > 1 and (modules := self._ending_with("/".join(steps), False)):
            return list(map(Place, modules))
        # To the reader of a task, the end of Ruby's `empty?` and `save!` is punctuation.
        forms = (name, f"{name}?", f"{name}!")
        return _places(
            one for spelt in forms for one in self.graph.symbols_named(spelt) or inherited(self.graph, spelt)
        )

    def _qualifies(self, before: list[str], place: Place) -> bool:
        """Whether what stands before a name can be its module, its package or an instance of its class."""
        last = before[-1].lower()
        container = place.symbol.rpartition(".")[0].lower()
        if container and (last in _SELF or (before[-1].islower() and container.endswith(last.replace("_", "")))):
            return True
        if len(last) == 1 and place.path.endswith(".go") and container.startswith(last):  # a receiver, by Go's habit
            return True
        homes = [*paths.folder(place.path).lower().split("/"), _stem(place.path)]
        if last in homes:
            return before[0].lower() in homes or before[0] not in sys.stdlib_module_names
        # A Go package at the root has no folder to its name, but mostly a file.
        return "/" not in place.path and self.graph.has_file(f"{last}.go")

    def _is_in_text(self, mention: Mention) -> bool:
        if mention.kind == PATH and ("/" in mention.text or not _is_also_a_member(mention.text)):
            return False
        return bool(self.graph.holding(mention.text.lstrip("$")))

    def _would_be_ours(self, mention: Mention) -> bool:
        """Not so for `and/or`, a route like `/api/users`, or a member of something that is not defined here."""
        text = mention.text
        if mention.kind == SYMBOL:
            owner = text.partition(".")[0]
            return (
                owner == text
                or owner in _SELF
                or bool(self._definitions(owner) or self.graph.files_called(owner.lower()))
            )
        if paths.suffix(text).lower() in FILE_SUFFIXES:
            return not text.startswith(("/", "~")) or bool(self._from_root(text))
        top = text.partition("/")[0]
        return top not in ("", text) and os.path.isdir(os.path.join(self.project.root, top))

    def _slips(self, name: str) -> tuple[str, ...]:
        """Defined names so close to this one that it is hardly a library's."""
        from difflib import get_close_matches

        if "." in name or len(name) < _SHORTEST_SLIP:
            return ()
        alike = [known for known in self._names if abs(len(known) - len(name)) <= 1 and known[:2] == name[:2]]
        return tuple(get_close_matches(name, alike, _MOST_NEAR, 0.9))

    def _near(self, mention: Mention) -> list[str]:
        from difflib import get_close_matches

        if not self._offers_left:
            return []
        self._offers_left -= 1
        if mention.kind == SYMBOL:
            return near_names(self.graph, mention.text, _MOST_NEAR)
        stems = get_close_matches(_stem(mention.text), self._by_stem, _MOST_NEAR, 0.75)
        alike = [path for stem in stems for path in self._by_stem[stem]]
        return get_close_matches(mention.text, alike, _MOST_NEAR, 0)


def _places(symbols: Iterable[Symbol]) -> list[Place]:
    return list(dict.fromkeys(Place(symbol.path, symbol.qualname) for symbol in symbols))


def _steps(package: str) -> list[str]:
    return package.replace("\\", ".").split(".")


def _stem(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0].lower()


def _is_also_a_member(text: str) -> bool:
    return paths.suffix(text) in ("json", "html", "xml", "lock", "sql", "conf") or paths.suffix(text)[:1].isupper()


def _is_foreign(mention: Mention) -> bool:
    text = mention.text
    if mention.kind == PATH:
        kind, _, subtype = text.partition("/")
        return kind in MEDIA_TYPES and "/" not in subtype and not language_of(text) and bool(subtype)
    head, dot, _ = text.partition(".")
    return hasattr(builtins, text) or (bool(dot) and head in sys.stdlib_module_names)
