"""What a host's payload says, in one form for all hosts."""

import json
import os
import re
from typing import Any, NamedTuple

from foreknow.base import textfile
from foreknow.base.errors import UsageError

START, PROMPT, EDIT, STOP = "start", "prompt", "edit", "stop"
OWN_WORDS = "foreknow: "  # every message starts so

_KINDS = {
    "sessionstart": START,
    **dict.fromkeys(("userpromptsubmit", "beforeagent", "beforesubmitprompt"), PROMPT),
    **dict.fromkeys(("posttooluse", "aftertool", "afterfileedit"), EDIT),
    **dict.fromkeys(("stop", "afteragent"), STOP),
}
_WRITING = ("write", "edit", "replace", "patch", "create", "delete")  # somewhere in the tool's name
_SHELLS = ("bash", "shell", "powershell", "run_shell_command", "exec_command", "run_in_terminal")
_PATH_KEYS = ("file_path", "path", "notebook_path", "filePath")
_TURN_KEYS = ("prompt_id", "turn_id", "generation_id", "timestamp")
_PATCHED = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)"

Payload = dict[str, Any]


class Event(NamedTuple):
    kind: str  # empty for one that calls for nothing. Most prompts end so, before git or any index is touched
    name: str  # as the host spells it
    session: str
    folder: str
    turn: str = ""  # the same only where a host fires one event twice
    task: str = ""  # that a prompt sets
    files: tuple[str, ...] = ()  # that a tool wrote, as the host spells them
    command: str = ""  # that a shell ran


def payload_of(data: bytes) -> Payload:
    try:
        payload = json.loads(textfile.decode(data) or "", strict=False)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"standard input must hold the host's JSON: {error}") from error
    if not isinstance(payload, dict):
        raise UsageError("standard input must hold one JSON object")
    return payload


def read(payload: Payload) -> Event:
    name = _text(payload, "hook_event_name")
    session = _text(payload, "session_id", "conversation_id")
    turn = str(next((payload[key] for key in _TURN_KEYS if key in payload), ""))
    event = Event(_KINDS.get(name.lower(), ""), name, session, _folder(payload), turn)
    if event.kind == PROMPT:
        task = _task(_text(payload, "prompt"))
        return event._replace(task=task, kind=PROMPT if task else "")
    if event.kind == EDIT:
        files, command = _done(payload)
        return event._replace(files=files, command=command, kind=EDIT if files or command else "")
    # Cursor counts the times that it was sent back, and also stops when the user interrupts it.
    was_sent_back = payload.get("stop_hook_active") or payload.get("loop_count")
    is_over = was_sent_back or payload.get("status", "completed") != "completed"
    return event._replace(kind="") if event.kind == STOP and is_over else event


def _text(payload: Payload, *keys: str) -> str:
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def _folder(payload: Payload) -> str:
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    if os.name == "nt" and root[2:3] == ":":  # Cursor writes /c:/folder
        root = root[1:]
    return _text(payload, "cwd") or root or "."


def _task(prompt: str) -> str:
    # Gemini puts what the start hooks said before the prompt.
    while prompt.lstrip().startswith("<hook_context>") and "</hook_context>" in prompt:
        prompt = prompt.partition("</hook_context>")[2]
    # After the completion gate has sent the agent back, some hosts submit its words as a prompt.
    if f"{OWN_WORDS}completion gate" in prompt[:200] or prompt.lstrip().startswith("<task-notification>"):
        return ""
    from foreknow.hooks import prompt_filter

    return prompt_filter.task_in(prompt.replace("\0", " ").encode("utf-8", "replace").decode())


def _done(payload: Payload) -> tuple[tuple[str, ...], str]:
    """The files that a tool wrote, and the command that it ran."""
    tool, given = _text(payload, "tool_name").lower(), payload.get("tool_input", payload)
    arguments = given if isinstance(given, dict) else {"command": given}
    command = _text(arguments, "command", "cmd", "input", "patch")
    if tool in _SHELLS:
        return tuple(re.findall(_PATCHED, command)) if "*** " in command else (), command
    if tool.startswith("mcp") or (tool and not any(word in tool for word in _WRITING)) or command == "view":
        return (), ""
    path = _text(arguments, *_PATH_KEYS)
    return (path,) if path else tuple(re.findall(_PATCHED, command)), ""
