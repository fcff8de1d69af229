"""`forge reuse` as text and JSON."""

from foreknow.domain.memory import matching
from foreknow.render.memory.claims import Json, report, saved_json
from foreknow.render.shared.text import clipped, counted, degraded_json
from foreknow.usecases.memory.proofs import Proof
from foreknow.usecases.memory.reuse import MintResult, ReuseAnswer, ReuseStats
from foreknow.usecases.memory.reuse_candidates import ReuseCandidate

_ADVICE = {
    matching.EXACT: "use it as it is",
    matching.NEAR: "check that the two descriptions mean the same",
    matching.ADAPT: "it does something similar, so start from it",
}


def minted_json(minted: MintResult) -> Json:
    return saved_json(minted.saved) | {"serves": not minted.doubt, "reasons": [minted.doubt] * bool(minted.doubt)}


def minted_text(minted: MintResult) -> str:
    status = minted.saved.status
    head = f"{'already ' * minted.saved.existed}minted {status.claim.id}  {status.pin_statuses[0].current.label}"
    verdict = f"  not served yet: {minted.doubt}" if minted.doubt else "  proven: `forge verify` passed on this code"
    return report([head, verdict], minted.saved.degraded)


def answer_json(answer: ReuseAnswer) -> Json:
    served = answer.served
    overlap = round(served.overlap, 3) if served else 0
    return {
        "tier": served.tier if served else matching.MISS,
        "proven": served is not None,
        "artifact": _artifact_json(served) if served else None,
        "jaccard": overlap,
        "similarity": overlap,
        "sim": "lexical",
        "reasons": _reasons(answer),
        "candidates": [_candidate_json(candidate) for candidate in answer.candidates],
        "degraded": degraded_json(answer.degraded),
    }


def answer_text(answer: ReuseAnswer) -> str:
    if served := answer.served:
        claim = served.status.claim
        head = f"{served.tier}: {served.status.pin_statuses[0].current.label} (proven, {claim.id})"
        return report([head, f"  {clipped(claim.text)}", f"  {_ADVICE[served.tier]}"], answer.degraded)
    candidates = [f"  {symbol.path}:{symbol.line} {symbol.qualname} ({fit:.0%})" for symbol, fit in answer.candidates]
    heading = ["unproven, from the repository:"] * bool(candidates)
    return report([f"miss: {'; '.join(_reasons(answer))}", *heading, *candidates], answer.degraded)


def stats_json(stats: ReuseStats) -> Json:
    counts = {"events": sum(stats.outcomes.values()), "byOutcome": stats.outcomes, "savedEstimate": stats.saved_tokens}
    return counts | {"minted": stats.minted, "proven": stats.proven, "degraded": degraded_json(stats.degraded)}


def stats_text(stats: ReuseStats) -> str:
    tiers = ", ".join(f"{count} {tier}" for tier, count in stats.outcomes.items())
    rows = [f"{stats.minted} minted, {stats.proven} still proven", f"queries: {tiers}"]
    return report([*rows, f"about {counted(stats.saved_tokens, 'token')} of code served"], stats.degraded)


def _reasons(answer: ReuseAnswer) -> list[str]:
    if answer.served:
        return [_ADVICE[answer.served.tier]]
    doubts = [f"{proof.status.claim.id} fits, but {proof.doubt}" for proof in answer.doubted]
    return doubts or ["nothing that was minted fits"]


def _artifact_json(proof: Proof) -> Json:
    claim, place = proof.status.claim, proof.status.pin_statuses[0].current
    fields = {"id": claim.id, "spec": clipped(claim.text), "file": place.path, "symbol": place.symbol}
    return fields | {"val": round(proof.status.confidence, 3), "by": claim.statements[0]["by"]}


def _candidate_json(candidate: ReuseCandidate) -> Json:
    symbol = candidate.symbol
    place = {"file": symbol.path, "symbol": symbol.qualname, "line": symbol.line}
    return place | {"signature": symbol.signature, "fit": round(candidate.fit, 2), "proven": False}
