"""`forge verify --plan` as text and JSON, and what any run leaves out."""

from collections.abc import Sequence
from typing import Any

from foreknow.domain.verify.left_out import LeftOut
from foreknow.render.impact.selection import reasons_json, widened_lines
from foreknow.render.shared.text import clipped, degraded_json, degraded_lines
from foreknow.render.verify.outcomes import more_line
from foreknow.usecases.verify.verify_plan import PlanStep, VerifyPlan, VerifySelection


def as_json(plan: VerifyPlan, limit: int) -> dict[str, Any]:
    return {
        "ok": bool(plan.steps),
        "plan": list(map(_step_json, plan.steps)),
        **left_out_json(plan.selection, limit or None),
        "totals": left_out_totals(plan.selection),
        "degraded": degraded_json(plan.selection.work.degraded),
    }


def as_text(plan: VerifyPlan, limit: int) -> str:
    lines = ["would run:" if plan.steps else "nothing would run"]
    for step in plan.steps:
        lines += [
            f"  {clipped(step.command or step.suite.label)}",
            f"      in {clipped(step.folder or '.')}: {clipped(step.why, 400)}",
        ]
        lines += [f"      cannot pass: {clipped(step.problem, 400)}"] * bool(step.problem)
    lines += left_out_lines(plan.selection, limit or None)
    return "\n".join([*lines, *degraded_lines(plan.selection.work.degraded)])


def left_out_json(selection: VerifySelection, most: int | None) -> dict[str, Any]:
    listed = _blocking_first(selection.left_out)[:most]
    return {
        "leftOut": [{"what": entry.what, "why": entry.why, "rulesOutPass": entry.rules_out_pass} for entry in listed],
        "unreached": selection.unreached[:most],
        "widened": reasons_json(selection.widened[:most]),
    }


def left_out_totals(selection: VerifySelection) -> dict[str, int]:
    return {"leftOut": len(selection.left_out), "unreached": len(selection.unreached)}


def left_out_lines(selection: VerifySelection, most: int | None) -> list[str]:
    """Returns the lines about what does not run, then why more does. Entries with one reason share a line."""
    by_reason: dict[str, list[str]] = {}
    for entry in _blocking_first(selection.left_out):
        by_reason.setdefault(entry.why, []).append(entry.what)
    rows = [f"  {_join_names(names, most and 3)}: {clipped(why, 400)}" for why, names in by_reason.items()]
    lines = ["not run:", *rows[:most], *more_line(rows, most)] if rows else []
    if files := selection.unreached:
        lines += [
            "changed, and reached by no known test:",
            *(f"  {clipped(path)}" for path in files[:most]),
            *more_line(files, most),
        ]
    return lines + widened_lines(selection.widened[:most])


def _step_json(step: PlanStep) -> dict[str, Any]:
    fields = {"runner": step.suite.runner, "folder": step.folder or ".", "command": step.command[:200], "why": step.why}
    return {**fields, "build": step.suite.is_build, **({"problem": step.problem} if step.problem else {})}


def _blocking_first(left_out: Sequence[LeftOut]) -> list[LeftOut]:
    return sorted(left_out, key=lambda entry: not entry.rules_out_pass)


def _join_names(names: Sequence[str], most: int | None) -> str:
    return ", ".join(map(clipped, names[:most])) + (f" and {len(names) - most} more" if most and names[most:] else "")
