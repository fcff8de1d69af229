"""Cuts the pieces of a task's context out of files, with secrets redacted."""

import re
from collections.abc import Iterator

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact.files import holds_secrets
from foreknow.domain.change_set.entries import ChangeEntry
from foreknow.domain.task import excerpts
from foreknow.domain.task.grounding import Place
from foreknow.domain.task.packing import ContextPiece
from foreknow.graph.parse.facts import Symbol, simple_name
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.local_secrets import Redactor

_CHANGELOG_HEAD = 40  # lines


class Caller(NamedTuple):
    """A definition that uses a target."""

    path: str
    owner: str  # empty for the file's top level
    line: int
    what: str  # as in "calls redirect"


class PieceBuilder:
    """Cuts pieces of context out of files, with secrets redacted."""

    def __init__(self, texts: FileTexts, task: str, redactor: Redactor | None) -> None:
        self._texts = texts
        self._task = task
        self._redactor = redactor
        self._shown: dict[str, list[str]] = {}
        self.redacted_paths: set[str] = set()  # the files in which a secret was found

    def for_target(self, target: Place) -> Iterator[ContextPiece]:
        """Yields the pieces for a target to edit. Overloads share a name, so there may be several."""
        path, name = target
        if self._is_withheld(path):
            yield _withheld_piece("file", path, "to edit")
            return
        symbols, lines = self._texts.symbols(path), self._lines(path)
        if not name and len(lines) > _CHANGELOG_HEAD and roles.role_of(path) == roles.CHANGELOG:
            heading = f"{path}:1-{_CHANGELOG_HEAD} (to edit)"
            yield ContextPiece(
                f"file:{path}", "file", path, 1, _CHANGELOG_HEAD, heading, "", "\n".join(lines[:_CHANGELOG_HEAD])
            )
        elif not name:
            heading = f"{path} (to edit)"
            yield ContextPiece(
                f"file:{path}", "file", path, 0, 0, heading, excerpts.outline(lines, symbols, ""), "\n".join(lines)
            )
        for symbol in symbols:
            if symbol.qualname == name:
                yield self._piece("def", symbol, "to edit", excerpts.outline(lines, symbols, name, symbol))

    def for_caller(self, source: str, call: Caller) -> ContextPiece:
        """Returns the piece for a caller or a test: its definition, or the lines around a use at the top level."""
        if self._is_withheld(call.path):
            return _withheld_piece(source, call.path, call.what)
        path, lines = call.path, self._lines(call.path)
        close = self._texts.symbols_with(path, call.owner) if call.owner else []
        named = [symbol for symbol in close if symbol.qualname == call.owner]
        reason = f"test, {call.what}" if source == "tests" else call.what
        if not named:
            nearby = excerpts.lines_around(lines, call.line) if call.line else ""
            place = f"{path}:{call.line}" if call.line else path
            return ContextPiece(
                f"{source}:{path}", source, path, call.line, call.line, f"{place} ({reason})", nearby, nearby
            )
        symbol = next((overload for overload in named if overload.line <= call.line <= overload.end), named[-1])
        name = simple_name(call.what.rpartition(" ")[2]) if call.line else ""
        return self._piece(source, symbol, reason, excerpts.signature_with_uses(lines, symbol, name))

    def for_entry(self, entry: ChangeEntry) -> ContextPiece:
        """Returns the piece for a file of the change set: the lines that its evidence is about, with their numbers."""
        path, reason = entry.path, f"to change: {entry.evidence[0].detail}"
        if entry.is_folder:
            return ContextPiece(f"change:{path}", "change", path, 0, 0, f"{path} ({reason})", "", "", True)
        if self._is_withheld(path):
            return _withheld_piece("change", path, "to change")._replace(must_change=True)
        lines, cited = self._lines(path), [fact.line for fact in entry.evidence if fact.line]
        is_a_record = roles.role_of(path) == roles.CHANGELOG  # a new entry goes at its top
        numbers = [] if is_a_record else sorted({*cited, *excerpts.lines_with(entry.names, lines)})
        short, full = excerpts.numbered_excerpts(lines, numbers, [] if numbers else self._texts.symbols(path))
        return ContextPiece(f"change:{path}", "change", path, 0, 0, f"{path} ({reason})", short, full, True)

    def _piece(self, source: str, symbol: Symbol, reason: str, signature: str) -> ContextPiece:
        path, lines = symbol.path, self._lines(symbol.path)
        start = excerpts.first_line(lines, symbol)
        heading = f"{path}:{start}-{symbol.end} {symbol.qualname} ({reason})"
        full = "\n".join(lines[start - 1 : symbol.end])
        return ContextPiece(
            f"{source}:{path}:{symbol.qualname}", source, path, start, symbol.end, heading, signature, full
        )

    def _is_withheld(self, path: str) -> bool:
        """Whether to hide a secrets file.

        It is shown only if the task has its full name: `.env` is not `.env.local`.
        """
        name = re.escape(paths.basename(path))
        return holds_secrets(path) and not re.search(rf"(?<![\w.-]){name}(?![\w-]|\.\w)", self._task)

    def _lines(self, path: str) -> list[str]:
        if path not in self._shown:
            lines = self._texts.lines(path)
            shown = (
                self._redactor.redact_file(path, "\n".join(lines)).split("\n") if self._redactor and lines else lines
            )
            self._shown[path] = shown
            if shown != lines:
                self.redacted_paths.add(path)
        return self._shown[path]


def _withheld_piece(source: str, path: str, reason: str) -> ContextPiece:
    return ContextPiece(
        f"{source}:{path}", source, path, 0, 0, f"{path} ({reason}; a file of secrets, so not shown)", "", ""
    )
