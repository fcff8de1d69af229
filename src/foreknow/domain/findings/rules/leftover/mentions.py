"""A term that a change takes out of a file, and the finding about the lines elsewhere that still have it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff import terms
from foreknow.domain.diff.comments import has_known_syntax, is_comment
from foreknow.domain.diff.file_diff import FileDiff
from foreknow.domain.diff.line_edits import LineEdit
from foreknow.domain.findings import zones
from foreknow.domain.findings.codebase import FEW, MANY, Codebase, Query, Suspicion
from foreknow.domain.findings.finding import HINT, LEFTOVER, Finding, Place, quote
from foreknow.domain.findings.rules.leftover import wording

_MOST_TERMS = 40  # of one kind in one file
_TELLS_OF_THE_PAST = r"(?i)deprecat|remov|renam|no longer|replac|previous|former|legacy|\bold\b"
_EXPECTS_ABSENCE = r"(?i)not|never|dont|refute|missing|absent|false|raises|throws"


class Term(NamedTuple):
    """What is looked for, and how each line that has it is judged."""

    kind: str
    text: str
    diff: FileDiff
    edit: LineEdit
    levels: Callable[[Codebase, "Term", Sequence[Place]], Iterable[tuple[str, Place]]]  # leaves out the harmless
    context: str = ""  # a word that a file must have too, if the term is a common one
    origin: str = ""  # the name in the changed file, if other files spell it otherwise

    @property
    def successor(self) -> str:
        return wording.successor(self.origin or self.text, self.edit)

    @property
    def queries(self) -> list[Query]:
        most = MANY if self.kind == "task" or terms.is_distinctive(self.text) else FEW
        successors = [Query(self.successor)] if self.kind == "key" and self.successor else []
        return [Query(f"{self.text} {self.context}".strip(), most), *successors]


def suspicions(code: Codebase, vanished_from: Callable[[FileDiff], Iterable[Term]]) -> Iterator[Suspicion]:
    seen = set()
    for diff in code.edited:
        for term in islice(vanished_from(diff), _MOST_TERMS):
            if (key := (term.text, term.levels, term.context)) not in seen:
                seen.add(key)
                yield Suspicion(term.queries, partial(_judge, code, term))


def _judge(code: Codebase, term: Term) -> Iterator[Finding]:
    places = code.places(term.text, code.files_with(term.queries[0]) or ())
    places = [place for place in places if not (has_known_syntax(place.file) and is_comment(place.text, place.file))]
    by_level: dict[str, list[Place]] = {}
    for level, place in term.levels(code, term, places) if places else ():
        if not _knows_it_is_gone(code, place):
            before = place.text.partition(term.text)[0]
            is_negative = zones.zone_of(place.file) == zones.TEST and re.search(_EXPECTS_ABSENCE, before)
            by_level.setdefault(HINT if is_negative else level, []).append(place)
    what = f"the {term.kind} " if term.kind in ("route", "task") else ""
    detail = f"{what}{quote(term.origin or term.text)} is gone from {quote(term.diff.old_path)}, and is still named"
    detail += f" as {quote(term.text)}" if term.origin else ""
    fix = wording.fix_for_name(term.text, None if term.origin else term.edit)
    for level, found in by_level.items():
        yield Finding(LEFTOVER, term.kind, level, detail, wording.cause_of(term.diff, term.edit), found, fix, term.text)


def _knows_it_is_gone(code: Codebase, place: Place) -> bool:
    """Whether a line of a test or a document is new, only a title, or about the removal itself."""
    zone = zones.zone_of(place.file)
    if zone == zones.TEST:
        return code.is_new_line(place) or wording.is_a_title(place.text)
    around = "\n".join(code.lines(place.file)[max(place.line - 3, 0) : place.line + 2])
    return zone == zones.DOC and (code.is_new_line(place) or bool(re.search(_TELLS_OF_THE_PAST, around)))
