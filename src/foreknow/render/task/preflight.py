"""`forge preflight` as text and JSON."""

from collections.abc import Iterable
from typing import Any

from foreknow.domain.task.grounding import ABSENT, DEFINED, GroundedName
from foreknow.domain.task.names import PATH
from foreknow.render.shared.audit import llm_json, llm_lines
from foreknow.render.shared.text import degraded_json, degraded_lines, section, visible
from foreknow.usecases.task.preflight import Preflight

MOST_NAMES = 12
_MOST_FILES = 3


def as_json(checked: Preflight, limit: int) -> dict[str, Any]:
    verdict, names = checked.verdict, shown_names(checked)
    return {
        "okToProceed": not verdict.should_ask,
        "gap": round(1 - verdict.completeness, 2),
        "unresolved": unresolved_json(checked),
        "ambiguous": verdict.vague,
        "entities": entities_json(names[: limit or None]),
        "names": [_name_json(name, limit) for name in names[: limit or None]],
        "totals": {"names": len(names)},
        "assumption": assumption_json(checked),
        "llm": llm_json(checked.llm, "assumption"),
        "degraded": degraded_json(checked.degraded),
    }


def shown_names(checked: Preflight) -> list[GroundedName]:
    """Returns the names to list. Pasted names that are not defined here are left out: most are from other code."""
    return [name for name in checked.grounding.names if name.places or not name.mention.is_pasted]


def assumption_json(checked: Preflight) -> dict[str, Any]:
    """Returns the clarity verdict, which the JSON calls `assumption`."""
    verdict = checked.verdict
    return {
        "intent": verdict.intent,
        "completeness": verdict.completeness,
        "risk": verdict.risk,
        "shouldAsk": verdict.should_ask,
        "hardUnderspecified": verdict.is_unanchored,
        "missing": [{"key": gap.key, "description": gap.description} for gap in verdict.gaps],
        "questions": [gap.question for gap in verdict.gaps],
        "reasons": verdict.reasons,
        "provenance": checked.llm.provenance("assumption"),
    }


def entities_json(names: Iterable[GroundedName]) -> dict[str, list[str]]:
    """Returns the names, split into symbols and files."""
    entities: dict[str, list[str]] = {"symbols": [], "files": []}
    for name in names:
        entities["files" if _is_file(name) else "symbols"].append(name.mention.text)
    return entities


def unresolved_json(checked: Preflight) -> dict[str, list[str]]:
    return entities_json([name for name in checked.grounding.names if name.status == ABSENT][:MOST_NAMES])


def as_text(checked: Preflight, limit: int) -> str:
    names = shown_names(checked)
    rows = [_name_line(name) for name in names[: limit or None]]
    more = [f"... and {len(names) - len(rows)} more (--limit 0 lists all)"] * (len(rows) < len(names))
    notes = [*llm_lines(checked.llm), *degraded_lines(checked.degraded)]
    return "\n".join([*verdict_lines(checked), *section("names", rows), *more, *notes])


def verdict_lines(checked: Preflight) -> list[str]:
    verdict = checked.verdict
    return [
        visible(checked.settings.substrate.wording["ask" if verdict.should_ask else "proceed"]),
        f"assumption: {verdict.risk} risk, completeness {verdict.completeness:.2f}",
        *section("clarify", [gap.question for gap in verdict.gaps]),
    ]


def _is_file(name: GroundedName) -> bool:
    is_member = bool(name.places and name.places[0].symbol and not name.mention.line)
    return name.mention.kind == PATH and not is_member


def _defining_files(name: GroundedName) -> list[str]:
    return list(dict.fromkeys(place.path for place in name.places))


def _name_json(name: GroundedName, limit: int) -> dict[str, Any]:
    files = _defining_files(name)[: _MOST_FILES if limit else None]
    return {"name": name.mention.text, "status": name.status, "files": files, "near": list(name.near)}


def _name_line(name: GroundedName) -> str:
    files = _defining_files(name)
    if name.status != DEFINED:
        return f"{name.mention.text}: {name.status}" + (f" (near: {', '.join(name.near)})" if name.near else "")
    if files in ([], [name.mention.text]):
        return f"{name.mention.text}: exists"
    more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
    return f"{name.mention.text}: {', '.join(files[:_MOST_FILES])}{more}"
