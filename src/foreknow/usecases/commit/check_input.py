"""Reads the change that the commit check is run on: what is staged, a branch, all uncommitted work, or some paths."""

import os
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.base.errors import GitError, UsageError
from foreknow.base.git import ancestry, diff, files, invocation, log
from foreknow.base.git.files import limiting_paths
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit import forgotignore
from foreknow.usecases.commit.blob_texts import BlobTexts


class CheckScope(NamedTuple):
    """What to check. With nothing set, the index."""

    paths: Sequence[str] = ()  # as typed
    base: str | None = None
    worktree: bool = False
    amend: bool = False  # the index together with HEAD, as `git commit --amend` would commit them

    @property
    def is_index(self) -> bool:
        return not (self.paths or self.worktree) and self.base is None


class CheckInput(NamedTuple):
    """The change that a model is asked about, and the user's rules for what may be suggested."""

    kind: str  # "commit": is this change complete? "paths": what usually goes with these?
    changed: dict[str, str]  # each path, and its name in the commit that the change is measured from
    deleted: list[str]
    changes: list[FileChange]  # with hunks only if `lines` was asked for; without that, none for given paths
    operation: str | None  # a merge, rebase, cherry-pick or revert in progress
    amendable: bool  # whether the change may be the rest of HEAD, on its way to `git commit --amend`
    rules: forgotignore.ForgotignoreRules
    texts: BlobTexts  # what has been read for it so far
    degraded: list[Degraded]
    fixes: str = ""  # the revision that `git commit --fixup` or `--squash` was given
    is_staged: bool = False  # whether `changes` are all that differs between `repo.head` and the index


def scope_of_running_commit(repo: Repo, scope: CheckScope) -> tuple[CheckScope, str]:
    """The scope that the `git commit` running this hook calls for, and the revision that it fixes up, if any."""
    if scope.amend or not scope.is_index:
        return scope, ""
    git_commit = invocation.current_invocation(repo)
    # To reword a commit changes no file, and is no occasion to judge it again.
    return scope._replace(amend=git_commit.amends and bool(diff.staged(repo, lines=False))), git_commit.fixup_target


def base_commit(repo: Repo, scope: CheckScope) -> str:
    """The commit before the change; empty if there is none."""
    if scope.base is not None:
        return merge_base(repo, scope.base)
    if not scope.amend:
        return repo.head
    if not repo.head:
        raise UsageError("--amend needs a commit to amend, and this branch has none yet")
    parents = ancestry.parents_of_head(repo)
    # What a merge brought in is not its author's change, and a shallow clone may lack the parent.
    if len(parents) > 1 or repo.head in log.shallow_boundary(repo):
        return repo.head
    return parents[0] if parents else ""


def read_input(repo: Repo, timeline: Timeline, scope: CheckScope, folder: str, tip: str, lines: bool) -> CheckInput:
    """Reads the change in a scope, measured from `repo.head`. `tip` is the commit that is checked out."""
    if scope.paths:
        return read_paths(repo, timeline, scope.paths, folder, lines)
    if scope.worktree:
        return work_tree_input(repo)
    if scope.base is not None:
        return commit_input(repo, diff.between(repo, repo.head, tip, lines))
    return read_staged(repo, lines)._replace(amendable=repo.head == tip)


def merge_base(repo: Repo, ref: str) -> str:
    """Where HEAD branched from `ref`. If unknown, it is a usage error: failing open would pass every branch."""
    if not repo.head:
        raise UsageError("--base needs a commit to check, and this branch has none yet")
    try:
        base = diff.merge_base(repo, repo.commit_of(ref))
        problem = f"{ref!r} and HEAD have no commit in common"
    except GitError as error:
        base, problem = None, str(error)
    if base is None:
        advice = ". This clone is shallow: run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
        raise UsageError(f"--base: {problem}{advice if log.shallow_boundary(repo) else ''}")
    return base


def read_staged(repo: Repo, lines: bool = False) -> CheckInput:
    """Reads the staged change from the index itself, since a hook runner hands over file names in batches."""
    return commit_input(repo, diff.staged(repo, lines=lines))._replace(is_staged=True)


