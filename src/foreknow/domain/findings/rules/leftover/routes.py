"""Leftovers of a route: a client, a template or a test that still asks for an address that no server declares."""

import re
from collections.abc import Iterator, Sequence

from foreknow.domain.diff import line_changes, terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import Codebase, Suspicion
from foreknow.domain.findings.finding import HINT, WARN, Place
from foreknow.domain.findings.rules.leftover import mentions
from foreknow.domain.findings.rules.leftover.mentions import Term
from foreknow.graph.files.file_types import language_of

_VERB = "get|post|put|patch|delete|route|match"
# What stands before a route's string. After the first, only a string with a slash at one end is a route.
_MAY_DECLARE = rf"(?i)(?:\b(?:{_VERB}|url|group|use|(?:re_)?path)|Mapping|Handle\w*|\bMap\w+)(?: |\(r?|\(\w+ ?= ?)$"
_DECLARES = rf"(?i)(?:(?:^@|^\[(?:Http)?|Route::)(?:{_VERB}|\w+Mapping)\(|^(?:{_VERB}) |^(?:re_)?path\()$"
_IS_A_CLIENT = r"(?i)axios|fetch|client|\$http|this\.http|request|\bky\b"


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    return mentions.suspicions(code, _vanished_routes)


def _vanished_routes(diff: FileDiff) -> Iterator[Term]:
    for edit in diff.edits if zones.zone_of(diff.path) == zones.CODE else ():
        for route in _declared_in(edit.old):
            if not terms.has(route, diff.new_text or "") and route not in _declared_in(edit.new):
                yield Term("route", route, diff, edit, _requests)


def _declared_in(line: str) -> Iterator[str]:
    """Yields the longest fixed part of each route that the line declares, with a leading slash."""
    for match in re.finditer(terms.STRING, line):
        before, text = line[: match.start()], re.sub(r"^[A-Z]+ (?=/)", "", match[0][1:-1])
        has_a_slash = re.fullmatch(r"\^?/[^\s.]*|[^\s.]+/\$?", text) and re.search(_MAY_DECLARE, before)
        is_served = has_a_slash or (re.search(_DECLARES, before) and re.fullmatch(r"[^\s.#]+", text))
        if is_served and not re.search(_IS_A_CLIENT, before.replace("RequestMapping", "")):
            longest = max(re.split(r"/[^/]*[:{<*(\[][^/]*", "/" + text.strip("^$/")), key=len)
            yield from [longest] if len(longest) > 4 else []


def _requests(code: Codebase, term: Term, places: Sequence[Place]) -> Iterator[tuple[str, Place]]:
    route = term.text
    in_code = (place for place in places if zones.zone_of(place.file) == zones.CODE)
    servers = (place for place in in_code if language_of(place.file) == term.diff.language)
    if any(declared.endswith(route) for place in servers for declared in _declared_in(place.text)):
        return
    for place in places:
        ends_there = re.search(rf"""{re.escape(route)}/?(?:["'`?#)\s]|$|/[$%{{:<])""", place.text)
        if ends_there and not line_changes.is_import(place.text):
            yield (HINT if "://" in place.text else WARN), place
