"""Findings as JSON and as lines of text, for every report that has them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from foreknow.domain.findings.finding import Place
from foreknow.render.shared.text import visible

if TYPE_CHECKING:
    from foreknow.usecases.commit.reported_findings import ReportedFinding


def finding_json(finding: "ReportedFinding") -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "level": finding.level,
        "detail": finding.detail,
        "because_of": {"file": finding.because_of.file, "line": finding.because_of.line or None},
        "places": [{"file": file, "line": line or None, "text": text} for file, line, text in finding.places],
        "total_places": finding.total_places,
        "fix": finding.fix,
    }


def finding_lines(finding: "ReportedFinding", notes: Mapping[str, str] | None = None) -> list[str]:
    """The fact, each place with its line, and the fix. `notes` has a remark for some files, such as their state."""
    lines = [f"{finding.rule}{' (blocks)' * (finding.level == 'block')}: {finding.detail}"]
    for place in finding.places:
        note = f"  ({notes[place.file]})" if notes and place.file in notes else ""
        lines.append(f"  {location(place)}{note}  {place.text.expandtabs(1)}".rstrip())
    if more := finding.total_places - len(finding.places):
        lines.append(f"  and {more} more")
    return list(map(visible, [*lines, f"  Fix: {finding.fix}"]))


def location(place: Place) -> str:
    return f"{place.file}:{place.line}" if place.line else place.file
