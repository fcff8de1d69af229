"""Says how a list of tests was chosen, for `impact`, `substrate` and `verify`."""

from collections.abc import Sequence
from typing import Any

from foreknow.graph.traverse.widening import Widening
from foreknow.render.shared.text import counted, visible
from foreknow.usecases.impact.affected_files import Impact


def selection_json(impact: Impact, most: int | None) -> dict[str, Any]:
    return {"basis": _basis(impact), "reasons": reasons_json(impact.widened[:most])}


def selection_lines(impact: Impact) -> list[str]:
    """Returns the lines that go under the tests: none if chains reach them all."""
    if impact.targets and _basis(impact) in ("unknown", "nearby"):
        return ["no test is known to reach this, which does not mean that none is affected"]
    return widened_lines(impact.widened)


def reasons_json(widened: Sequence[Widening]) -> list[dict[str, Any]]:
    return [
        {"cause": each.cause, "file": each.path, **({"line": each.line} if each.line else {}), "detail": _why(each)}
        for each in widened
    ]


def widened_lines(widened: Sequence[Widening]) -> list[str]:
    return [visible(f"widened: {_why(each)}") for each in widened]


def _basis(impact: Impact) -> str:
    if impact.widened:
        return "widened"
    return "unknown" if not impact.tests else "nearby" if impact.are_tests_nearby else "reached"


def _why(widening: Widening) -> str:
    place = f"{widening.path}:{widening.line}"
    reason = {
        "middleware": f"{widening.name} may run on any request ({place})",
        "signal": f"{widening.name} runs on an event that any test may cause ({place})",
        "settings": f"the framework reads {widening.path} for every test",
        "schema": f"{widening.path} shapes the database of every test",
    }[widening.cause]
    return f"{reason}, so its project's whole suite is listed ({counted(len(widening.tests), 'file')})"
