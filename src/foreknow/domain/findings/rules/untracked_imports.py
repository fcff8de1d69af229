"""Rule: untracked files that the changed code needs. Such a commit works for its author and for nobody else."""

from collections.abc import Collection, Iterable, Sequence

from foreknow.base import paths
from foreknow.base.deadline import Deadline
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import CodeGraph, Use


class UntrackedImport(NamedTuple):
    use: Use  # its target is the untracked file
    cause: str  # the changed file that needs it, directly or through other untracked files


def may_apply(
    diffs: Sequence[FileDiff], languages: Collection[str | None], untracked: Iterable[str], deadline: Deadline
) -> bool:
    """A cheap guess at whether the added lines refer to an untracked file, which spares most checks the indexing.

    `languages` are those in which the change uses a name that no tracked file has.
    """
    added = "\n".join(line for diff in diffs for line in diff.lines.added)
    for path in untracked:
        deadline.check("reading untracked files")
        names = [paths.stem(path).partition(".")[0], paths.basename(paths.folder(path))]
        if language_of(path) in languages or any(name and name in added for name in names):
            return True
    return False


def find(graph: CodeGraph, diffs: Sequence[FileDiff], untracked: Collection[str]) -> list[UntrackedImport]:
    """The first use of each untracked file that the changed files need. The graph must include the untracked files."""
    needed: dict[str, UntrackedImport] = {}
    users = [diff.path for diff in diffs]
    for user in users:  # grows, since what an untracked file needs is needed too
        for use in sorted(graph.uses_from(user), key=lambda use: (use.line, use.name)):
            if use.target in untracked and use.target not in needed and _is_needed(use):
                needed[use.target] = UntrackedImport(use, needed[user].cause if user in needed else user)
                users.append(use.target)
    return list(needed.values())


def _is_needed(use: Use) -> bool:
    """A Go import takes in every file of a folder, also a scratch file, so there only a used name counts."""
    return bool(use.line) and bool(use.name or language_of(use.source) != "go")
