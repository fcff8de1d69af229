"""Makes findings fit to be shown: without the silenced ones and without secrets, and cut to a few KB."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.redact import MARK
from foreknow.base.redact.files import holds_secrets, without_values
from foreknow.domain.findings.finding import HINT, Finding, Place

if TYPE_CHECKING:
    from foreknow.domain.findings.codebase import Codebase
    from foreknow.usecases.shared.local_secrets import Redactor

_TIME_FOR_SECRETS = 1.0  # seconds, even past the deadline: without them no finding can be shown
_LEAST_FINDINGS = 6
_PLACES_IN_ALL = 18
_LEAST_PLACES = 3  # of one finding
_LONGEST_LINE = 120
_LINES_AROUND = 60  # a secret may begin on an earlier line, as a private key does


class ReportedFinding(NamedTuple):
    """A finding as every format gives it. The field names are JSON keys."""

    rule: str
    level: str
    detail: str
    because_of: Place
    places: list[Place]
    total_places: int
    fix: str


class Reporter:
    """Quotes the places of some findings."""

    def __init__(self, repo: Repo, code: "Codebase", findings: Sequence[Finding]) -> None:
        self._repo = repo
        self._diffs = code.diffs
        self._lines = {path: code.lines(path) for finding in findings for path, line, _ in finding.places if line}
        self._masked: dict[tuple[str, str], str] = {}

    def joined(self, other: "Reporter | None") -> "Reporter":
        """This reporter, which then quotes the other's places too."""
        if other:
            self._diffs, self._lines = other._diffs | self._diffs, other._lines | self._lines
        return self

    def report(self, findings: Sequence[Finding], top_k: int) -> list[ReportedFinding]:
        """The first findings, each with its first places. A larger `top_k` gives more of both."""
        shown = [finding for finding in findings if finding.level != HINT][: max(top_k, _LEAST_FINDINGS)]
        most = max(_PLACES_IN_ALL // max(len(shown), 1), top_k if top_k > _LEAST_FINDINGS else _LEAST_PLACES)
        return [self.one(finding, most) for finding in shown]

    def one(self, finding: Finding, most_places: int) -> ReportedFinding:
        places = [self._quoted(place, finding.subject) for place in _spread(finding.places, most_places)]
        detail, fix = (self.without_secrets(text, finding) for text in (finding.detail, finding.fix))
        cause = Place(finding.because_of.file, finding.because_of.line)
        return ReportedFinding(finding.rule, finding.level, detail, cause, places, len(finding.places), fix)

    def without_secrets(self, text: str, finding: Finding) -> str:
        """The detail or the fix, with a mark for each quotation that is a secret where the finding took it from."""
        diff, line = self._diffs[finding.because_of.file], finding.because_of.line
        hunks = sorted(diff.hunks, key=lambda hunk: abs(hunk.new_start - line))[:3]
        passages = [(diff.path, "\n".join(side[:400])) for hunk in hunks for side in (hunk.removed, hunk.added)]
        passages += [(place.file, self._passage(place)) for place in finding.places[:_PLACES_IN_ALL] if place.line]
        files = {finding.because_of.file, diff.old_path, *finding.files}

        def checked(quotation: re.Match[str]) -> str:
            quoted = quotation[1].removesuffix("...")
            sources = ((path, raw) for path, raw in passages if quoted in raw.replace("`", "'"))
            is_secret = any(quoted not in self._mask(path, raw).replace("`", "'") for path, raw in sources)
            return (
                f"`{MARK}`" if quoted not in files and (is_secret or self._redactor(quoted) != quoted) else quotation[0]
            )

        return re.sub(r"`([^`]*)`", checked, text)

    @cached_property
    def _redactor(self) -> "Redactor":
        from foreknow.usecases.shared.local_secrets import Redactor

        return Redactor(self._repo.root, self._repo.within(self._repo.deadline.at_least(_TIME_FOR_SECRETS)))

    def _quoted(self, place: Place, subject: str) -> Place:
        """The place with its line as the file has it, masked, and cut to the part around the subject."""
        if not place.line:
            return Place(place.file)
        lines = self._mask(place.file, self._passage(place)).split("\n")
        text = "".join(lines[min(place.line, _LINES_AROUND) - 1 :][:1]).strip()
        start = max(min(text.find(subject) - _LONGEST_LINE // 3, len(text) - _LONGEST_LINE), 0)
        cut = text[start : start + _LONGEST_LINE]
        return place._replace(text="..." * bool(start) + cut + "..." * (start + len(cut) < len(text)))

    def _passage(self, place: Place) -> str:
        lines = self._lines[place.file][max(place.line - _LINES_AROUND, 0) : place.line + _LINES_AROUND]
        return "\n".join(line[:2000] for line in lines)

    def _mask(self, path: str, text: str) -> str:
        if (path, text) not in self._masked:
            bare = "\n".join(map(without_values, text.split("\n"))) if holds_secrets(path) else text
            self._masked[path, text] = self._redactor.redact_file(path, bare)
        return self._masked[path, text]


def _spread(places: Sequence[Place], most: int) -> list[Place]:
    """At most so many places, in order. Each file has one before any has two."""
    seen: dict[str, int] = {}
    ranks = {}
    for place in sorted(places):
        ranks[place] = seen[place.file] = seen.get(place.file, 0) + 1
    return sorted(sorted(ranks, key=ranks.__getitem__)[:most])
