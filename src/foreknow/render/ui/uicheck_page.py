"""The reports of `forge uicheck visual` and `interact`."""

from typing import Any

from foreknow.render.shared.text import counted, degraded_json, degraded_lines, visible
from foreknow.render.ui.uicheck import findings_json, gate_json, violation_lines
from foreknow.usecases.ui.page import PageCheck


def as_json(result: PageCheck, limit: int) -> dict[str, Any]:
    degraded = degraded_json(result.degraded)
    if result.skipped:
        return {"pass": None, "skipped": True, "reason": result.skipped, "target": result.target, "degraded": degraded}
    return {
        "pass": result.passed,
        "skipped": False,
        "target": result.target,
        **(gate_json(result.verdict, result.has_fingerprint, result.taste) if result.verdict else {}),
        **findings_json(result.violations, result.checks, limit),
        "screenshot": next(iter(result.screenshots), None),
        "screenshots": list(result.screenshots),
        **({"claimId": result.claim} if result.claim else {}),
        "degraded": degraded,
    }


def as_text(result: PageCheck, limit: int, enforces: bool) -> str:
    if result.skipped:
        return f"{result.action}: SKIPPED, nothing was checked: {visible(result.skipped)}"
    summary = f"{counted(len(result.violations), 'violation')} in {visible(result.target)}"
    is_advice = result.action == "interact" and not (result.passed or enforces)
    return "\n".join(
        [
            *violation_lines(result.violations, limit),
            f"{result.action}: {'PASS' if result.passed else 'FAIL'}, {summary}"
            + (" (--enforce makes this exit 1)" if is_advice else ""),
            *(f"screenshot: {visible(path)}" for path in result.screenshots),
            *([f"recorded as {result.claim}"] if result.claim else []),
            *degraded_lines(result.degraded),
        ]
    )
