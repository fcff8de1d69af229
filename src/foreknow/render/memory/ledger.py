"""Text and JSON for the commands on a whole ledger: `forge ledger stats`, `verify`, `merge`, `at` and `diff`."""

from collections import Counter
from collections.abc import Sequence

from foreknow.domain.memory import claims, lines
from foreknow.domain.memory.claims import Claim
from foreknow.render.memory.claims import Json, more_rows, report
from foreknow.render.shared.text import clipped, counted, degraded_json
from foreknow.usecases.memory.ledger_admin import (
    ConfidenceChange,
    LedgerAudit,
    LedgerDiff,
    LedgerIssue,
    LedgerStats,
    MergeResult,
    PastClaims,
)

_MOST_ISSUES = 50


def stats_json(stats: LedgerStats) -> Json:
    live = [status for status in stats.statuses if not status.claim.is_retracted]
    bands = Counter(claims.confidence_band(status.confidence) for status in live)
    return {
        "total": len(stats.statuses),
        "tombstoned": len(stats.statuses) - len(live),
        "stale": sum(bool(status.why_stale) for status in live),
        "byKind": dict(sorted(Counter(status.claim.kind for status in stats.statuses).items())),
        "val": {band: bands[band] for band in ("dormant", "uncertain", "trusted")},
        "degraded": degraded_json(stats.degraded),
    }


def stats_text(stats: LedgerStats) -> str:
    summary = stats_json(stats)
    if not summary["total"]:
        return report(['no claims yet: `forge ledger add "TEXT" --file FILE`'], stats.degraded)
    kinds, bands = (", ".join(f"{count} {name}" for name, count in summary[key].items()) for key in ("byKind", "val"))
    rows = [f"{counted(summary['total'], 'claim')}: {kinds}", f"confidence: {bands}"]
    return report([*rows, f"{summary['stale']} stale, {summary['tombstoned']} retracted"], stats.degraded)


def audit_json(audit: LedgerAudit) -> Json:
    counts = {"claims": audit.claims, "outcomes": audit.outcomes, "root": audit.root, "shards": audit.segments}
    return {"ok": audit.is_sound, **counts, **_issues_json(audit.issues), "degraded": degraded_json(audit.degraded)}


def audit_text(audit: LedgerAudit) -> str:
    counts = f"{counted(audit.claims, 'claim')} and {counted(audit.outcomes, 'outcome')}"
    head = f"sound: {counts}" if audit.is_sound else f"DAMAGED: {counts} can be read"
    can_fix = any(issue.line and not issue.moved_to for issue in audit.issues)
    advice = ["restore the file with git, or set the lines aside with `forge ledger verify --fix`"] * can_fix
    return report([f"{head} (root {audit.root})", *_issue_rows(audit.issues), *advice], audit.degraded)


def merged_json(merged: MergeResult) -> Json:
    counts = {"claims": merged.claims, "records": merged.records, "quarantined": len(merged.refused)}
    return {"ok": True, **counts, **_issues_json(merged.refused), "degraded": degraded_json(merged.degraded)}


def merged_text(merged: MergeResult) -> str:
    head = f"merged {counted(merged.records, 'new record')}, with {counted(merged.claims, 'new claim')}"
    left = [f"{counted(len(merged.refused), 'line')} left where they are:"] * bool(merged.refused)
    return report([head, *left, *_issue_rows(merged.refused)], merged.degraded)


def past_json(past: PastClaims, limit: int) -> Json:
    rows = [
        _row_json(claim) | {"val": round(claim.confidence(past.moment), 3)} for claim in past.claims[: limit or None]
    ]
    day = lines.format_time(past.moment)[:10]
    return {"day": day, "claims": len(past.claims), "rows": rows, "degraded": degraded_json(past.degraded)}


def past_text(past: PastClaims, limit: int) -> str:
    shown = past.claims[: limit or None]
    rows = [f"  {claim.id}  {claim.confidence(past.moment):.2f}  {clipped(claim.text)}" for claim in shown]
    head = f"{counted(len(past.claims), 'claim')} at {lines.format_time(past.moment)}"
    return report([head, *rows, *more_rows(len(shown), len(past.claims))], past.degraded)


def difference_json(difference: LedgerDiff, limit: int) -> Json:
    return {
        "since": lines.format_time(difference.since)[:10],
        "until": lines.format_time(difference.until)[:10],
        **{name: list(map(_move_json, moves[: limit or None])) for name, moves in difference.moves.items()},
        "totals": {name: len(moves) for name, moves in difference.moves.items()},
        "degraded": degraded_json(difference.degraded),
    }


def difference_text(difference: LedgerDiff, limit: int) -> str:
    rows = []
    for name, moves in difference.moves.items():
        shown = moves[: limit or None]
        rows += [f"{name}:"] * bool(moves) + list(map(_move_row, shown)) + more_rows(len(shown), len(moves))
    head = f"from {lines.format_time(difference.since)} to {lines.format_time(difference.until)}"
    return report([head, *(rows or ["nothing changed"])], difference.degraded)


def _row_json(claim: Claim) -> Json:
    return {"id": claim.id, "kind": claim.kind, "text": clipped(claim.text)}


def _move_json(move: ConfidenceChange) -> Json:
    return _row_json(move.claim) | {"from": move.before and round(move.before, 3), "to": round(move.after, 3)}


def _move_row(move: ConfidenceChange) -> str:
    before = "" if move.before is None else f"{move.before:.2f} -> "
    return f"  {move.claim.id}  {before}{move.after:.2f}  {clipped(move.claim.text)}"


def _issues_json(issues: Sequence[LedgerIssue]) -> Json:
    shown = [
        {"file": issue.file, "line": issue.line, "problem": issue.problem}
        | ({"movedTo": issue.moved_to} if issue.moved_to else {})
        for issue in issues[:_MOST_ISSUES]
    ]
    return {"issues": shown, "totals": {"issues": len(issues)}}


def _issue_rows(issues: Sequence[LedgerIssue]) -> list[str]:
    rows = [
        f"  {issue.file}{f':{issue.line}' * bool(issue.line)}: {issue.problem}"
        + f"; moved to {issue.moved_to}" * bool(issue.moved_to)
        for issue in issues[:_MOST_ISSUES]
    ]
    return rows + [f"  ... and {len(issues) - len(rows)} more"] * (len(issues) > len(rows))
