"""A session's starting point: its commit, and the changes that were already uncommitted. No file's text is kept."""

import os
import time

from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.sessions import folder

_FILE = "baseline.json"


class UncommittedFile(NamedTuple):
    stamp: str  # see `folder.file_stamp`
    checksums: str  # one for each changed line; empty where they were not read


class Baseline(NamedTuple):
    head: str
    started: float
    uncommitted: dict[str, UncommittedFile]


def start(repo: Repo, session: str) -> bool:
    """Records the baseline, and returns whether it did. A session that is resumed keeps the one that it has."""
    state = folder.for_session(repo, session)
    if not session or os.path.exists(state.path(_FILE)):
        return False
    from foreknow.base.git import work_tree_diff
    from foreknow.domain.sessions import changed_lines

    started = time.time()
    changes, _ = work_tree_diff.changes(repo, repo.head)
    uncommitted = {
        change.path: UncommittedFile(folder.file_stamp(repo.root, change.path), changed_lines.checksums(change))
        for change in changes
    }
    with state.lock(_FILE):
        if os.path.exists(state.path(_FILE)):
            return False
        state.write(_FILE, {"head": repo.head, "started": started, "dirt": uncommitted})
    folder.remove_idle(repo, session)
    return True


def read(repo: Repo, session: str) -> Baseline | None:
    """The session's baseline, or None if it is absent or damaged."""
    stored = folder.for_session(repo, session).read(_FILE) if session else None
    if stored is None:
        return None
    try:
        int(stored["head"] or "0", 16)  # it will be passed to git, so it must be a commit id
        uncommitted = {path: UncommittedFile(*map(str, fields)) for path, fields in stored["dirt"].items()}
        return Baseline(stored["head"] or "", float(stored["started"]), uncommitted)
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
