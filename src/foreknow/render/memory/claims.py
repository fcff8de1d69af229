"""Single claims as text and JSON, for `forge ledger`, `recall` and `cortex`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from foreknow.base.records import Degraded
from foreknow.domain.memory import lines, pins
from foreknow.domain.memory.claims import Claim, Evidence
from foreknow.render.shared.text import clipped, counted, degraded_json, degraded_lines, visible
from foreknow.usecases.memory.cortex import STATES, Lessons
from foreknow.usecases.memory.current_code import ClaimStatus
from foreknow.usecases.memory.ledger import Found, Saved, Shown
from foreknow.usecases.memory.open_ledgers import NotFound
from foreknow.usecases.memory.recall import Facts

Json = dict[str, Any]

_LONGEST = 500


def report(rows: Sequence[str], degraded: Sequence[Degraded]) -> str:
    return "\n".join([*map(visible, rows), *degraded_lines(degraded)])


def more(shown: int, total: int) -> list[str]:
    return [f"... and {total - shown} more (--limit 0 lists all)"] * (total > shown)


def not_found_json(error: NotFound) -> Json:
    degraded = degraded_json([Degraded("not-found", str(error))])
    return {"ok": False, "found": False, "near": error.near, "error": str(error), "degraded": degraded}


def brief_json(standing: ClaimStatus) -> Json:
    claim = standing.claim
    stale = {"stale": True, "staleReason": standing.why_stale} if standing.why_stale else {"stale": False}
    return {
        "id": claim.id,
        "kind": claim.kind,
        "text": clipped(claim.text, _LONGEST),
        "state": standing.state,
        **stale,
        "val": round(standing.val, 3),
        "source": claim.store,
        "by": claim.minted[0]["by"],
        "files": list(dict.fromkeys(place.now.path for place in standing.places)),
        "symbols": list(dict.fromkeys(place.now.symbol for place in standing.places if place.now.symbol)),
    }


def brief_rows(standing: ClaimStatus) -> list[str]:
    claim = standing.claim
    about = ", ".join(place.now.label for place in standing.places)
    detail = f"stale: {standing.why_stale}" if standing.why_stale else f"about {about}" if about else ""
    state = "retracted" if claim.is_retracted else standing.state
    head = f"{claim.id}  {claim.kind}, {state}, {standing.val:.2f} ({claim.store})"
    return [head, f"  {clipped(claim.text, _LONGEST)}", *[f"  {detail}"] * bool(detail)]


def saved_json(saved: Saved) -> Json:
    rest = {"existed": saved.existed, "tombstoned": saved.standing.claim.is_retracted}
    return {"ok": True, **brief_json(saved.standing), **rest, "degraded": degraded_json(saved.degraded)}


def ratified_json(saved: Saved) -> Json:
    return saved_json(saved) | {"decisionId": saved.record, "ratifies": saved.standing.claim.id}


def saved_text(saved: Saved, done: str) -> str:
    head, *rest = brief_rows(saved.standing)
    if saved.standing.claim.is_retracted and done != "retracted":
        rest.append("  it stays retracted until someone runs `forge ledger ratify`")
    return report([f"{'already ' * saved.existed}{done} {head}", *rest], saved.degraded)


def found_json(found: Found) -> Json:
    results = [brief_json(one) | {"score": round(score, 3)} for one, score in found.results]
    return {"sim": "lexical", "results": results, "total": found.total, "degraded": degraded_json(found.degraded)}


def found_text(found: Found) -> str:
    rows = [row for one, _ in found.results for row in brief_rows(one)] or ["no claim matches"]
    return report([*rows, *more(len(found.results), found.total)], found.degraded)


def shown_json(shown: Shown) -> Json:
    minted = [_provenance(record) for record in shown.standing.claim.minted]
    return _whole_json(shown) | {"v": lines.VERSION, "provenance": minted[0], "provenanceAll": minted}


def blamed_json(shown: Shown) -> Json:
    claim = shown.standing.claim
    retractions = [one for one in claim.verdicts if one["type"] == lines.RETRACT]
    return _whole_json(shown) | {
        "minted": [_provenance(record) for record in claim.minted],
        "tombstones": [{"by": one["by"], "at": one["at"], "reason": one["note"]} for one in retractions],
        "valTrustWeighted": round(_trusted_val(shown), 3),
        "trust": {name: round(trust, 3) for name, trust in shown.trust.items()},
    }


def shown_text(shown: Shown) -> str:
    head, _, *rest = brief_rows(shown.standing)
    claim = shown.standing.claim
    evidence = [f"  {lines.moment(one.at)[:10]}  {_outcome(one)}" for one in claim.evidence] or ["  no evidence yet"]
    return report([head, f"  {claim.text}", *rest, f"  stated by {claim.minted[0]['by']}", *evidence], shown.degraded)


def blamed_text(shown: Shown) -> str:
    rows = [f"  {one['at'][:19].replace('T', ' ')}  {one['by']}  {_event(one)}" for one in shown.standing.claim.records]
    trust = ", ".join(f"{name} {trust:.2f}" for name, trust in shown.trust.items())
    weighed = f"  confidence {_trusted_val(shown):.2f} when weighed by trust ({trust})"
    return report([*brief_rows(shown.standing), *rows, weighed], shown.degraded)


def facts_json(facts: Facts) -> Json:
    listed = {"facts": list(map(_fact_json, facts.facts)), "removed": list(map(_fact_json, facts.removed))}
    return listed | {"total": len(facts.facts), "degraded": degraded_json(facts.degraded)}


def facts_text(facts: Facts) -> str:
    return report(list(map(_fact_row, facts.facts)) or ["no facts yet: `forge recall add NAME FACT`"], facts.degraded)


def consolidated_text(facts: Facts) -> str:
    head = f"removed {counted(len(facts.removed), 'repeat')}, kept {counted(len(facts.facts), 'fact')}"
    return report([head, *(f"  {_fact_row(one)}" for one in facts.removed)], facts.degraded)


def remembered_json(saved: Saved, replaced: Sequence[Claim]) -> Json:
    return saved_json(saved) | {"name": saved.standing.claim.body["name"], "replaced": list(map(_fact_json, replaced))}


def remembered_text(saved: Saved, replaced: Sequence[Claim]) -> str:
    rows = [f"remembered {_fact_row(saved.standing.claim)}", *(f"  in place of: {one.text}" for one in replaced)]
    return report(rows, saved.degraded)


def status_json(lessons: Lessons, limit: int) -> Json:
    return {"byState": _by_state(lessons)} | _lessons_json(lessons, limit)


def why_json(lessons: Lessons, target: str, limit: int) -> Json:
    return {"target": target, "found": True} | _lessons_json(lessons, limit)


def status_text(lessons: Lessons, limit: int) -> str:
    counts = ", ".join(f"{count} {state}" for state, count in _by_state(lessons).items() if count)
    none = "no lessons yet: they come from `forge verify`, `forge diagnose`, reverts and forgotten files"
    return _lessons_text(f"{counted(len(lessons.standings), 'lesson')}: {counts}" if counts else none, lessons, limit)


def why_text(lessons: Lessons, target: str, limit: int) -> str:
    count = len(lessons.standings)
    return _lessons_text(f"{counted(count, 'claim') if count else 'nothing is remembered'} on {target}", lessons, limit)


def _by_state(lessons: Lessons) -> dict[str, int]:
    counts = Counter(one.state for one in lessons.standings)
    return {state: counts[state] for state in STATES}


def _lessons_json(lessons: Lessons, limit: int) -> Json:
    shown = [brief_json(one) | {"trigger": one.claim.body.get("trigger")} for one in lessons.standings[: limit or None]]
    return {"lessons": shown, "total": len(lessons.standings), "degraded": degraded_json(lessons.degraded)}


def _lessons_text(head: str, lessons: Lessons, limit: int) -> str:
    shown = lessons.standings[: limit or None]
    rows = [row for one in shown for row in brief_rows(one)]
    return report([head, *rows, *more(len(shown), len(lessons.standings))], lessons.degraded)


def _whole_json(shown: Shown) -> Json:
    claim = shown.standing.claim
    return brief_json(shown.standing) | {
        "found": True,
        "text": claim.text,
        "body": claim.body,
        "scope": claim.scope,
        "tombstoned": claim.is_retracted,
        "evidence": [one._asdict() | {"at": lines.moment(one.at)} for one in claim.evidence],
        "degraded": degraded_json(shown.degraded),
    }


def _trusted_val(shown: Shown) -> float:
    val = shown.standing.claim.val(shown.standing.at, shown.trust)
    return min(val, shown.standing.val) if shown.standing.why_stale else val


def _provenance(record: lines.Record) -> Json:
    return {key: record[key] for key in ("by", "at", "commit", "ref") if record.get(key)}


def _outcome(one: Evidence) -> str:
    return f"{one.oracle} {one.result}s" + "".join(f", {part}" for part in (one.ref[:16], one.by, one.note) if part)


def _event(record: lines.Record) -> str:
    if record["type"] == lines.EVIDENCE:
        return f"{record['oracle']} {record['result']}s ({record['ref'][:16]})"
    done = {lines.CLAIM: "stated it", lines.RATIFY: "ratified it", lines.RETRACT: "retracted it"}[record["type"]]
    where = f" of {', '.join(pin.label for pin in tied)}" if (tied := pins.loaded(record)) else ""
    return done + where + (f": {record['note']}" if record.get("note") else "")


def _fact_json(claim: Claim) -> Json:
    return {"id": claim.id, "name": claim.body.get("name", ""), "text": claim.text}


def _fact_row(claim: Claim) -> str:
    return f"{claim.body.get('name') or claim.id}: {claim.text}"
