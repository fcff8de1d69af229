"""Leftovers of a reworded text: a message or some markup that a test still expects, and that nothing produces now."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from foreknow.domain.diff import line_changes, terms
from foreknow.domain.diff.comments import has_known_syntax, is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import Codebase, Query, Suspicion
from foreknow.domain.findings.finding import HINT, LEFTOVER, WARN, Finding, Place, quote
from foreknow.domain.findings.rules.leftover import wording

_MOST_TEXTS = 25  # of one file
_WORDS_IN_A_QUERY = 3
_PLACEHOLDER = r"\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|[$#]?\{[^{}]*\}|%[-+#\d.]*[a-z@]|\\\(.*?\)|\\[nt]"
_WORD = r"\w+(?:-\w+)*"
_EXPECTS_ABSENCE = r"(?i)not|never|dont|refute|missing|absent"


def suspicions(code: Codebase) -> Iterator[Suspicion]:
    seen = set()
    for diff in code.edited:
        for text, edit in islice(_vanished_texts(diff), _MOST_TEXTS):
            if text not in seen and (queries := _queries(text, edit)):
                seen.add(text)
                yield Suspicion(queries, partial(_judge, code, diff, edit, text, queries))


def _vanished_texts(diff: FileDiff) -> Iterator[tuple[str, LineEdit]]:
    """Yields the fixed parts of old strings and markup that the file no longer has."""
    zone = zones.zone_of(diff.path)
    is_markup = zone == zones.TEMPLATE or diff.path.endswith((".vue", ".svelte", ".jsx", ".tsx"))
    is_translation = zone == zones.LOCALE and not zones.is_source_language(diff.path)
    for edit in diff.edits if zone in (zones.CODE, zones.TEMPLATE, zones.LOCALE) and not is_translation else ():
        if not edit.old or line_changes.is_import(edit.old):
            continue
        whole = [edit.old] if zone == zones.TEMPLATE else terms.strings(edit.old)
        if zone == zones.LOCALE:
            whole = whole[-1:] or [re.split(r"[:=]", edit.old, maxsplit=1)[-1]]
        elif is_markup and zone != zones.TEMPLATE:
            whole += re.findall(r"(?:>|^)([A-Z][^<>{}=;()]+)(?:<|$)", edit.old)
        for part in (part.strip() for text in whole for part in re.split(_PLACEHOLDER, text)):
            is_a_dropped_request = diff.status == "D" and part.startswith("/")  # the server still has that route
            if (
                len(part) >= 6
                and not is_a_dropped_request
                and not re.fullmatch(r"[\w.:-]+", part)
                and part not in (diff.new_text or "")
            ):
                yield part, edit


def _queries(text: str, edit: LineEdit) -> list[Query]:
    """A few runs of words, since a test may expect any part of the text."""
    words, kept = re.findall(_WORD, text), set(re.findall(_WORD, edit.new))
    gone = [index for index, word in enumerate(words) if word not in kept] or [len(words) - 1]
    last = max(len(words) - _WORDS_IN_A_QUERY, 0)
    starts = {min(max(index - 1, 0), last) for index in (gone[0], gone[len(gone) // 2], gone[-1])}
    runs = (" ".join(words[start : start + _WORDS_IN_A_QUERY]) for start in sorted(starts))
    return [Query(run) for run in runs if len(run) >= 5]


def _judge(code: Codebase, diff: FileDiff, edit: LineEdit, text: str, queries: list[Query]) -> Iterator[Finding]:
    files = sorted({path for query in queries for path in code.files_with(query) or ()})
    readers = [path for path in files if zones.zone_of(path) in (zones.TEST, zones.DOC)]
    producers = [diff.path, *(path for path in files if zones.zone_of(path) in zones.PRODUCT)]
    if zones.zone_of(diff.path) == zones.LOCALE:  # a language that is not translated yet has the old words
        producers = [path for path in producers if path == diff.path or zones.zone_of(path) != zones.LOCALE]
    anchors = {max(query.text.split(), key=len) for query in queries}
    found: dict[tuple[str, str], list[Place]] = {}
    for place in sorted({place for anchor in anchors for place in code.places(anchor, readers)}):
        shared = max((_shared_around(anchor, text, place.text) for anchor in sorted(anchors)), key=len)
        level = _level(place, shared, text)
        if level and not code.is_new_line(place) and not any(shared in code.text(path) for path in producers):
            found.setdefault((level, shared), []).append(place)
    for (level, shared), places in found.items():
        detail = f"the text {quote(shared)} is gone from {quote(diff.old_path)}, and is still expected or quoted"
        fix = "Put the new text there." if edit.new else "Update or remove these lines."
        measures = {"length": len(shared)}
        yield Finding(LEFTOVER, "text", level, detail, wording.cause_of(diff, edit), places, fix, shared, measures)


def _shared_around(word: str, text: str, line: str) -> str:
    """The longest run of whole words and marks that both have around this word."""
    best = ""
    for first in islice(terms.offsets(word, text), 3):
        for second in islice(terms.offsets(word, line), 5):
            left = right = 0
            while left < min(first, second) and text[first - left - 1] == line[second - left - 1]:
                left += 1
            while first + right < len(text) and text[first + right] == line[second + right : second + right + 1]:
                right += 1
            shared = text[first - left : first + right]
            if not all(terms.has(shared, whole) for whole in (text, line)):
                shared = " ".join(shared.split(" ")[1:-1])
            best = max(best, shared.strip(), key=len)
    return best


def _level(place: Place, shared: str, text: str) -> str | None:
    words = len(re.findall(r"[^\W\d]{2,}", shared))
    if len(shared) < 8 or words < 2 or (has_known_syntax(place.file) and is_comment(place.text, place.file)):
        return None
    if wording.is_a_title(place.text):
        return None
    if zones.zone_of(place.file) == zones.DOC:
        return (WARN if shared == text and words >= 5 else HINT) if words >= 4 else None
    # The test's string is a part of the old text, or the other way round.
    is_contained = shared == text or any(
        shared.strip("\"' ") == string.strip(" ^$") for string in terms.strings(place.text)
    )
    is_negative = re.search(_EXPECTS_ABSENCE, terms.without_strings(place.text))
    if is_negative or not (is_contained or words >= 5):
        return HINT if len(shared) >= 15 else None
    return WARN if len(shared) >= 12 else HINT
