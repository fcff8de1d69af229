"""Brings the route patterns of every framework to one form: segments, with `*` for a parameter and `**` for a rest."""

import re

from foreknow.base.named_tuple import NamedTuple
from foreknow.graph.resolve.workspace import Targets

Segments = tuple[str, ...]
ONE, REST = "*", "**"
VERBS = ("get", "post", "put", "patch", "delete", "head", "options")
PAGE = "PAGE"  # as a route's method: a page that a front end's router serves

_RESTS = r"<path:\w+>|\{\w+:path\}|\{\w+\.\.\.\}|\{\*+\w*\}|\[+\.\.\.\w+\]+|(?<![^/])\*+\w*(?![^/])|\(\.\*\)"
_PARAMETER = r"<[^<>]*>|\{+(?:[^{}]|\{[^{}]*\})*\}+|\[+\w+\]+|(?<![\w:]):\w+(?:\([^()]*\))?"
_OPTIONAL = r"/(?::\w+\?|\{\w+\?\})|\([/.][^()]*\)"
_REGEX_GROUP = r"\((?:[^()\\]|\\.)*\)[?*+]?"
_REGEX_PART = r"(?:\[(?:[^]\\]|\\.)*\]|\\[dwS])(?:[?*+]|\{[\d,]*\})?"


class Route(NamedTuple):
    """One row of the route table."""

    segments: Segments
    methods: str  # such as "GET POST"; empty for all
    name: str
    path: str  # of the file that declares it
    is_listed: bool  # it is declared apart from its handlers
    handlers: Targets
    scope: str  # for a route of a test's or an example's application, the folder of the files that can reach it

    @property
    def label(self) -> str:
        """Its name in an edge."""
        return "/" + "/".join(self.segments)


def spellings(written: str) -> list[Segments]:
    """The segments of a pattern; with optional parts, also those without them."""
    with_all = re.sub(_OPTIONAL, lambda part: part[0].strip("()").replace("?", ""), written)
    return list(dict.fromkeys([segments_of(with_all), segments_of(re.sub(_OPTIONAL, "", written))]))


def segments_of(written: str) -> Segments:
    """A NUL stands for text that is not known, which at the start may be any prefix."""
    text = re.sub(_RESTS, "\1", written.replace("{$}", ""))
    text = re.sub(_PARAMETER, ONE, text).replace("\1", REST)
    text = re.sub(r"^/?\0+(?=/|$)", REST, text).replace("\0", ONE)
    return tuple(part if part == REST else re.sub(r"\*+", ONE, part) for part in text.split("/") if part)


def segments_of_regex(written: str, is_whole: bool) -> Segments:
    """With `is_whole`, the pattern is a route's and no prefix, so without a `$` it matches all that follows."""
    text = written.lstrip("^").removesuffix("\\Z").removesuffix("$").removesuffix("/?")
    text = re.sub(r"\.[*+]\??", "\1", re.sub(_REGEX_PART, "\2", text))
    for _ in range(4):  # the inner groups first
        text = re.sub(_REGEX_GROUP, _wildcard_for, text)
    text = text.replace("\\", "").replace("?", "").replace("\1", "/**/").replace("\2", ONE)
    is_open = is_whole and not written.endswith(("$", "\\Z"))
    return segments_of(text) + (REST,) * is_open


def _wildcard_for(group: re.Match[str]) -> str:
    return "\1" if "/" in group[0] or "\1" in group[0] else "\2"
