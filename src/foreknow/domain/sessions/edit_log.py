"""The files that each session's own tools changed. It tells apart two sessions in one work tree."""

import os
import time
from collections.abc import Iterable
from typing import NamedTuple

from foreknow.base import paths
from foreknow.base.git.repo import Repo
from foreknow.base.store.state import State
from foreknow.domain.sessions import baseline, folder

_FILE = "trail.json"
_MOST_CLAIMS = 5000
_MOST_OF_A_COMMAND = 64
_LONGEST_COMMAND = 20_000
_COARSE_CLOCK = 0.02  # seconds by which a file's time may lag the clock
_QUOTED_OR_BARE = r"""'([^'\n]*)'|"([^"\n]*)"|((?:\\ |[^\s'"<>|&;()=,`])+)"""


class Claim(NamedTuple):
    at: float
    stamp: str  # of the file, as the session left it


def extend(repo: Repo, session: str, edited: Iterable[str]) -> None:
    state, now = folder.of(repo, session), time.time()
    new = {path: Claim(now, folder.stamp(repo.root, path)) for path in edited}
    with state.lock(_FILE):
        claims = sorted((_read(state) | new).items(), key=lambda entry: entry[1].at)[-_MOST_CLAIMS:]
        state.write(_FILE, {"claims": dict(claims)})


def extend_by_command(repo: Repo, session: str, command: str, cwd: str) -> list[str]:
    """A command also names the files that it only reads, so a file counts if nobody accounts for how it is now."""
    found = baseline.read(repo, session)
    named = _named(repo.root, command[:_LONGEST_COMMAND], cwd) if found else []
    if not found or not named:
        return []
    trails = map(_read, [folder.of(repo, session), *folder.others(repo, session, found.started - _COARSE_CLOCK)])
    known = {(path, claim.stamp) for claims in trails for path, claim in claims.items()}
    known.update((path, dirt.stamp) for path, dirt in found.dirt.items())
    changed = [
        path
        for path in named
        if (path, folder.stamp(repo.root, path)) not in known and _is_newer(repo.root, path, found.started)
    ][:_MOST_OF_A_COMMAND]
    if changed:
        extend(repo, session, changed)
    return changed


def claimed_by_others(repo: Repo, session: str, since: float) -> set[str]:
    """The files that another session has changed since then, and this one never has."""
    trails = [_read(other) for other in folder.others(repo, session, since - _COARSE_CLOCK)]
    theirs = {path for claims in trails for path, claim in claims.items() if claim.at >= since}
    return theirs - _read(folder.of(repo, session)).keys() if theirs else theirs


def _read(state: State) -> dict[str, Claim]:
    try:
        claims = (state.read(_FILE) or {})["claims"]
        return {path: Claim(float(at), str(stamp)) for path, (at, stamp) in claims.items()}
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}


def _named(root: str, command: str, cwd: str) -> list[str]:
    """The repository's files among the words of a command, with those that `rm` or `mv` took away."""
    import re

    found: dict[str, None] = {}
    for step in re.split(r"&&|\|\||[;\n]", command.replace("\0", " ")):
        words = [
            single or double or bare.replace("\\ ", " ") for single, double, bare in re.findall(_QUOTED_OR_BARE, step)
        ]
        if words[:1] == ["cd"] and len(words) > 1:
            cwd = os.path.join(cwd, words[1])
        words = words[words[:1] == ["git"] :]
        removes = words[:1] in (["rm"], ["mv"])
        # A quoted script names its files inside the quotes.
        inner = [part for word in words for part in re.findall(r"""[^\s'"<>|&;()=,`]+""", word)]
        for word in dict.fromkeys(words[1:] if removes else words + inner):
            full = os.path.join(cwd, word)
            is_gone = removes and not word.startswith("-") and "*" not in word and not os.path.lexists(full)
            if (is_gone or os.path.isfile(full)) and (path := paths.relative(root, word, cwd)):
                found[path] = None
    return list(found)


def _is_newer(root: str, path: str, moment: float) -> bool:
    try:
        status = os.lstat(os.path.join(root, path))
    except OSError:
        return True
    return max(status.st_mtime, status.st_ctime) >= moment
