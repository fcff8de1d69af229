"""`forge lean` as text and JSON."""

from typing import Any

from foreknow.render.drift.anchor import scope_lines
from foreknow.render.shared.text import clipped, counted, degraded_json, degraded_lines, section
from foreknow.usecases.drift.lean import LeanReport

_LONGEST_WARNING = 400


def summary_json(result: LeanReport, limit: int) -> dict[str, Any]:
    """Returns the part of the JSON that `forge substrate` includes too."""
    most, footprint = limit or None, result.footprint
    return {
        "warnings": warning_messages(result)[:most],
        "footprint": {
            "files": footprint.files,
            "linesAdded": footprint.lines_added,
            "linesRemoved": footprint.lines_removed,
            "codeGrowth": footprint.growth,
            "newAbstractions": list(footprint.abstractions[:most]),
            "unrequestedAbstractions": list(footprint.unrequested[:most]),
            "newDependencies": list(footprint.dependencies[:most]),
        },
        "hasDiff": bool(footprint.files),
        "scope": result.work.scope,
    } | ({"note": result.note} if result.note else {})


def as_json(result: LeanReport, limit: int) -> dict[str, Any]:
    footprint = result.footprint
    findings = [{key: value for key, value in warning._asdict().items() if value} for warning in result.warnings]
    totals = {
        "warnings": len(findings),
        "newAbstractions": len(footprint.abstractions),
        "unrequestedAbstractions": len(footprint.unrequested),
        "newDependencies": len(footprint.dependencies),
    }
    return summary_json(result, limit) | {
        "findings": findings[: limit or None],
        "allowance": footprint.allowance,
        "totals": totals,
        "degraded": degraded_json(result.degraded),
    }


def as_text(result: LeanReport, limit: int) -> str:
    footprint, messages = result.footprint, warning_messages(result)
    if not footprint.files:
        return "\n".join([f"minimality: {result.note or 'nothing has changed'}", *degraded_lines(result.degraded)])
    lines = [
        f"minimality: {counted(len(messages), 'warning') if messages else 'fits the task'}",
        f"footprint: {counted(footprint.files, 'file')}, +{footprint.lines_added} -{footprint.lines_removed}; "
        f"the code grows by {counted(footprint.growth, 'line')}, "
        f"with {counted(len(footprint.abstractions), 'new definition')}",
        *section(
            "warnings",
            messages[: limit or None] + [f"... and {len(messages) - limit} more"] * (0 < limit < len(messages)),
        ),
        *scope_lines(result.work),
        *degraded_lines(result.degraded),
    ]
    return "\n".join(lines)


def warning_messages(result: LeanReport) -> list[str]:
    return [clipped(finding.detail, _LONGEST_WARNING) for finding in result.warnings]
