"""`forge atlas` as text and JSON."""

from typing import Any

from foreknow.graph.parse.facts import Symbol
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, visible
from foreknow.usecases.impact.atlas import GraphSummary, SymbolMatches


def summary_json(summary: GraphSummary) -> dict[str, Any]:
    return summary._asdict() | {"degraded": degraded_json(summary.degraded)}


def summary_text(summary: GraphSummary) -> str:
    sources = ", ".join(f"{count} {language}" for language, count in summary.languages.items()) or "no source"
    totals = f"{counted(summary.symbols, 'definition')}, {counted(summary.edges, 'edge')}"
    totals += f", {summary.skipped} skipped" if summary.skipped else ""
    return "\n".join(
        [f"atlas: {counted(summary.files, 'file')} ({sources}), {totals}", *degraded_lines(summary.degraded)]
    )


def symbol_json(symbol: Symbol) -> dict[str, Any]:
    return {"name": symbol.qualname, "kind": symbol.kind, "file": symbol.path, "line": symbol.line}


def matches_json(asked: str, matches: SymbolMatches, limit: int) -> dict[str, Any]:
    return {
        "query": asked,
        "found": bool(matches.symbols),
        "definitions": [symbol_json(symbol) for symbol in matches.symbols[: limit or None]],
        "total": len(matches.symbols),
        "near": matches.near,
        "degraded": degraded_json(matches.degraded),
    }


def matches_text(asked: str, matches: SymbolMatches, limit: int) -> str:
    shown = matches.symbols[: limit or None]
    lines = [visible(f"{symbol.path}:{symbol.line}  {symbol.kind} {symbol.qualname}") for symbol in shown]
    if len(shown) < len(matches.symbols):
        lines.append(f"... and {len(matches.symbols) - len(shown)} more (--limit 0 lists all)")
    if not shown:
        lines.append(visible(f"not found: {asked}" + (f" (near: {', '.join(matches.near)})" if matches.near else "")))
        lines += degraded_lines(matches.degraded)
    return "\n".join(lines)
