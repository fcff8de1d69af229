"""`forge verify` as text and JSON."""

from typing import Any

from foreknow.domain.verify.execution import Outcome
from foreknow.domain.verify.runs import FAIL, PASS
from foreknow.render.shared.text import clipped, counted, degraded_json, degraded_lines
from foreknow.render.verify import diagnose, outcomes, verify_plan
from foreknow.usecases.verify import deep_checks
from foreknow.usecases.verify.deep_checks import Finding
from foreknow.usecases.verify.verify import VerifyResult

USUAL_LIMIT = 10


def as_json(verdict: VerifyResult, limit: int = USUAL_LIMIT) -> dict[str, Any]:
    most, work, state = limit or None, verdict.work, verdict.state
    changed = [change.path for change in work.changes]
    unknown = list(dict.fromkeys(one.name for one in work.unknown))
    found = verdict.diagnosis
    return {
        "ok": verdict.overall == PASS,
        "status": verdict.overall,
        "partial": verdict.options.affected,
        "tests": _tests_json(verdict, most),
        **({"baseline": _baseline_json(verdict, most)} if verdict.options.baseline else {}),
        **(_deep_json(verdict, most) if verdict.options.deep else {}),
        **verify_plan.left_out_json(verdict.selection, most),
        "unknown": unknown[:most],
        "unknownAt": [one._asdict() for one in work.unknown[:most]],
        "changedFiles": changed[:most],
        "added": sum(len(hunk.added) for change in work.changes for hunk in change.hunks),
        "diagnosis": diagnose.summary_json(found._replace(others=())) if found else None,
        "provenance": {
            "base": work.base or None,
            "changedFiles": changed[:most],
            "untracked": state.untracked[:most],
            "tests": {"status": verdict.status, "partial": verdict.options.affected},
            "codeState": {"head": state.head or None, "dirtyHash": state.digest, "gitAvailable": state.git},
            "symbolsChecked": work.names_checked,
            "unknownSymbols": unknown[:most],
        },
        "totals": {
            "failures": len(verdict.failures),
            "affected": len(verdict.affected),
            "suites": len(verdict.suites),
            "changedFiles": len(changed),
            "unknown": len(unknown),
            "findings": len(_findings(verdict)),
            **verify_plan.left_out_totals(verdict.selection),
        },
        "degraded": degraded_json(verdict.degraded),
    }


def _tests_json(verdict: VerifyResult, most: int | None) -> dict[str, Any]:
    ran = [one for one in verdict.outcomes if one.ran]
    left = [suite for suite in verdict.suites if not any(one.suite is suite for one in ran)]
    return {
        "ran": bool(ran),
        "passed": verdict.status == PASS,
        "status": verdict.status,
        "reason": verdict.reason,
        "partial": verdict.options.affected,
        "runner": outcomes.runners(verdict.outcomes) or None,
        "detected": [suite.label for suite in verdict.suites[:most]],
        "executed": [one.suite.label for one in ran[:most]],
        "notExecuted": [suite.label for suite in left[:most]],
        "affected": verdict.affected[:most],
        "counts": outcomes.counts(verdict.outcomes),
        "failures": [outcomes.failure_json(failure) for failure in verdict.failures[:most]],
        "suites": [outcomes.suite_json(one) for one in _worst_first(verdict)[:most]],
        "durationMs": outcomes.duration_ms(verdict.outcomes),
        "output": outcomes.output(verdict.outcomes, is_cut=most is not None),
    }


def _baseline_json(verdict: VerifyResult, most: int | None) -> dict[str, Any]:
    ages = {"new": True, "preexisting": False, "undetermined": None}
    named = {key: [one.name for one in verdict.failures if one.is_new is age][:most] for key, age in ages.items()}
    return {"commit": verdict.work.base or None, **named}


def _deep_json(verdict: VerifyResult, most: int | None) -> dict[str, Any]:
    fired = [lens.name for lens in verdict.lenses if lens.findings]
    return {
        "block": verdict.is_blocked,
        "p": deep_checks.pooled(verdict.lenses),
        "fires": bool(fired),
        "families": fired,
        "residual": round(sum(not lens.ran for lens in verdict.lenses) / len(verdict.lenses), 2),
        "lenses": [
            {"lens": lens.name, "ran": lens.ran, "findings": len(lens.findings), "weight": lens.weight}
            for lens in verdict.lenses
        ],
        "findings": [{"lens": name, **finding._asdict()} for name, finding in _findings(verdict)[:most]],
    }


def as_text(verdict: VerifyResult, limit: int = USUAL_LIMIT) -> str:
    most, unknown = limit or None, verdict.work.unknown
    suites = _worst_first(verdict)
    lines = [_headline(verdict), *map(outcomes.suite_line, suites[:most]), *outcomes.more(suites, most)]
    lines += outcomes.failure_lines(verdict.failures, most) + outcomes.output_lines(verdict.outcomes)
    lines += verify_plan.left_out_lines(verdict.selection, most)
    if verdict.options.deep:
        found = [(name, one) for name, one in _findings(verdict) if name != "tests"]
        rows = [
            f"  {name:<10} {outcomes.place(one.file, one.line)}: {clipped(one.detail)}" for name, one in found[:most]
        ]
        lines += ["findings:", *rows, *outcomes.more(found, most)] if found else ["findings: none"]
    elif unknown:
        rows = [f"  {clipped(one.name)}  {outcomes.place(one.file, one.line)}" for one in unknown[:most]]
        lines += ["names that resolve nowhere:", *rows, *outcomes.more(unknown, most)]
    if verdict.options.affected and verdict.outcomes:
        lines.append(
            f"partial: only affected tests ran, in {counted(len(verdict.affected), 'file')}; `forge verify` runs all"
        )
    if verdict.diagnosis and verdict.diagnosis.thrash:
        lines.append(diagnose.advice(verdict.diagnosis))
    return "\n".join([*lines, *degraded_lines(verdict.degraded)])


def _headline(verdict: VerifyResult) -> str:
    head = verdict.overall + (" (partial)" if verdict.options.affected else "")
    ages = [failure.is_new for failure in verdict.failures]
    if verdict.status == PASS and verdict.overall != PASS:
        return (
            f"{head}: the tests pass, but {'the findings block' if verdict.overall == FAIL else 'a lens could not run'}"
        )
    if verdict.status == PASS and (unreached := verdict.selection.unreached):
        return f"{head}: no known test reaches {counted(len(unreached), 'changed file')}"
    if verdict.status == PASS and not verdict.is_stamped:
        return f"{head}: not stamped"
    if verdict.status == PASS:
        return f"{head}: stamped {verdict.state.digest[:12]}, until the next edit"
    if verdict.options.baseline and any(age is not None for age in ages):
        return f"{head}: {ages.count(True)} new, {ages.count(False)} already failing at {verdict.work.base[:12]}"
    is_told_below = any(one.status == verdict.status for one in verdict.outcomes)
    return head if is_told_below else f"{head}: {clipped(verdict.reason, 400)}"


def _worst_first(verdict: VerifyResult) -> list[Outcome]:
    return sorted(verdict.outcomes, key=lambda one: (one.status != FAIL, one.status == PASS))


def _findings(verdict: VerifyResult) -> list[tuple[str, Finding]]:
    """Each lens's weightiest come first, so that many of one kind hide no other."""
    ranked = [
        (min(rank, 3), -finding.weight, lens.name, finding)
        for lens in verdict.lenses
        for rank, finding in enumerate(sorted(lens.findings, key=lambda one: -one.weight))
    ]
    return [(name, finding) for *_, name, finding in sorted(ranked, key=lambda one: one[:2])]
