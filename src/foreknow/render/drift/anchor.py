"""`forge anchor` as text and JSON."""

from typing import Any

from foreknow.domain.drift.goal import PATH
from foreknow.domain.sessions.work import SESSION, SessionWork
from foreknow.render.shared.audit import llm_json, llm_lines
from foreknow.render.shared.text import clipped, counted, degraded_json, degraded_lines, section, visible_lines
from foreknow.usecases.drift.anchor import AnchorReport, StoredGoal

USUAL_LIMIT = 30
_GOAL_CHARACTERS = 300  # to repeat in the JSON


def summary_json(result: AnchorReport, limit: int, goal_characters: int = _GOAL_CHARACTERS) -> dict[str, Any]:
    """Returns the part of the JSON that `forge substrate` includes too."""
    most = limit or None
    changed = [change.path for change in result.work.changes]
    return {
        "goal": f"{result.goal[:goal_characters]}..." if limit and len(result.goal) > goal_characters else result.goal,
        "stored": result.is_stored,
        "keywords": result.keywords[:most],
        "changed": changed[:most],
        "onGoal": result.on_goal[:most],
        "offGoal": result.off_goal[:most],
        "drift": result.drift,
        "driftScore": round(result.drift_score, 2),
        "provenance": result.llm.provenance("goalAnchor"),
        "scope": result.work.scope,
        "totals": {
            "changed": len(changed),
            "onGoal": len(result.on_goal),
            "offGoal": len(result.off_goal),
            "setAside": len(result.work.set_aside),
        },
    }


def as_json(result: AnchorReport, limit: int) -> dict[str, Any]:
    shown = [*result.off_goal[: limit or None], *result.on_goal[: limit or None]]
    reasons = {path: result.reasons[path] for path in shown}
    llm = llm_json(result.llm, "goalAnchor")
    return summary_json(result, limit) | {"reasons": reasons, "llm": llm, "degraded": degraded_json(result.degraded)}


def as_text(result: AnchorReport, limit: int) -> str:
    def rows(files: list[str]) -> list[str]:
        shown = [f"{path}: {result.reasons[path]}" for path in files[: limit or None]]
        return shown + [f"... and {len(files) - limit} more"] * (0 < limit < len(files))

    first, _, rest = result.goal.partition("\n")
    lines = [
        f"goal: {clipped(first)}{' ...' * bool(rest)}",
        headline(result),
        *section("off goal", rows(result.off_goal)),
        *section("on goal", rows(result.on_goal)),
        *scope_lines(result.work),
        *llm_lines(result.llm),
        *degraded_lines(result.degraded),
    ]
    return "\n".join(lines)


def headline(result: AnchorReport) -> str:
    changed = counted(len(result.on_goal) + len(result.off_goal), "changed file")
    if result.drift:
        return f"drift: YES, {len(result.off_goal)} of {changed} off goal"
    return f"drift: none in {changed}" if result.on_goal else "drift: none, nothing has changed"


def scope_lines(work: SessionWork) -> list[str]:
    """Returns a line about the changed files that were left out because they are not this session's, if any."""
    if work.scope != SESSION or not work.set_aside:
        return []
    return [f"left out: {counted(len(work.set_aside), 'file')} changed before this session, or by another"]


def goal_json(goal: StoredGoal) -> dict[str, Any]:
    return {"goal": goal.text or None, "path": PATH, "degraded": degraded_json(goal.degraded)}


def goal_text(goal: StoredGoal) -> str:
    shown = visible_lines(goal.text) or 'no goal is stored; `forge anchor set "GOAL"` stores one'
    return "\n".join([shown, *degraded_lines(goal.degraded)])


def goal_saved_text(goal: StoredGoal) -> str:
    return "\n".join([f"the goal is stored in {PATH}", *degraded_lines(goal.degraded)])
