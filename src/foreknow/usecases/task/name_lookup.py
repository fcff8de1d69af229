"""Looks up a task's names in the repository, and classes each as defined, mentioned, new, external or absent."""

import builtins
import os
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import starmap

from foreknow.base import paths, roles
from foreknow.domain.task import names
from foreknow.domain.task.grounding import ABSENT, DEFINED, EXTERNAL, MENTIONED, NEW, GroundedName, Place
from foreknow.domain.task.names import EDIT, PATH, SYMBOL, WORD, NameMention
from foreknow.domain.task.traces import StackFrame
from foreknow.domain.task.vocabulary import FILE_SUFFIXES, MEDIA_TYPES, WELL_KNOWN_FILES
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import Symbol
from foreknow.search import terms
from foreknow.usecases.impact.atlas import near_names
from foreknow.usecases.impact.name_targets import candidate_paths, inherited_members
from foreknow.usecases.shared.project import Project

_MOST_NEAR = 3
_MOST_PATHS_WITH_SPACE = 100
_SHORTEST_TYPO = 8
_SELF = ("self", "this", "cls")


def is_product_code(path: str) -> bool:
    """Whether a path is source code, and is not a test, an example, a doc, a benchmark or a fixture."""
    side_folders = {"examples", "example", "docs", "benchmarks", "fixtures"}.intersection(path.split("/")[:-1])
    is_test = roles.is_test(path)
    return language_of(path) is not None and not is_test and not side_folders


