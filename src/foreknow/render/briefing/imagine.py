"""`forge imagine` as text and JSON."""

from typing import Any

from foreknow.domain.verify.runs import FAIL, PASS
from foreknow.graph.traverse.reach import Target
from foreknow.render.shared.text import clipped, degraded_json, degraded_lines
from foreknow.render.verify import outcomes
from foreknow.usecases.briefing.imagine import DryRun, ImagineResult

USUAL_LIMIT = 15


def as_json(result: ImagineResult, limit: int = USUAL_LIMIT) -> dict[str, Any]:
    most = limit or None
    return {
        "task": result.task[: 300 if limit else None],
        "targets": list(dict.fromkeys(map(_label, result.targets)))[:most],
        "targetsGuessed": result.targets_are_guessed,
        "found": bool(result.targets),
        **({} if result.targets else {"near": _near_names(result)}),
        "predictedBreaks": [
            {
                "file": predicted.file,
                "confidence": round(predicted.confidence, 2),
                "tests": predicted.tests and predicted.tests[:3],
            }
            for predicted in result.breaks[:most]
        ],
        "tests": result.tests,
        "uncovered": result.uncovered[:most],
        "riskScore": round(sum(predicted.confidence for predicted in result.breaks), 2),
        "totals": {"predictedBreaks": len(result.breaks), "uncovered": len(result.uncovered)},
        **({"dryRun": _run_json(result.dry_run, most)} if result.dry_run else {}),
        "degraded": degraded_json(result.degraded),
    }


def _run_json(run: DryRun, most: int | None) -> dict[str, Any]:
    head = {"ok": run.status == PASS, "status": run.status, "reason": run.reason}
    if not run.outcomes:
        return head
    failures = [failure for outcome in run.outcomes for failure in outcome.failures]
    return {
        **head,
        **outcomes.counts(run.outcomes),
        "failures": [outcomes.failure_json(failure) for failure in failures[:most]],
        "perFile": _file_verdicts(run),
        "durationMs": outcomes.duration_ms(run.outcomes),
        "runner": outcomes.runner_names(run.outcomes),
        "output": outcomes.failure_output(run.outcomes, is_cut=most is not None),
        "worktree": run.worktree,
    }


def _file_verdicts(run: DryRun) -> dict[str, str]:
    """Returns pass, fail or unknown for each test file.

    It passes only if all its suite's failures are in other files.
    """
    verdicts: dict[str, str] = {}
    for outcome, tests in zip(run.outcomes[-len(run.assigned) :], run.assigned.values(), strict=True):
        failing = {failure.file for failure in outcome.failures}
        are_failures_located = (
            outcome.status == FAIL and failing <= set(tests) and bool(outcome.results and outcome.results.passed)
        )
        rest = "pass" if outcome.status == PASS or (are_failures_located and not outcome.timed_out) else "unknown"
        verdicts |= {test: "fail" if test in failing else rest for test in tests}
    return verdicts


def as_text(result: ImagineResult, limit: int = USUAL_LIMIT) -> str:
    most = limit or None
    if not result.targets:
        absent = ", ".join(name.mention.text for name in result.absent[:5])
        head = (
            f"not found: {clipped(absent)}"
            if absent
            else "not found: name the function or the file that the task edits"
        )
        near = [f"did you mean: {clipped(', '.join(_near_names(result)))}"] * bool(_near_names(result))
        return "\n".join([head, *near, *degraded_lines(result.degraded)])
    targets = clipped(", ".join(map(_label, result.targets[:8])), 400)
    lines = [f"targets{' (guessed)' * result.targets_are_guessed}: {targets}"]
    lines.append(f"predicted breaks: {len(result.breaks)}")
    lines += [f"  {predicted.confidence:.2f}  {clipped(predicted.file)}" for predicted in result.breaks[:most]]
    lines += outcomes.more_line(result.breaks, most)
    lines += [f"tests that cover them: {len(result.tests)}", *(f"  {clipped(test)}" for test in result.tests)]
    if result.uncovered:
        lines += [
            f"covered by no known test: {len(result.uncovered)}",
            *(f"  {clipped(path)}" for path in result.uncovered[:most]),
        ]
        lines += outcomes.more_line(result.uncovered, most)
    if run := result.dry_run:
        lines.append(f"dry run: {run.status}" + ("" if run.outcomes else f": {clipped(run.reason)}"))
        lines += map(outcomes.suite_line, run.outcomes)
        lines += outcomes.failure_lines([failure for outcome in run.outcomes for failure in outcome.failures], most)
        lines += outcomes.output_lines(run.outcomes)
    return "\n".join([*lines, *degraded_lines(result.degraded)])


def _label(target: Target) -> str:
    return target.qualname or target.path


def _near_names(result: ImagineResult) -> list[str]:
    return list(dict.fromkeys(near for name in result.absent for near in name.near))[:5]