def commit_input(repo: Repo, changes: list[FileChange], degraded: Sequence[Degraded] = ()) -> CheckInput:
    """The input for changes that are to be one commit."""
    changes = [change for change in changes if not change.path.startswith(paths.LEDGER)]
    changed = {change.path: change.old_path for change in changes if change.status != "D"}
    deleted = [change.path for change in changes if change.status == "D"]
    return _new_input(repo, "commit", changed, changes, list(degraded))._replace(deleted=deleted)


def _new_input(
    repo: Repo, kind: str, changed: dict[str, str], changes: list[FileChange], degraded: list[Degraded]
) -> CheckInput:
    rules = forgotignore.load_rules(repo.root)
    return CheckInput(
        kind=kind,
        changed=changed,
        deleted=[],
        changes=changes,
        operation=repo.operation_in_progress(),
        amendable=False,
        rules=rules,
        texts=BlobTexts(),
        degraded=[*degraded, *rules.degraded],
    )


def work_tree_input(repo: Repo) -> CheckInput:
    """Reads all uncommitted work, untracked files included."""
    from foreknow.base.git import work_tree_diff

    changes, unread = work_tree_diff.changes(repo, repo.head)
    # In the check's report, `skipped` means that nothing was checked.
    return commit_input(repo, changes, [gap._replace(code="capped") for gap in unread])


def read_paths(repo: Repo, timeline: Timeline, given: Sequence[str], folder: str, lines: bool = False) -> CheckInput:
    """The input for paths as typed in `folder`. A folder stands for the tracked files under it."""
    changed: dict[str, str] = {}
    degraded = []
    for typed in given:
        path = locate(repo, timeline, typed, folder)
        if path is None:
            degraded.append(Degraded("unknown-path", f"{typed} is not a file of this repository or of its history"))
        elif os.path.isdir(full_path := os.path.join(repo.root, path)) and not os.path.islink(full_path):
            changed.update((tracked, tracked) for tracked in files.tracked(repo, [path or "."]))
        elif not os.path.lexists(full_path):  # a sparse checkout leaves out whole folders too
            changed.update((tracked, tracked) for tracked in files.tracked(repo, [path]) or [path])
        else:
            changed[path] = path
    changed = with_staged_renames(repo, timeline, changed)
    changes = _changes_of(repo, timeline, changed) if lines and changed else []
    return _new_input(repo, "paths", changed, changes, degraded)


def _changes_of(repo: Repo, timeline: Timeline, changed: dict[str, str]) -> list[FileChange]:
    """A change for each path: its uncommitted diff, or else an edit without hunks."""
    changes = {
        change.path: change for change in diff.uncommitted(repo, among=limiting_paths({*changed, *changed.values()}))
    }
    if maybe_new := {path for path in changed if path not in changes and not timeline.touches_of(path)}:
        for path in maybe_new.difference(files.tracked(repo, limiting_paths(maybe_new))):
            changes[path] = diff.as_added(repo, path)
    return [changes.get(path) or FileChange("M", path, old, "", "", []) for path, old in changed.items()]


def locate(repo: Repo, timeline: Timeline, typed: str, folder: str) -> str | None:
    """The repository's path for a typed one, or None. A path from the root, as reports print, works in any folder."""
    if not typed:
        return None
    starts = (os.path.abspath(folder), os.path.abspath("."), repo.root)
    spellings = [path for start in starts if (path := paths.relative(repo.root, typed, start)) is not None]
    for path in spellings:
        if timeline.touches_of(path) or os.path.lexists(os.path.join(repo.root, path)):
            return path
    # Outside a sparse checkout, or just deleted, and in no commit that the timeline counts.
    return next((path for path in spellings if files.tracked(repo, [path]) or files.is_committed(repo, path)), None)


def with_staged_renames(repo: Repo, timeline: Timeline, changed: dict[str, str]) -> dict[str, str]:
    """Maps each path to its name in the history, which differs after a staged rename."""
    if all(map(timeline.touches_of, changed)):
        return changed
    old_names = {change.path: change.old_path for change in diff.staged(repo, lines=False)}
    return {path: old_names.get(path, path) for path in changed}
