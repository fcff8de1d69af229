"""Stores the higher tier that a language model voted for. It takes effect only after a check fails repeatedly."""

import hashlib

from foreknow.base.store.state import LocalState, open_state
from foreknow.domain.task import settings_file
from foreknow.domain.task.settings import ModelTier
from foreknow.usecases.shared.project import Project

_LOG = "escalations.jsonl"
_MOST_RECORDS = 200


def recorded_tier(project: Project, task: str) -> ModelTier | None:
    """Returns the tier last recorded for a task, or None if there is none or the settings no longer have it."""
    name = _latest_vote(_open_state(project), _task_key(task))
    tiers = settings_file.load(project.settings.files).route.tiers if name else ()
    return next((tier for tier in tiers if tier.name == name), None)


def record_tier(project: Project, task: str, tier: str) -> None:
    """Records a vote for a task. The last vote counts, so an empty `tier` withdraws an earlier one."""
    state, key = _open_state(project), _task_key(task)
    if _latest_vote(state, key) != tier:
        state.append(_LOG, {"task": key, "tier": tier}, keep=_MOST_RECORDS)


def _latest_vote(state: LocalState, key: str) -> str:
    return next((str(vote.get("tier", "")) for vote in reversed(state.records(_LOG)) if vote.get("task") == key), "")


def _open_state(project: Project) -> LocalState:
    return open_state(project.root, project.repo.git_dir if project.repo else None)


def _task_key(task: str) -> str:
    """Returns a hash of the task, because its text may contain a secret. Case and spacing are ignored."""
    return hashlib.sha256(" ".join(task.casefold().split()).encode(errors="surrogatepass")).hexdigest()[:32]
