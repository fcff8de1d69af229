"""Registers `foreknow hook HOST` in a coding tool's hooks file, and removes it again."""

import json
import re
from collections.abc import Iterator
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.description import POSIX_COMMAND, HostWithHooks
from foreknow.domain.hosts.editing import files, jsonc
from foreknow.domain.hosts.editing.edits import FileEdit
from foreknow.domain.hosts.editing.entries import require_plain_json

# The command of release 0.1.0. With `exec`, a broken installation's exit status could block the agent.
_FORMER_COMMAND = "command -v foreknow >/dev/null 2>&1 || exit 0; exec foreknow hook {}"


def only_upgrades(edit: FileEdit) -> bool:
    """Whether the file works as it is, and the edit only brings our commands up to date."""
    return edit.writes and _upgrade(files.decode(edit.before).text) == files.decode(edit.after).text


class HooksEditor(NamedTuple):
    """Adds one handler for each of the host's four events. Other handlers stay as they are."""

    host: HostWithHooks

    def add(self, text: str) -> str:
        host = self.host
        if not host.hooks_allow_comments:
            require_plain_json(text)
        text = _upgrade(text)
        if not host.groups_handlers and jsonc.value_at(text, ["version"]) is None:
            text = jsonc.put(text, ["version"], 1)
        for event in (host.start_event, host.prompt_event, host.edit_event, host.stop_event):
            # A handler that the user has changed, or starts in another way, stays as it is.
            if f"foreknow hook {host.name}" not in str(jsonc.value_at(text, ["hooks", event])):
                matcher = {"matcher": host.edit_matcher} if event == host.edit_event and host.edit_matcher else {}
                item = {**matcher, "hooks": [host.handler()]} if host.groups_handlers else host.handler() | matcher
                text = jsonc.append(text, ["hooks", event], item)
        return text

    def remove(self, text: str) -> str:
        edited = text
        while path := next(self._paths_of_ours(jsonc.value_at(edited, ["hooks"])), None):
            edited = jsonc.delete(edited, path)
        if edited != text and jsonc.value_at(edited, ()) == {"version": 1}:
            return jsonc.delete(edited, ["version"])
        return edited

    def by_hand(self) -> str:
        return json.dumps(json.loads(self.add("")))

    def _paths_of_ours(self, events: Any) -> Iterator[jsonc.Path]:
        """The JSON path of each of our handlers. A group that holds only ours comes first, so that it goes whole."""
        for event, items in events.items() if isinstance(events, dict) else ():
            for index, item in enumerate(items if isinstance(items, list) else ()):
                group = item.get("hooks") if isinstance(item, dict) else None
                group = group if isinstance(group, list) and group else [item]
                if all(map(self._is_ours, group)):
                    yield "hooks", event, index
                for position, handler in enumerate(group):
                    if self._is_ours(handler):
                        yield "hooks", event, index, "hooks", position

    def _is_ours(self, handler: Any) -> bool:
        host = self.host
        commands = (host.posix_command, host.portable_command, _FORMER_COMMAND.format(host.name))
        return isinstance(handler, dict) and (handler.get("command") or handler.get(host.command_key)) in commands


def _upgrade(text: str) -> str:
    """The text with the current command in place of each former one. The rest of a handler stays as the user set it."""
    for name in re.findall(r"exec foreknow hook (\w+)", text):
        text = text.replace(json.dumps(_FORMER_COMMAND.format(name)), json.dumps(POSIX_COMMAND.format(name)))
    return text