class NameLookup:
    """Resolves the names and the stack frames of one task against the graph."""

    def __init__(self, project: Project, graph: CodeGraph) -> None:
        self.graph = graph
        self.project = project
        self._near_searches_left = _MOST_NEAR  # each search reads every name in the graph

    @cached_property
    def _files_by_stem(self) -> dict[str, list[str]]:
        """The files, by their name in lower case up to its first dot."""
        by_stem: dict[str, list[str]] = {}
        for path in self.graph.files():
            by_stem.setdefault(_stem(path), []).append(path)
        return by_stem

    @cached_property
    def _defined_names(self) -> list[str]:
        return self.graph.names()

    def ground(self, mention: NameMention) -> GroundedName:
        """Returns the status of a mentioned name, with its definitions or, if it is absent, similar names."""
        places = self._find_files(mention) if mention.kind == PATH else self._find_definitions(mention.text)
        if mention.kind == WORD and not places:  # people write "redirect" for Go's `Redirect`
            places = self._find_definitions(mention.text.capitalize())
        if mention.kind != PATH and not any(is_product_code(place.path) for place in places):
            places = self._files_called(mention, has_definitions=bool(places)) or places
        if places:
            return GroundedName(mention, DEFINED, tuple(places))
        if mention.kind == WORD:
            return GroundedName(mention, EXTERNAL)
        if mention.kind == PATH and self._is_on_disk(mention.text):
            return GroundedName(mention, DEFINED)  # a folder, or a file that is ignored
        if mention.role == names.NEW:
            return GroundedName(mention, NEW)
        if mention.is_pasted or _is_standard_name(mention):
            return GroundedName(mention, EXTERNAL)
        if self._is_in_text(mention):
            return GroundedName(mention, MENTIONED)
        if mention.role == EDIT and self._looks_local(mention):
            return GroundedName(mention, ABSENT, near=tuple(self._near_names(mention)))
        corrections = self._typo_corrections(mention.text) if mention.kind == SYMBOL else ()
        return GroundedName(mention, ABSENT if corrections else EXTERNAL, near=corrections)

    def locate_frames(self, frames: Sequence[StackFrame]) -> list[Place]:
        """Returns the places of the stack frames that are in this repository.

        A frame's function name is preferred to its line number, which may be from another version.
        """
        places = []
        for frame in frames:
            if len(files := self._files_of_frame(frame)) == 1:
                symbols = [symbol for symbol in self.graph.symbols_named(frame.name) if symbol.path == files[0]]
                nearest = min(symbols, key=lambda symbol: abs(symbol.line - frame.line), default=None)
                places.append(Place(files[0], nearest.qualname if nearest else self._symbol_at(files[0], frame.line)))
        return list(dict.fromkeys(places))

    def _files_of_frame(self, frame: StackFrame) -> list[str]:
        if frame.path:
            return self._files_ending_with(paths.join(frame.path), True)
        # A plain word, such as `main` or `poll`, may as well be a library's function.
        defining = self.graph.files_defining(frame.name, _MOST_NEAR) if len(terms.pieces(frame.name)) > 1 else []
        return [path for path in defining if roles.role_of(path) == roles.SOURCE]

    def _find_files(self, mention: NameMention) -> list[Place]:
        """Returns the files that a path refers to, or the definitions if the text only looks like a path."""
        typed = mention.text
        files = [path for path in self._paths_from_root(typed) if self.graph.has_file(path)][:1]
        files = files or self._files_ending_with(paths.join(typed), mention.is_pasted or os.path.isabs(typed))
        if not files and "/" not in typed and "." in typed[1:]:
            return self._find_definitions(typed)  # `Response.json` only looks like a file
        if not files and not paths.suffix(typed):  # and so does `Shop\Cart`
            package, _, name = typed.strip("/").rpartition("/")
            symbols = self.graph.symbols_named(name) if package[:1].isupper() else []
            return _places(
                symbol for symbol in symbols if _package_segments(self.graph.package(symbol.path)) == package.split("/")
            )
        return [Place(path, self._symbol_at(path, mention.line)) for path in files]

    def _files_called(self, mention: NameMention, has_definitions: bool) -> list[Place]:
        """Returns the one file that a name stands for: the README, or a module whose name only tests define."""
        if mention.kind == WORD and mention.text.lower() in WELL_KNOWN_FILES:
            files = [path for path in self.graph.files_in("") if _stem(path) == mention.text.lower()]
            files = [path for path in files if path.lstrip(".").count(".") < 2]  # not README.de.md
        else:
            files = list(filter(is_product_code, self.graph.files_named(mention.text))) if has_definitions else []
        return [Place(files[0])] if len(files) == 1 else []

    def _files_ending_with(self, typed: str, is_from_elsewhere: bool) -> list[str]:
        """Returns the files whose path ends with `typed`.

        For a path from another machine, as in a stack trace, the longest matching end is used.
        """
        same_name = self.graph.files_named(paths.basename(typed))
        segments = typed.split("/")
        for start in range(max(1, len(segments) - 1) if is_from_elsewhere else 1):
            end = "/" + "/".join(segments[start:])
            if matches := [path for path in same_name if f"/{path}".endswith(end)]:
                return matches
        if "." not in segments[-1] and len(segments) > 1:  # a module path, without a suffix
            return [path for path in same_name if f"/{path.rpartition('.')[0]}".endswith(f"/{typed}")]
        # An unquoted file name with a space is parsed as its last word only.
        with_space = [] if is_from_elsewhere else self.graph.paths_containing(f" {typed}", _MOST_PATHS_WITH_SPACE)
        return [path for path in with_space if path.endswith(f" {typed}")]

    def _paths_from_root(self, typed: str) -> list[str]:
        return [path for path in candidate_paths(self.project, typed) if path]

    def _is_on_disk(self, typed: str) -> bool:
        if any(os.path.lexists(os.path.join(self.project.root, path)) for path in self._paths_from_root(typed)):
            return True
        return not paths.suffix(typed) and self.graph.has_folder_ending(paths.join(typed))

    def _symbol_at(self, path: str, line: int) -> str:
        enclosing = (
            [symbol for symbol in self.graph.symbols_in(path) if symbol.line <= line <= symbol.end] if line else []
        )
        return enclosing[-1].qualname if enclosing else ""

    def _find_definitions(self, name: str) -> list[Place]:
        """Returns the definitions of a dotted name. Its leading parts may be a module, a package or an instance."""
        segments = name.split(".")
        for start in range(len(segments)):
            candidates = starmap(Place, dict.fromkeys(self.graph.places_named(".".join(segments[start:]))))
            if places := [place for place in candidates if not start or self._can_qualify(segments[:start], place)]:
                return places
        if len(segments) > 1 and (modules := self._files_ending_with("/".join(segments), False)):
            return list(map(Place, modules))
        # The task parser drops the last character of Ruby's `empty?` and `save!` as punctuation.
        forms = (name, f"{name}?", f"{name}!")
        return _places(
            symbol for form in forms for symbol in self.graph.symbols_named(form) or inherited_members(self.graph, form)
        )

    def _can_qualify(self, prefix: list[str], place: Place) -> bool:
        """Whether `prefix` can be the module or package of a definition, or an instance of its class."""
        last = prefix[-1].lower()
        container = place.symbol.rpartition(".")[0].lower()
        if container and (last in _SELF or (prefix[-1].islower() and container.endswith(last.replace("_", "")))):
            return True
        if (
            len(last) == 1 and place.path.endswith(".go") and container.startswith(last)
        ):  # Go names a receiver by its initial
            return True
        module_names = [*paths.folder(place.path).lower().split("/"), _stem(place.path)]
        if last in module_names:
            return prefix[0].lower() in module_names or prefix[0] not in sys.stdlib_module_names
        # A Go package at the root has no folder of its name, but usually has such a file.
        return "/" not in place.path and self.graph.has_file(f"{last}.go")

    def _is_in_text(self, mention: NameMention) -> bool:
        if mention.kind == PATH and ("/" in mention.text or not _may_be_attribute(mention.text)):
            return False
        return bool(self.graph.files_containing(mention.text.lstrip("$")))

    def _looks_local(self, mention: NameMention) -> bool:
        """Whether a name would be in this repository if it existed.

        False for `and/or`, a URL route such as `/api/users`, and a member of something that is not defined here.
        """
        text = mention.text
        if mention.kind == SYMBOL:
            owner = text.partition(".")[0]
            return (
                owner == text
                or owner in _SELF
                or bool(self._find_definitions(owner) or self.graph.files_named(owner.lower()))
            )
        if paths.suffix(text).lower() in FILE_SUFFIXES:
            return not text.startswith(("/", "~")) or bool(self._paths_from_root(text))
        top = text.partition("/")[0]
        return top not in ("", text) and os.path.isdir(os.path.join(self.project.root, top))

    def _typo_corrections(self, name: str) -> tuple[str, ...]:
        """Returns the defined names so close to this one that it is more likely a typo than a library's name."""
        from difflib import get_close_matches

        if "." in name or len(name) < _SHORTEST_TYPO:
            return ()
        similar = [known for known in self._defined_names if abs(len(known) - len(name)) <= 1 and known[:2] == name[:2]]
        return tuple(get_close_matches(name, similar, _MOST_NEAR, 0.9))

    def _near_names(self, mention: NameMention) -> list[str]:
        """Returns similar names or paths to suggest. Only the first few absent names of a task get any."""
        from difflib import get_close_matches

        if not self._near_searches_left:
            return []
        self._near_searches_left -= 1
        if mention.kind == SYMBOL:
            return near_names(self.graph, mention.text, _MOST_NEAR)
        stems = get_close_matches(_stem(mention.text), self._files_by_stem, _MOST_NEAR, 0.75)
        similar = [path for stem in stems for path in self._files_by_stem[stem]]
        return get_close_matches(mention.text, similar, _MOST_NEAR, 0)


def _places(symbols: Iterable[Symbol]) -> list[Place]:
    return list(dict.fromkeys(Place(symbol.path, symbol.qualname) for symbol in symbols))


def _package_segments(package: str) -> list[str]:
    return package.replace("\\", ".").split(".")


def _stem(path: str) -> str:
    return path.rpartition("/")[2].lstrip(".").partition(".")[0].lower()


def _may_be_attribute(text: str) -> bool:
    """Whether a file name may also be an attribute, as `response.json` is."""
    return paths.suffix(text) in ("json", "html", "xml", "lock", "sql", "conf") or paths.suffix(text)[:1].isupper()


def _is_standard_name(mention: NameMention) -> bool:
    """Whether a name is a media type, a Python builtin, or in Python's standard library."""
    text = mention.text
    if mention.kind == PATH:
        kind, _, subtype = text.partition("/")
        return kind in MEDIA_TYPES and "/" not in subtype and not language_of(text) and bool(subtype)
    head, dot, _ = text.partition(".")
    return hasattr(builtins, text) or (bool(dot) and head in sys.stdlib_module_names)
