"""One file as a convention scans it: its text and facts, and what the scan has found so far."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from foreknow.base.redact.literals import is_secret_string, without_random_parts
from foreknow.graph.files.problems import TooSlow
from foreknow.graph.parse.facts import CALL, CALLABLES, CONTAINERS, Definition, Facts, Reference, Registration
from foreknow.graph.parse.language_parser import start_timer
from foreknow.graph.parse.literals import Literal, read_literals, read_tokens
from foreknow.graph.parse.matches import Span

if TYPE_CHECKING:
    from foreknow.graph.parse.brackets import Brackets


class Source:
    """It has no path, since what is found is stored by content, for every copy of the file."""

    def __init__(self, language: str, text: str, facts: Facts, is_code: bool = True) -> None:
        self.language = language  # or the format, for a file that is not code
        self.text = text
        self.facts = facts
        self.is_broken = False
        self.registrations: dict[Registration, None] = {}
        self.claimed: list[Span] = []  # the strings that one convention has explained, which others leave alone
        self._is_code = is_code
        self._is_late = start_timer(text)
        self._references: dict[tuple[str, tuple[str, ...]], tuple[int, dict[str, None]]] = {}
        self._last_line = (0, 1)  # a position and its line, since most lookups are near the one before

    def refer(self, convention: str, position: int, *parts: str) -> None:
        """Records a reference for a convention to resolve. Free text must pass `is_secret` first."""
        line = self.line(position)
        self.refer_from(convention, line, (self._owners[line] if line < len(self._owners) else "",), *parts)

    def refer_from(self, convention: str, line: int, owners: tuple[str, ...], *parts: str) -> None:
        recorded = self._references.setdefault((convention, parts), (line, {}))[1]
        for owner in owners:
            recorded[owner] = None

    def register(self, key: str, owner: str, *value: Any) -> None:
        self.registrations[Registration(key, owner, value)] = None

    def references(self) -> list[tuple[Any, ...]]:
        """The fields of each `StringReference`, except those with a part that looks random, and so may be a secret."""
        return [
            (convention, parts, line, (*owners,))
            for (convention, parts), (line, owners) in self._references.items()
            if without_random_parts(joined := " ".join(parts), "") == joined
        ]

    def is_secret(self, start: int, end: int) -> bool:
        """Whether the string between two positions, without its quotes, must not be stored."""
        return is_secret_string(self.text, start, end)

    def check_time(self) -> None:
        """Raises `TooSlow` if the scan takes far too long, as thousands of unclosed calls make it."""
        if self._is_late():
            raise TooSlow

    def matches(self, pattern: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
        """The matches outside comments. A pattern that starts with plain text is many times quicker."""
        for match in re.compile(pattern).finditer(self.text, start, len(self.text) if end is None else end):
            self.check_time()
            comments = self._tokens[0]
            index = bisect_right(comments, (match.start(), len(self.text)))
            if not index or comments[index - 1][1] <= match.start():
                yield match

    @cached_property
    def literals(self) -> list[Literal]:
        """The strings that may be a path or a URL, and that no convention had claimed when this was first read."""
        spans = self._tokens[1]
        if self.claimed:
            claimed = {position for start, end in self.claimed for position in range(start, min(end, start + 300))}
            spans = [span for span in spans if span[0] not in claimed]
        return read_literals(self.language, self.text, spans)

    @cached_property
    def brackets(self) -> "Brackets":
        from foreknow.graph.parse.brackets import Brackets

        return Brackets(self.language, self.text)

    @cached_property
    def references_by_last_name(self) -> dict[str, list[Reference]]:
        by_name: dict[str, list[Reference]] = {}
        for reference in self.facts.references:
            chain = reference.chain
            by_name.setdefault(chain[-2] if chain[-1] == CALL else chain[-1], []).append(reference)
        return by_name

    def line(self, position: int) -> int:
        known, line = self._last_line
        count = self.text.count
        line += count("\n", known, position) if position >= known else -count("\n", position, known)
        self._last_line = position, line
        return line

    def owner(self, position: int) -> str:
        """The definition that owns the references at a position. A function owns those of the functions inside it."""
        line = self.line(position)
        return self._owners[line] if line < len(self._owners) else ""

    def definition(self, position: int) -> Definition | None:
        """The innermost function or class at a position, which may be in one of its decorators."""
        return self._innermost.get(self.line(position))

    @cached_property
    def _tokens(self) -> tuple[list[Span], list[Span]]:
        return read_tokens(self.language, self.text) if self._is_code else ([], [])

    @cached_property
    def _owners(self) -> list[str]:
        """The owner of each line."""
        definitions = self.facts.definitions
        owners = [""] * (max([entry[3] for entry in definitions], default=0) + 1)
        containers = [entry for entry in definitions if entry[1] in CONTAINERS]
        others = [entry for entry in reversed(definitions) if entry[1] not in CONTAINERS]
        for qualname, _, line, end, _, _, _ in containers + others:
            owners[line : end + 1] = [qualname] * (end + 1 - line)
        return owners

    @cached_property
    def _innermost(self) -> dict[int, Definition]:
        wide = [entry for entry in self.facts.definitions if entry.kind in CALLABLES or entry.kind in CONTAINERS]
        return {line: entry for entry in wide for line in range(entry.line, entry.end + 1)}


def blanked(pattern: str, text: str) -> str:
    """The text with spaces in place of each match, so that positions and lines hold."""
    return re.sub(pattern, lambda match: re.sub(r"[^\n]+", lambda run: " " * len(run[0]), match[0]), text)
