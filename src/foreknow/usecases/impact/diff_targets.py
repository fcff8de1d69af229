"""Impact targets that come from git: the definitions that a diff touches, and what has been deleted."""

from collections.abc import Sequence
from contextlib import suppress

from foreknow.base import paths
from foreknow.base.errors import UsageError
from foreknow.base.git import deleted, diff, files
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange
from foreknow.domain.diff.parsed_definitions import TouchedNames
from foreknow.domain.diff.work_tree import work_tree_diffs
from foreknow.graph.files.file_types import language_of
from foreknow.graph.files.problems import BROKEN
from foreknow.graph.index import CodeGraph
from foreknow.graph.parse.facts import simple_name
from foreknow.graph.traverse.reach import Target
from foreknow.usecases.impact.resolved_targets import ResolvedTargets
from foreknow.usecases.shared.project import Project


def resolve_diff(project: Project, graph: CodeGraph, revision: str) -> ResolvedTargets:
    """The files and definitions that differ between a revision and the work tree, untracked files included."""
    if project.repo is None:
        raise UsageError("--diff needs a git repository")
    resolved = ResolvedTargets([], [], {}, [], [])
    changes = diff.uncommitted(project.repo, _base_commit(project.repo, revision))
    for change, names in zip(changes, _touched_names(project.repo, graph, changes), strict=True):
        if change.old_blob and change.status in ("D", "R"):
            resolved.removed.append(Target(change.old_path))
            resolved.overlay[change.old_path] = change.old_blob
        if not graph.has_file(change.path):
            continue
        if names is None:
            resolved.present.append(Target(change.path))
            continue
        resolved.present.extend(Target(change.path, name) for name in sorted(names.kept))
        if names.gone:
            resolved.removed.extend(Target(change.path, name) for name in sorted(names.gone))
            resolved.overlay[change.path] = change.old_blob
    resolved.present.extend(Target(path) for path in files.untracked(project.repo) if graph.has_file(path))
    return resolved


def deleted_file(project: Project, graph: CodeGraph, spellings: Sequence[str]) -> dict[Target, str]:
    """The deleted file that a spelling names, with its last blob. A committed deletion counts only if it is used."""
    if project.repo is None:
        return {}
    for path in filter(None, spellings):
        changes = diff.uncommitted(project.repo, among=[path])
        if targets := {Target(change.path): change.old_blob for change in changes if change.status == "D"}:
            return targets
        if (language_of(path) or paths.suffix(path)) and (blob := deleted.last_blob(project.repo, path)):
            with graph.at(project.work_tree({path: blob})):
                if graph.dependents(path):
                    return {Target(path): blob}
    return {}


def removed_definitions(project: Project, name: str, among: Sequence[str] | None) -> dict[Target, str]:
    """The definitions of this name in HEAD's version of the files that lost a line with it, each with its blob."""
    word = simple_name(name)
    if project.repo is None or not word:
        return {}
    changes = [
        change
        for change in diff.uncommitted(project.repo)
        if (among is None or change.old_path in among)
        and language_of(change.old_path)
        and any(word in line for hunk in change.hunks for line in hunk.removed)
    ]
    return {
        Target(file_diff.old_path, definition.qualname): file_diff.change.old_blob
        for file_diff in work_tree_diffs(project.repo, changes)
        for definition in file_diff.old_facts.definitions
        if f".{definition.qualname}".endswith(f".{name}")
    }


def _base_commit(repo: Repo, revision: str) -> str | None:
    """The commit to compare the work tree with; None for HEAD. `A...` is where this branch left A."""
    left, dots, right = revision.partition("..." if "..." in revision else "..")
    if right and repo.commit_of(right) != repo.head:
        raise UsageError(f"--diff compares a commit with the work tree: check out {right!r}, then give {left + dots!r}")
    if left == "HEAD":
        return None
    commit = repo.commit_of(left)
    base = diff.merge_base(repo, commit) if dots == "..." else commit
    if base is None:
        raise UsageError(f"{left!r} and HEAD have no commit in common")
    return base


def _touched_names(repo: Repo, graph: CodeGraph, changes: list[FileChange]) -> list[TouchedNames | None]:
    """The touched definitions of each change; None where they are not known, so that the whole file counts."""
    unread = {path for path, problem in graph.problems().items() if problem != BROKEN}
    edited = [
        change
        for change in changes
        if change.status in ("M", "R") and language_of(change.path) and graph.has_file(change.path)
    ]
    edited = [change for change in edited if change.path not in unread]
    touched: dict[str, TouchedNames] = {}
    for file_diff in work_tree_diffs(repo, edited):
        if file_diff.old_text is not None and file_diff.new_text is not None:
            with suppress(RecursionError):
                touched[file_diff.path] = file_diff.parsed.touched
    return [touched.get(change.path) for change in changes]
