"""What `extract` needs of a language. All but Python supply it through a grammar and a query file: see `syntax`."""

import re
import time
from collections.abc import Callable
from typing import NamedTuple

from foreknow.graph.parse.chains import Chains
from foreknow.graph.parse.facts import Facts
from foreknow.graph.parse.matches import Matches

_SECONDS = 2.0
_SECONDS_PER_BYTE = 3e-6


class Reading(NamedTuple):
    matches: Matches
    chains: Chains
    refine: Callable[[Facts, str], Facts]  # a last word on the facts, given the text


class LanguageParser:
    selves: frozenset[str] = frozenset({"this"})
    supers: frozenset[str] = frozenset({"super"})
    wrappers: frozenset[str] = frozenset()  # type names to look through, like Optional, or past, like Any
    implicit_members = False  # whether a method can name its class's members without `self`
    hoists = False  # whether a variable is local in all of its scope, even before its declaration
    quoted: re.Pattern[str] | None = None  # group 1 is a dotted name in a string; all quotes are double here
    statements: re.Pattern[str] | None = None  # where a top-level statement starts, to get past a syntax error

    def prepare(self, text: str) -> str:
        """The text to read. Lines must keep their numbers."""
        return text

    def read(self, source: bytes) -> Reading:
        raise NotImplementedError


def patience(source: bytes) -> Callable[..., bool]:
    """Says whether this thread has since spent many times what one step on such a source should take."""
    allowed = _SECONDS + len(source) * _SECONDS_PER_BYTE
    earliest, end = time.monotonic() + allowed, time.thread_time() + allowed
    # Asked very often, and only the wall clock can be read without a system call.
    return lambda *_: time.monotonic() > earliest and time.thread_time() > end
