"""Every reference that a change leaves pointing at nothing, however large it is, and what could not be searched."""

from collections.abc import Sequence
from contextlib import suppress

from foreknow.base.errors import DeadlinePassed
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.diff.change_context import ChangeContext
from foreknow.domain.diff.changed_file import ChangedFile
from foreknow.domain.findings.rules.broken_references import BrokenReference, Removals
from foreknow.graph.files import problems
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.snapshots import LARGE, UNREADABLE
from foreknow.graph.index import CodeGraph, Use
from foreknow.usecases.commit.change_contexts import MOST_FILES, sight_losses
from foreknow.usecases.commit.lookups import Lookups

_SHARE_FOR_READING = 0.5
_SHARE_FOR_CHANGED_FILES = 0.7
_TIME_TO_ANSWER = 0.3  # seconds, even if indexing the changed files overran its share
_MAY_HIDE_CALLERS = (LARGE, UNREADABLE, problems.FAILED, problems.SLOW, problems.UNLINKED)


def find(
    repo: Repo, lookups: Lookups, sighted: Sequence[ChangedFile], ordered: Sequence[FileChange]
) -> tuple[list[BrokenReference], list[Degraded]]:
    """`ordered` has all changes by priority, and `sighted` at least the first `MOST_FILES`.

    A step that runs out of time is noted as `capped`, since what the others found is as sure as ever.
    """
    first = {change.path for change in ordered[:MOST_FILES]}
    rest, degraded = _later_files(repo, lookups, ordered)
    removals = Removals([*(one for one in sighted if one.path in first), *rest], repo.deadline)
    degraded += _unread(lookups.graph, removals, ordered)
    inside: list[Use] = []
    unsure: list[Use] = []
    if removals.lost and not lookups.graph.unfinished:
        from foreknow.usecases.commit.leftovers import Leftovers

        try:
            inside, unsure = Leftovers(repo, lookups, removals, repo.deadline.share(_SHARE_FOR_CHANGED_FILES)).find()
        except DeadlinePassed as error:
            degraded.append(Degraded("capped", f"the changed files were not searched for leftovers: {error}"))
    return removals.breaks(inside, unsure, repo.deadline.at_least(_TIME_TO_ANSWER)), degraded


def _later_files(
    repo: Repo, lookups: Lookups, ordered: Sequence[FileChange]
) -> tuple[list[ChangedFile], list[Degraded]]:
    if not (changes := ordered[MOST_FILES:]):
        return [], []
    found: dict[str, ChangeContext] = {}
    with suppress(DeadlinePassed):
        for sighting in sight_losses(lookups, changes, ordered, repo.deadline.share(_SHARE_FOR_READING)):
            found[sighting.change.path] = sighting
    late = sum(change.status != "A" and change.path not in found for change in changes)
    gap = Degraded("capped", f"out of time: what {late} changed files remove was not looked up")
    return [ChangedFile(found.get(change.path) or ChangeContext(change)) for change in changes], [gap] * bool(late)


def _unread(graph: CodeGraph, removals: Removals, changes: Sequence[FileChange]) -> list[Degraded]:
    """A note on the source files that the atlas lacks, if one is changed or could use what the change removes."""
    unread = {path: problem for path, problem in graph.problems().items() if problem in _MAY_HIDE_CALLERS}
    if not unread:
        return []
    languages, changed = set(map(language_of, removals.lost)), {change.old_path for change in changes}
    named = [f"{path} ({why})" for path, why in unread.items() if path in changed or language_of(path) in languages]
    shown = ", ".join(named[:3]) + (", ..." if len(named) > 3 else "")
    return [Degraded("unread", f"{len(named)} not read, so a leftover may go unseen: {shown}")] * bool(named)
