"""Reports the language model's part in a result: the `llm` JSON object, and a line of text on what it changed."""

from typing import TYPE_CHECKING, Any

from foreknow.render.shared.text import counted, visible
from foreknow.usecases.shared.llm_audit import LlmAudit

if TYPE_CHECKING:
    from foreknow.domain.llm.votes import Ruling

_CHANGE_BY_PROVENANCE = {
    "llm-cleared": "cleared the ask",
    "llm-tightened": "added the ask",
    "llm-lowered": "lowered the tier",
    "llm-raised": "raised the tier",
}


def llm_json(audit: LlmAudit, *decisions: str) -> dict[str, Any]:
    """The `llm` object, with the provenance of each named decision. A failed call shows here and nowhere else."""
    data: dict[str, Any] = {
        "enabled": audit.enabled,
        "bidirectional": audit.bidirectional,
        "provenance": {name: audit.provenance(name) for name in decisions},
    }
    if not audit.enabled:
        return data
    data |= {"backend": audit.backend or None, "model": audit.model or None, "cached": audit.is_cached}
    data["votes"] = {
        name: [_vote_json(ruling) for ruling in rulings if ruling.vote.verdict != "no"]
        for name, rulings in audit.rulings.items()
    }
    if "route" in decisions:
        data["escalateTo"] = audit.escalate_to or None
    if audit.ignored:
        data["ignored"] = list(audit.ignored)
    return data | ({"error": audit.failure._asdict()} if audit.failure else {})


def band_json(audit: LlmAudit) -> dict[str, Any] | None:
    """The vote on the tier, or None if there was none."""
    rulings = audit.rulings.get("route")
    return _vote_json(rulings[0]) | {"escalateTo": audit.escalate_to or None} if rulings else None


def _vote_json(ruling: "Ruling") -> dict[str, Any]:
    vote = ruling.vote
    return {
        **({"file": vote.file[:200]} if vote.file else {}),
        "verdict": vote.verdict,
        "probability": round(vote.probability, 3),
        "source": vote.source,
        "provenance": ruling.provenance,
        **({"overruledBy": ruling.overruled_by} if ruling.overruled_by else {}),
        **({"reason": vote.reason} if vote.reason and not ruling.overruled_by else {}),
    }


def llm_lines(audit: LlmAudit) -> list[str]:
    """One line on what the model changed. Empty if no vote took effect, so a failed call reads like no call."""
    changes = []
    for decision, rulings in audit.rulings.items():
        changes += [
            f"{_CHANGE_BY_PROVENANCE[ruling.provenance]} (p {ruling.vote.probability:.2f})"
            for ruling in rulings
            if ruling.provenance in _CHANGE_BY_PROVENANCE
        ]
        if kept := sum(ruling.provenance == "llm-verified" for ruling in rulings):
            files = counted(kept, "file")
            changes.append(f"added {files} to the impact" if decision == "impact" else f"put {files} on the goal")
    if audit.escalate_to:
        changes.append(f"would pick {audit.escalate_to}, which waits for checks to fail")
    return [visible(f"model: {'; '.join(changes)}")] if changes else []
