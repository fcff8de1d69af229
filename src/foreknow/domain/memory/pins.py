"""Pins, which tie a claim to the hash of a file or definition, and the check of a pin against a file's text."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.parse.facts import Symbol, simple_name

try:  # as in `random`: hashlib loads OpenSSL, which is too slow for the prompt hook
    from _sha1 import sha1  # type: ignore[import-not-found]
except ImportError:
    from hashlib import sha1

SAME, CHANGED, GONE = "same", "changed", "gone"


class Pin(NamedTuple):
    """A file or definition, with the hash of its text. The field names are stored in ledgers."""

    path: str
    symbol: str  # empty for the whole file
    hash: str  # empty where it is enough that the file exists
    twin: bool = False  # another definition in the file has the same hash, so a rename cannot be detected

    @property
    def label(self) -> str:
        return f"{self.path}:{self.symbol}" if self.symbol else self.path


class PinStatus(NamedTuple):
    """A pin checked against the current code."""

    pin: Pin
    current: Pin  # where it is today, or where it last was
    status: str  # SAME, CHANGED or GONE

    @property
    def why_stale(self) -> str:
        return {SAME: "", CHANGED: f"{self.current.label} has changed", GONE: f"{self.current.label} is gone"}[
            self.status
        ]


class PinSource:
    """One file's text and definitions. Wherever a method takes a name, "" means the whole file."""

    def __init__(
        self, path: str, text: str, symbols: Sequence[Symbol], hashes: Mapping[str, str] | None = None
    ) -> None:
        """`hashes` are those already known, by name. They are not computed from `text`."""
        self.path = path
        self.text = text
        self.symbols: dict[str, list[Symbol]] = {}  # overloads share a name
        for symbol in symbols:
            self.symbols.setdefault(symbol.qualname, []).append(symbol)
        self._hashes = dict(hashes or {})

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def text_of(self, name: str) -> str:
        spans = ("\n".join(self.lines[symbol.line - 1 : symbol.end]) for symbol in self.symbols.get(name, ()))
        return "\n".join(spans) if name else self.text

    def hash(self, name: str = "") -> str:
        """The first 16 digits of git's blob id for the text as UTF-8 with LF.

        A definition is hashed without its own name, its common indentation and its blank lines.
        """
        if name not in self._hashes:
            data = (_normalized(self.text_of(name), name) if name else self.text).encode("utf-8", "replace")
            self._hashes[name] = sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        return self._hashes[name][:16]

    def all_hashes(self) -> dict[str, str]:
        return {name: self.hash(name) for name in ("", *self.symbols)}

    def pin(self, name: str = "") -> Pin:
        return Pin(self.path, name, self.hash(name), bool(name) and len(self.with_hash(self.hash(name))) > 1)

    def with_hash(self, wanted: str) -> list[str]:
        return [name for name in self.symbols if self.hash(name) == wanted]

    def check_pin(self, pin: Pin) -> PinStatus:
        """Checks a pin against this file. A definition that was only renamed is found by its hash."""
        here = pin._replace(path=self.path)
        if not pin.symbol or pin.symbol in self.symbols:
            return PinStatus(pin, here, SAME if pin.hash in ("", self.hash(pin.symbol)) else CHANGED)
        renamed = [] if pin.twin else self.with_hash(pin.hash)
        return (
            PinStatus(pin, here._replace(symbol=renamed[0]), SAME) if len(renamed) == 1 else PinStatus(pin, here, GONE)
        )


def overlaps(name: str, other: str) -> bool:
    """Whether two qualified names are equal, or one contains the other. "" is the file, which contains all."""
    return not name or not other or f"{name}.".startswith(f"{other}.") or f"{other}.".startswith(f"{name}.")


def dump_pins(pins: Sequence[Pin]) -> list[dict[str, Any]]:
    """Pins as they are written in a record."""
    return [{key: value for key, value in pin._asdict().items() if value is not False} for pin in pins]


def load_pins(record: dict[str, Any]) -> list[Pin]:
    """The pins of a record."""
    return [Pin(pin["path"], pin["symbol"], pin["hash"], bool(pin.get("twin"))) for pin in record.get("pins", ())]


def _normalized(text: str, name: str) -> str:
    """A definition without blank lines, trailing spaces and common indentation, and with NUL for its own name."""
    kept = list(filter(None, map(str.rstrip, text.split("\n"))))
    if kept and kept[0][0].isspace():
        margin = min(len(line) - len(line.lstrip()) for line in kept)
        kept = [line[margin:] for line in kept]
    # Compiling a pattern for each name would cost more than all the rest.
    own_name = simple_name(name) or name
    parts = "\n".join(kept).split(own_name)
    marks = [
        own_name if _is_word_character(before[-1:]) or _is_word_character(after[:1]) else "\0"
        for before, after in pairwise(parts)
    ]
    return "".join(map(str.__add__, parts, [*marks, ""]))


def _is_word_character(letter: str) -> bool:
    return letter == "_" or letter.isalnum()
