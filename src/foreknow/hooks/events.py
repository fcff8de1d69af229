"""Parses a hook's JSON payload into an `Event`, which has the same form for every host."""

import json
import re

from foreknow.base import textfile
from foreknow.base.errors import UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.description import EDIT, PROMPT, STOP, HostWithHooks, Payload, first_text

MESSAGE_PREFIX = "foreknow: "

_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)"
_DEFAULT_FORMAT = HostWithHooks()


class Event(NamedTuple):
    kind: str  # empty if there is nothing to do. Most prompts end here, before git or any index is touched
    name: str  # as the host spells it
    session: str
    folder: str
    turn: str = ""  # equal in two events only where a host fires one event twice
    task: str = ""  # the edit request in a prompt
    files: tuple[str, ...] = ()  # that a tool wrote, as the host spells them
    command: str = ""  # that a shell ran


def parse_payload(data: bytes) -> Payload:
    try:
        payload = json.loads(textfile.decode(data) or "", strict=False)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"standard input must hold the host's JSON: {error}") from error
    if not isinstance(payload, dict):
        raise UsageError("standard input must hold one JSON object")
    return payload


def read(payload: Payload, host: HostWithHooks = _DEFAULT_FORMAT) -> Event:
    """The event in a payload of this host. Missing keys, and values of the wrong type, count as empty."""
    name = first_text(payload, host.event_key)
    session = first_text(payload, *host.session_keys)
    turn = str(next((payload[key] for key in host.turn_keys if key in payload), ""))
    event = Event(host.event_kind(name), name, session, host.working_folder(payload) or ".", turn)
    if event.kind == PROMPT:
        task = _task_in(host.user_prompt(payload))
        return event._replace(task=task, kind=PROMPT if task else "")
    if event.kind == EDIT:
        files, command = _files_and_command(payload, host)
        return event._replace(files=files, command=command, kind=EDIT if files or command else "")
    return event._replace(kind="") if event.kind == STOP and host.must_stop(payload) else event


def _task_in(prompt: str) -> str:
    # After the completion gate has sent the agent back, some hosts submit its message as a prompt.
    if not prompt or f"{MESSAGE_PREFIX}completion gate" in prompt[:200]:
        return ""
    from foreknow.hooks import prompt_filter

    return prompt_filter.task_in(prompt.replace("\0", " ").encode("utf-8", "replace").decode())


def _files_and_command(payload: Payload, host: HostWithHooks) -> tuple[tuple[str, ...], str]:
    """The files that the agent's tool wrote, and the shell command that it ran."""
    tool, tool_input = host.tool_call(payload)
    tool = tool.lower()
    arguments = tool_input if isinstance(tool_input, dict) else {host.command_keys[0]: tool_input}
    command = first_text(arguments, *host.command_keys)
    if tool in host.shell_tools:
        return tuple(re.findall(_PATCHED_FILE, command)) if "*** " in command else (), command
    if (
        tool.startswith("mcp")
        or (tool and not any(word in tool for word in host.write_tool_words))
        or command == "view"
    ):
        return (), ""
    path = first_text(arguments, *host.path_keys)
    return (path,) if path else tuple(re.findall(_PATCHED_FILE, command)), ""
