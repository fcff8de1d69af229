"""Leftovers of a key: a string that both sides spell out, as an option, a variable, an event or an element's id is."""

import re
from collections.abc import Iterator, Sequence

from foreknow.domain.diff import declarations, line_changes, terms
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import Codebase, Query, Suspicion
from foreknow.domain.findings.finding import HINT, WARN, Place
from foreknow.domain.findings.rules.leftover import mentions, wording
from foreknow.domain.findings.rules.leftover.mentions import Term

_KIND = "key"
_DOTTED = r"[^\W\d][\w-]*(?:[.:][\w-]+)+"
_ENVIRONMENT = r"(?i)(?:env\w*\W{1,3}|\$\{?)$"
_NAMES_A_ROUTE = r"""(?:\b(?:path|url|[rR]oute)\b.*\bname ?[=:(] ?|\bas: ?)["':]$"""

Levels = Iterator[tuple[str, Place]]


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    return mentions.suspicions(code, _vanished_keys)


def _vanished_keys(diff: FileDiff) -> Iterator[Term]:
    zone = zones.zone_of(diff.path)
    if zone == zones.LOCALE:
        for edit in diff.edits if zones.is_source_language(diff.path) else ():
            key = re.match(r"""(?:<\w+ name=)?["']?([\w.-]+)["']?\s*[:=>]""", edit.old)
            if key and terms.is_distinctive(key[1]) and not terms.has(key[1], diff.new_text or ""):
                yield Term(_KIND, key[1], diff, edit, _uses_of_a_text)
        return
    candidates = [(name, edit) for name, edit in diff.vanished_names.items() if _is_key(name, edit, zone)]
    for edit in diff.edits if zone == zones.CODE else ():
        candidates += [(text, edit) for text in terms.strings(edit.old) if re.fullmatch(_DOTTED, text)]
    for name, edit in candidates:
        if not terms.has(name, diff.new_text or ""):
            yield Term(_KIND, name, diff, edit, _uses)
    for edit in diff.edits if zone == zones.CODE else ():
        for name in terms.strings(edit.old):
            is_a_name = re.search(_NAMES_A_ROUTE, edit.old.rpartition(name)[0])
            if is_a_name and name not in terms.strings(diff.new_text or ""):
                yield Term(_KIND, name, diff, edit, _uses_of_a_route_name)


def _is_key(name: str, edit: LineEdit, zone: int) -> bool:
    line = edit.old
    if zone not in (zones.CODE, zones.TEMPLATE, zones.CONFIG) or not terms.is_distinctive(name):
        return False
    if name.isupper() and re.search(_ENVIRONMENT, line.partition(name)[0]):
        return zone != zones.CONFIG or bool(wording.successor(name, edit))
    strings = terms.strings(line) if zone != zones.CONFIG else []
    if name in strings:
        return not line_changes.is_import(line)
    is_an_attribute = zone != zones.CONFIG and "-" in name and re.search(r"(?i)(?:class|id)\w*=|\bdata-", line)
    return bool(is_an_attribute) and (name.startswith("data-") or any(name in text.split() for text in strings))


def _uses(code: Codebase, term: Term, places: Sequence[Place]) -> Levels:
    name, home = term.text, zones.zone_of(term.diff.path)
    if "." in name and code.files_named(name):
        return  # it names a file, which is still there
    is_selector = rf"""["'`][^"'`]*[#.\[]{re.escape(name)}|ById\(["']{re.escape(name)}"""
    producers = [place for place in places if zones.zone_of(place.file) in (zones.CODE, zones.TEMPLATE)]
    if any(home != zones.TEMPLATE or not re.search(is_selector, place.text) for place in producers):
        # A key that is renamed on one side alone no longer meets the other.
        same = [place for place in places if name in terms.strings(place.text) or name.isupper()]
        if term.successor and len(same) <= 10 and not _is_known(code, term.successor):
            yield from ((HINT if home == zones.TEMPLATE else WARN, place) for place in same)
        return
    is_styled = any(zones.zone_of(place.file) == zones.STYLE for place in places)
    for place in places:
        zone = zones.zone_of(place.file)
        if zone in (zones.STYLE, zones.LOCALE) or (zone != zones.TEST and is_styled):
            yield HINT, place  # unused now, and harmless
        elif zone == zones.TEST:
            yield (WARN if any(name in text for text in terms.strings(place.text)) else HINT), place
        else:
            yield (WARN if name.isupper() or zone != zones.CONFIG else HINT), place


def _is_known(code: Codebase, key: str) -> bool:
    """Whether a line that the change leaves alone has the key."""
    files = code.files_with(Query(key))
    return files is None or not all(map(code.is_new_line, code.places(key, files)))


def _uses_of_a_text(code: Codebase, term: Term, places: Sequence[Place]) -> Levels:
    """The other languages keep the key, which does no harm. Code that asks for it gets no text."""
    sources = (place for place in places if zones.zone_of(place.file) == zones.LOCALE)
    if any(zones.is_source_language(place.file) for place in sources):
        return
    for place in places:
        is_asked_for = any(f".{text}".endswith(f".{term.text}") for text in terms.strings(place.text))
        is_asked_for |= f"string.{term.text}" in place.text or f"{{{term.text}}}" in place.text
        is_its_own = declarations.declares(place.text, term.text, place.file)
        if is_asked_for and not is_its_own and zones.zone_of(place.file) in (zones.CODE, zones.TEMPLATE):
            yield WARN, place


def _uses_of_a_route_name(code: Codebase, term: Term, places: Sequence[Place]) -> Levels:
    if not any(re.search(_NAMES_A_ROUTE, place.text.rpartition(term.text)[0]) for place in places):
        asks = (
            rf"""\b(?:url|url_for|reverse(?:_lazy)?|redirect|route|path)[ (]["'](?:\w+:)?{re.escape(term.text)}["']"""
        )
        yield from ((WARN, place) for place in places if re.search(asks, place.text))
