"""Turns the commit check's report into annotations, which the GitHub and SARIF formats share."""

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.render.commit.check import STATES, claim_phrase, evidence_lines, unlisted_lines
from foreknow.render.shared.text import visible
from foreknow.usecases.commit.check import CheckReport, gave_up


class Annotation(NamedTuple):
    """A message about one missing file, at a line of that file."""

    suggestion: Suggestion
    level: str  # "error" or "warning"
    line: int  # of the first evidence that has one, else 1
    message: list[str]


def annotations_of(report: CheckReport) -> list[Annotation]:
    return [_annotation(report, suggestion) for suggestion in report.missing]


def notices(report: CheckReport) -> list[tuple[bool, str]]:
    """Whether the result is partial, and a message, for each thing that was cut short. A CI log shows them all."""
    gaps = [(gave_up([entry]), f"{entry.code}: {visible(entry.detail)}") for entry in report.degraded]
    return [*((False, f"{len(report.missing)} findings are shown, {line}") for line in unlisted_lines(report)), *gaps]


def _annotation(report: CheckReport, suggestion: Suggestion) -> Annotation:
    state = report.states.get(suggestion.path)
    summary = f"{suggestion.confidence:.0%}" + (f", {STATES[state]}" if state else "")
    return Annotation(
        suggestion=suggestion,
        level="error" if suggestion.path in report.blocking else "warning",
        line=next((evidence.line for evidence in suggestion.evidence if evidence.line), 1),
        message=[f"{visible(suggestion.path)} {claim_phrase(report)} ({summary}).", *evidence_lines(suggestion)],
    )
