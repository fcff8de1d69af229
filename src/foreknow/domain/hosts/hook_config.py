"""Registers `foreknow hook HOST` in a coding tool's hooks file, and removes it again."""

import json
from collections.abc import Iterator
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.description import POSIX_COMMAND, SH_OR_POWERSHELL_COMMAND, HostWithHooks
from foreknow.domain.hosts.editing import jsonc
from foreknow.domain.hosts.editing.entries import require_plain_json

# The commands of release 0.1.0, and of its Windows form. With `exec`, a broken installation could block the agent.
_FORMER_COMMAND = "command -v foreknow >/dev/null 2>&1 || exit 0; exec foreknow hook {}"
_FORMER_WINDOWS_COMMAND = "foreknow hook {}; exit 0"
_FORMER_MATCHERS = {"claude": "Edit|Write|MultiEdit|NotebookEdit|Bash"}
_FIRST_EVENTS = 4  # that release had the first four of each tool's `hook_events`


class HooksEditor(NamedTuple):
    """Adds one handler for each of the host's events, in the table at `key`. Other handlers stay as they are."""

    host: HostWithHooks
    key: str = "hooks"

    def add(self, text: str) -> str:
        host = self.host
        if not host.hooks_allow_comments:
            require_plain_json(text)
        text = self._upgraded(text)
        for key, value in host.hooks_header.items():
            if jsonc.value_at(text, [key]) is None:
                text = jsonc.put(text, [key], value)
        for event in host.hook_events:
            if not self._is_registered(text, event):
                text = jsonc.append(text, *self._entry(event))
        return text

    def remove(self, text: str) -> str:
        edited = text
        while path := next(self._paths_of_ours(jsonc.value_at(edited, ()), ()), None):
            edited = jsonc.delete(edited, path)
        return "" if edited != text and jsonc.value_at(edited, ()) == self.host.hooks_header != {} else edited

    def by_hand(self) -> str:
        return json.dumps(json.loads(self.add("")))

    def has_basic_hooks(self, text: str) -> bool:
        """Whether the text has the hooks of the first release, or later ones."""
        return all(self._is_registered(text, event) for event in list(self.host.hook_events)[:_FIRST_EVENTS])

    def _entry(self, event: str) -> tuple[list[str], dict[str, Any]]:
        keys, item = self.host.hook_entry(event)
        return [*filter(None, [self.key]), *keys], item

    def _is_registered(self, text: str, event: str) -> bool:
        """A handler that the user has changed, or starts in another way, counts too."""
        path, _ = self._entry(event)
        items = jsonc.value_at(text, path)
        return any(
            f"foreknow hook {self.host.name}" in str(item) and (event in path or repr(event) in str(item))
            for item in (items if isinstance(items, list) else ())
        )

    def _paths_of_ours(self, value: Any, path: jsonc.Path) -> Iterator[jsonc.Path]:
        """The JSON path of each of our handlers. A group that holds only ours comes first, so that it goes whole."""
        for key, child in value.items() if isinstance(value, dict) else ():
            yield from self._paths_of_ours(child, (*path, key))
        for index, item in enumerate(value if isinstance(value, list) else ()):
            group = item.get("hooks") if isinstance(item, dict) else None
            if all(map(self._is_ours, group if isinstance(group, list) and group else [item])):
                yield (*path, index)
            yield from self._paths_of_ours(item, (*path, index))

    def _is_ours(self, handler: Any) -> bool:
        if not isinstance(handler, dict):
            return False
        forms = (self.host.command, self.host.windows_command, POSIX_COMMAND, _FORMER_COMMAND, _FORMER_WINDOWS_COMMAND)
        command = handler.get("command") or handler.get("bash")
        ours = [form.format(self.host.name) for form in forms if form]
        return command in ours or self._is_ours(handler.get("action"))

    def _upgraded(self, text: str) -> str:
        """The text with today's command and matcher in our handlers. The rest of each stays as the user set it."""
        name, command = self.host.name, self.host.command
        works_everywhere = command == SH_OR_POWERSHELL_COMMAND
        for form in (_FORMER_COMMAND, *(POSIX_COMMAND, _FORMER_WINDOWS_COMMAND) * works_everywhere):
            text = text.replace(json.dumps(form.format(name)), json.dumps(command.format(name)))
        for path in self._paths_of_ours(jsonc.value_at(text, ()), ()) if name in _FORMER_MATCHERS else ():
            if jsonc.value_at(text, [*path, "matcher"]) == _FORMER_MATCHERS[name]:
                text = jsonc.replace(text, [*path, "matcher"], self.host.edit_matcher)
        return text
