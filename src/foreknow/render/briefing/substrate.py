"""`forge substrate` as text and JSON."""

from collections import Counter
from typing import Any

from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.graph.traverse.reach import RELATIONS, ReachedFile
from foreknow.render.briefing import context
from foreknow.render.drift import anchor, lean
from foreknow.render.impact.impact import reached_json, target_label
from foreknow.render.impact.selection import selection_json, selection_lines
from foreknow.render.memory import task_memory
from foreknow.render.shared.audit import llm_json, llm_lines
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, section, visible
from foreknow.render.task import preflight, route
from foreknow.usecases.briefing.substrate import Substrate
from foreknow.usecases.task.likely_files import LikelyFile

USUAL_LIMIT = 15
_SIZE_LIMIT = 7_999  # bytes
_EMPTY_AUDIT_SIZE = 200  # bytes of `llm` without votes
_MOST_EVIDENCE = 2
_TOP_FILES = 3  # likely files that get more than one piece of evidence
_TASK_CHARACTERS = 300  # to repeat in the JSON; the caller has the rest
_GOAL_CHARACTERS = 120


def as_json(result: Substrate, limit: int | None) -> dict[str, Any]:
    """Returns the JSON answer. With no `limit`, its lists are shortened until it fits in `_SIZE_LIMIT` bytes."""
    import json

    if limit is not None:
        return _limited_json(result, limit, limit, -(-limit // 2))
    # The lists about the work so far (`few`) matter least before an edit, so they are shorter and are cut first.
    for most, few in ((USUAL_LIMIT, 8), (USUAL_LIMIT, 3), (12, 3), (9, 3), (6, 3), (3, 2), (1, 1)):
        answer = _limited_json(result, most, USUAL_LIMIT if most > 1 else 5, few)
        # The error message of a failed model call does not count, so that it shortens no list.
        if len(json.dumps(answer if result.llm.rulings else answer | {"llm": " " * _EMPTY_AUDIT_SIZE})) < _SIZE_LIMIT:
            break
    return answer


def _limited_json(result: Substrate, limit: int, likely: int, few: int) -> dict[str, Any]:
    """Returns the JSON with lists cut to `limit`, likely files to `likely`, and minor lists to `few`. 0 means all."""
    checked = result.preflight
    return {
        "okToProceed": not checked.verdict.should_ask,
        "task": f"{checked.task[:_TASK_CHARACTERS]}..."
        if limit and len(checked.task) > _TASK_CHARACTERS
        else checked.task,
        "clarify": "\n".join(f"- {gap.question}" for gap in checked.verdict.gaps),
        "assumption": preflight.assumption_json(checked),
        "entities": preflight.entities_json(preflight.shown_names(checked)[: limit or None]),
        "unresolved": preflight.unresolved_json(checked),
        "likelyFiles": [
            _likely_json(file, limit, rank) for rank, file in enumerate(checked.likely_files[: likely or None])
        ],
        "route": route.route_json(result.routing),
        "impact": _impact_json(result, limit or None),
        "context": context.summary_json(result.context, limit) | {"questions": result.context.questions[: few or None]},
        **task_memory.task_json(result.memory),
        "goalAnchor": anchor.summary_json(result.anchor, few, _GOAL_CHARACTERS),
        "minimality": lean.summary_json(result.lean, few),
        "verification": {"checklist": result.checklist},
        "llm": llm_json(result.llm, "assumption", "route", "impact", "goalAnchor"),
        "degraded": degraded_json(result.degraded),
    }


def _likely_json(file: LikelyFile, limit: int, rank: int) -> dict[str, Any]:
    evidence = file.evidence[: (_MOST_EVIDENCE if rank < _TOP_FILES else 1) if limit else None]
    entry = {
        "path": file.path,
        "confidence": round(file.confidence, 2),
        "evidence": [item._asdict() for item in evidence],
    }
    return entry | (
        {"symbols": [{"name": symbol.qualname, "line": symbol.line} for symbol in file.symbols]} if file.symbols else {}
    )


def _impact_json(result: Substrate, most: int | None) -> dict[str, Any]:
    impact = result.impact
    shown = impact.files[:most]
    return {
        "targets": [target_label(target) for target in impact.targets[:most]],
        "targetsGuessed": result.preflight.targets_are_guessed,
        "impactedFiles": [reached.path for reached in shown],
        "impacted": [_reached_json(reached) for reached in shown],
        "fileRelations": {reached.path: reached.relation for reached in shown},
        "relations": list(RELATIONS),
        "relationCounts": _relation_counts(impact.files),
        "companions": [_companion_json(companion) for companion in result.companions[:most]],
        "predictedTests": impact.tests[:most],
        "testSelection": selection_json(impact, most and _MOST_EVIDENCE),
        "atlasFresh": True,  # there is no answer unless the graph is up to date
        "totals": {
            "targets": len(impact.targets),
            "impactedFiles": len(impact.files),
            "predictedTests": len(impact.tests),
        },
    }


def _reached_json(reached: ReachedFile) -> dict[str, Any]:
    """Returns a file as `forge impact` does, but without the definitions in its chain, to keep the answer short."""
    return {key: value for key, value in reached_json(reached).items() if key not in ("via", "edgeKinds")}


def _companion_json(companion: Suggestion) -> dict[str, Any]:
    evidence = [
        {"kind": item.kind, "detail": item.detail} | ({"line": item.line} if item.line else {})
        for item in companion.evidence[:_MOST_EVIDENCE]
    ]
    return {"path": companion.path, "confidence": round(companion.confidence, 2), "evidence": evidence}


def as_text(result: Substrate, limit: int) -> str:
    impact = result.impact
    few = -(-limit // 4)  # so that the whole fits a screen
    heading = "targets (guessed)" if result.preflight.targets_are_guessed else "targets"
    counts = ", ".join(f"{count} {relation}" for relation, count in _relation_counts(impact.files).items() if count)
    targets = _first_rows([target_label(target) for target in impact.targets], few)
    companions = [
        f"{companion.path} ({companion.confidence:.0%}, with {companion.because_of})" for companion in result.companions
    ]
    is_target_unsure = result.preflight.targets_are_guessed or not targets
    off_goal_heading = (
        "changed, and off the stored goal" if result.anchor.is_stored else "already changed, and not about this task"
    )
    lines = [
        *preflight.verdict_lines(result.preflight),
        route.headline(result.routing),
        *section(
            "likely files",
            [_likely_line(file) for file in result.preflight.likely_files[: few or None] if is_target_unsure],
        ),
        *([visible(f"{heading}: {', '.join(targets)}")] if targets else []),
        f"impact: {counted(len(impact.files), 'file')} predicted" + (f" ({counts})" if counts else ""),
        *(f"  - {visible(row)}" for row in _first_rows([_reached_line(reached) for reached in impact.files], 2 * few)),
        *section("usually changed too", _first_rows(companions, few)),
        *section("tests to run first", _first_rows(impact.tests, few)),
        *selection_lines(impact),
        *([] if result.preflight.verdict.should_ask else context.completeness_lines(result.context, few)),
        *task_memory.lines(result.memory.items),
        *section(off_goal_heading, _first_rows(result.anchor.off_goal, few)),
        *section("minimality", _first_rows(lean.warning_messages(result.lean), few)),
        *([f"minimality: {result.lean.note}"] if result.lean.note else []),
        *section("verify", result.checklist),
        *llm_lines(result.llm),
        *degraded_lines(result.degraded),
    ]
    return "\n".join(lines)


def _likely_line(file: LikelyFile) -> str:
    return f"{file.path} ({file.confidence:.0%}" + (f": {file.evidence[0].detail})" if file.evidence else ")")


def _relation_counts(files: list[ReachedFile]) -> dict[str, int]:
    return dict.fromkeys(RELATIONS, 0) | Counter(reached.relation for reached in files)


def _reached_line(reached: ReachedFile) -> str:
    return f"{reached.path} ({reached.relation}{', guessed' * reached.guessed})"


def _first_rows(rows: list[str], limit: int) -> list[str]:
    return [*rows[:limit], f"... and {len(rows) - limit} more"] if 0 < limit < len(rows) else rows
