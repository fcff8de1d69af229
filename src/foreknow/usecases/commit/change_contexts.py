"""Asks the atlas and git about changed files, for the ranked model. The atlas is that of the commit before."""

from collections.abc import Iterator, Sequence
from functools import partial

from foreknow.base import paths, roles
from foreknow.base.deadline import Deadline
from foreknow.base.records import FileChange
from foreknow.domain.diff import definition_changes, line_changes
from foreknow.domain.diff.change_context import ChangeContext, LeftoverLine
from foreknow.domain.diff.line_changes import LineChanges
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph, Symbol
from foreknow.graph.parse.facts import container_of, simple_name
from foreknow.usecases.commit.lookups import Lookups

MOST_FILES = 60  # beyond these, a file's lines suggest nothing but its leftovers
_AT_ONCE = 200  # files
_MOST_WORDS = 120
_MOST_DEFINERS = 4
_MOST_NAMESAKES = 400
_ECHO_LINES = 10
_ECHO_FILES = 16
_LARGEST_ECHO = 1 << 18
_GLOBAL_NAMES = ("c", "ruby", "swift")


def by_priority(changes: Sequence[FileChange], deadline: Deadline) -> list[FileChange]:
    """Deletions and moves first, then source files."""

    def priority(change: FileChange) -> tuple[bool, int]:
        deadline.check("reading the change")
        return change.status not in "DR", roles.role_of(change.path)

    return sorted(changes, key=priority)


def sight(lookups: Lookups, changes: Sequence[FileChange]) -> list[ChangeContext]:
    """One for each change, in the same order. Only the first `MOST_FILES` by priority are looked up."""
    chosen = by_priority(changes, lookups.deadline)[:MOST_FILES]
    read = [(change, edit := line_changes.read(change), _lookalikes(lookups, change, edit)) for change in chosen]
    lookups.load(
        [change.new_blob for change in chosen if change.hunks and change.status != "A"]
        + [lookups.graph.blob(path) for *_, lookalikes in read for path in lookalikes]
    )
    found = {}
    for change, edit, lookalikes in read:
        lookups.deadline.check("reading the change")
        found[change.path] = _sight(lookups, change, edit, lookalikes)
    return [found.get(change.path) or ChangeContext(change) for change in changes]


def sight_losses(
    lookups: Lookups, changes: Sequence[FileChange], whole: Sequence[FileChange], deadline: Deadline
) -> Iterator[ChangeContext]:
    """One for each of `changes`, a part of `whole`, with only what it takes from the files that use it.

    Those that files outside the change depend on come first, in case time runs out.
    """
    taken, deleted = {one.old_path for one in whole}, {one.path for one in whole if one.status == "D"}
    urgent: list[ChangeContext] = []
    others: list[ChangeContext] = []
    for change in changes:
        deadline.check("reading the change")
        dependents = lookups.graph.dependents(change.old_path) if change.status != "A" else []
        users = {link.path for link in dependents}
        if change.status == "A" or (change.status == "D" and users <= deleted):
            yield ChangeContext(change)
        else:
            (others if users <= taken else urgent).append(ChangeContext(change, dependents=dependents))
    for group in (urgent, others):
        for start in range(0, len(group), _AT_ONCE):
            yield from _with_losses(lookups, group[start : start + _AT_ONCE], deadline)


def _with_losses(lookups: Lookups, batch: Sequence[ChangeContext], deadline: Deadline) -> Iterator[ChangeContext]:
    deadline.check("reading the change")
    losing = {one.change.path: one.change for one in batch if _may_lose_a_used_name(lookups.graph, one.change)}
    lookups.load(change.new_blob for change in losing.values() if change.hunks)
    for one in batch:
        if change := losing.get(one.change.path):
            deadline.check("reading the change")
            yield _losses(lookups, change, line_changes.read(change), lookups.text_after(change))[0]
        else:
            yield one


