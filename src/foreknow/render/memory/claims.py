"""Single claims as text and JSON, for `forge ledger`, `recall` and `cortex`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from foreknow.base.records import Degraded
from foreknow.domain.memory import lines, pins
from foreknow.domain.memory.claims import Claim, ClaimEvidence
from foreknow.render.shared.text import clipped, counted, degraded_json, degraded_lines, visible
from foreknow.usecases.memory.cortex import STATES, Lessons
from foreknow.usecases.memory.current_code import ClaimStatus
from foreknow.usecases.memory.ledger import ClaimMatches, SavedClaim, ShownClaim
from foreknow.usecases.memory.open_ledgers import NotFound
from foreknow.usecases.memory.recall import PersonalFacts

Json = dict[str, Any]

_LONGEST_TEXT = 500


def report(rows: Sequence[str], degraded: Sequence[Degraded]) -> str:
    """Joins rows, with control characters made visible, and appends the warnings."""
    return "\n".join([*map(visible, rows), *degraded_lines(degraded)])


def more_rows(shown: int, total: int) -> list[str]:
    """The row that says how many entries were left out, if any were."""
    return [f"... and {total - shown} more (--limit 0 lists all)"] * (total > shown)


def not_found_json(error: NotFound) -> Json:
    degraded = degraded_json([Degraded("not-found", str(error))])
    return {"ok": False, "found": False, "near": error.near, "error": str(error), "degraded": degraded}


def brief_json(status: ClaimStatus) -> Json:
    claim = status.claim
    stale = {"stale": True, "staleReason": status.why_stale} if status.why_stale else {"stale": False}
    return {
        "id": claim.id,
        "kind": claim.kind,
        "text": clipped(claim.text, _LONGEST_TEXT),
        "state": status.state,
        **stale,
        "val": round(status.confidence, 3),
        "source": claim.store,
        "by": claim.statements[0]["by"],
        "files": list(dict.fromkeys(place.current.path for place in status.pin_statuses)),
        "symbols": list(dict.fromkeys(place.current.symbol for place in status.pin_statuses if place.current.symbol)),
    }


def brief_rows(status: ClaimStatus) -> list[str]:
    claim = status.claim
    about = ", ".join(place.current.label for place in status.pin_statuses)
    detail = f"stale: {status.why_stale}" if status.why_stale else f"about {about}" if about else ""
    state = "retracted" if claim.is_retracted else status.state
    head = f"{claim.id}  {claim.kind}, {state}, {status.confidence:.2f} ({claim.store})"
    return [head, f"  {clipped(claim.text, _LONGEST_TEXT)}", *[f"  {detail}"] * bool(detail)]


def saved_json(saved: SavedClaim) -> Json:
    rest = {"existed": saved.existed, "tombstoned": saved.status.claim.is_retracted}
    return {"ok": True, **brief_json(saved.status), **rest, "degraded": degraded_json(saved.degraded)}


def ratified_json(saved: SavedClaim) -> Json:
    return saved_json(saved) | {"decisionId": saved.record, "ratifies": saved.status.claim.id}


def saved_text(saved: SavedClaim, done: str) -> str:
    """`done` is the verb that heads the text, such as "retracted"."""
    head, *rest = brief_rows(saved.status)
    if saved.status.claim.is_retracted and done != "retracted":
        rest.append("  it stays retracted until someone runs `forge ledger ratify`")
    return report([f"{'already ' * saved.existed}{done} {head}", *rest], saved.degraded)


def matches_json(found: ClaimMatches) -> Json:
    results = [brief_json(status) | {"score": round(score, 3)} for status, score in found.results]
    return {"sim": "lexical", "results": results, "total": found.total, "degraded": degraded_json(found.degraded)}


def matches_text(found: ClaimMatches) -> str:
    rows = [row for status, _ in found.results for row in brief_rows(status)] or ["no claim matches"]
    return report([*rows, *more_rows(len(found.results), found.total)], found.degraded)


def shown_json(shown: ShownClaim) -> Json:
    minted = [_provenance(record) for record in shown.status.claim.statements]
    return _full_json(shown) | {"v": lines.VERSION, "provenance": minted[0], "provenanceAll": minted}


def blamed_json(shown: ShownClaim) -> Json:
    claim = shown.status.claim
    retractions = [record for record in claim.verdicts if record["type"] == lines.RETRACT]
    return _full_json(shown) | {
        "minted": [_provenance(record) for record in claim.statements],
        "tombstones": [{"by": record["by"], "at": record["at"], "reason": record["note"]} for record in retractions],
        "valTrustWeighted": round(_trust_weighted_confidence(shown), 3),
        "trust": {name: round(trust, 3) for name, trust in shown.trust.items()},
    }


def shown_text(shown: ShownClaim) -> str:
    head, _, *rest = brief_rows(shown.status)
    claim = shown.status.claim
    evidence = [f"  {lines.format_time(entry.at)[:10]}  {_outcome(entry)}" for entry in claim.evidence] or [
        "  no evidence yet"
    ]
    return report(
        [head, f"  {claim.text}", *rest, f"  stated by {claim.statements[0]['by']}", *evidence], shown.degraded
    )


def blamed_text(shown: ShownClaim) -> str:
    rows = [
        f"  {record['at'][:19].replace('T', ' ')}  {record['by']}  {_event(record)}"
        for record in shown.status.claim.records
    ]
    trust = ", ".join(f"{name} {trust:.2f}" for name, trust in shown.trust.items())
    weighed = f"  confidence {_trust_weighted_confidence(shown):.2f} when weighed by trust ({trust})"
    return report([*brief_rows(shown.status), *rows, weighed], shown.degraded)


def facts_json(facts: PersonalFacts) -> Json:
    listed = {"facts": list(map(_fact_json, facts.facts)), "removed": list(map(_fact_json, facts.removed))}
    return listed | {"total": len(facts.facts), "degraded": degraded_json(facts.degraded)}


def facts_text(facts: PersonalFacts) -> str:
    return report(list(map(_fact_row, facts.facts)) or ["no facts yet: `forge recall add NAME FACT`"], facts.degraded)


def consolidated_text(facts: PersonalFacts) -> str:
    head = f"removed {counted(len(facts.removed), 'repeat')}, kept {counted(len(facts.facts), 'fact')}"
    return report([head, *(f"  {_fact_row(fact)}" for fact in facts.removed)], facts.degraded)


def remembered_json(saved: SavedClaim, replaced: Sequence[Claim]) -> Json:
    return saved_json(saved) | {"name": saved.status.claim.body["name"], "replaced": list(map(_fact_json, replaced))}


def remembered_text(saved: SavedClaim, replaced: Sequence[Claim]) -> str:
    rows = [f"remembered {_fact_row(saved.status.claim)}", *(f"  in place of: {fact.text}" for fact in replaced)]
    return report(rows, saved.degraded)


def status_json(lessons: Lessons, limit: int) -> Json:
    return {"byState": _by_state(lessons)} | _lessons_json(lessons, limit)


def why_json(lessons: Lessons, target: str, limit: int) -> Json:
    return {"target": target, "found": True} | _lessons_json(lessons, limit)


def status_text(lessons: Lessons, limit: int) -> str:
    counts = ", ".join(f"{count} {state}" for state, count in _by_state(lessons).items() if count)
    none = "no lessons yet: they come from `forge verify`, `forge diagnose`, reverts and forgotten files"
    return _lessons_text(f"{counted(len(lessons.statuses), 'lesson')}: {counts}" if counts else none, lessons, limit)


def why_text(lessons: Lessons, target: str, limit: int) -> str:
    count = len(lessons.statuses)
    return _lessons_text(f"{counted(count, 'claim') if count else 'nothing is remembered'} on {target}", lessons, limit)


def _by_state(lessons: Lessons) -> dict[str, int]:
    counts = Counter(status.state for status in lessons.statuses)
    return {state: counts[state] for state in STATES}


def _lessons_json(lessons: Lessons, limit: int) -> Json:
    shown = [
        brief_json(status) | {"trigger": status.claim.body.get("trigger")}
        for status in lessons.statuses[: limit or None]
    ]
    return {"lessons": shown, "total": len(lessons.statuses), "degraded": degraded_json(lessons.degraded)}


def _lessons_text(head: str, lessons: Lessons, limit: int) -> str:
    shown = lessons.statuses[: limit or None]
    rows = [row for status in shown for row in brief_rows(status)]
    return report([head, *rows, *more_rows(len(shown), len(lessons.statuses))], lessons.degraded)


def _full_json(shown: ShownClaim) -> Json:
    claim = shown.status.claim
    return brief_json(shown.status) | {
        "found": True,
        "text": claim.text,
        "body": claim.body,
        "scope": claim.scope,
        "tombstoned": claim.is_retracted,
        "evidence": [entry._asdict() | {"at": lines.format_time(entry.at)} for entry in claim.evidence],
        "degraded": degraded_json(shown.degraded),
    }


def _trust_weighted_confidence(shown: ShownClaim) -> float:
    val = shown.status.claim.confidence(shown.status.at, shown.trust)
    return min(val, shown.status.confidence) if shown.status.why_stale else val


def _provenance(record: lines.Record) -> Json:
    return {key: record[key] for key in ("by", "at", "commit", "ref") if record.get(key)}


def _outcome(evidence: ClaimEvidence) -> str:
    return f"{evidence.oracle} {evidence.result}s" + "".join(
        f", {part}" for part in (evidence.ref[:16], evidence.by, evidence.note) if part
    )


def _event(record: lines.Record) -> str:
    if record["type"] == lines.EVIDENCE:
        return f"{record['oracle']} {record['result']}s ({record['ref'][:16]})"
    done = {lines.CLAIM: "stated it", lines.RATIFY: "ratified it", lines.RETRACT: "retracted it"}[record["type"]]
    where = f" of {', '.join(pin.label for pin in pinned)}" if (pinned := pins.load_pins(record)) else ""
    return done + where + (f": {record['note']}" if record.get("note") else "")


def _fact_json(claim: Claim) -> Json:
    return {"id": claim.id, "name": claim.body.get("name", ""), "text": claim.text}


def _fact_row(claim: Claim) -> str:
    return f"{claim.body.get('name') or claim.id}: {claim.text}"
