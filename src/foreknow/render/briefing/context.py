"""`forge context` as text and JSON."""

from typing import Any

from foreknow.domain.task.packing import FULL, POINTER, ContextPiece
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, section, visible, visible_lines
from foreknow.usecases.briefing.context import TaskContext


def summary_json(context: TaskContext, limit: int) -> dict[str, Any]:
    """Returns the totals without the code, for `forge substrate`, which has no room for it."""
    return {
        "ok": context.is_complete,
        "tokens": context.packed.tokens,
        "budget": context.budget,
        "required": len(context.pieces) + len(context.unknown),
        "missing": _missing(context)[: min(limit, 5) or None],
    }


def as_json(context: TaskContext) -> dict[str, Any]:
    required, missing = [*context.unknown, *(piece.id for piece in context.pieces)], _missing(context)
    return summary_json(context, 0) | {
        "required": required,
        "covered": [name for name in required if name not in missing],
        "questions": context.questions,
        "selection": [_piece_json(piece, detail) for piece, detail in context.packed.chosen],
        "totals": {"callers": context.caller_count},
        "degraded": degraded_json(context.degraded),
    }


def _missing(context: TaskContext) -> list[str]:
    return [*context.unknown, *(piece.id for piece in context.packed.missing)]


def _piece_json(piece: ContextPiece, detail: str) -> dict[str, Any]:
    place = {"path": piece.path} | ({"line": piece.line, "end": piece.end} if piece.line else {})
    fields = {"id": piece.id, "source": piece.source, "gran": detail, "tokens": piece.tokens(detail)}
    return fields | place | {"text": "" if detail == POINTER else piece.full if detail == FULL else piece.signature}


def as_text(context: TaskContext) -> str:
    pieces = [
        visible_lines(piece._replace(heading=visible(piece.heading)).text(detail))
        for piece, detail in context.packed.chosen
    ]
    left_out = context.caller_count - sum(piece.source == "deps" for piece in context.pieces)
    ending = [
        *completeness_lines(context, 0),
        *section("clarify", context.questions),
        *[f"{counted(left_out, 'more caller')}: `forge impact` lists their files"] * (left_out > 0),
        *degraded_lines(context.degraded),
    ]
    return "\n\n".join([*pieces, "\n".join(ending)])


def completeness_lines(context: TaskContext, limit: int) -> list[str]:
    """Returns the lines that say whether the context is complete, and what is missing."""
    if not context.pieces and not context.unknown:
        return [] if limit else ["context: none is needed"]
    size = f"{context.packed.tokens} of {context.budget} tokens"
    if context.is_complete:
        return [f"context: complete, {size}"]
    rows = [
        *(
            "nothing to edit was found"
            if name == "target"
            else f"{name} {'cannot be read' if name.startswith('text:') else 'was not found'}"
            for name in context.unknown
        ),
        *(f"{piece.id} needs {piece.tokens(piece.required_detail)} tokens" for piece in context.packed.missing),
    ]
    return section(f"context: INCOMPLETE, {size}; missing", rows[: limit or None])
