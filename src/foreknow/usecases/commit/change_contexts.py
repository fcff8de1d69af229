"""Builds the ranked model's `ChangeContext` for each changed file, from the graph and the word index."""

from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.base.records import FileChange
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.ranking.change_context import ChangeContext, LeftoverLine, without_lookups
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.usecases.commit.lookups import MOST_FILES, Lookups, by_priority

_MOST_WORDS = 120
_MOST_DEFINERS = 4
_MOST_NAMESAKES = 400
_MOST_LINES_SEARCHED = 10
_MOST_FILES_SEARCHED = 16
_LARGEST_FILE_SEARCHED = 1 << 18


def look_up_contexts(lookups: Lookups, changes: Sequence[FileChange]) -> list[ChangeContext]:
    """A context for each change, in the same order. Only the first `MOST_FILES` by priority are looked up."""
    diffs = [lookups.diff(change) for change in by_priority(changes, lookups.deadline)[:MOST_FILES]]
    suspects = {diff: _files_with_removed_words(lookups, diff) for diff in diffs}
    lookups.preload(
        [diff.change.new_blob for diff in diffs if diff.hunks and diff.status != "A"]
        + [lookups.graph.blob(path) for lines_by_file in suspects.values() for path in lines_by_file]
    )
    contexts = {}
    for diff in diffs:
        lookups.deadline.check("reading the change")
        contexts[diff.path] = _context(lookups, diff, suspects[diff])
    return [contexts.get(change.path) or without_lookups(change) for change in changes]


def _context(lookups: Lookups, diff: FileDiff, suspects: dict[str, list[str]]) -> ChangeContext:
    graph, path = lookups.graph, diff.old_path
    new_text = "" if diff.status == "A" else diff.new_text or ""
    context = ChangeContext(lookups.usage(diff))
    added, removed = _best_words(diff.lines.added_words), _best_words(diff.lines.removed_words)
    nearby = _best_words(line_changes.words_of(_lines_beside_hunks(diff, new_text)))[: _MOST_WORDS // 3]
    touched = [simple_name(symbol.qualname) for symbol in diff.definitions.touched]
    dropped = [simple_name(symbol.qualname) for symbol in context.first_dropped]
    still_supplied = {simple_name(symbol.qualname) for symbol in diff.definitions.supplied}
    in_long_names = (
        piece for word in added if len(word) > 12 for piece in roles.singular_words(word) if len(piece) > 3
    )
    pieces = list(dict.fromkeys(in_long_names))[:30]
    all_names = {simple_name(symbol.qualname) for symbol in diff.old_symbols}
    defined_names = sorted(all_names, key=lambda name: (-min(len(name), 12), name))[: 20 if diff.hunks else 60]
    words = [*added, *removed, *nearby, *pieces, *defined_names, *touched, *dropped]
    files_containing = {
        word: files
        for word in dict.fromkeys([*words, paths.basename(path), paths.stem(path)])
        if (files := lookups.files_containing(word)) is not None
    }
    changed_words = dict.fromkeys([*added, *removed, *dropped])
    rare_removed = (word for word in removed if word in files_containing and word not in still_supplied)
    return context._replace(
        size=graph.size(path),
        namesakes=_namesakes(graph, diff.path),
        uses=[use for use in graph.uses_from(path) if use.target not in ("", path)],
        definers={word: files for word in changed_words if (files := graph.files_defining(word, _MOST_DEFINERS))},
        files_containing=files_containing,
        nearby=nearby,
        pieces=pieces,
        defined_names=defined_names,
        vanished=[word for word in rare_removed if not line_changes.first_line_with(word, new_text, diff.path)],
        leftover_lines=[line for other in suspects for line in _leftover_lines(lookups, other, suspects[other])],
    )


def _best_words(words: list[str]) -> list[str]:
    """At most `_MOST_WORDS` of the words. Where there are more, those that look like identifiers come first."""
    if len(words) <= _MOST_WORDS:
        return words
    return sorted(words, key=lambda word: not line_changes.looks_like_a_name(word))[:_MOST_WORDS]


def _lines_beside_hunks(diff: FileDiff, new_text: str) -> list[str]:
    lines = new_text.split("\n")
    beside = []
    for hunk in diff.hunks[:10]:
        start = hunk.new_start - bool(hunk.added)
        beside += lines[max(0, start - 2) : start] + lines[start + len(hunk.added) :][:2]
    return [line[:200] for line in beside]


def _files_with_removed_words(lookups: Lookups, diff: FileDiff) -> dict[str, list[str]]:
    """The files that contain every word of some removed line, or of a part of one, each with those lines."""
    lines_by_file: dict[str, list[str]] = {}
    lines = [line for line in dict.fromkeys(diff.lines.removed) if len(line) >= 12 and line_changes.WORD.search(line)]
    longest = sorted(lines, key=lambda line: -min(len(line), 50))[:_MOST_LINES_SEARCHED]
    for line in dict.fromkeys([*longest, *line_changes.removed_fragments(diff.lines)[:_MOST_LINES_SEARCHED]]):
        for path in lookups.files_containing(line[:160]) or ():
            if path != diff.old_path and lookups.graph.size(path) < _LARGEST_FILE_SEARCHED:
                lines_by_file.setdefault(path, []).append(line)
    best = sorted(
        lines_by_file, key=lambda path: (-len(lines_by_file[path]), -paths.shared_depth(path, diff.path), path)
    )
    return {path: lines_by_file[path] for path in best[:_MOST_FILES_SEARCHED]}


def _leftover_lines(lookups: Lookups, path: str, lines: list[str]) -> list[LeftoverLine]:
    text = lookups.text_before(path)
    offsets = ((line, text.find(line)) for line in lines)
    return [LeftoverLine(path, text.count("\n", 0, offset) + 1, line) for line, offset in offsets if offset >= 0]


def _namesakes(graph: CodeGraph, path: str) -> list[str]:
    """Up to twelve files whose names are most like this one's, and then whose folders are."""
    subject = roles.subject_of(path)
    candidates = graph.paths_containing(max(subject, key=len), _MOST_NAMESAKES) if subject else []
    if not candidates:  # too many: look beside the file only
        candidates = graph.paths_containing(path.lower().rpartition(".")[0] or path.lower(), _MOST_NAMESAKES)
    words, folders = set(subject), roles.folder_words(path)
    distances = [(len(words ^ set(roles.subject_of(other))), other) for other in candidates if other != path]
    furthest = max(sorted(distance for distance, _ in distances)[:12], default=0)
    close = [
        (distance, -len(folders & roles.folder_words(other)), other)
        for distance, other in distances
        if distance <= furthest
    ]
    return [other for *_, other in sorted(close)[:12] if not words.isdisjoint(roles.subject_of(other))]
