"""Test runs as text and JSON, for `forge verify` and `forge imagine --run`."""

from collections.abc import Sequence
from typing import Any

from foreknow.domain.verify.execution import SuiteOutcome
from foreknow.domain.verify.runs import PASS, Failure
from foreknow.render.shared.text import clipped, visible_lines

_OUTPUT = 1500  # characters
_AGES = {True: " (new)", False: " (already failing)", None: ""}


def counts(outcomes: Sequence[SuiteOutcome]) -> dict[str, int]:
    reported = [outcome.results for outcome in outcomes if outcome.results]
    return {
        "passed": sum(results.passed for results in reported),
        "failed": sum(
            max(len(outcome.failures), len(outcome.results.failed) + outcome.results.unnamed if outcome.results else 0)
            for outcome in outcomes
        ),
        "skipped": sum(results.skipped for results in reported),
    }


def duration_ms(outcomes: Sequence[SuiteOutcome]) -> int:
    return round(1000 * sum(outcome.seconds for outcome in outcomes))


def runner_names(outcomes: Sequence[SuiteOutcome]) -> str:
    return ", ".join(dict.fromkeys(outcome.suite.runner for outcome in outcomes if not outcome.suite.is_build))


def failure_output(outcomes: Sequence[SuiteOutcome], is_cut: bool = True) -> str:
    """Returns the output of the first suite that did not pass. A pass needs no more than its counts."""
    text = next(
        (outcome.output for outcome in outcomes if outcome.status != PASS and not outcome.is_empty and outcome.output),
        "",
    )
    return text[-_OUTPUT:].partition("\n")[2] if is_cut and len(text) > _OUTPUT else text


def failure_json(failure: Failure) -> dict[str, Any]:
    fields = {"name": failure.name, "file": failure.file, "line": failure.line, "message": failure.message[:240]}
    return {**fields, "signature": failure.signature} | ({} if failure.is_new is None else {"new": failure.is_new})


def suite_json(outcome: SuiteOutcome) -> dict[str, Any]:
    return {
        "runner": outcome.suite.runner,
        "folder": outcome.suite.folder or ".",
        "command": outcome.command[:200],
        "status": outcome.status,
        **({"reason": outcome.reason} if outcome.reason else {}),
        **(counts([outcome]) if outcome.results else {}),
        "durationMs": duration_ms([outcome]),
    }


def suite_line(outcome: SuiteOutcome) -> str:
    numbers = counts([outcome]) if outcome.results and any(outcome.results[:4]) else {}
    parts = [f"{number} {kind}" for kind, number in numbers.items() if number]
    if outcome.reason not in parts:
        parts += filter(None, [outcome.reason])
    detail = clipped(", ".join(parts) or "exit status 0", 400)
    return f"  {outcome.status:<10} {clipped(outcome.suite.label)}: {detail} ({outcome.seconds:.1f} s)"


def failure_lines(failures: Sequence[Failure], limit: int | None) -> list[str]:
    lines: list[str] = []
    shown_messages: set[str] = set()
    for failure in failures[:limit]:
        is_plain = failure.name.startswith(failure.file) and not failure.line
        location = "" if is_plain else f"  {place(failure.file, failure.line)}"
        lines.append(f"  {clipped(failure.name)}{_AGES[failure.is_new]}{location}")
        message = ["(the same error)"] if failure.message in shown_messages else failure.message.split("\n")[:3]
        lines += [f"      {clipped(line)}" for line in message if line]
        shown_messages.update(filter(None, [failure.message]))
    return ["failing:", *lines, *more_line(failures, limit)] if failures else []


def output_lines(outcomes: Sequence[SuiteOutcome]) -> list[str]:
    """Returns the last lines of output, but only if no named failure explains the status."""
    unexplained = [
        outcome for outcome in outcomes if not (outcome.results and outcome.results.failed) and not outcome.suite.flaw
    ]
    lines = visible_lines(failure_output(unexplained).expandtabs(4)).split("\n")[-15:]
    return ["its output ends:", *(f"  | {line}" for line in lines)] if any(lines) else []


def place(file: str, line: int) -> str:
    """Returns `file:line`, or just the file if the line is unknown."""
    return clipped(f"{file}:{line}" if file and line else file)


def more_line(items: Sequence[object], limit: int | None) -> list[str]:
    """Returns a line that says how many items the limit cut off, if any."""
    return [f"  and {len(items) - limit} more (--limit 0 lists all)"] if limit and len(items) > limit else []
