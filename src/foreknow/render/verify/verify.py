"""`forge verify` as text and JSON."""

from typing import Any

from foreknow.domain.verify.execution import SuiteOutcome
from foreknow.domain.verify.runs import FAIL, PASS
from foreknow.render.shared.text import clipped, counted, degraded_json, degraded_lines
from foreknow.render.verify import diagnose, outcomes, verify_plan
from foreknow.usecases.verify import deep_checks
from foreknow.usecases.verify.deep_checks import DeepFinding
from foreknow.usecases.verify.verify import VerifyResult

USUAL_LIMIT = 10


def as_json(result: VerifyResult, limit: int = USUAL_LIMIT) -> dict[str, Any]:
    most, work, state = limit or None, result.work, result.state
    changed = [change.path for change in work.changes]
    unknown = list(dict.fromkeys(symbol.name for symbol in work.unknown))
    diagnosis = result.diagnosis
    return {
        "ok": result.overall == PASS,
        "status": result.overall,
        "partial": result.options.affected,
        "tests": _tests_json(result, most),
        **({"baseline": _baseline_json(result, most)} if result.options.baseline else {}),
        **(_deep_json(result, most) if result.options.deep else {}),
        **verify_plan.left_out_json(result.selection, most),
        "unknown": unknown[:most],
        "unknownAt": [symbol._asdict() for symbol in work.unknown[:most]],
        "changedFiles": changed[:most],
        "added": sum(len(hunk.added) for change in work.changes for hunk in change.hunks),
        "diagnosis": diagnose.summary_json(diagnosis._replace(others=())) if diagnosis else None,
        "provenance": {
            "base": work.base or None,
            "changedFiles": changed[:most],
            "untracked": state.untracked[:most],
            "tests": {"status": result.status, "partial": result.options.affected},
            "codeState": {"head": state.head or None, "dirtyHash": state.digest, "gitAvailable": state.git},
            "symbolsChecked": work.names_checked,
            "unknownSymbols": unknown[:most],
        },
        "totals": {
            "failures": len(result.failures),
            "affected": len(result.affected),
            "suites": len(result.suites),
            "changedFiles": len(changed),
            "unknown": len(unknown),
            "findings": len(_findings(result)),
            **verify_plan.left_out_totals(result.selection),
        },
        "degraded": degraded_json(result.degraded),
    }


def _tests_json(result: VerifyResult, most: int | None) -> dict[str, Any]:
    ran = [outcome for outcome in result.outcomes if outcome.ran]
    not_run = [suite for suite in result.suites if not any(outcome.suite is suite for outcome in ran)]
    return {
        "ran": bool(ran),
        "passed": result.status == PASS,
        "status": result.status,
        "reason": result.reason,
        "partial": result.options.affected,
        "runner": outcomes.runner_names(result.outcomes) or None,
        "detected": [suite.label for suite in result.suites[:most]],
        "executed": [outcome.suite.label for outcome in ran[:most]],
        "notExecuted": [suite.label for suite in not_run[:most]],
        "affected": result.affected[:most],
        "counts": outcomes.counts(result.outcomes),
        "failures": [outcomes.failure_json(failure) for failure in result.failures[:most]],
        "suites": [outcomes.suite_json(outcome) for outcome in _worst_first(result)[:most]],
        "durationMs": outcomes.duration_ms(result.outcomes),
        "output": outcomes.failure_output(result.outcomes, is_cut=most is not None),
    }


def _baseline_json(result: VerifyResult, most: int | None) -> dict[str, Any]:
    ages = {"new": True, "preexisting": False, "undetermined": None}
    named = {
        key: [failure.name for failure in result.failures if failure.is_new is age][:most] for key, age in ages.items()
    }
    return {"commit": result.work.base or None, **named}


def _deep_json(result: VerifyResult, most: int | None) -> dict[str, Any]:
    fired = [check.name for check in result.checks if check.findings]
    return {
        "block": result.is_blocked,
        "p": deep_checks.combined_weight(result.checks),
        "fires": bool(fired),
        "families": fired,
        "residual": round(sum(not check.ran for check in result.checks) / len(result.checks), 2),
        "lenses": [
            {"lens": check.name, "ran": check.ran, "findings": len(check.findings), "weight": check.weight}
            for check in result.checks
        ],
        "findings": [{"lens": name, **finding._asdict()} for name, finding in _findings(result)[:most]],
    }


def as_text(result: VerifyResult, limit: int = USUAL_LIMIT) -> str:
    most, unknown = limit or None, result.work.unknown
    suites = _worst_first(result)
    lines = [_headline(result), *map(outcomes.suite_line, suites[:most]), *outcomes.more_line(suites, most)]
    lines += outcomes.failure_lines(result.failures, most) + outcomes.output_lines(result.outcomes)
    lines += verify_plan.left_out_lines(result.selection, most)
    if result.options.deep:
        findings = [(name, finding) for name, finding in _findings(result) if name != "tests"]
        rows = [
            f"  {name:<10} {outcomes.place(finding.file, finding.line)}: {clipped(finding.detail)}"
            for name, finding in findings[:most]
        ]
        lines += ["findings:", *rows, *outcomes.more_line(findings, most)] if findings else ["findings: none"]
    elif unknown:
        rows = [f"  {clipped(symbol.name)}  {outcomes.place(symbol.file, symbol.line)}" for symbol in unknown[:most]]
        lines += ["names that resolve nowhere:", *rows, *outcomes.more_line(unknown, most)]
    if result.options.affected and result.outcomes:
        lines.append(
            f"partial: only affected tests ran, in {counted(len(result.affected), 'file')}; `forge verify` runs all"
        )
    if result.diagnosis and result.diagnosis.thrash:
        lines.append(diagnose.advice(result.diagnosis))
    return "\n".join([*lines, *degraded_lines(result.degraded)])


def _headline(result: VerifyResult) -> str:
    head = result.overall + (" (partial)" if result.options.affected else "")
    ages = [failure.is_new for failure in result.failures]
    if result.status == PASS and result.overall != PASS:
        return (
            f"{head}: the tests pass, but {'the findings block' if result.overall == FAIL else 'a lens could not run'}"
        )
    if result.status == PASS and (unreached := result.selection.unreached):
        return f"{head}: no known test reaches {counted(len(unreached), 'changed file')}"
    if result.status == PASS and not result.is_stamped:
        return f"{head}: not stamped"
    if result.status == PASS:
        return f"{head}: stamped {result.state.digest[:12]}, until the next edit"
    if result.options.baseline and any(age is not None for age in ages):
        return f"{head}: {ages.count(True)} new, {ages.count(False)} already failing at {result.work.base[:12]}"
    is_explained_below = any(outcome.status == result.status for outcome in result.outcomes)
    return head if is_explained_below else f"{head}: {clipped(result.reason, 400)}"


def _worst_first(result: VerifyResult) -> list[SuiteOutcome]:
    return sorted(result.outcomes, key=lambda outcome: (outcome.status != FAIL, outcome.status == PASS))


def _findings(result: VerifyResult) -> list[tuple[str, DeepFinding]]:
    """Returns `(check name, finding)` pairs. Each check's three heaviest come first, so that no check hides another."""
    ranked = [
        (min(rank, 3), -finding.weight, check.name, finding)
        for check in result.checks
        for rank, finding in enumerate(sorted(check.findings, key=lambda finding: -finding.weight))
    ]
    return [(name, finding) for *_, name, finding in sorted(ranked, key=lambda entry: entry[:2])]
