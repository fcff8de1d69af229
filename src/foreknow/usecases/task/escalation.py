"""The higher tier that a model's vote asked for. It is only recorded, until a check has failed often enough."""

import hashlib

from foreknow.base.store.state import State, open_state
from foreknow.domain.task import settings_file
from foreknow.domain.task.settings import Tier
from foreknow.usecases.shared.project import Project

_LOG = "escalations.jsonl"
_KEPT = 200


def recorded(project: Project, task: str) -> Tier | None:
    name = _latest(_state(project), _key(task))
    tiers = settings_file.load(project.settings.files).route.tiers if name else ()
    return next((tier for tier in tiers if tier.name == name), None)


def record(project: Project, task: str, tier: str) -> None:
    """The last vote counts, so an empty `tier` takes an earlier one back."""
    state, key = _state(project), _key(task)
    if _latest(state, key) != tier:
        state.append(_LOG, {"task": key, "tier": tier}, keep=_KEPT)


def _latest(state: State, key: str) -> str:
    return next((str(one.get("tier", "")) for one in reversed(state.records(_LOG)) if one.get("task") == key), "")


def _state(project: Project) -> State:
    return open_state(project.root, project.repo.git_dir if project.repo else None)


def _key(task: str) -> str:
    """A digest, since a task may hold a secret. Case and spacing do not make another task."""
    return hashlib.sha256(" ".join(task.casefold().split()).encode(errors="surrogatepass")).hexdigest()[:32]
