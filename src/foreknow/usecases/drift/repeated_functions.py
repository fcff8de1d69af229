"""Finds the existing functions that new ones duplicate."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from foreknow.base import paths, roles
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.comments import is_comment
from foreknow.domain.drift import repeats
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import Symbol, container_of, simple_name
from foreknow.usecases.shared.file_texts import FileTexts

_MOST_FUNCTIONS = 40
_MOST_WORDS = 40
_MOST_FILES_WITH_A_WORD = 40
_MOST_FILES = 8  # that are read for one function


def find(graph: CodeGraph, texts: FileTexts, new: Sequence[Symbol]) -> list[tuple[Symbol, Symbol]]:
    """Pairs each new function that has a near copy with the most similar older one."""

    def lines(symbol: Symbol) -> list[str]:
        return texts.lines(symbol.path)[symbol.line - 1 : symbol.end]

    shape = cache(lambda symbol: repeats.function_shape(lines(symbol), symbol.path))
    pairs, added = [], set(new)
    for symbol in list(filter(_is_function, new))[:_MOST_FUNCTIONS]:
        if (new_shape := shape(symbol)) is None:
            continue
        size = len(lines(symbol))
        candidates = [
            old
            for path in _files_to_search(graph, symbol, lines(symbol))
            for old in texts.symbols(path)
            if _is_function(old)
            and old not in added
            and _may_replace(old, symbol)
            and old.end - old.line < 3 * size + 20
        ]
        scored = [(repeats.similarity(new_shape, old_shape), old) for old in candidates if (old_shape := shape(old))]
        if scored and (best := max(scored, key=lambda entry: entry[0]))[0] >= repeats.LEAST_SIMILARITY:
            pairs.append((symbol, best[1]))
    return pairs


def _is_function(symbol: Symbol) -> bool:
    return symbol.kind in ("function", "method")


def _may_replace(old: Symbol, new: Symbol) -> bool:
    """Whether `old` could be used for `new`: not an overload or another type's same method, and not nested with it."""
    is_twin = simple_name(old.qualname) == simple_name(new.qualname) and bool(container_of(new.qualname))
    return not is_twin and not (old.path == new.path and old.line <= new.end and new.line <= old.end)


def _files_to_search(graph: CodeGraph, symbol: Symbol, lines: Sequence[str]) -> list[str]:
    """The files that may hold the older function: those with its rarer words, and those with all its common ones."""
    votes: Counter[str] = Counter()
    common = []
    code = (line for line in lines if not is_comment(line, symbol.path))
    for word in line_changes.words_of(code)[:_MOST_WORDS]:
        if (files := graph.files_containing_or_none(word, _MOST_FILES_WITH_A_WORD)) is None:
            common.append(word)
        for path in files or ():
            votes[path] += 2 + _MOST_FILES_WITH_A_WORD // len(files or ())
    for path in graph.files_containing(" ".join(common), _MOST_FILES_WITH_A_WORD) if common else ():
        votes[path] += _MOST_FILES_WITH_A_WORD
    language = language_of(symbol.path)
    usable = [
        path for path in votes if language_of(path) == language and roles.role_of(path) in (roles.SOURCE, roles.HEADER)
    ]
    return sorted(usable, key=lambda path: (-votes[path], -paths.shared_depth(path, symbol.path), path))[:_MOST_FILES]
