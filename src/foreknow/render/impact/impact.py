"""`forge impact` as text and JSON."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

from foreknow.graph.traverse.reach import REVERSE, Hop, ReachedFile, Target
from foreknow.render.impact.selection import selection_json, selection_lines
from foreknow.render.shared.audit import llm_json, llm_lines
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, visible
from foreknow.usecases.impact.resolved_targets import UnknownTarget

if TYPE_CHECKING:  # `substrate` shares this module, and makes no such report
    from foreknow.usecases.impact.impact_report import ImpactReport

_LONGEST_CHAIN = 5


def report_json(report: "ImpactReport", limit: int) -> dict[str, Any]:
    impact, resolved = report.amended or report.impact, report.resolved
    cut = slice(limit or None)
    removed = set(resolved.removed)
    return {
        "target": report.asked,
        "found": not resolved.unknown,
        **unknown_json(resolved.unknown),
        "targets": [_target_json(target, target in removed) for target in impact.targets[cut]],
        "ambiguous": bool(resolved.ambiguous),
        "threshold": report.cut_off,
        "impactedFiles": [file.path for file in impact.files[cut]],
        "predictedTests": impact.tests[cut],
        "testSelection": selection_json(impact, limit or None),
        "impacted": [reached_json(file) for file in impact.files[cut]],
        "mentions": [
            {"file": mention.path, "kind": mention.kind, "name": mention.name, "line": mention.line}
            for mention in impact.mentions[cut]
        ],
        "totals": {
            "targets": len(impact.targets),
            "impactedFiles": len(impact.files),
            "predictedTests": len(impact.tests),
            "mentions": len(impact.mentions),
        },
        "capped": bool(impact.degraded),
        "llmVerified": [file.path for file in impact.files if file.relation == "llm-verified"],
        "llm": llm_json(report.llm, "impact"),
        "degraded": degraded_json(report.degraded),
    }


def reached_json(file: ReachedFile) -> dict[str, Any]:
    return {
        "file": file.path,
        "relation": file.relation,
        "hopDistance": file.hops,
        "confidence": round(file.confidence, 3),
        "path": [path for path, _ in groupby(hop.path for hop in file.chain)],
        "via": [hop.name for hop in file.chain],
        "edgeKinds": [hop.kind for hop in file.chain[1:]],
        **({"line": file.chain[-1].line} if file.chain[-1].line else {}),
        **({"guessed": True} if file.guessed else {}),
    }


def unknown_json(unknown: Sequence[UnknownTarget]) -> dict[str, Any]:
    if not unknown:
        return {}
    return {
        "unknown": [{"target": target.typed, "reason": target.reason, "near": target.near} for target in unknown],
        "near": list(dict.fromkeys(name for target in unknown for name in target.near)),
    }


def unknown_text(unknown: Sequence[UnknownTarget]) -> list[str]:
    return [
        visible(f"{target.typed}: {target.reason}" + (f" (near: {', '.join(target.near)})" if target.near else ""))
        for target in unknown
    ]


def report_text(report: "ImpactReport", limit: int) -> str:
    impact, resolved = report.amended or report.impact, report.resolved
    if resolved.unknown:
        return "\n".join([*unknown_text(resolved.unknown), "impact: unknown", *degraded_lines(report.degraded)])
    lines = [visible(f"target: {report.asked}  {_verdict(report)}")]
    removed = set(resolved.removed)
    labels = [target_label(target) + (" (removed)" if target in removed else "") for target in impact.targets]
    lines += bullet_lines(labels, limit) if labels != [report.asked] else []
    counts = Counter(file.relation for file in impact.files)
    by_relation = ", ".join(f"{count} {relation}" for relation, count in counts.items())
    lines.append(
        f"impacted files: {len(impact.files)}" + (f" ({by_relation})" if counts[REVERSE] < len(impact.files) else "")
    )
    width = min(60, max((len(file.path) for file in impact.files[: limit or None]), default=0))
    lines += bullet_lines(
        [f"{file.path:<{width}}  {file.confidence:.2f}  {_chain_text(file)}" for file in impact.files], limit
    )
    lines += [f"tests to run first: {len(impact.tests)}", *bullet_lines(impact.tests, limit)]
    lines += [f"  {line}" for line in selection_lines(impact)]
    if impact.mentions:
        lines.append(f"mentioned in, but not broken: {len(impact.mentions)}")
        lines += bullet_lines([f"{mention.path}:{mention.line}  {mention.name}" for mention in impact.mentions], limit)
    return "\n".join(lines + llm_lines(report.llm) + degraded_lines(report.degraded))


def bullet_lines(rows: Sequence[str], limit: int) -> list[str]:
    """Returns the first `limit` rows (0 for all) as bullets, and a line that counts the rest."""
    lines = [f"  - {visible(row)}" for row in rows[: limit or None]]
    return lines + ([f"  ... and {len(rows) - limit} more (--limit 0 lists all)"] if len(lines) < len(rows) else [])


def _verdict(report: "ImpactReport") -> str:
    count = len(report.impact.targets)
    if report.resolved.ambiguous:
        return f"ambiguous, so all {count} are followed (name one as listed)"
    return "found" if count == 1 else counted(count, "target") if count else "no definition changed"


def _target_json(target: Target, is_removed: bool) -> dict[str, Any]:
    symbol = {"symbol": target.qualname} if target.qualname else {}
    return {"file": target.path, **symbol, **({"removed": True} if is_removed else {})}


def target_label(target: Target) -> str:
    """Returns `path:name`, or only the path for a whole file."""
    return f"{target.path}:{target.qualname}" if target.qualname else target.path


def _chain_text(file: ReachedFile) -> str:
    """Returns the chain of uses from a target to the file, without its middle if it is long."""
    if len(file.chain) == 1:
        return "holds the target"
    steps = [_hop_text(hop) for hop in file.chain[1:]]
    if len(steps) > _LONGEST_CHAIN:
        steps[2:-2] = [" ..."]
    first, last = file.chain[0], file.chain[-1]
    notes = [f"line {last.line}"] * bool(last.line) + [file.relation] * (file.relation != REVERSE)
    notes += ["guessed"] * file.guessed
    return (first.name or first.path) + "".join(steps) + (f" ({', '.join(notes)})" if notes else "")


def _hop_text(hop: Hop) -> str:
    """Returns one step of a chain. The arrow points at what is used."""
    return f" {'->' if hop.kind in ('forward', 'dispatch') else '<-'} {hop.name or hop.path}"
