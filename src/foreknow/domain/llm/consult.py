"""Gets a model's votes on all topics in one call, skipping those cached for this task and state of the code."""

import hashlib
import json
from collections.abc import Callable, Sequence
from contextlib import suppress

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.database import Schema, open_cache, pack, reruns_on_cache_fault, unpack
from foreknow.domain.llm import claude, endpoint, prompt, schema
from foreknow.domain.llm.prompt import Brief
from foreknow.domain.llm.settings import Backend
from foreknow.domain.llm.votes import Vote

_CACHE = Schema("votes", 1, ("CREATE TABLE votes (key TEXT UNIQUE NOT NULL, value BLOB NOT NULL)",))
_MOST_CACHED = 2000
_SAVE_TIMEOUT = 0.1  # seconds


class ModelVotes(NamedTuple):
    votes: dict[str, list[Vote]]  # by topic
    is_cached: bool  # every vote came from the cache, so no call was made


def consult(
    backend: Backend, brief: Brief, state: str, folders: Sequence[str], deadline: Deadline, redact: Callable[[str], str]
) -> ModelVotes:
    """The votes on a brief. Each topic is cached separately, so `route` and `substrate` get the same vote."""
    sent = prompt.redact_brief(brief, redact)
    keys = {
        name: _digest(backend, state, brief.task, prompt.instructions([name]), prompt.message(sent, [name]))
        for name in brief.asked
    }
    cached = _cached_votes(folders, keys, deadline)
    if not (missing := [name for name in keys if name not in cached]):
        return ModelVotes(cached, True)
    new = _call(backend, sent, missing, deadline)
    with suppress(DeadlinePassed):  # another run holds the cache; the votes are still valid
        _store_votes(folders, {keys[name]: new[name] for name in new})
    return ModelVotes(cached | new, False)


@reruns_on_cache_fault
def _cached_votes(folders: Sequence[str], keys: dict[str, str], deadline: Deadline) -> dict[str, list[Vote]]:
    with open_cache(folders, _CACHE, deadline) as db:
        stored = {name: db.value("SELECT value FROM votes WHERE key = ?", key) for name, key in keys.items()}
        return {name: [Vote(*row) for row in unpack(blob)] for name, blob in stored.items() if blob is not None}


@reruns_on_cache_fault
def _store_votes(folders: Sequence[str], votes_by_key: dict[str, list[Vote]]) -> None:
    with open_cache(folders, _CACHE, Deadline(_SAVE_TIMEOUT)) as db:
        rows = ((key, pack([*map(tuple, votes)])) for key, votes in votes_by_key.items())
        db.write_many("REPLACE INTO votes VALUES (?, ?)", rows)
        db.write("DELETE FROM votes WHERE rowid <= (SELECT max(rowid) FROM votes) - ?", _MOST_CACHED)


def _call(backend: Backend, sent: Brief, topics: list[str], deadline: Deadline) -> dict[str, list[Vote]]:
    deadline.check("preparing the question")
    reply_schema = schema.request_schema({name: len(sent.asked[name].get("files", ())) for name in topics})
    request = (backend, prompt.instructions(topics), prompt.message(sent, topics), reply_schema, deadline)
    if backend.url:
        text, tokens = endpoint.ask(*request)
        return schema.parse(text, topics, tokens)
    return schema.parse(claude.ask(*request), topics)


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
