"""The state that a session found: its commit, and what was already uncommitted. No text of any file is kept."""

import os
import time
from typing import NamedTuple

from foreknow.base.git.repo import Repo
from foreknow.domain.sessions import folder

_FILE = "baseline.json"


class UncommittedFile(NamedTuple):
    stamp: str
    lines: str  # a checksum of each changed line; empty where they were not read


class Baseline(NamedTuple):
    head: str
    started: float
    dirt: dict[str, UncommittedFile]


def start(repo: Repo, session: str) -> bool:
    """Says whether it recorded one. A session that is resumed keeps the baseline that it has."""
    state = folder.of(repo, session)
    if not session or os.path.exists(state.path(_FILE)):
        return False
    from foreknow.base.git import work
    from foreknow.domain.sessions import lines

    started = time.time()
    changes, _ = work.changes(repo, repo.head)
    dirt = {
        change.path: UncommittedFile(folder.stamp(repo.root, change.path), lines.checksums(change))
        for change in changes
    }
    with state.lock(_FILE):
        if os.path.exists(state.path(_FILE)):
            return False
        state.write(_FILE, Baseline(repo.head, started, dirt)._asdict())
    folder.remove_idle(repo, session)
    return True


def read(repo: Repo, session: str) -> Baseline | None:
    """None if the session has none, or a damaged one."""
    stored = folder.of(repo, session).read(_FILE) if session else None
    if stored is None:
        return None
    try:
        int(stored["head"] or "0", 16)
        dirt = {path: UncommittedFile(*map(str, about)) for path, about in stored["dirt"].items()}
        return Baseline(stored["head"] or "", float(stored["started"]), dirt)
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