def _may_lose_a_used_name(graph: CodeGraph, change: FileChange) -> bool:
    if not (used := _used_names(graph, change.old_path)):
        return False
    removed = "\n".join(line for hunk in change.hunks for line in hunk.removed)
    names = {simple_name(name) for name in used if name}
    return change.status in "DR" or "export" in removed or any(name in removed for name in names)


def _used_names(graph: CodeGraph, path: str) -> set[str]:
    return {use.name for use in graph.users(path)}


def _losses(lookups: Lookups, change: FileChange, edit: LineChanges, after: str) -> tuple[ChangeContext, set[str]]:
    """What the graph says of the change, and the names whose lines are gone though something still supplies them."""
    graph, path = lookups.graph, change.old_path
    before = partial(lookups.text_before, path)
    symbols = lookups.symbols_in(path)
    touched, reheaded, dropped, supplied, uncallable = definition_changes.of(symbols, change, edit, before, after)
    withdrawn = sorted(definition_changes.withdrawn(symbols, change, before, after, partial(_used_names, graph, path)))
    used = dict.fromkeys([*(symbol.qualname for symbol in (*dropped, *reheaded, *touched)), *withdrawn])
    users = [use for name in used for use in graph.users(path, name) if use.source != path]
    needed = {use.name for use in users}
    if is_gone := path != change.path or change.status == "D":
        users += graph.users(path, "")
    overriding = {owner for use in graph.overrides_in(path) for owner in use.owners} if dropped else set()
    sighting = ChangeContext(
        change=change,
        dependents=graph.dependents(path),
        touched=touched,
        reheaded=reheaded,
        dropped=dropped,
        users=users,
        inherited=[symbol.qualname for symbol in dropped if symbol.qualname in overriding],
        twinned=[symbol.qualname for symbol in dropped if symbol.qualname in needed and _has_twin(graph, symbol)],
        uncallable=[symbol.qualname for symbol in uncallable],
        withdrawn=[name for name in withdrawn if name in needed and not _is_submodule(graph, path, name)],
        package=lookups.files_in(paths.folder(path)) if is_gone and language_of(path) == "go" else (),
    )
    return sighting, {simple_name(symbol.qualname) for symbol in supplied}


