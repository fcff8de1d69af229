"""Tracks failing tests across runs. When one is fixed, stores a lesson about the code that changed in between."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from foreknow.base import roles
from foreknow.base.errors import GitError
from foreknow.base.git import files, later_commits
from foreknow.base.git.state import CodeState, code_state
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact.files import holds_secrets
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import claims, fixes, words
from foreknow.domain.memory.fixes import EditedFile, FileHashes
from foreknow.domain.memory.lines import Record
from foreknow.domain.memory.pins import Pin, PinSource, overlaps
from foreknow.domain.verify.runs import FAIL, PASS, Failure, VerifyRun
from foreknow.graph.index import CodeGraph, Use
from foreknow.usecases.memory import capture
from foreknow.usecases.memory.capture import quote
from foreknow.usecases.memory.current_code import pinned_text
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_FAILING = "memory/failing.json"
_MOST_EPISODES, _MOST_TESTS, _MOST_FILES = 5, 50, 200
_NAMED_TESTS, _MOST_LESSONS, _MOST_REACHED = 3, 3, 500
_SHORT_FIX = 2  # lines
_SKIPPING = r"(?i)\b(?:skip\w*|xfail|xit|xtest|xdescribe|todo|ignore|disabled|expectedFailure)\b"


class _Episode(NamedTuple):
    """Tests that failed, and the code that they last failed on. The field names are keys in local state."""

    head: str
    branch: str
    shapes: dict[str, Any]  # of the files that differed from that commit
    failures: list[Failure]


def track_failures(ledgers: Ledgers, run: VerifyRun, affected: Collection[str]) -> None:
    """Records a run's failures, and learns from earlier ones that it shows fixed. `affected` are the files it ran."""
    project = ledgers.project
    failures = [failure for failure in run.failures if run.status == FAIL][:_MOST_TESTS]
    if not failures and not (ledgers.state.read(_FAILING) or {}).get("episodes"):
        return
    state, branch = code_state(project.root, project.repo), later_commits.branch(project.repo) if project.repo else ""
    if state.digest != run.digest:  # edited since the tests ran
        return
    failing = {failure.name for failure in run.failures}
    with ledgers.state.lock(_FAILING, 10):
        episodes, kept = _load_episodes(ledgers), []
        # A new failure may be a broken build, or may stop the runner early. Then the others may not have run.
        failed_before = {failure.name for episode in episodes for failure in episode.failures}
        has_only_old_failures = bool(failing) and failing <= failed_before
        is_conclusive = run.status == PASS or (run.status == FAIL and has_only_old_failures)
        for episode in episodes:
            not_failing = [failure for failure in episode.failures if failure.name not in failing]
            fixed = [
                failure for failure in not_failing if is_conclusive and (not run.partial or failure.file in affected)
            ]
            if fixed and _is_same_line_of_work(project, episode, branch):
                _learn(ledgers, episode, fixed, state)
            if unresolved := [failure for failure in not_failing if failure not in fixed]:
                kept.append(episode._replace(failures=unresolved))
        uncommitted = state.changed if state.git else state.files
        if failures and len(uncommitted) <= _MOST_FILES:
            shapes = {path: fixes.hash_file(_read_source(project, path)) for path in uncommitted}
            summaries = [Failure(*failure[:3], _summarize(failure.message)) for failure in failures]
            kept.append(_Episode(state.head, branch, shapes, summaries))
        ledgers.state.write(_FAILING, {"episodes": [episode._asdict() for episode in kept[-_MOST_EPISODES:]]})


def failure_note(message: str) -> str:
    return f"Failure: {_summarize(message) or 'no message'}"


def _summarize(message: str) -> str:
    """The first line of a failure message, with the next five if it ends in a colon."""
    first, *rest = message.strip().split("\n")
    is_heading = first.rstrip().endswith(":")
    return quote(" ".join([first, *rest[: 5 * is_heading]]))


def _load_episodes(ledgers: Ledgers) -> list[_Episode]:
    """The stored episodes, redacted again, since a secret may have become known after they were stored."""

    def load_failure(row: list[Any]) -> Failure:
        failure = Failure(*row)
        return failure._replace(name=ledgers.redact(failure.name), message=ledgers.redact(failure.message))

    stored = (ledgers.state.read(_FAILING) or {}).get("episodes", [])
    try:
        return [_Episode(**fields | {"failures": list(map(load_failure, fields["failures"]))}) for fields in stored]
    except (KeyError, TypeError):
        return []


def _is_same_line_of_work(project: Project, episode: _Episode, branch: str) -> bool:
    """Whether the current code continues from the episode's. Switching to a branch where the test passes is no fix."""
    repo = project.repo
    if repo is None or not episode.head or (branch == episode.branch and branch.startswith("ref:")):
        return True
    return later_commits.is_ancestor(repo, episode.head, repo.head)


@reruns_on_cache_fault
def _failures_by_fix(
    project: Project, edits: Sequence[fixes.EditedFile], fixed: Sequence[Failure]
) -> dict[tuple[Pin, ...], list[Failure]]:
    """The failures, grouped by the edited definitions that their tests reach."""
    by_pins: dict[tuple[Pin, ...], list[Failure]] = {}
    with project.open_graph() as graph:
        reach = _TestReach(graph)
        for failure in fixed:
            by_pins.setdefault(tuple(fixes.pins_of(edits, reach.definitions_used(failure))), []).append(failure)
    return by_pins


