"""Adds and removes one named entry, such as an MCP server, in a JSON or TOML settings file."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.editing import jsonc
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone, append_lines, cut, newline_of


class SettingsEntry(NamedTuple):
    """A value at a path of keys."""

    path: Sequence[str]
    value: Mapping[str, Any]
    equivalent: str  # a pattern; an existing entry that matches it is the user's own version of ours

    def is_in(self, settings: Any) -> bool:
        """Whether the settings have our entry or an equivalent. Raises `LeftAlone` if something else has its name."""
        existing = lookup(settings, self.path)
        if existing is not None and not re.match(self.equivalent, str(existing)):
            raise LeftAlone(f"its {'.'.join(self.path)} is something else")
        return existing is not None

    def is_ours_in(self, settings: Any) -> bool:
        """Whether the settings have our exact entry. Keys that the user added to it, such as `env`, are ignored."""
        existing = lookup(settings, self.path)
        return isinstance(existing, dict) and all(existing.get(key) == value for key, value in self.value.items())


def lookup(settings: Any, path: Sequence[str]) -> Any:
    """The value at a path of keys, or None."""
    for key in path:
        settings = settings.get(key) if isinstance(settings, dict) else None
    return settings


def _nest(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nest(path[1:], value)} if path else value


def without_entry(settings: Any, path: Sequence[str]) -> Any:
    """The settings without one entry and the empty tables above it. An edit of the entry must not change this."""
    if not isinstance(settings, dict):
        return {} if settings is None else settings
    rest = {key: value for key, value in settings.items() if key != path[0]}
    inner = without_entry(settings.get(path[0]), path[1:]) if path[1:] else {}
    return rest | {path[0]: inner} if inner != {} else rest


def require_plain_json(text: str) -> None:
    """Raises `LeftAlone` unless the text is blank or strict JSON."""
    if not text.strip():
        return
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        if not jsonc.is_blank(text):
            jsonc.parse(text)
        raise LeftAlone("it has a comment or a trailing comma, and its tool ignores such a file") from None


class JsonEntryEditor(NamedTuple):
    """An entry in a JSON file. The user's own version of it is neither replaced nor removed."""

    entry: SettingsEntry
    allows_comments: bool = True
    options: Mapping[str, Any] = {}  # added to our entry where it lacks them

    @staticmethod
    def load(text: str) -> Any:
        return jsonc.value_at(text, ())

    def add(self, text: str) -> str:
        if not self.allows_comments:
            require_plain_json(text)
        if not self.entry.is_in(jsonc.value_at(text, ())):
            return jsonc.put(text, self.entry.path, {**self.entry.value, **self.options})
        for key, value in self.options.items() if self.entry.is_ours_in(jsonc.value_at(text, ())) else ():
            if key not in jsonc.value_at(text, self.entry.path):
                text = jsonc.put(text, [*self.entry.path, key], value)
        return text

    def remove(self, text: str) -> str:
        return jsonc.delete(text, self.entry.path) if self.entry.is_ours_in(jsonc.value_at(text, ())) else text

    def by_hand(self) -> str:
        return json.dumps(_nest(self.entry.path, {**self.entry.value, **self.options}))


class TomlEntryEditor(NamedTuple):
    """An entry as a table at the end of a TOML file. Where that is invalid, as under an inline table, tomlkit edits."""

    entry: SettingsEntry
    options: Mapping[str, Any] = {}  # added to our table where it lacks them and is as we wrote it

    @staticmethod
    def load(text: str) -> Any:
        return _load_toml(text)

    def add(self, text: str) -> str:
        if self.entry.is_in(settings := _load_toml(text)):
            bare, whole = (self._table(options).replace("\n", newline_of(text)) for options in ({}, self.options))
            edited = text.replace(bare, whole, 1)  # invalid if it has an option already
            return edited if self._keeps_the_rest(settings, edited) else text
        edited = append_lines(text, self.by_hand())
        if self._keeps_the_rest(settings, edited):
            return edited
        return self._edit_with_tomlkit(text, {**self.entry.value, **self.options})

    def remove(self, text: str) -> str:
        if not self.entry.is_ours_in(settings := _load_toml(text)):
            return text
        for table in (self._table(options).replace("\n", newline_of(text)) for options in (self.options, {})):
            if (start := text.find(table)) >= 0:
                edited = cut(text, start, text.find("\n", start + len(table)) + 1 or len(text))
                if self._keeps_the_rest(settings, edited) and lookup(_load_toml(edited), self.entry.path) is None:
                    return edited
        return self._edit_with_tomlkit(text, None)

    def by_hand(self) -> str:
        return f"{self._table(self.options)}\n"

    def _table(self, options: Mapping[str, Any]) -> str:
        pairs = (f"{key} = {json.dumps(value)}" for key, value in {**self.entry.value, **options}.items())
        return "\n".join([f"[{'.'.join(self.entry.path)}]", *pairs])

    def _keeps_the_rest(self, settings: Any, edited: str) -> bool:
        try:
            return bool(without_entry(_load_toml(edited), self.entry.path) == without_entry(settings, self.entry.path))
        except LeftAlone:
            return False

    def _edit_with_tomlkit(self, text: str, value: Mapping[str, Any] | None) -> str:
        import tomlkit  # slow to load, and rarely needed

        document = tomlkit.parse(text)
        *above, name = self.entry.path
        if isinstance(table := lookup(document, above), dict):
            if value is None:
                del table[name]
            else:
                table[name] = tomlkit.inline_table()
                table[name].update(value)
            if self._keeps_the_rest(_load_toml(text), edited := tomlkit.dumps(document)):
                return edited
        raise LeftAlone(f"its {'.'.join(above)} is not a table that can be edited safely")


def _load_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise LeftAlone(f"it is not valid TOML: {error}") from None
