"""Edits YAML in place. The parser only locates keys, and checks that an edit changed nothing else."""

import json
import re
import warnings
from collections.abc import Sequence
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.hosts.editing import blocks
from foreknow.domain.hosts.editing.entries import SettingsEntry, lookup, without_entry
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone, append_lines, cut, newline_of

_UNSAFE = "its layout cannot be edited safely"


def load(text: str) -> dict[str, Any]:
    """The settings in the text. Raises `LeftAlone` unless it is a YAML mapping or empty."""
    settings = _parse(text, "load")
    if settings is not None and not isinstance(settings, dict):
        raise LeftAlone("it does not hold a YAML mapping")
    return settings or {}


class YamlEntryEditor(NamedTuple):
    """An entry in a YAML file, between marker comments."""

    entry: SettingsEntry

    @staticmethod
    def load(text: str) -> Any:
        return load(text)

    def add(self, text: str) -> str:
        if self.entry.is_in(settings := load(text)):
            return text
        path = self.entry.path
        existing_depth = max(
            depth for depth in range(len(path)) if not depth or path[depth - 1] in _keys_at_depth(settings, path, depth)
        )
        edited = _insert_under(text, path[:existing_depth], self._lines(path[existing_depth:]))
        if not self.entry.is_ours_in(_load_checked(settings, edited, path)):
            raise LeftAlone(_UNSAFE)
        return edited

    def remove(self, text: str) -> str:
        edited = _without_block(text)
        if edited != text:
            _load_checked(load(text), edited, self.entry.path)
        return edited

    def by_hand(self) -> str:
        return self._lines(self.entry.path)

    def _lines(self, keys: Sequence[str]) -> str:
        lines = [f"{'  ' * depth}{key}:" for depth, key in enumerate(keys)]
        lines += [f"{'  ' * len(keys)}{key}: {json.dumps(value)}" for key, value in self.entry.value.items()]
        return "\n".join(lines)


class YamlListItem(NamedTuple):
    """One word in a top-level setting that takes a word or a list of words."""

    key: str
    word: str

    def add(self, text: str) -> str:
        settings = load(text)
        words = self._words(settings)
        if self.word in words or f"./{self.word}" in words:
            return text
        key, value = _key_and_value(text, [self.key]) if self.key in settings else (None, None)
        if key is None or value is None:
            edited = _insert_under(text, [], self.by_hand())
        elif settings[self.key] is None or (isinstance(settings[self.key], list) and not value.flow_style):
            edited = _insert_under(text, [self.key], f"- {self.word}")
        else:
            edited = self._in_brackets(text, key, value, isinstance(settings[self.key], list))
        if self._words(_load_checked(settings, edited, [self.key])) != [self.word, *words]:
            raise LeftAlone(_UNSAFE)
        return edited

    def remove(self, text: str) -> str:
        word = re.escape(self.word)
        note = rf"^# foreknow: added {word}( and the brackets)?\r?\n"
        if match := re.search(rf"{note}([^[]*)\[\s*{word}(?:, ?)?([^]]*)\]", text, re.MULTILINE):
            is_bare = match[1] and len(self._words(load(text))) == 2
            value = match[3] if is_bare else f"[{match[3]}]"
            edited = text[: match.start()] + match[2] + value + text[match.end() :]
        elif (edited := _without_block(text)) == text:
            return text
        settings = load(text)
        others = [other for other in self._words(settings) if other != self.word]
        if self._words(_load_checked(settings, edited, [self.key])) != others:
            raise LeftAlone(_UNSAFE)
        return edited

    def by_hand(self) -> str:
        return f"{self.key}: [{self.word}]"

    def _words(self, settings: dict[str, Any]) -> list[Any]:
        value = settings.get(self.key)
        return value if isinstance(value, list) else [] if value is None else [value]

    def _in_brackets(self, text: str, key: Any, value: Any, has_brackets: bool) -> str:
        """Adds the word to a value on one line. No marker fits there, so a comment above says what was added."""
        line, start, end = text.rfind("\n", 0, key.start_mark.index) + 1, value.start_mark.index, value.end_mark.index
        old = text[start + 1 : end - 1] if has_brackets else text[start:end]
        note = f"# foreknow: added {self.word}{'' if has_brackets else ' and the brackets'}{newline_of(text)}"
        return f"{text[:line]}{note}{text[line:start]}[{self.word}{', ' if value.value else ''}{old}]{text[end:]}"


def _keys_at_depth(settings: Any, path: Sequence[str], depth: int) -> Any:
    above = lookup(settings, path[: depth - 1])
    return above if isinstance(above, dict) else ()


def _insert_under(text: str, path: Sequence[str], lines: str) -> str:
    """The text with a block as the first child of a key, indented like the others. For no key, it goes at the end."""
    if not path:
        return append_lines(text, blocks.with_hash_markers(lines))
    key, value = _key_and_value(text, path)
    column = value.start_mark.column if value.value else key.start_mark.column + 2
    offset = text.find("\n", key.end_mark.index) + 1 or len(text)
    return blocks.insert(text, offset, blocks.with_hash_markers(lines, " " * column))


def _without_block(text: str) -> str:
    if (span := blocks.find(text)) is None:
        return text
    # Only at the top level does a blank line come with the block.
    is_indented = text[span.start] in " \t"
    return blocks.remove(text) if is_indented else cut(text, span.start, span.end)


def _key_and_value(text: str, path: Sequence[str]) -> tuple[Any, Any]:
    """The parser's nodes for the key at a path and for its value."""
    pair = None, _parse(text, "compose")
    for name in path:
        matches = [child for child in pair[1].value if isinstance(child, tuple) and child[0].value == name]
        if not matches:  # it comes from a merge key
            raise LeftAlone(_UNSAFE)
        pair = matches[-1]
    return pair


def _load_checked(settings: dict[str, Any], edited: str, path: Sequence[str]) -> dict[str, Any]:
    """The edited settings. Raises `LeftAlone` if they differ from `settings` anywhere but at this path."""
    try:
        after = load(edited)
    except LeftAlone:
        raise LeftAlone(_UNSAFE) from None
    if without_entry(after, path) != without_entry(settings, path):
        raise LeftAlone(_UNSAFE)
    return after


def _parse(text: str, method: str) -> Any:
    # Slow to load, and most projects have no YAML file to edit.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        with warnings.catch_warnings(action="ignore"):
            return getattr(YAML(typ="safe", pure=True), method)(text)
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise LeftAlone(f"it is not valid YAML{place}: {getattr(error, 'problem', None) or error}") from None
