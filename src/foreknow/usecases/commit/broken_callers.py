"""The callers that uncommitted edits of some files have broken: their callee is gone, or takes other arguments now."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foreknow.base import paths, textfile
from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.base.git import diff, files
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.diff import line_changes, removed_definitions
from foreknow.domain.findings import arity
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.snapshots import MAX_BYTES, WorkTree
from foreknow.graph.files.work_tree_text import read_text, read_texts
from foreknow.graph.index import CodeGraph, Use
from foreknow.graph.languages.registry import syntax_of
from foreknow.graph.parse.extract import extract
from foreknow.graph.parse.facts import CALLABLES, Facts, container_of, simple_name
from foreknow.usecases.commit.dangling import Dangling, batches
from foreknow.usecases.shared.project import Project

_NOTHING = Facts("", [], [], [], False)
_ANY_ARGUMENTS = ("js", "jsx", "mjs", "cjs", "vue", "svelte")
_SHARE_FOR_COMPARING = 0.4
_SHARE_FOR_SEARCHING = 0.9


class Broken(NamedTuple):
    path: str  # the edited file
    name: str  # empty for the file itself
    signature: str  # the new one; empty for what is gone
    caller: str
    line: int


class _Edit(NamedTuple):
    change: FileChange
    new: Facts
    new_text: str
    gone: list[str]
    reshaped: dict[str, tuple[list[str], list[str]]]  # by the name that is called: its signatures before, and now


def broken_by(
    project: Project, repo: Repo, edited: Sequence[str], degraded: list[Degraded] | None = None
) -> list[Broken]:
    """Most edits alter no definition's name or parameters, and are answered without the atlas.

    When time runs out it returns what it has found, and adds a note to `degraded`.
    """
    gaps = [] if degraded is None else degraded
    wanted = set(edited)
    changes = [
        one
        for one in diff.uncommitted(repo, among=files.narrowed(wanted))
        if one.old_blob and language_of(one.old_path) and not wanted.isdisjoint((one.path, one.old_path))
    ]
    changes.sort(key=lambda change: not _removes_a_definition(change))
    olds = files.read_blobs(repo, [change.old_blob for change in changes], MAX_BYTES + 1)
    read: list[_Edit] = []
    deadline = repo.deadline.share(_SHARE_FOR_COMPARING)
    for done, (change, old) in enumerate(zip(changes, olds, strict=True)):
        if done and deadline.passed():
            gaps.append(Degraded(DeadlinePassed.code, f"out of time after {done} of {len(changes)} edited files"))
            break
        read += filter(None, [_compared(repo.root, change, old)])
    if not (altering := [edit for edit in read if edit.gone or edit.reshaped]):
        return []
    return _broken_callers(project, repo, altering, gaps)


@reruns_on_cache_fault
def _broken_callers(project: Project, repo: Repo, altering: list[_Edit], gaps: list[Degraded]) -> list[Broken]:
    with project.open_graph() as graph:
        found: set[Broken] = set()
        deadline = repo.deadline.share(_SHARE_FOR_SEARCHING)
        try:
            for edit in altering:
                found.update(_unfitting(repo.root, graph, edit, deadline))
            found.update(_dangling(repo, graph, [edit for edit in altering if edit.gone], deadline))
        except DeadlinePassed as error:
            gaps.append(Degraded(error.code, str(error)))
        return sorted(found)


def _removes_a_definition(change: FileChange) -> bool:
    """A guess from the lines alone, which only decides what is read first."""
    return change.status in "DR" or any(
        line_changes.is_definition(line) for one in change.hunks for line in one.removed
    )


def _compared(root: str, change: FileChange, old_data: bytes | None) -> _Edit | None:
    path, is_gone = change.old_path, change.status in ("D", "R")
    old_text = textfile.decode(old_data) if old_data is not None and len(old_data) <= MAX_BYTES else None
    if old_text is None or (new_text := "" if is_gone else read_text(root, path)) is None:
        return None
    old, new = extract(syntax_of(path), old_text), _NOTHING if is_gone else extract(syntax_of(path), new_text)
    if new.broken and not old.broken:  # half-way through an edit, what seems gone may only be hidden
        return None
    before, after = _signatures(old), _signatures(new)
    reshaped = {name: (before[name], after[name]) for name in before if after.get(name, before[name]) != before[name]}
    whole = [""] if is_gone and language_of(path) in removed_definitions.IMPORTS_NAME_FILES else []
    gone = [*whole, *removed_definitions.gone(old, new, new_text)]
    return _Edit(change, new, new_text, gone, {} if paths.suffix(path) in _ANY_ARGUMENTS else reshaped)


def _signatures(facts: Facts) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for one in facts.definitions:
        if one.kind in CALLABLES:
            constructs = one.kind == "constructor" or simple_name(one.qualname) in removed_definitions.CONSTRUCTORS
            found.setdefault(container_of(one.qualname) if constructs else one.qualname, []).append(one.signature)
    return found


def _dangling(repo: Repo, graph: CodeGraph, removing: list[_Edit], deadline: Deadline) -> list[Broken]:
    if not removing:
        return []
    lost = {edit.change.old_path: set(edit.gone) for edit in removing}
    old_blobs = {edit.change.old_path: edit.change.old_blob for edit in removing}
    search = Dangling(graph, lost, deadline)
    with search.at(WorkTree(repo.root, repo, old_blobs)):
        callers = {use.source for path in lost for name in lost[path] for use in graph.users(path, name)}
        uses = search.uses_in(callers - lost.keys())
    # A file that has lost something may be a caller too, and so far its old text stood in for it.
    for batch in batches(_suspects(removing)):
        with search.at(WorkTree(repo.root, repo, {path: old_blobs[path] for path in lost.keys() - batch})):
            uses += search.uses_in(batch)
    uses += [
        use for edit in removing for use in removed_definitions.own_uses(edit.change.old_path, edit.new, edit.gone)
    ]
    left = search.unresolved(uses, WorkTree(repo.root, repo))
    return [Broken(use.target, use.name, "", use.source, use.line) for use in left]


def _suspects(removing: list[_Edit]) -> dict[str, set[str]]:
    """For each of these files whose new text may use what another has lost, those others."""
    losers: dict[str, set[str]] = {}
    for edit in removing:
        for name in edit.gone:
            losers.setdefault(removed_definitions.telltale(edit.change.old_path, name), set()).add(edit.change.old_path)
    found = {}
    for edit in removing:
        path, words = edit.change.old_path, losers.keys() & line_changes.identifiers(edit.new_text)
        if others := {other for word in words for other in losers[word]} - {path}:
            found[path] = others
    return found


def _unfitting(root: str, graph: CodeGraph, edit: _Edit, deadline: Deadline) -> Iterator[Broken]:
    """Only a call that fitted before counts, so a call that is misread stays silent."""
    path = edit.change.path
    language = language_of(path) or ""
    for name, signatures in edit.reshaped.items():
        before, after = ([arity.parameters(one, language) for one in side] for side in signatures)
        if None in after or before == after:
            continue
        uses = [use for use in graph.users(path, name) if use.kind == "call"]
        texts = read_texts(root, (use.source for use in uses))
        for use in uses:
            deadline.check("reading the callers")
            for line, call in _calls(texts[use.source] or "", use, language):
                if any(one and one.accept(call) for one in before) and not any(
                    one and one.accept(call) for one in after
                ):
                    yield Broken(path, name, signatures[1][-1], use.source, line)
                    break


def _calls(text: str, use: Use, language: str) -> Iterator[tuple[int, arity.Call]]:
    """The graph knows a file's first call. Later ones are those that are spelt the same."""
    lines = text.split("\n")
    named = rf"(?<![\w.>:])((?:[\w$]*(?:\(\))?(?:\.|->|::))*{re.escape(simple_name(use.name))})\("
    if not (first := re.search(named, "".join(lines[use.line - 1 : use.line])[:1000])):
        return
    for match in re.finditer(rf"(?<![\w.>:]){re.escape(first[1])}\(", text):
        number = text.count("\n", 0, match.start()) + 1
        line = lines[number - 1].strip()
        is_call = not line_changes.is_comment(line) and not line_changes.defines(line, simple_name(use.name))
        if number >= use.line and is_call and (call := arity.call_at(text, match.end() - 1, language)):
            yield number, call