def _sight(lookups: Lookups, change: FileChange, edit: LineChanges, lookalikes: dict[str, list[str]]) -> ChangeContext:
    graph, path = lookups.graph, change.old_path
    after = lookups.text_after(change) if change.status != "A" else ""
    sighting, still_there = _losses(lookups, change, edit, after)
    symbols, touched, dropped = lookups.symbols_in(path), sighting.touched, sighting.first_dropped
    added, removed = _telling(edit.added_words), _telling(edit.removed_words)
    nearby = _telling(line_changes.words_of(_beside(change, after)))[: _MOST_WORDS // 3]
    names = [simple_name(symbol.qualname) for symbol in (*touched, *dropped)]
    own_name = [paths.basename(path), paths.stem(path)]
    pieces = list(
        dict.fromkeys(piece for word in added if len(word) > 12 for piece in roles.pieces(word) if len(piece) > 3)
    )[:30]
    offered = sorted({simple_name(symbol.qualname) for symbol in symbols}, key=lambda name: (-min(len(name), 12), name))
    offered = offered[: 60 if not change.hunks else 20]
    holders = {}
    for word in dict.fromkeys([*added, *removed, *nearby, *pieces, *offered, *names, *own_name]):
        if (found := lookups.holders(word)) is not None:
            holders[word] = found
    defined = [*added, *removed, *(simple_name(symbol.qualname) for symbol in dropped)]
    return sighting._replace(
        size=graph.size(path),
        namesakes=_namesakes(graph, change.path),
        uses=[use for use in graph.used_by(path) if use.target not in ("", path)],
        definers={word: found for word in dict.fromkeys(defined) if (found := graph.definers(word, _MOST_DEFINERS))},
        holders=holders,
        nearby=nearby,
        pieces=pieces,
        offered=offered,
        vanished=[
            word
            for word in removed
            if word in holders and word not in still_there and not line_changes.line_holding(after, word)
        ],
        echoes=[
            echo for other, lines in lookalikes.items() for echo in _echoes(other, lookups.text_before(other), lines)
        ],
    )


def _telling(words: list[str]) -> list[str]:
    return (
        words
        if len(words) <= _MOST_WORDS
        else sorted(words, key=lambda w: not line_changes.looks_like_a_name(w))[:_MOST_WORDS]
    )


def _beside(change: FileChange, after: str) -> list[str]:
    lines = after.split("\n")
    found = []
    for hunk in change.hunks[:10]:
        start = hunk.new_start - bool(hunk.added)
        found += lines[max(0, start - 2) : start] + lines[start + len(hunk.added) :][:2]
    return [line[:200] for line in found]


def _has_twin(graph: CodeGraph, symbol: Symbol) -> bool:
    """Whether another file may define the same thing, as a header does, or a file for another platform."""
    language = language_of(symbol.path)
    alike = [one for one in graph.symbols_named(symbol.qualname) if language_of(one.path) == language]
    if container_of(symbol.qualname) or language in _GLOBAL_NAMES:
        return any(one.path != symbol.path for one in alike)

    def home(path: str) -> str:
        return (graph.package(path) if language != "go" else "") or paths.folder(path)

    others = {one.path for one in alike if one.qualname == symbol.qualname} - {symbol.path}
    return home(symbol.path) in map(home, others)


def _is_submodule(graph: CodeGraph, path: str, name: str) -> bool:
    """Python finds that of a package whether or not `__init__.py` imports it."""
    place = paths.join(paths.folder(path), name)
    return paths.stem(path) == "__init__" and any(map(graph.has_file, (f"{place}.py", f"{place}/__init__.py")))


def _lookalikes(lookups: Lookups, change: FileChange, edit: LineChanges) -> dict[str, list[str]]:
    """The files that hold every word of some removed line, or part of one, with those lines."""
    found: dict[str, list[str]] = {}
    lines = [line for line in dict.fromkeys(edit.removed) if len(line) >= 12 and line_changes.WORD.search(line)]
    longest = sorted(lines, key=lambda line: -min(len(line), 50))[:_ECHO_LINES]
    for line in dict.fromkeys([*longest, *line_changes.fragments(edit)[:_ECHO_LINES]]):
        for path in lookups.holders(line[:160]) or ():
            if path != change.old_path and lookups.graph.size(path) < _LARGEST_ECHO:
                found.setdefault(path, []).append(line)
    nearest = sorted(found, key=lambda path: (-len(found[path]), -paths.shared_depth(path, change.path), path))
    return {path: found[path] for path in nearest[:_ECHO_FILES]}


def _echoes(path: str, text: str, lines: list[str]) -> list[LeftoverLine]:
    return [LeftoverLine(path, text.count("\n", 0, at) + 1, line) for line in lines if (at := text.find(line)) >= 0]


def _namesakes(graph: CodeGraph, path: str) -> list[str]:
    subject = roles.subject_of(path)
    found = graph.paths_containing(max(subject, key=len), _MOST_NAMESAKES) if subject else []
    if not found:  # too many: look beside the file only
        found = graph.paths_containing(path.lower().rpartition(".")[0] or path.lower(), _MOST_NAMESAKES)
    wanted = set(subject)
    alike = [(len(wanted ^ set(roles.subject_of(other))), other) for other in found if other != path]
    furthest = max(sorted(apart for apart, _ in alike)[:12], default=0)
    folders = roles.folder_words(path)
    close = [(apart, -len(folders & roles.folder_words(other)), other) for apart, other in alike if apart <= furthest]
    return [other for *_, other in sorted(close)[:12] if not wanted.isdisjoint(roles.subject_of(other))]
