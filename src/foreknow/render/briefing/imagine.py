"""`forge imagine` as text and JSON."""

from typing import Any

from foreknow.domain.verify.runs import FAIL, PASS
from foreknow.graph.traverse.reach import Target
from foreknow.render.shared.text import clipped, degraded_json, degraded_lines
from foreknow.render.verify import outcomes
from foreknow.usecases.briefing.imagine import DryRun, Imagined

USUAL_LIMIT = 15


def as_json(found: Imagined, limit: int = USUAL_LIMIT) -> dict[str, Any]:
    most = limit or None
    return {
        "task": found.task[: 300 if limit else None],
        "targets": list(dict.fromkeys(map(_label, found.targets)))[:most],
        "targetsGuessed": found.are_guessed,
        "found": bool(found.targets),
        **({} if found.targets else {"near": _near(found)}),
        "predictedBreaks": [
            {"file": one.file, "confidence": round(one.confidence, 2), "tests": one.tests and one.tests[:3]}
            for one in found.breaks[:most]
        ],
        "tests": found.tests,
        "uncovered": found.uncovered[:most],
        "riskScore": round(sum(one.confidence for one in found.breaks), 2),
        "totals": {"predictedBreaks": len(found.breaks), "uncovered": len(found.uncovered)},
        **({"dryRun": _run_json(found.dry_run, most)} if found.dry_run else {}),
        "degraded": degraded_json(found.degraded),
    }


def _run_json(run: DryRun, most: int | None) -> dict[str, Any]:
    head = {"ok": run.status == PASS, "status": run.status, "reason": run.reason}
    if not run.outcomes:
        return head
    failures = [failure for one in run.outcomes for failure in one.failures]
    return {
        **head,
        **outcomes.counts(run.outcomes),
        "failures": [outcomes.failure_json(failure) for failure in failures[:most]],
        "perFile": _per_file(run),
        "durationMs": outcomes.duration_ms(run.outcomes),
        "runner": outcomes.runners(run.outcomes),
        "output": outcomes.output(run.outcomes, is_cut=most is not None),
        "worktree": run.worktree,
    }


def _per_file(run: DryRun) -> dict[str, str]:
    """A file passes only if every failure of its suite is known to lie in another."""
    verdicts: dict[str, str] = {}
    for outcome, tests in zip(run.outcomes[-len(run.assigned) :], run.assigned.values(), strict=True):
        failing = {failure.file for failure in outcome.failures}
        is_placed = (
            outcome.status == FAIL and failing <= set(tests) and bool(outcome.results and outcome.results.passed)
        )
        rest = "pass" if outcome.status == PASS or (is_placed and not outcome.timed_out) else "unknown"
        verdicts |= {test: "fail" if test in failing else rest for test in tests}
    return verdicts


def as_text(found: Imagined, limit: int = USUAL_LIMIT) -> str:
    most = limit or None
    if not found.targets:
        absent = ", ".join(name.mention.text for name in found.absent[:5])
        head = (
            f"not found: {clipped(absent)}"
            if absent
            else "not found: name the function or the file that the task edits"
        )
        near = [f"did you mean: {clipped(', '.join(_near(found)))}"] * bool(_near(found))
        return "\n".join([head, *near, *degraded_lines(found.degraded)])
    lines = [f"targets{' (guessed)' * found.are_guessed}: {clipped(', '.join(map(_label, found.targets[:8])), 400)}"]
    lines.append(f"predicted breaks: {len(found.breaks)}")
    lines += [f"  {one.confidence:.2f}  {clipped(one.file)}" for one in found.breaks[:most]]
    lines += outcomes.more(found.breaks, most)
    lines += [f"tests that cover them: {len(found.tests)}", *(f"  {clipped(test)}" for test in found.tests)]
    if found.uncovered:
        lines += [
            f"covered by no test: {len(found.uncovered)}",
            *(f"  {clipped(path)}" for path in found.uncovered[:most]),
        ]
        lines += outcomes.more(found.uncovered, most)
    if run := found.dry_run:
        lines.append(f"dry run: {run.status}" + ("" if run.outcomes else f": {clipped(run.reason)}"))
        lines += map(outcomes.suite_line, run.outcomes)
        lines += outcomes.failure_lines([failure for one in run.outcomes for failure in one.failures], most)
        lines += outcomes.output_lines(run.outcomes)
    return "\n".join([*lines, *degraded_lines(found.degraded)])


def _label(target: Target) -> str:
    return target.qualname or target.path


def _near(found: Imagined) -> list[str]:
    return list(dict.fromkeys(near for name in found.absent for near in name.near))[:5]
