"""Finds the id of the agent session that a command belongs to, from environment variables."""

import os

from foreknow.domain.hosts import agents

_USER_VARIABLE = "FORGE_SESSION_ID"


def from_environment() -> str:
    """The first of `candidates`, or ""."""
    return next(iter(candidates()), "")


def candidates() -> list[str]:
    """All session ids in the environment. A coding tool that was started from another one's shell has those of both."""
    if chosen := chosen_by_user():
        return [chosen]
    present = list(os.environ)
    # Only a tool that has set some variable is loaded.
    names = [name for name, prefix in agents.TABLE.items() if prefix and any(key.startswith(prefix) for key in present)]
    variables = sorted(variable for name in names for variable in agents.load(name).session_variables)
    return list(dict.fromkeys(session for variable in variables if (session := os.environ.get(variable, "").strip())))


def chosen_by_user() -> str:
    """The id in FORGE_SESSION_ID, which overrides that of any coding tool."""
    return os.environ.get(_USER_VARIABLE, "").strip()
