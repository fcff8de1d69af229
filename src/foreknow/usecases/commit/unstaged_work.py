"""Finds whether a suggested file already has edits that the change leaves out."""

import os
import time
from collections.abc import Collection

from foreknow.base.git import diff, files, index_stamps
from foreknow.base.git.files import limiting_paths
from foreknow.base.git.repo import Repo

UNSTAGED, UNTRACKED, STAGED, UNTOUCHED = "unstaged", "untracked", "staged", "untouched"
CHANGED = "changed"  # of a file that is in the change, with all of its edits
_LONGEST_HOOK_RUN = 3600  # seconds


def file_states(repo: Repo, paths: Collection[str], head: str | None) -> dict[str, str]:
    """The state of each path. Staged edits are looked for against `head`; pass None if all are in the change."""
    states = dict.fromkeys(paths, UNTOUCHED)
    if head is not None:
        states.update((change.path, STAGED) for change in diff.staged(repo, head, lines=False))
    states.update((path, UNSTAGED) for path in _set_aside_by_pre_commit(repo))
    if touched := index_stamps.possibly_changed(repo, paths, limiting_paths(paths)):
        edited = {change.path for change in diff.unstaged(repo, limiting_paths(touched))}
        states.update(dict.fromkeys(edited, UNSTAGED))
        if rest := set(touched) - edited:
            rest.difference_update(files.tracked(repo, limiting_paths(rest)))
            states.update((path, UNTRACKED) for path in rest if os.path.lexists(os.path.join(repo.root, path)))
    return {path: states[path] for path in paths}


def _set_aside_by_pre_commit(repo: Repo) -> list[str]:
    """The files whose unstaged edits pre-commit has moved to a file patchSECONDS-PID while its hooks run."""
    if not os.environ.get("PRE_COMMIT"):
        return []
    from foreknow.base.git import patch

    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.abspath(os.environ.get("PRE_COMMIT_HOME") or os.path.join(caches, "pre-commit"))
    ending = f"-{os.environ.get('FORGOT_PRE_COMMIT_PID') or os.getppid()}"  # set by a launcher in between
    names = os.listdir(folder) if os.access(folder, os.R_OK) else []
    newest = max((name for name in names if name.startswith("patch") and name.endswith(ending)), default="")
    written = newest.removeprefix("patch").removesuffix(ending)
    is_of_this_run = written.isdecimal() and time.time() - int(written) < _LONGEST_HOOK_RUN
    return patch.paths_in(repo, os.path.join(folder, newest)) if is_of_this_run else []