def _learn(ledgers: Ledgers, episode: _Episode, passing: Sequence[Failure], state: CodeState) -> None:
    changed_files = _changed_files(ledgers.project, episode, state)
    edits = fixes.likeliest_fixes([edit for edit in changed_files.values() if edit])
    fixed = [failure for failure in passing if not _was_silenced(failure, changed_files)]
    if not edits or not fixed:
        return
    groups = [(pins, failures) for pins, failures in _failures_by_fix(ledgers.project, edits, fixed).items() if pins]
    for pins, failures in groups[:_MOST_LESSONS]:
        capture.save_lesson(ledgers, _lesson(ledgers, pins, failures, edits), claims.TEST_RUN, state.digest[:16])


def _lesson(ledgers: Ledgers, pins: Sequence[Pin], failures: Sequence[Failure], edits: Sequence[EditedFile]) -> Record:
    """The statement that these tests failed until the pinned code changed."""
    pin_words = set(words.stems_of(" ".join(pin.label for pin in pins)))
    failures = sorted(failures, key=lambda test: (-len(pin_words.intersection(words.stems_of(test.name))), test.name))
    names = [failure.name for failure in failures]
    first = names[0] if failures[0].file in names[0] else f'"{names[0]}" in {failures[0].file}'
    text = f"{quote(first)}{' and other tests' * (len(names) > 1)} failed until {capture.describe_pins(pins)} changed."
    # Only lines of definitions are quoted: one of a settings file may be a secret that no pattern recognises.
    added = [
        line
        for pin in pins
        for edit in edits
        if edit.after.path == pin.path
        for line in fixes.added_lines(edit, pin.symbol)
        if pin.symbol and not holds_secrets(pin.path)
    ]
    note = failure_note(failures[0].message)
    note += f"; the fix added: {quote(ledgers.redact(' '.join(added)))}" * (0 < len(added) <= _SHORT_FIX)
    body = {"text": text, "trigger": claims.FIX, "tests": "\n".join(names[:_NAMED_TESTS])}
    return ledgers.new_statement(claims.LESSON, body, pins, note=note)


def _was_silenced(failure: Failure, changed_files: dict[str, EditedFile | None]) -> bool:
    """Whether a test stopped failing because it was deleted or skipped."""
    for path in [failure.file] if failure.file else filter(roles.is_test, changed_files):
        if path not in changed_files:
            continue
        if not (edit := changed_files[path]):
            return True
        name_parts = re.findall(r"\w+", failure.name.partition("[")[0].removeprefix(path))
        was_deleted = any(
            name.rpartition(".")[2] in name_parts for name in edit.before.hashes.keys() - edit.after.symbols
        )
        is_unnamed = bool(failure.file and name_parts) and name_parts[-1] not in edit.after.text
        if was_deleted or is_unnamed or any(re.search(_SKIPPING, line) for line in fixes.added_lines(edit)):
            return True
    return False


class _TestReach:
    """Finds the definitions that a test uses, directly or not, to tell which of several edits fixed it."""

    def __init__(self, graph: CodeGraph) -> None:
        self._graph = graph
        self._uses: dict[str, list[Use]] = {}

    def definitions_used(self, failure: Failure) -> list[tuple[str, str]]:
        name_parts = set(re.findall(r"\w+", failure.name))
        tests = [
            symbol.qualname
            for symbol in self._graph.symbols_in(failure.file)
            if name_parts.issuperset(symbol.qualname.split("."))
        ]
        reached = [(failure.file, max(tests, key=len, default=""))]
        for path, name in reached:
            if path not in self._uses:
                self._uses[path] = [use for use in self._graph.uses_from(path) if use.target and use.name]
            used = [
                use
                for use in self._uses[path]
                if any(overlaps(name, owner) for owner in use.owners if owner or not name)
            ]
            new = sorted({(use.target, use.name) for use in used}.difference(reached))
            reached += new[: _MOST_REACHED - len(reached)]
        return reached


def _changed_files(project: Project, episode: _Episode, state: CodeState) -> dict[str, EditedFile | None]:
    """The text files that changed since the failure; None for one that was deleted."""
    repo = project.repo
    try:
        committed = files.tree_changes(repo, episode.head, repo.head) if repo and episode.head else {}
    except GitError:  # the commit was rebased away and collected
        return {}
    suspects = {*episode.shapes, *committed, *(state.changed if state.git else state.files)}
    suspects = {path for path in suspects if not path.startswith(".forge/")}
    if len(suspects) > 2 * _MOST_FILES:
        return {}
    before = {path: FileHashes(*shape) for path, shape in episode.shapes.items()}
    if repo and episode.head and (clean := suspects - before.keys()):
        blobs = {path: blob for path, blob in files.tree(repo, episode.head).items() if path in clean}
        before |= {path: fixes.hash_file(source) for path, source in capture.parse_blobs(repo, blobs).items()}
    edits = {}
    for path in sorted(suspects):
        old, new = before.get(path, fixes.hash_file(None)), _read_source(project, path)
        if old.hashes.get("") != (new.hash() if new else None):
            edits[path] = EditedFile(old, new) if new else None
    return edits


def _read_source(project: Project, path: str) -> PinSource | None:
    text = pinned_text(project.root, path)
    return None if text is None else fixes.parse_source(path, text)
