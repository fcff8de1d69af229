"""What a model had to do with an answer: the `llm` object, and a line for each thing that it moved."""

from typing import TYPE_CHECKING, Any

from foreknow.render.shared.text import counted, visible
from foreknow.usecases.shared.audit import Audit

if TYPE_CHECKING:
    from foreknow.domain.llm.votes import Ruling

_MOVES = {
    "llm-cleared": "cleared the ask",
    "llm-tightened": "added the ask",
    "llm-lowered": "lowered the tier",
    "llm-raised": "raised the tier",
}


def llm_json(audit: Audit, *faculties: str) -> dict[str, Any]:
    """A call that failed leaves its mark here and nowhere else."""
    found: dict[str, Any] = {
        "enabled": audit.enabled,
        "bidirectional": audit.bidirectional,
        "provenance": {name: audit.provenance(name) for name in faculties},
    }
    if not audit.enabled:
        return found
    found |= {"backend": audit.backend or None, "model": audit.model or None, "cached": audit.is_cached}
    found["votes"] = {
        name: [_vote_json(one) for one in rulings if one.vote.verdict != "no"]
        for name, rulings in audit.rulings.items()
    }
    if "route" in faculties:
        found["escalateTo"] = audit.escalate_to or None
    if audit.ignored:
        found["ignored"] = list(audit.ignored)
    return found | ({"error": audit.failure._asdict()} if audit.failure else {})


def band_json(audit: Audit) -> dict[str, Any] | None:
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


def llm_lines(audit: Audit) -> list[str]:
    """Nothing unless a proposal survived, so that a failed call reads as if there had been none."""
    said = []
    for faculty, rulings in audit.rulings.items():
        said += [
            f"{_MOVES[one.provenance]} (p {one.vote.probability:.2f})" for one in rulings if one.provenance in _MOVES
        ]
        if kept := sum(one.provenance == "llm-verified" for one in rulings):
            files = counted(kept, "file")
            said.append(f"added {files} to the impact" if faculty == "impact" else f"put {files} on the goal")
    if audit.escalate_to:
        said.append(f"would pick {audit.escalate_to}, which waits for checks to fail")
    return [visible(f"model: {'; '.join(said)}")] if said else []
