"""Edits YAML in place. The parser only says where things are, and checks that an edit changed nothing else."""

import json
import re
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from foreknow.domain.hosts import blocks
from foreknow.domain.hosts.entries import Entry, apart_from, dig
from foreknow.domain.hosts.reversible_edits import LeftAlone, appended, cut, newline_of

_UNSAFE = "its layout cannot be edited safely"


def load(text: str) -> dict[str, Any]:
    settings = _parsed(text, "load")
    if settings is not None and not isinstance(settings, dict):
        raise LeftAlone("it does not hold a YAML mapping")
    return settings or {}


class InYaml(NamedTuple):
    entry: Entry

    @staticmethod
    def load(text: str) -> Any:
        return load(text)

    def add(self, text: str) -> str:
        if self.entry.is_in(settings := load(text)):
            return text
        path = self.entry.path
        known = max(depth for depth in range(len(path)) if not depth or path[depth - 1] in _keys(settings, path, depth))
        edited = _under(text, path[:known], self._lines(path[known:]))
        if not self.entry.is_ours_in(_keeping(settings, edited, path)):
            raise LeftAlone(_UNSAFE)
        return edited

    def remove(self, text: str) -> str:
        edited = _without_block(text)
        if edited != text:
            _keeping(load(text), edited, self.entry.path)
        return edited

    def by_hand(self) -> str:
        return self._lines(self.entry.path)

    def _lines(self, keys: Sequence[str]) -> str:
        lines = [f"{'  ' * depth}{key}:" for depth, key in enumerate(keys)]
        lines += [f"{'  ' * len(keys)}{key}: {json.dumps(value)}" for key, value in self.entry.value.items()]
        return "\n".join(lines)


class Listed(NamedTuple):
    """A word in a top-level setting that takes one word or a list of them."""

    key: str
    word: str

    def add(self, text: str) -> str:
        settings = load(text)
        words = self._words(settings)
        if self.word in words or f"./{self.word}" in words:
            return text
        key, value = _pair(text, [self.key]) if self.key in settings else (None, None)
        if key is None or value is None:
            edited = _under(text, [], self.by_hand())
        elif settings[self.key] is None or (isinstance(settings[self.key], list) and not value.flow_style):
            edited = _under(text, [self.key], f"- {self.word}")
        else:
            edited = self._in_brackets(text, key, value, isinstance(settings[self.key], list))
        if self._words(_keeping(settings, edited, [self.key])) != [self.word, *words]:
            raise LeftAlone(_UNSAFE)
        return edited

    def remove(self, text: str) -> str:
        word = re.escape(self.word)
        note = rf"^# foreknow: added {word}( and the brackets)?\r?\n"
        if found := re.search(rf"{note}([^[]*)\[\s*{word}(?:, ?)?([^]]*)\]", text, re.MULTILINE):
            is_bare = found[1] and len(self._words(load(text))) == 2
            value = found[3] if is_bare else f"[{found[3]}]"
            edited = text[: found.start()] + found[2] + value + text[found.end() :]
        elif (edited := _without_block(text)) == text:
            return text
        settings = load(text)
        others = [one for one in self._words(settings) if one != self.word]
        if self._words(_keeping(settings, edited, [self.key])) != others:
            raise LeftAlone(_UNSAFE)
        return edited

    def by_hand(self) -> str:
        return f"{self.key}: [{self.word}]"

    def _words(self, settings: dict[str, Any]) -> list[Any]:
        value = settings.get(self.key)
        return value if isinstance(value, list) else [] if value is None else [value]

    def _in_brackets(self, text: str, key: Any, value: Any, has_brackets: bool) -> str:
        """No marker fits inside one line, so a comment above it says what was added."""
        line, start, end = text.rfind("\n", 0, key.start_mark.index) + 1, value.start_mark.index, value.end_mark.index
        old = text[start + 1 : end - 1] if has_brackets else text[start:end]
        note = f"# foreknow: added {self.word}{'' if has_brackets else ' and the brackets'}{newline_of(text)}"
        return f"{text[:line]}{note}{text[line:start]}[{self.word}{', ' if value.value else ''}{old}]{text[end:]}"


def _keys(settings: Any, path: Sequence[str], depth: int) -> Any:
    above = dig(settings, path[: depth - 1])
    return above if isinstance(above, dict) else ()


def _under(text: str, path: Sequence[str], lines: str) -> str:
    """Puts a block first under a key, indented like what is there, or at the end of the file for no key."""
    if not path:
        return appended(text, blocks.commented(lines))
    key, value = _pair(text, path)
    column = value.start_mark.column if value.value else key.start_mark.column + 2
    at = text.find("\n", key.end_mark.index) + 1 or len(text)
    return blocks.put_at(text, at, blocks.commented(lines, " " * column))


def _without_block(text: str) -> str:
    if (span := blocks.find(text)) is None:
        return text
    # Only at the top level does a blank line come with the block.
    is_indented = text[span.start] in " \t"
    return blocks.taken_out(text) if is_indented else cut(text, span.start, span.end)


def _pair(text: str, path: Sequence[str]) -> tuple[Any, Any]:
    pair = None, _parsed(text, "compose")
    for name in path:
        found = [one for one in pair[1].value if isinstance(one, tuple) and one[0].value == name]
        if not found:  # it comes from a merge key
            raise LeftAlone(_UNSAFE)
        pair = found[-1]
    return pair


def _keeping(settings: dict[str, Any], edited: str, path: Sequence[str]) -> dict[str, Any]:
    """The edited settings, provided that they differ at this path alone."""
    try:
        after = load(edited)
    except LeftAlone:
        raise LeftAlone(_UNSAFE) from None
    if apart_from(after, path) != apart_from(settings, path):
        raise LeftAlone(_UNSAFE)
    return after


def _parsed(text: str, how: str) -> Any:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        with warnings.catch_warnings(action="ignore"):
            return getattr(YAML(typ="safe", pure=True), how)(text)
    except (YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}" if mark else ""
        raise LeftAlone(f"it is not valid YAML{place}: {getattr(error, 'problem', None) or error}") from None
