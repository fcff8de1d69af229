"""The commit check's report as the located messages that CI services show."""

from typing import NamedTuple

from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.render.commit.check import STATES, claim, reasons, unlisted
from foreknow.render.shared.text import visible
from foreknow.usecases.commit.check import Report, gave_up


class Finding(NamedTuple):
    suggestion: Suggestion
    level: str  # "error" or "warning"
    line: int  # of the first evidence that has one, else 1
    message: list[str]


def findings(report: Report) -> list[Finding]:
    return [_finding(report, suggestion) for suggestion in report.missing]


def notices(report: Report) -> list[tuple[bool, str]]:
    """Each thing that was cut short, and whether it makes the answer partial. A CI log is no place for silence."""
    gaps = [(gave_up([entry]), f"{entry.code}: {visible(entry.detail)}") for entry in report.degraded]
    return [*((False, f"{len(report.missing)} findings are shown, {line}") for line in unlisted(report)), *gaps]


def _finding(report: Report, one: Suggestion) -> Finding:
    state = report.states.get(one.path)
    about = f"{one.confidence:.0%}" + (f", {STATES[state]}" if state else "")
    return Finding(
        suggestion=one,
        level="error" if one.path in report.blocking else "warning",
        line=next((evidence.line for evidence in one.evidence if evidence.line), 1),
        message=[f"{visible(one.path)} {claim(report)} ({about}).", *reasons(one)],
    )
