"""Parses a hook's JSON payload into an `Event`, which has the same form for every host."""

import json
import re

from foreknow.base import textfile
from foreknow.base.errors import UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.description import EDIT, PROMPT, START, STOP, HostWithHooks, Payload, first_text

MESSAGE_PREFIX = "foreknow: "

_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)"
_ENDING_CHECK = r"(?i)\b(forge|foreknow) verify\b|(test|spec|check)s?\b"  # a command that an agent waits for
_DEFAULT_FORMAT = HostWithHooks()


class Event(NamedTuple):
    kind: str  # empty if there is nothing to do. Most prompts end here, before git or any index is touched
    name: str  # as the host spells it
    session: str
    folder: str
    host: HostWithHooks
    subagent: str = ""  # its id, in an event of a subagent
    turn: str = ""  # equal in two events only where a host fires one event twice
    task: str = ""  # the edit request in a prompt
    files: tuple[str, ...] = ()  # that a tool wrote, as the host spells them
    command: str = ""  # that a shell ran
    follows_compaction: bool = False  # a start after which the agent has only a summary of the conversation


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
    name = host.event_name(payload)
    turn = str(next((payload[key] for key in host.turn_keys if key in payload), ""))
    folder, subagent = host.working_folder(payload) or ".", host.subagent_id(payload)
    event = Event(host.event_kind(name), name, host.session_id(payload), folder, host, subagent, turn)
    if name.lower().startswith("subagent") and not subagent:  # its edits could not be told from the main agent's
        return event._replace(kind="")
    if event.kind == START:
        return event._replace(follows_compaction=payload.get("source") in ("compact", "compress"))
    if event.kind == PROMPT:
        task = _task_in(host.user_prompt(payload))
        return event._replace(task=task, kind=PROMPT if task else "")
    if event.kind == EDIT:
        files, command = _files_and_command(payload, host)
        may_have_held_text = PROMPT not in host.takes_context_at and EDIT in host.takes_context_at
        return event._replace(files=files, command=command, kind=EDIT if files or command or may_have_held_text else "")
    if event.kind == STOP and (host.must_stop(payload) or (not subagent and _has_work_in_flight(payload))):
        return event._replace(kind="")
    return event


def _has_work_in_flight(payload: Payload) -> bool:
    """Whether a background task will wake the agent again. A server, a watcher or a monitor may never end."""
    tasks = payload.get("background_tasks")
    for task in tasks if isinstance(tasks, list) else ():
        if isinstance(task, dict) and task.get("status", "running") in ("running", "pending"):
            command = first_text(task, "command", "description")
            is_check = bool(re.search(_ENDING_CHECK, command)) and "watch" not in command.lower()
            if is_check if task.get("type") == "shell" else task.get("type") != "monitor":
                return True
    return False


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
    lists = {key: value for key, value in arguments.items() if isinstance(value, list)}
    joined = {key: "\n".join(line for line in lines if isinstance(line, str)) for key, lines in lists.items()}
    command = first_text(arguments | joined, *host.command_keys)
    if tool in host.shell_tools:
        if command and (folder := first_text(arguments, *host.command_folder_keys)):
            command = f'cd "{folder}"\n{command}'
        return tuple(re.findall(_PATCHED_FILE, command)) if "*** " in command else (), command
    writes = not tool or any(word in tool for word in host.write_tool_words)
    if not writes or tool.startswith("mcp") or command == "view":
        return (), ""
    # A tool that edits several files lists them, or its edits.
    edits = [arguments, *(item for items in lists.values() for item in items if isinstance(item, dict))]
    named = [first_text(edit, *host.path_keys) for edit in edits] + joined.get("files", "").split("\n")
    return tuple(dict.fromkeys(filter(None, named))) or tuple(re.findall(_PATCHED_FILE, command)), ""
