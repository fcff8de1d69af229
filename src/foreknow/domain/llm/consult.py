"""One call for all that a check asks, less what the cache already holds for this task and this state of the code."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.base.store.database import Schema, open_cache, pack, reruns_on_cache_fault, unpack
from foreknow.domain.llm import prompt, schema
from foreknow.domain.llm.prompt import Brief
from foreknow.domain.llm.settings import Backend
from foreknow.domain.llm.votes import Vote

_CACHE = Schema("votes", 1, ("CREATE TABLE votes (key TEXT UNIQUE NOT NULL, value BLOB NOT NULL)",))
_KEPT = 2000
_SAVING = 0.1  # seconds


class Answer(NamedTuple):
    votes: dict[str, list[Vote]]  # by faculty
    is_cached: bool  # all of it, so no call was made


def consult(
    backend: Backend, brief: Brief, state: str, folders: Sequence[str], deadline: Deadline, redact: Callable[[str], str]
) -> Answer:
    """Each faculty is kept on its own, so that `route` and `substrate` get the same vote on one task."""
    sent = prompt.cleaned(brief, redact)
    keys = {
        name: _digest(backend, state, brief.task, prompt.instructions([name]), prompt.message(sent, [name]))
        for name in brief.asked
    }
    known = _cached_votes(folders, keys, deadline)
    if not (wanted := [name for name in keys if name not in known]):
        return Answer(known, True)
    new = _call(backend, sent, wanted, deadline)
    with suppress(DeadlinePassed):  # another run holds the cache; the votes are good all the same
        _store_votes(folders, {keys[name]: new[name] for name in new})
    return Answer(known | new, False)


@reruns_on_cache_fault
def _cached_votes(folders: Sequence[str], keys: dict[str, str], deadline: Deadline) -> dict[str, list[Vote]]:
    with open_cache(folders, _CACHE, deadline) as db:
        stored = {name: db.value("SELECT value FROM votes WHERE key = ?", key) for name, key in keys.items()}
        return {name: [Vote(*row) for row in unpack(blob)] for name, blob in stored.items() if blob is not None}


@reruns_on_cache_fault
def _store_votes(folders: Sequence[str], votes_by_key: dict[str, list[Vote]]) -> None:
    with open_cache(folders, _CACHE, Deadline(_SAVING)) as db:
        rows = ((key, pack([*map(tuple, votes)])) for key, votes in votes_by_key.items())
        db.write_many("REPLACE INTO votes VALUES (?, ?)", rows)
        db.write("DELETE FROM votes WHERE rowid <= (SELECT max(rowid) FROM votes) - ?", _KEPT)


def _call(backend: Backend, sent: Brief, wanted: list[str], deadline: Deadline) -> dict[str, list[Vote]]:
    deadline.check("preparing the question")
    shape = schema.narrowed({name: len(sent.asked[name].get("files", ())) for name in wanted})
    question = (backend, prompt.instructions(wanted), prompt.message(sent, wanted), shape, deadline)
    if backend.url:
        from foreknow.domain.llm import endpoint

        text, tokens = endpoint.ask(*question)
        return schema.parse(text, wanted, tokens)
    from foreknow.domain.llm import claude

    return schema.parse(claude.ask(*question), wanted)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
