"""Which agent session a command belongs to."""

import os

OWN_VARIABLE = "FORGE_SESSION_ID"
_OF_HOSTS = (
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "COPILOT_AGENT_SESSION_ID",
    "GEMINI_SESSION_ID",
)


def from_environment() -> str:
    return next(iter(candidates()), "")


def candidates() -> list[str]:
    """A coding tool that was started from another one's shell has the variables of both."""
    if chosen := chosen_by_user():
        return [chosen]
    return list(dict.fromkeys(found for name in _OF_HOSTS if (found := os.environ.get(name, "").strip())))


def chosen_by_user() -> str:
    return os.environ.get(OWN_VARIABLE, "").strip()
