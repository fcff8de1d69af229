"""Turns the commit check's report into annotations, which the GitHub and SARIF formats share."""

from collections.abc import Iterator

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.findings.finding import Place
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.render.commit.check import (
    STATES,
    claim_phrase,
    evidence_lines,
    strength,
    unlisted_lines,
    without_findings,
)
from foreknow.render.shared.text import visible
from foreknow.usecases.commit.check import CheckReport, gave_up

MISSING_FILE = "missing-file"


class Annotation(NamedTuple):
    """A message at one line: about a place of a finding, or about a file that may be missing."""

    rule: str
    level: str  # "error" or "warning"
    place: Place
    message: list[str]
    cause: Place
    suggestion: Suggestion | None  # of the place's file, if that is in `missing`


def annotations_of(report: CheckReport) -> list[Annotation]:
    return [*_of_findings(report), *(_of_file(report, suggestion) for suggestion in without_findings(report))]


def notices(report: CheckReport) -> list[tuple[bool, str]]:
    """Whether the result is partial, and a message, for each thing that was cut short. A CI log shows them all."""
    gaps = [(gave_up([entry]), f"{entry.code}: {visible(entry.detail)}") for entry in report.degraded]
    return [*((False, f"{len(report.missing)} findings are shown, {line}") for line in unlisted_lines(report)), *gaps]


def _of_findings(report: CheckReport) -> Iterator[Annotation]:
    by_path = {suggestion.path: suggestion for suggestion in report.missing}
    for finding in report.findings:
        level, more = "error" if finding.level == "block" else "warning", finding.total_places - len(finding.places)
        for place in finding.places:
            is_folder = place.file.endswith("/")  # an annotation needs a file, so it goes to the cause
            lines = [f"{finding.detail}{f' in {place.file}' * is_folder}.", f"Fix: {finding.fix}"]
            message = list(map(visible, lines + [f"{more} more places are not shown."] * bool(more)))
            at = finding.because_of if is_folder else place
            its_level = "error" if place.file in report.blocking else level
            yield Annotation(finding.rule, its_level, at, message, finding.because_of, by_path.get(place.file))


def _of_file(report: CheckReport, suggestion: Suggestion) -> Annotation:
    state = report.states.get(suggestion.path)
    summary = strength(report, suggestion) + (f", {STATES[state]}" if state else "")
    return Annotation(
        rule=MISSING_FILE,
        level="error" if suggestion.path in report.blocking else "warning",
        place=Place(suggestion.path, next((evidence.line for evidence in suggestion.evidence if evidence.line), 0)),
        message=[f"{visible(suggestion.path)} {claim_phrase(report)} ({summary}).", *evidence_lines(suggestion)],
        cause=Place(suggestion.because_of),
        suggestion=suggestion,
    )
