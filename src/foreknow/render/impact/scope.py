"""`forge scope` as text and JSON."""

from typing import Any

from foreknow.render.impact.impact import bullet_lines, unknown_json, unknown_text
from foreknow.render.shared.text import counted, degraded_json, degraded_lines, visible
from foreknow.usecases.impact.scope import ScopeGroup, ScopeResult


def scope_json(scope: ScopeResult, limit: int) -> dict[str, Any]:
    return {
        "found": not scope.unknown,
        **unknown_json(scope.unknown),
        "independentGroups": len(scope.groups),
        "clusters": [_group_json(group, slice(limit or None)) for group in scope.groups],
        "shared": scope.shared[: limit or None],
        "sharedTotal": len(scope.shared),
        "degraded": degraded_json(scope.degraded),
    }


def _group_json(group: ScopeGroup, cut: slice) -> dict[str, Any]:
    return {
        "touched": group.touched,
        "joinedBy": [coupling.detail for coupling in group.couplings[cut]],
        "coupled": [file.path for file in group.coupled[cut]],
        "coupledTotal": len(group.coupled),
        "evidence": [
            {
                "file": file.path,
                "confidence": round(file.confidence, 3),
                "relations": [coupling.relation for coupling in file.couplings],
                "detail": "; ".join(coupling.detail for coupling in file.couplings),
            }
            for file in group.coupled[cut]
        ],
    }


def scope_text(scope: ScopeResult, limit: int) -> str:
    if scope.unknown:
        return "\n".join(unknown_text(scope.unknown) + degraded_lines(scope.degraded))
    are_independent = len(scope.groups) > 1
    lines = [counted(len(scope.groups), "group") + (", which can be worked on apart" if are_independent else "")]
    for number, group in enumerate(scope.groups, 1):
        lines += ["", visible(f"group {number}: {', '.join(group.touched)}")]
        if group.couplings:
            lines += ["together because:", *bullet_lines([coupling.detail for coupling in group.couplings], limit)]
        if group.coupled:
            rows = ["; ".join(coupling.detail for coupling in file.couplings) for file in group.coupled]
            lines += [f"coupled, and not named: {len(rows)}", *bullet_lines(rows, limit)]
    if scope.shared:
        lines += ["", f"coupled to more than one group: {len(scope.shared)}", *bullet_lines(scope.shared, limit)]
    return "\n".join(lines + degraded_lines(scope.degraded))
