"""Untracked files that the changed code needs. Such a commit works for its author and for nobody else."""

from collections.abc import Iterable, Sequence

from foreknow.base import paths
from foreknow.base.errors import DeadlinePassed
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.suggestion import Evidence, Suggestion
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.snapshots import WorkTree
from foreknow.graph.index import CodeGraph, Use

# Set, not measured: a history does not record which files were untracked.
CONFIDENCE = 0.99


def needed(
    repo: Repo, graph: CodeGraph, changed: Sequence[ChangeFeatures], changes: Sequence[FileChange]
) -> list[Suggestion]:
    """Indexes the work tree if there may be any, so that the language's own resolver decides."""
    askers = [clues for clues in changed if clues.may_need_new_files()]
    taken = {change.path for change in changes}
    # Without a new import, a new name can only come from nearby, and listing a large work tree is slow.
    imports = any(clues.shape["imports"] for clues in askers)
    near = [] if imports else files.narrowed({paths.folder(one.path) or "." for one in askers})
    outside = set(files.untracked(repo, near)) - taken
    if not _may_mean_any(repo, askers, outside):
        return []
    as_committed = {change.path: change.new_blob for change in changes if change.new_blob}
    with graph.at(WorkTree(repo.root, repo, as_committed), repo.deadline.share(0.7)):
        if graph.unfinished:
            raise DeadlinePassed(graph.unfinished)
        return _used_files(graph, [clues.path for clues in askers], outside)


def _used_files(graph: CodeGraph, users: list[str], outside: set[str]) -> list[Suggestion]:
    found: dict[str, Suggestion] = {}
    for user in users:  # grows, since what an untracked file needs is needed too
        for use in sorted(graph.used_by(user), key=lambda use: (use.line, use.name)):
            if use.target in outside and use.target not in found and _is_needed(use):
                what = f"uses `{use.name}` from it" if use.name and use.kind != "import" else "imports it"
                fact = Evidence("untracked", f"line {use.line} of {user} {what}, and git does not track it")
                cause = found[user].because_of if user in found else user
                found[use.target] = Suggestion(use.target, CONFIDENCE, 0.0, cause, 0, 0, (fact,))
                users.append(use.target)
    return list(found.values())


def _may_mean_any(repo: Repo, askers: Sequence[ChangeFeatures], outside: Iterable[str]) -> bool:
    """A cheap guess, which spares most checks a look at the whole work tree."""
    languages = {clues.language for clues in askers if clues.unknown}
    added = "\n".join(line for clues in askers for line in clues.edit.added)
    for path in outside:
        repo.deadline.check("reading untracked files")
        names = [paths.stem(path).partition(".")[0], paths.basename(paths.folder(path))]
        if language_of(path) in languages or any(name and name in added for name in names):
            return True
    return False


def _is_needed(use: Use) -> bool:
    """A Go import takes in every file of a folder, also a scratch file that nothing uses."""
    return bool(use.line) and bool(use.name or language_of(use.source) != "go")
