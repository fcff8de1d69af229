"""How each coding tool is told to run `foreknow hook HOST`."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from foreknow.domain.hosts import files, jsonc
from foreknow.domain.hosts.edits import FileEdit
from foreknow.domain.hosts.entries import require_plain_json

_SECONDS = 10


def _posix(host: str) -> str:
    """Silent without foreknow, and status 0 if it cannot start: 2 blocks in most hosts, and 127 too in Gemini CLI."""
    return f"command -v foreknow >/dev/null 2>&1 || exit 0; foreknow hook {host} || exit 0"


def _former(host: str) -> str:
    """What release 0.1.0 wrote."""
    return f"command -v foreknow >/dev/null 2>&1 || exit 0; exec foreknow hook {host}"


def upgraded(text: str) -> str:
    """With today's command in place of each former one. All else in a handler stays as the user has tuned it."""
    for host in re.findall(r"exec foreknow hook (\w+)", text):
        text = text.replace(json.dumps(_former(host)), json.dumps(_posix(host)))
    return text


def _any_shell(host: str) -> str:
    """For a host that has one field for every system, and gives it to PowerShell on Windows."""
    return f"foreknow hook {host}; exit 0"


def only_upgrades(edit: FileEdit) -> bool:
    """Whether the file works as it is, and the edit only brings our commands up to date."""
    return edit.writes and upgraded(files.decoded(edit.before).text) == files.decoded(edit.after).text


class Hooks(NamedTuple):
    host: str
    events: Mapping[str, str]  # each with the pattern of the tools that fire it; "" for all
    handler: Mapping[str, Any]
    is_grouped: bool = True  # else handlers stand directly under their event, in a file with a version
    takes_comments: bool = False

    def add(self, text: str) -> str:
        if not self.takes_comments:
            require_plain_json(text)
        text = upgraded(text)
        if not self.is_grouped and jsonc.value_at(text, ["version"]) is None:
            text = jsonc.put(text, ["version"], 1)
        for event, matcher in self.events.items():
            # A handler that the user has tuned, or starts in another way, stays as it is.
            if f"foreknow hook {self.host}" not in str(jsonc.value_at(text, ["hooks", event])):
                only = {"matcher": matcher} if matcher else {}
                item = {**only, "hooks": [self.handler]} if self.is_grouped else {**self.handler, **only}
                text = jsonc.append(text, ["hooks", event], item)
        return text

    def remove(self, text: str) -> str:
        edited = text
        while path := next(self._ours(jsonc.value_at(edited, ["hooks"])), None):
            edited = jsonc.delete(edited, path)
        if edited != text and jsonc.value_at(edited, ()) == {"version": 1}:
            return jsonc.delete(edited, ["version"])
        return edited

    def by_hand(self) -> str:
        return json.dumps(json.loads(self.add("")))

    def _ours(self, events: Any) -> Iterator[jsonc.Path]:
        for event, items in events.items() if isinstance(events, dict) else ():
            for at, item in enumerate(items if isinstance(items, list) else ()):
                group = item.get("hooks") if isinstance(item, dict) else None
                group = group if isinstance(group, list) and group else [item]
                if all(map(self._is_ours, group)):
                    yield "hooks", event, at
                yield from (("hooks", event, at, "hooks", n) for n, one in enumerate(group) if self._is_ours(one))

    def _is_ours(self, handler: Any) -> bool:
        command = handler.get("command") or handler.get("bash") if isinstance(handler, dict) else None
        return command in (_posix(self.host), _former(self.host), _any_shell(self.host))


def _events(edit_tools: str) -> dict[str, str]:
    return {"SessionStart": "", "UserPromptSubmit": "", "PostToolUse": edit_tools, "Stop": ""}


_here = _any_shell if os.name == "nt" else _posix

CLAUDE = Hooks(
    "claude",
    _events("Edit|Write|MultiEdit|NotebookEdit|Bash"),
    {"type": "command", "command": _posix("claude"), "timeout": _SECONDS},
)
CODEX = Hooks(
    "codex",
    _events("Edit|Write|Bash"),
    {
        "type": "command",
        "command": _posix("codex"),
        "commandWindows": "foreknow hook codex",  # for cmd and PowerShell alike; neither blocks if it is absent
        "timeout": _SECONDS,
    },
)
GEMINI = Hooks(
    "gemini",
    {"SessionStart": "", "BeforeAgent": "", "AfterTool": "write_file|replace|run_shell_command", "AfterAgent": ""},
    {"name": "foreknow", "type": "command", "command": _here("gemini"), "timeout": _SECONDS * 1000},
    takes_comments=True,
)
COPILOT = Hooks(
    "copilot",
    _events(""),
    {
        "type": "command",
        "bash": _posix("copilot"),
        "powershell": "if (Get-Command foreknow -ErrorAction SilentlyContinue) { foreknow hook copilot }; exit 0",
        "timeoutSec": _SECONDS,
    },
    is_grouped=False,
)
CURSOR = Hooks(
    "cursor",
    {"sessionStart": "", "beforeSubmitPrompt": "", "postToolUse": "Write|Delete|Shell", "stop": ""},
    {"command": _here("cursor"), "timeout": _SECONDS},
    is_grouped=False,
    takes_comments=True,
)
