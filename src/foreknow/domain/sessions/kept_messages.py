"""What a session's hooks keep, to say it later: the last advisory, and texts that the host could not take at once."""

import os
import time
from collections.abc import Sequence
from typing import Any

from foreknow.base.git.repo import Repo
from foreknow.base.store.state import safe_name
from foreknow.domain.sessions import folder

_ADVISORY = "advisory.json"
_SAME_EVENT_SECONDS = 5

Note = tuple[str, list[str], bool]  # its key, its lines, and whether it is worth a message by itself


def keep_advisory(repo: Repo, session: str, notes: Sequence[Note]) -> None:
    """Keeps the notes on the user's last task, without secrets, in place of those on the task before."""
    state = folder.for_session(repo, session)
    if not notes:
        state.remove(_ADVISORY)
        return
    from foreknow.base.redact import redact

    clean = [(key, redact("\n".join(lines)), stands_alone) for key, lines, stands_alone in notes]
    state.write(_ADVISORY, {"head": repo.head, "notes": clean})


def last_advisory(repo: Repo, session: str) -> list[Note]:
    """The kept notes. There are none after a commit or a checkout, since the task is then done or left."""
    return _notes_in(repo, folder.for_session(repo, session).read(_ADVISORY) or {})


def advisory_to_repeat(repo: Repo, session: str) -> list[Note]:
    """As `last_advisory`, but of the hooks that fire for one event, only the first gets the notes."""
    state = folder.for_session(repo, session)
    with state.lock(_ADVISORY):
        stored = state.read(_ADVISORY)
        if stored is None or abs(time.time() - stored.get("repeated", 0)) < _SAME_EVENT_SECONDS:
            return []
        state.write(_ADVISORY, stored | {"repeated": time.time()})
    return _notes_in(repo, stored)


def hold(repo: Repo, session: str, subagent: str, text: str) -> None:
    """Keeps a text, without secrets, for `take_held`."""
    from foreknow.base.redact import redact

    state = folder.for_session(repo, session)
    with state.lock(name := _held_file(subagent)):
        state.append(name, {"text": redact(text)})


def take_held(repo: Repo, session: str, subagent: str) -> list[str]:
    """The texts that wait for this agent, oldest first. Each is returned once."""
    state = folder.for_session(repo, session)
    if not os.path.exists(state.path(name := _held_file(subagent))):
        return []
    with state.lock(name):
        texts = [str(record.get("text", "")) for record in state.records(name)]
        if texts:
            os.remove(state.path(name))
    return texts


def _held_file(subagent: str) -> str:
    return f"held-{safe_name(subagent or 'main')}.jsonl"


def _notes_in(repo: Repo, stored: dict[str, Any]) -> list[Note]:
    try:
        notes = [(str(key), text.split("\n"), bool(stands_alone)) for key, text, stands_alone in stored["notes"]]
        return notes if stored["head"] == repo.head else []
    except (AttributeError, KeyError, TypeError, ValueError):
        return []
