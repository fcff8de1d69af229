"""How each coding tool wants to be answered. No one reply suits them all: Codex fails a hook for an unknown key."""

import os
from collections.abc import Callable
from typing import NamedTuple

from foreknow.hooks.events import PROMPT, Event, Payload

Shape = Callable[[Event, str], Payload]


class Host(NamedTuple):
    advise: Shape
    block: Shape  # refuses a prompt, or sends the agent back at a stop


def _nested(event: Event, text: str) -> Payload:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _decision(event: Event, text: str) -> Payload:
    return {"decision": "block", "reason": text}


def _flat(event: Event, text: str) -> Payload:
    return {"additionalContext": text}


def _copilot_block(event: Event, text: str) -> Payload:
    """No hook can refuse a prompt there, so the agent is told why it would have been refused."""
    return (_flat if event.kind == PROMPT else _decision)(event, text)


def _cursor_advise(event: Event, text: str) -> Payload:
    return {"additional_context": text} | ({"continue": True} if event.kind == PROMPT else {})


def _cursor_block(event: Event, text: str) -> Payload:
    return {"continue": False, "user_message": text} if event.kind == PROMPT else {"followup_message": text}


HOSTS = {
    "claude": Host(_nested, _decision),
    "codex": Host(_nested, _decision),
    "gemini": Host(_nested, _decision),
    "copilot": Host(_flat, _copilot_block),
    "cursor": Host(_cursor_advise, _cursor_block),
}


def caller(named: str, payload: Payload) -> str:
    """Copilot and Cursor run Claude Code's hooks too. The first to answer is the only one, so it must be understood."""
    if named != "claude":
        return named
    if "cursor_version" in payload or "conversation_id" in payload:
        return "cursor"
    # A Claude Code that was started from Copilot's shell inherits its mark.
    is_claude = os.environ.get("CLAUDE_CODE_SESSION_ID", "") == payload.get("session_id")
    return "copilot" if os.environ.get("COPILOT_CLI") == "1" and not is_claude else named
