"""Follows failing tests until a run shows them fixed, and draws the lesson from what changed in between."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from foreknow.base import roles
from foreknow.base.errors import GitError
from foreknow.base.git import files, outcomes
from foreknow.base.git.state import CodeState, code_state
from foreknow.base.redact.files import holds_secrets
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import claims, fixes, words
from foreknow.domain.memory.fixes import DefinitionEdit, Shape
from foreknow.domain.memory.pins import Pin, Source, overlaps
from foreknow.domain.verify.runs import FAIL, PASS, Failure, Run
from foreknow.graph.index import CodeGraph, Use
from foreknow.usecases.memory import capture
from foreknow.usecases.memory.capture import quote
from foreknow.usecases.memory.current_code import pinned_text
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_FAILING = "memory/failing.json"
_KEPT, _MOST_TESTS, _MOST_FILES = 5, 50, 200
_NAMED_TESTS, _MOST_LESSONS, _FARTHEST = 3, 3, 500
_SHORT_FIX = 2  # lines
_SKIPPING = r"(?i)\b(?:skip\w*|xfail|xit|xtest|xdescribe|todo|ignore|disabled|expectedFailure)\b"


class _Episode(NamedTuple):
    """Tests that failed, and the code that they last failed on."""

    head: str
    branch: str
    shapes: dict[str, Any]  # of the files that differed from that commit
    failures: list[Failure]


def follow(stores: Ledgers, run: Run, affected: Collection[str]) -> None:
    project = stores.project
    failures = [one for one in run.failures if run.status == FAIL][:_MOST_TESTS]
    if not failures and not (stores.state.read(_FAILING) or {}).get("episodes"):
        return
    state, branch = code_state(project.root, project.repo), outcomes.branch(project.repo) if project.repo else ""
    if state.digest != run.digest:  # edited since the tests ran
        return
    failing = {one.name for one in run.failures}
    with stores.state.lock(_FAILING, 10):
        episodes, kept = _episodes(stores), []
        # A new failure may be a broken build, or the first of a runner that stops there. It hides the others.
        has_only_fewer = bool(failing) and failing <= {one.name for episode in episodes for one in episode.failures}
        ran_through = run.status == PASS or (run.status == FAIL and has_only_fewer)
        for episode in episodes:
            quiet = [one for one in episode.failures if one.name not in failing]
            over = [one for one in quiet if ran_through and (not run.partial or one.file in affected)]
            if over and _follows(project, episode, branch):
                _learn(stores, episode, over, state)
            if left := [one for one in quiet if one not in over]:
                kept.append(episode._replace(failures=left))
        dirty = state.changed if state.git else state.files
        if failures and len(dirty) <= _MOST_FILES:
            shapes = {path: fixes.shape(_on_disk(project, path)) for path in dirty}
            kept.append(
                _Episode(state.head, branch, shapes, [Failure(*one[:3], _gist(one.message)) for one in failures])
            )
        stores.state.write(_FAILING, {"episodes": [one._asdict() for one in kept[-_KEPT:]]})


def failure_note(message: str) -> str:
    return f"Failure: {_gist(message) or 'no message'}"


def _gist(message: str) -> str:
    """Its first line, unless that only announces the rest."""
    first, *rest = message.strip().split("\n")
    is_heading = first.rstrip().endswith(":")
    return quote(" ".join([first, *rest[: 5 * is_heading]]))


def _episodes(stores: Ledgers) -> list[_Episode]:
    """Redacted again, since a secret may have become known after they were stored."""

    def loaded(row: list[Any]) -> Failure:
        failure = Failure(*row)
        return failure._replace(name=stores.redact(failure.name), message=stores.redact(failure.message))

    stored = (stores.state.read(_FAILING) or {}).get("episodes", [])
    try:
        return [_Episode(**one | {"failures": list(map(loaded, one["failures"]))}) for one in stored]
    except (KeyError, TypeError):
        return []


def _follows(project: Project, episode: _Episode, branch: str) -> bool:
    """To switch to a branch where the test passes is no fix."""
    repo = project.repo
    if repo is None or not episode.head or (branch == episode.branch and branch.startswith("ref:")):
        return True
    return outcomes.is_ancestor(repo, episode.head, repo.head)


@reruns_on_cache_fault
def _failures_by_fix(
    project: Project, edits: Sequence[fixes.DefinitionEdit], fixed: Sequence[Failure]
) -> dict[tuple[Pin, ...], list[Failure]]:
    """The failures, grouped by the edited definitions that their tests reach."""
    found: dict[tuple[Pin, ...], list[Failure]] = {}
    with project.open_graph() as graph:
        reach = _Reach(graph)
        for failure in fixed:
            found.setdefault(tuple(fixes.pins_of(edits, reach.of(failure))), []).append(failure)
    return found


def _learn(stores: Ledgers, episode: _Episode, over: Sequence[Failure], state: CodeState) -> None:
    touched = _touched(stores.project, episode, state)
    edits = fixes.telling([edit for edit in touched.values() if edit])
    fixed = [one for one in over if not _was_silenced(one, touched)]
    if not edits or not fixed:
        return
    for tied, failures in [one for one in _failures_by_fix(stores.project, edits, fixed).items() if one[0]][
        :_MOST_LESSONS
    ]:
        about = set(words.of_text(" ".join(pin.label for pin in tied)))
        failures.sort(key=lambda one: (-len(about.intersection(words.of_text(one.name))), one.name))
        names = [one.name for one in failures]
        first = names[0] if failures[0].file in names[0] else f'"{names[0]}" in {failures[0].file}'
        text = f"{quote(first)}{' and other tests' * (len(names) > 1)} failed until {capture.labels(tied)} changed."
        # Only of definitions: a line of a settings file is too likely to be a secret that no pattern knows.
        added = [
            line
            for pin in tied
            for edit in edits
            if edit.after.path == pin.path
            for line in fixes.added(edit, pin.symbol)
            if pin.symbol and not holds_secrets(pin.path)
        ]
        note = failure_note(failures[0].message)
        note += f"; the fix added: {quote(stores.redact(' '.join(added)))}" * (0 < len(added) <= _SHORT_FIX)
        body = {"text": text, "trigger": claims.FIX, "tests": "\n".join(names[:_NAMED_TESTS])}
        capture.learn(
            stores, stores.statement(claims.LESSON, body, tied, note=note), claims.TEST_RUN, state.digest[:16]
        )


def _was_silenced(failure: Failure, touched: dict[str, DefinitionEdit | None]) -> bool:
    """A test that was deleted or skipped no longer fails either."""
    for path in [failure.file] if failure.file else filter(roles.is_test, touched):
        if path not in touched:
            continue
        if not (edit := touched[path]):
            return True
        said = re.findall(r"\w+", failure.name.partition("[")[0].removeprefix(path))
        was_defined = any(name.rpartition(".")[2] in said for name in edit.before.hashes.keys() - edit.after.symbols)
        is_unnamed = bool(failure.file and said) and said[-1] not in edit.after.text
        if was_defined or is_unnamed or any(re.search(_SKIPPING, line) for line in fixes.added(edit)):
            return True
    return False


class _Reach:
    """The definitions that a test uses, near or far. Of several edits, that tells which fixed it."""

    def __init__(self, graph: CodeGraph) -> None:
        self._graph = graph
        self._uses: dict[str, list[Use]] = {}

    def of(self, failure: Failure) -> list[tuple[str, str]]:
        said = set(re.findall(r"\w+", failure.name))
        own = [one.qualname for one in self._graph.symbols_in(failure.file) if said.issuperset(one.qualname.split("."))]
        reached = [(failure.file, max(own, key=len, default=""))]
        for path, name in reached:
            if path not in self._uses:
                self._uses[path] = [use for use in self._graph.used_by(path) if use.target and use.name]
            used = [
                use for use in self._uses[path] if any(overlaps(name, one) for one in use.owners if one or not name)
            ]
            reached += sorted({(use.target, use.name) for use in used}.difference(reached))[: _FARTHEST - len(reached)]
        return reached


def _touched(project: Project, episode: _Episode, state: CodeState) -> dict[str, DefinitionEdit | None]:
    """The text files that changed since the failure; None for one that was deleted."""
    repo = project.repo
    try:
        moved = files.tree_changes(repo, episode.head, repo.head) if repo and episode.head else {}
    except GitError:  # the commit was rebased away and collected
        return {}
    suspects = {*episode.shapes, *moved, *(state.changed if state.git else state.files)}
    suspects = {path for path in suspects if not path.startswith(".forge/")}
    if len(suspects) > 2 * _MOST_FILES:
        return {}
    before = {path: Shape(*shape) for path, shape in episode.shapes.items()}
    if repo and episode.head and (clean := suspects - before.keys()):
        blobs = {path: blob for path, blob in files.tree(repo, episode.head).items() if path in clean}
        before |= {path: fixes.shape(source) for path, source in capture.committed(repo, blobs).items()}
    found = {}
    for path in sorted(suspects):
        old, new = before.get(path, fixes.shape(None)), _on_disk(project, path)
        if old.hashes.get("") != (new.hash() if new else None):
            found[path] = DefinitionEdit(old, new) if new else None
    return found


def _on_disk(project: Project, path: str) -> Source | None:
    text = pinned_text(project.root, path)
    return None if text is None else fixes.parsed(path, text)
