"""A pin ties a claim to the text of a file or of one definition. This finds where that text is now."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from foreknow.graph.index import Symbol
from foreknow.graph.parse.facts import simple_name

try:  # as in `random`: hashlib loads OpenSSL, which takes a prompt longer than all of this
    from _sha1 import sha1  # type: ignore[import-not-found]
except ImportError:
    from hashlib import sha1

SAME, CHANGED, GONE = "same", "changed", "gone"


class Pin(NamedTuple):
    path: str
    symbol: str  # empty for the whole file
    hash: str  # empty where it is enough that the file exists
    twin: bool = False  # another definition in the file differed by its name alone, so a rename cannot be told

    @property
    def label(self) -> str:
        return f"{self.path}:{self.symbol}" if self.symbol else self.path


class Placed(NamedTuple):
    pin: Pin
    now: Pin  # where it is today, or where it last was
    status: str

    @property
    def why_stale(self) -> str:
        return {SAME: "", CHANGED: f"{self.now.label} has changed", GONE: f"{self.now.label} is gone"}[self.status]


class Source:
    """One file's text and definitions."""

    def __init__(self, path: str, text: str, symbols: Sequence[Symbol], blob: str = "") -> None:
        self.path = path
        self.text = text
        self.symbols: dict[str, list[Symbol]] = {}  # overloads share a name
        for symbol in symbols:
            self.symbols.setdefault(symbol.qualname, []).append(symbol)
        self._hashes = {"": blob} if blob else {}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def text_of(self, name: str) -> str:
        spans = ("\n".join(self.lines[one.line - 1 : one.end]) for one in self.symbols.get(name, ()))
        return "\n".join(spans) if name else self.text

    def hash(self, name: str = "") -> str:
        """Of a file: git's id for its text as UTF-8 with LF. Of a definition: less its name, margin and blank lines."""
        if name not in self._hashes:
            data = (_bare(self.text_of(name), name) if name else self.text).encode("utf-8", "replace")
            self._hashes[name] = sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        return self._hashes[name][:16]

    def pin(self, name: str = "") -> Pin:
        return Pin(self.path, name, self.hash(name), bool(name) and len(self.with_hash(self.hash(name))) > 1)

    def with_hash(self, wanted: str) -> list[str]:
        return [name for name in self.symbols if self.hash(name) == wanted]

    def place(self, pin: Pin) -> Placed:
        here = pin._replace(path=self.path)
        if not pin.symbol or pin.symbol in self.symbols:
            return Placed(pin, here, SAME if pin.hash in ("", self.hash(pin.symbol)) else CHANGED)
        renamed = [] if pin.twin else self.with_hash(pin.hash)
        return Placed(pin, here._replace(symbol=renamed[0]), SAME) if len(renamed) == 1 else Placed(pin, here, GONE)


def overlaps(one: str, other: str) -> bool:
    """Whether one definition is the other or holds it. The empty name is the file, which holds all."""
    return not one or not other or f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def stored(pins: Sequence[Pin]) -> list[dict[str, Any]]:
    return [{key: value for key, value in pin._asdict().items() if value is not False} for pin in pins]


def loaded(record: dict[str, Any]) -> list[Pin]:
    return [Pin(pin["path"], pin["symbol"], pin["hash"], bool(pin.get("twin"))) for pin in record.get("pins", ())]


def _bare(text: str, name: str) -> str:
    kept = list(filter(None, map(str.rstrip, text.split("\n"))))
    if kept and kept[0][0].isspace():
        margin = min(len(line) - len(line.lstrip()) for line in kept)
        kept = [line[margin:] for line in kept]
    # Compiling a pattern for each name would cost more than all the rest.
    own = simple_name(name) or name
    parts = "\n".join(kept).split(own)
    marks = [own if _is_letter(one[-1:]) or _is_letter(other[:1]) else "\0" for one, other in pairwise(parts)]
    return "".join(map(str.__add__, parts, [*marks, ""]))


def _is_letter(letter: str) -> bool:
    return letter == "_" or letter.isalnum()
