"""Searches the graph for the callers that uncommitted edits break, with the leftover and signature rules."""

from collections.abc import Mapping

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings.rules import leftovers, signature_misfits
from foreknow.graph.files.snapshots import WorkTree
from foreknow.graph.files.work_tree_text import read_texts
from foreknow.graph.index import CodeGraph
from foreknow.usecases.commit.dangling import DanglingSearch, batches
from foreknow.usecases.shared.project import Project

_SHARE_FOR_SEARCHING = 0.9


class BrokenCaller(NamedTuple):
    """A caller whose callee is gone, or takes other arguments now."""

    path: str  # the edited file
    name: str  # empty for the file itself
    signature: str  # the new one; empty for what is gone
    caller: str
    line: int


@reruns_on_cache_fault
def search_callers(project: Project, repo: Repo, diffs: list[FileDiff], gaps: list[Degraded]) -> list[BrokenCaller]:
    """The callers that these diffs break. If time runs out, it returns those found so far and adds to `gaps`."""
    lost = {diff: set(diff.parsed.removed) for diff in diffs}
    for diff in diffs:
        if diff.status == "D" and diff.language in leftovers.IMPORTS_NAME_FILES:
            lost[diff].add("")
    lost = {diff: names for diff, names in lost.items() if names}
    if not lost and not any(map(signature_misfits.may_apply, diffs)):
        return []
    with project.open_graph() as graph:
        broken: set[BrokenCaller] = set()
        deadline = repo.deadline.share(_SHARE_FOR_SEARCHING)
        try:
            for diff in diffs:
                misfits = signature_misfits.find(
                    diff, graph, lambda paths: dict(read_texts(repo.root, paths)), deadline
                )
                broken.update(BrokenCaller(diff.path, *misfit) for misfit in misfits)
            broken.update(_leftovers(repo, graph, lost, deadline) if lost else ())
        except DeadlinePassed as error:
            gaps.append(Degraded(error.code, str(error)))
        return sorted(broken)


def _leftovers(
    repo: Repo, graph: CodeGraph, lost: Mapping[FileDiff, set[str]], deadline: Deadline
) -> list[BrokenCaller]:
    """The uses of what each file has lost: qualified names, and "" for the file itself."""
    old_blobs = {diff.path: diff.change.old_blob for diff in lost}
    search = DanglingSearch(graph, {diff.path: names for diff, names in lost.items()}, deadline)
    with search.at(WorkTree(repo.root, repo, old_blobs)):
        callers = {use.source for diff in lost for name in lost[diff] for use in graph.users(diff.path, name)}
        uses = search.uses_in(callers - old_blobs.keys())
    # A file that has lost something may be a caller too, and so far its old text stood in for it.
    losers: dict[str, set[str]] = {}  # by search word
    for diff, names in lost.items():
        for name in names:
            losers.setdefault(leftovers.search_word(diff.path, name), set()).add(diff.path)
    suspects = {}
    for diff in lost:
        words = losers.keys() & line_changes.identifiers(diff.new_text or "")
        if others := {other for word in words for other in losers[word]} - {diff.path}:
            suspects[diff.path] = others
    for batch in batches(suspects):
        with search.at(WorkTree(repo.root, repo, {path: old_blobs[path] for path in old_blobs.keys() - batch})):
            uses += search.uses_in(batch)
    uses += [use for diff, names in lost.items() for use in leftovers.uses_in_same_file(diff, names)]
    unresolved = search.unresolved(uses, WorkTree(repo.root, repo))
    return [BrokenCaller(use.target, use.name, "", use.source, use.line) for use in unresolved]
