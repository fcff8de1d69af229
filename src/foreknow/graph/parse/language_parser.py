"""The interface between `extract` and a language. All but Python implement it with tree-sitter: see `syntax`."""

import re
import time
from collections.abc import Callable

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.parse.chains import Chains
from foreknow.graph.parse.facts import Facts
from foreknow.graph.parse.matches import Matches

_SECONDS = 2.0
_SECONDS_PER_BYTE = 3e-6


class ParseResult(NamedTuple):
    """What a language's parser found in one file."""

    matches: Matches
    chains: Chains
    refine: Callable[[Facts, str], Facts]  # adjusts the finished facts, given the text


class LanguageParser:
    selves: frozenset[str] = frozenset({"this"})  # the names of the current object
    supers: frozenset[str] = frozenset({"super"})
    wrappers: frozenset[str] = frozenset()  # type names to skip, such as Optional and Any
    implicit_members = False  # whether a method can name its class's members without `self`
    hoists = False  # whether a variable is local in all of its scope, even before its declaration
    quoted: re.Pattern[str] | None = None  # group 1 is a dotted name in a string; all quotes are double here
    statements: re.Pattern[str] | None = None  # where a top-level statement starts, to get past a syntax error

    def prepare(self, text: str) -> str:
        """The text to parse in place of the original. Lines must keep their numbers."""
        return text

    def read(self, source: bytes) -> ParseResult:
        raise NotImplementedError


def start_timer(source: bytes | str) -> Callable[..., bool]:
    """Starts a timer for one parsing step, and returns a function that says whether the step is taking far too long.

    It counts this thread's CPU time, so a busy machine does not trip it.
    """
    allowed = _SECONDS + len(source) * _SECONDS_PER_BYTE
    earliest, end = time.monotonic() + allowed, time.thread_time() + allowed
    # It is called very often, and only the wall clock can be read without a system call.
    return lambda *_: time.monotonic() > earliest and time.thread_time() > end
