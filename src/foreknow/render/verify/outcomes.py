"""Test runs as text and JSON, for `forge verify` and `forge imagine --run`."""

from collections.abc import Sequence
from typing import Any

from foreknow.domain.verify.execution import Outcome
from foreknow.domain.verify.runs import PASS, Failure
from foreknow.render.shared.text import clipped, visible_lines

_OUTPUT = 1500  # characters
_AGES = {True: " (new)", False: " (already failing)", None: ""}


def counts(outcomes: Sequence[Outcome]) -> dict[str, int]:
    known = [one.results for one in outcomes if one.results]
    return {
        "passed": sum(one.passed for one in known),
        "failed": sum(
            max(len(one.failures), len(one.results.failed) + one.results.unnamed if one.results else 0)
            for one in outcomes
        ),
        "skipped": sum(one.skipped for one in known),
    }


def duration_ms(outcomes: Sequence[Outcome]) -> int:
    return round(1000 * sum(one.seconds for one in outcomes))


def runners(outcomes: Sequence[Outcome]) -> str:
    return ", ".join(dict.fromkeys(one.suite.runner for one in outcomes if not one.suite.is_build))


def output(outcomes: Sequence[Outcome], is_cut: bool = True) -> str:
    """Of the first suite that did not pass. A pass needs no more than its counts."""
    text = next((one.output for one in outcomes if one.status != PASS and not one.is_empty and one.output), "")
    return text[-_OUTPUT:].partition("\n")[2] if is_cut and len(text) > _OUTPUT else text


def failure_json(failure: Failure) -> dict[str, Any]:
    told = {"name": failure.name, "file": failure.file, "line": failure.line, "message": failure.message[:240]}
    return {**told, "signature": failure.signature} | ({} if failure.is_new is None else {"new": failure.is_new})


def suite_json(outcome: Outcome) -> dict[str, Any]:
    return {
        "runner": outcome.suite.runner,
        "folder": outcome.suite.folder or ".",
        "command": outcome.command[:200],
        "status": outcome.status,
        **({"reason": outcome.reason} if outcome.reason else {}),
        **(counts([outcome]) if outcome.results else {}),
        "durationMs": duration_ms([outcome]),
    }


def suite_line(outcome: Outcome) -> str:
    numbers = counts([outcome]) if outcome.results and any(outcome.results[:4]) else {}
    told = [f"{number} {kind}" for kind, number in numbers.items() if number]
    if outcome.reason not in told:
        told += filter(None, [outcome.reason])
    detail = clipped(", ".join(told) or "exit status 0", 400)
    return f"  {outcome.status:<10} {clipped(outcome.suite.label)}: {detail} ({outcome.seconds:.1f} s)"


def failure_lines(failures: Sequence[Failure], limit: int | None) -> list[str]:
    lines: list[str] = []
    said: set[str] = set()
    for failure in failures[:limit]:
        is_plain = failure.name.startswith(failure.file) and not failure.line
        at = "" if is_plain else f"  {place(failure.file, failure.line)}"
        lines.append(f"  {clipped(failure.name)}{_AGES[failure.is_new]}{at}")
        message = ["(the same error)"] if failure.message in said else failure.message.split("\n")[:3]
        lines += [f"      {clipped(line)}" for line in message if line]
        said.update(filter(None, [failure.message]))
    return ["failing:", *lines, *more(failures, limit)] if failures else []


def output_lines(outcomes: Sequence[Outcome]) -> list[str]:
    """Only where no named test explains the verdict."""
    unexplained = [one for one in outcomes if not (one.results and one.results.failed) and not one.suite.flaw]
    lines = visible_lines(output(unexplained).expandtabs(4)).split("\n")[-15:]
    return ["its output ends:", *(f"  | {line}" for line in lines)] if any(lines) else []


def place(file: str, line: int) -> str:
    return clipped(f"{file}:{line}" if file and line else file)


def more(items: Sequence[object], limit: int | None) -> list[str]:
    return [f"  and {len(items) - limit} more (--limit 0 lists all)"] if limit and len(items) > limit else []
