"""`forge substrate` as text and JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.change_set.entries import ChangeEntry
from foreknow.domain.task.evidence import FileEvidence, LikelyFile
from foreknow.graph.traverse.reach import RELATIONS, ReachedFile
from foreknow.render.briefing import context
from foreknow.render.drift import anchor, lean
from foreknow.render.impact.impact import reached_json, target_label
from foreknow.render.impact.selection import selection_json, selection_lines
from foreknow.render.memory import task_memory
from foreknow.render.shared.audit import llm_json, llm_lines
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, section, shell_word, visible
from foreknow.render.task import preflight, route
from foreknow.usecases.briefing.substrate import Substrate
from foreknow.usecases.impact.affected_files import Impact

USUAL_LIMIT = 15
_SIZE_LIMIT = 7_999  # bytes
_EMPTY_AUDIT_SIZE = 200  # bytes of `llm` without votes
_MOST_EVIDENCE = 2
_TOP_FILES = 3  # of each list, that get more than one piece of evidence
_TASK_CHARACTERS = 300  # to repeat in the JSON; the caller has the rest
_GOAL_CHARACTERS = 120


class _Lengths(NamedTuple):
    """How many entries the lists of an answer keep. 0 means all."""

    change_set: int
    likely: int
    others: int
    minor: int  # the lists about the work so far, which matter least before an edit


_SHORTER_AND_SHORTER = (
    _Lengths(30, USUAL_LIMIT, USUAL_LIMIT, 8),
    *(_Lengths(30, USUAL_LIMIT, others, 3) for others in (USUAL_LIMIT, 12, 9, 6)),
    _Lengths(30, USUAL_LIMIT, 3, 2),
    *(_Lengths(change_set, 5, 1, 1) for change_set in (30, 20, 12, 6, 3)),
)


def as_json(result: Substrate, limit: int | None) -> dict[str, Any]:
    """Returns the JSON answer. With no `limit`, its lists are shortened until it fits in `_SIZE_LIMIT` bytes."""
    import json

    if limit is not None:
        return _limited_json(result, _Lengths(limit, limit, limit, -(-limit // 2)))
    for lengths in _SHORTER_AND_SHORTER:
        answer = _limited_json(result, lengths)
        # The error message of a failed model call does not count, so that it shortens no list.
        if len(json.dumps(answer if result.llm.rulings else answer | {"llm": " " * _EMPTY_AUDIT_SIZE})) < _SIZE_LIMIT:
            break
    return answer


def _limited_json(result: Substrate, lengths: _Lengths) -> dict[str, Any]:
    _, likely, limit, few = lengths
    checked = result.preflight
    return {
        "okToProceed": not checked.verdict.should_ask,
        "task": f"{checked.task[:_TASK_CHARACTERS]}..."
        if limit and len(checked.task) > _TASK_CHARACTERS
        else checked.task,
        "clarify": "\n".join(f"- {gap.question}" for gap in checked.verdict.gaps),
        "changeSet": [
            _entry_json(entry, _most_facts(rank, limit))
            for rank, entry in enumerate(result.change_set[: lengths.change_set or None])
        ],
        "totals": {"changeSet": len(result.change_set)},
        "assumption": preflight.assumption_json(checked),
        "entities": preflight.entities_json(preflight.shown_names(checked)[: limit or None]),
        "unresolved": preflight.unresolved_json(checked),
        "likelyFiles": [
            _likely_json(file, result.likely_evidence[file.path][: _most_facts(rank, limit)])
            for rank, file in enumerate(checked.likely_files[: likely or None])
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


def _most_facts(rank: int, limit: int) -> int | None:
    return (_MOST_EVIDENCE if rank < _TOP_FILES else 1) if limit else None


def _entry_json(entry: ChangeEntry, most_facts: int | None) -> dict[str, Any]:
    evidence = [fact._asdict() | {"line": fact.line or None} for fact in entry.evidence[:most_facts]]
    return {"path": entry.path, "confidence": round(entry.confidence, 2), "evidence": evidence}


def _candidate_json(path: str, confidence: float, evidence: Sequence[FileEvidence]) -> dict[str, Any]:
    facts = [{"kind": kind, "detail": detail} | ({"line": line} if line else {}) for kind, detail, line in evidence]
    return {"path": path, "confidence": round(confidence, 2), "evidence": facts}


def _likely_json(file: LikelyFile, evidence: Sequence[FileEvidence]) -> dict[str, Any]:
    entry = _candidate_json(file.path, file.confidence, evidence)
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
        "companions": [
            _candidate_json(entry.path, entry.confidence, entry.evidence[:1]) for entry in result.companions[:most]
        ],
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


def as_text(result: Substrate, limit: int) -> str:
    impact = result.impact
    few = -(-limit // 4)  # so that the whole fits a screen
    heading = "targets (guessed)" if result.preflight.targets_are_guessed else "targets"
    targets = _first_rows([target_label(target) for target in impact.targets], few)
    verdict = preflight.verdict_lines(result.preflight)
    change_set = section("change set", _first_rows(list(map(_entry_line, result.change_set)), limit))
    likely = [] if change_set else result.preflight.likely_files[: few or None]
    off_goal_heading = (
        "changed, and off the stored goal" if result.anchor.is_stored else "already changed, and not about this task"
    )
    lines = [
        *([*verdict, *change_set] if result.preflight.verdict.should_ask else [*change_set, *verdict]),
        route.headline(result.routing),
        *section("likely files", [_likely_line(file, result.likely_evidence[file.path]) for file in likely]),
        *([visible(f"{heading}: {', '.join(targets)}")] if targets else []),
        _impact_line(impact),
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


def _entry_line(entry: ChangeEntry) -> str:
    line = next((fact.line for fact in entry.evidence[:1] if fact.line), 0)
    reasons = "; ".join(fact.detail for fact in entry.evidence[:_MOST_EVIDENCE])
    return f"{entry.path}{f':{line}' * bool(line)} ({entry.confidence:.0%}): {reasons}"


def _likely_line(file: LikelyFile, evidence: Sequence[FileEvidence]) -> str:
    return f"{file.path} ({file.confidence:.0%}" + (f": {evidence[0].detail})" if evidence else ")")


def _impact_line(impact: Impact) -> str:
    line = f"impact: {counted(len(impact.files), 'file')} predicted"
    if not impact.files:
        return line
    counts = ", ".join(f"{count} {relation}" for relation, count in _relation_counts(impact.files).items() if count)
    labels = [target_label(target) for target in impact.targets]
    targets = labels if len(labels) <= _TOP_FILES else dict.fromkeys(target.path for target in impact.targets)
    words = (shell_word(f"./{target}" if target.startswith("-") else target) for target in targets)
    return f"{line} ({counts}); to list them: forge impact --all-relations {' '.join(words)}"


def _relation_counts(files: list[ReachedFile]) -> dict[str, int]:
    return dict.fromkeys(RELATIONS, 0) | Counter(reached.relation for reached in files)


def _first_rows(rows: list[str], limit: int) -> list[str]:
    return [*rows[:limit], f"... and {len(rows) - limit} more"] if 0 < limit < len(rows) else rows
