"""One named entry in a JSON or TOML settings file, such as an MCP server."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from foreknow.domain.hosts import jsonc
from foreknow.domain.hosts.reversible_edits import LeftAlone, appended, cut, newline_of


class Entry(NamedTuple):
    path: Sequence[str]
    value: Mapping[str, Any]
    sign: str  # a pattern: an entry of this name that matches it does the same job in the user's own way

    def is_in(self, settings: Any) -> bool:
        found = dig(settings, self.path)
        if found is not None and not re.match(self.sign, str(found)):
            raise LeftAlone(f"its {'.'.join(self.path)} is something else")
        return found is not None

    def is_ours_in(self, settings: Any) -> bool:
        """Keys that the user added to our entry, such as `env`, leave it ours."""
        found = dig(settings, self.path)
        return isinstance(found, dict) and all(found.get(key) == value for key, value in self.value.items())


def dig(settings: Any, path: Sequence[str]) -> Any:
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: nested(path[1:], value)} if path else value


def apart_from(settings: Any, path: Sequence[str]) -> Any:
    """The settings without one entry, nor the empty tables above it. An edit must leave this as it was."""
    if not isinstance(settings, dict):
        return {} if settings is None else settings
    rest = {key: value for key, value in settings.items() if key != path[0]}
    inner = apart_from(settings.get(path[0]), path[1:]) if path[1:] else {}
    return rest | {path[0]: inner} if inner != {} else rest


def require_plain_json(text: str) -> None:
    if not text.strip():
        return
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        if not jsonc.is_blank(text):
            jsonc.parse(text)
        raise LeftAlone("it has a comment or a trailing comma, and its tool ignores such a file") from None


class InJson(NamedTuple):
    entry: Entry
    takes_comments: bool = True

    @staticmethod
    def load(text: str) -> Any:
        return jsonc.value_at(text, ())

    def add(self, text: str) -> str:
        if not self.takes_comments:
            require_plain_json(text)
        return (
            text if self.entry.is_in(jsonc.value_at(text, ())) else jsonc.put(text, self.entry.path, self.entry.value)
        )

    def remove(self, text: str) -> str:
        return jsonc.delete(text, self.entry.path) if self.entry.is_ours_in(jsonc.value_at(text, ())) else text

    def by_hand(self) -> str:
        return json.dumps(nested(self.entry.path, self.entry.value))


class InToml(NamedTuple):
    """A table at the end of the file. Only where that cannot be, as under an inline table, does tomlkit edit."""

    entry: Entry

    @staticmethod
    def load(text: str) -> Any:
        return _toml(text)

    def add(self, text: str) -> str:
        if self.entry.is_in(settings := _toml(text)):
            return text
        edited = appended(text, self.by_hand())
        return edited if self._keeps(settings, edited) else self._by_tomlkit(text, self.entry.value)

    def remove(self, text: str) -> str:
        if not self.entry.is_ours_in(settings := _toml(text)):
            return text
        table = self.by_hand().rstrip().replace("\n", newline_of(text))
        if (start := text.find(table)) >= 0:
            edited = cut(text, start, text.find("\n", start + len(table)) + 1 or len(text))
            if self._keeps(settings, edited) and dig(_toml(edited), self.entry.path) is None:
                return edited
        return self._by_tomlkit(text, None)

    def by_hand(self) -> str:
        pairs = "".join(f"{key} = {json.dumps(value)}\n" for key, value in self.entry.value.items())
        return f"[{'.'.join(self.entry.path)}]\n{pairs}"

    def _keeps(self, settings: Any, edited: str) -> bool:
        try:
            return bool(apart_from(_toml(edited), self.entry.path) == apart_from(settings, self.entry.path))
        except LeftAlone:
            return False

    def _by_tomlkit(self, text: str, value: Mapping[str, Any] | None) -> str:
        import tomlkit

        document = tomlkit.parse(text)
        *above, name = self.entry.path
        if isinstance(table := dig(document, above), dict):
            if value is None:
                del table[name]
            else:
                table[name] = tomlkit.inline_table()
                table[name].update(value)
            if self._keeps(_toml(text), edited := tomlkit.dumps(document)):
                return edited
        raise LeftAlone(f"its {'.'.join(above)} is not a table that can be edited safely")


def _toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise LeftAlone(f"it is not valid TOML: {error}") from None
