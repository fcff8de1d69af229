"""`forge ledger`: state a claim, find it again, and judge it."""

from collections import Counter
from collections.abc import Sequence
from math import log
from typing import NamedTuple

from foreknow.base.records import Degraded
from foreknow.domain.memory import claims, lines, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import Index
from foreknow.domain.memory.ledger_folder import LOCAL, PERSONAL, TEAM
from foreknow.domain.memory.pins import GONE, Pin
from foreknow.usecases.memory.current_code import ClaimStatus, CurrentCode
from foreknow.usecases.memory.git_outcomes import catch_up
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_WEAKEST = 1 / 3  # of the best match


class Saved(NamedTuple):
    standing: ClaimStatus
    existed: bool
    record: str  # the checksum of what was written
    degraded: list[Degraded]


class Shown(NamedTuple):
    standing: ClaimStatus
    trust: dict[str, float]  # in each of its authors and witnesses
    degraded: list[Degraded]


class Found(NamedTuple):
    results: list[tuple[ClaimStatus, float]]  # best first
    total: int
    degraded: list[Degraded]


def add(
    project: Project,
    text: str,
    files: Sequence[str] = (),
    symbols: Sequence[str] = (),
    kind: str = claims.FACT,
    personal: bool = False,
) -> Saved:
    from foreknow.usecases.memory import claim_targets

    stores = Ledgers(project, personal)
    said = stores.wording(text, "the claim")
    tied: list[Pin] = []
    if files or symbols:
        tied = stores.with_code(lambda code: claim_targets.named(code, files, symbols))
    elif not personal and (mentioned := claim_targets.mentions(said)):
        tied = stores.with_code(lambda code: claim_targets.inferred(code, mentioned))
    return state(stores, stores.statement(kind, {"text": said}, tied, inferred=not (files or symbols)))


def state(stores: Ledgers, statement: lines.Record, *others: lines.Record) -> Saved:
    """Writes nothing where the same author has said the same of the same code."""
    known, degraded = _held(stores, statement["claim"], stores.main)
    said = ("by", "pins", "note", "ref")
    is_repeat = known and any(all(one.get(key) == statement.get(key) for key in said) for one in known.minted)
    new = [*[statement] * (not is_repeat), *others]
    stores.write(stores.main, new)
    claim = claims.folded((stores.main, record) for record in [*(known.records if known else ()), *new])
    assert claim
    degraded += stores.redact.notices
    return Saved(ClaimStatus.as_stated(claim, statement, stores.now), known is not None, statement["sum"], degraded)


def observe(project: Project, kind: str, text: str, held: bool, ref: str) -> str:
    """States a claim with what a check saw of it, and returns its id."""
    stores = Ledgers(project)
    statement = stores.statement(kind, {"text": stores.wording(text, "the claim")})
    state(stores, statement, stores.evidence(statement["claim"], claims.BEHAVIOUR, held, ref))
    return str(statement["claim"])


def show(project: Project, typed: str, personal: bool = False, with_trust: bool = False) -> Shown:
    stores = caught_up(project, personal)

    def look(index: Index) -> tuple[Claim, dict[str, float], list[Degraded]]:
        claim = stores.find(index, typed)
        trust = claims.trust_in_authors(index.claims(index.ids(), stores.seen), stores.now) if with_trust else {}
        people = sorted({record["by"] for record in claim.records})
        return claim, {name: trust.get(name, 1.0) for name in people}, index.degraded(stores.seen)

    claim, trust, degraded = stores.read(look)
    return Shown(stores.standings([claim])[0], trust, degraded)


def query(project: Project, text: str, limit: int, personal: bool = False, everywhere: bool = False) -> Found:
    """What was retracted or refuted is left out. What is stale is marked, and counts for half."""
    stores = caught_up(project, personal)
    asked = words.of_text(stores.wording(text, "the query"))
    seen = (TEAM, LOCAL, PERSONAL) if everywhere else stores.seen

    def search(index: Index) -> tuple[list[tuple[Claim, float]], list[Degraded]]:
        index.require(stores.main)
        shares = _shares(index, asked)
        live = [one for one in index.claims(shares, seen) if one.is_live(stores.now)]
        best = max((shares[one.id] for one in live), default=0)
        found = [(one, shares[one.id]) for one in live if shares[one.id] >= _WEAKEST * best]
        return found, index.degraded(seen)

    def score(share: float, val: float, is_stale: bool) -> float:
        return share * (1 + val) / 2 / (1 + is_stale)

    found, degraded = stores.read(search)
    # Of two that match alike, the shorter is more about the query.
    found.sort(key=lambda one: (-score(one[1], one[0].val(stores.now), False), len(one[0].text), one[0].id))
    some = found[: 5 * limit or None]
    standings = stores.standings([claim for claim, _ in some])
    scored = [
        (one, score(share, one.val, bool(one.why_stale))) for one, (_, share) in zip(standings, some, strict=True)
    ]
    return Found(
        sorted(scored, key=lambda one: -one[1])[: limit or None], len(found), [*degraded, *stores.redact.notices]
    )


def ratify(project: Project, typed: str, note: str = "", personal: bool = False) -> Saved:
    """A person says that it holds for the code as it is now. A captured lesson thereby joins the team's ledger."""
    stores = Ledgers(project, personal)
    claim, degraded = stores.read(lambda index: (stores.find(index, typed), index.degraded(stores.seen)))

    def pin_again(code: CurrentCode) -> list[Pin]:
        places = [place for place in code.standing(claim, stores.now).places if place.status != GONE]
        sources = [(place.now, source) for place in places if (source := code.source(place.now.path))]
        return [source.pin(pin.symbol) if pin.hash else pin for pin, source in sources]

    # Minted code is proven by tests, and not by anyone's word.
    tied = stores.with_code(pin_again) if claim.pinnings and claim.kind != claims.ARTIFACT else []
    fields = stores.pinning(tied) | ({"note": stores.wording(note, "the reason")} if note.strip() else {})
    return _judged(stores, claim, stores.main, stores.verdict(lines.RATIFY, claim, **fields), degraded)


def retract(project: Project, typed: str, reason: str, personal: bool = False) -> Saved:
    stores = Ledgers(project, personal)
    note = stores.wording(reason, "the reason")
    claim, degraded = stores.read(lambda index: (stores.find(index, typed), index.degraded(stores.seen)))
    return _judged(stores, claim, claim.store, stores.verdict(lines.RETRACT, claim, note=note), degraded)


def caught_up(project: Project, personal: bool) -> Ledgers:
    """With the evidence of any revert that is new. What keeps that from being read also shows in the answer."""
    if not personal:
        catch_up(project)
    return Ledgers(project, personal)


def _judged(stores: Ledgers, claim: Claim, store: str, verdict: lines.Record, degraded: list[Degraded]) -> Saved:
    last = [one["type"] for one in claim.verdicts if one["by"] == verdict["by"]][-1:]
    stores.write(store, [*claim.records, verdict])
    judged = Claim(claim.id, [*claim.records, verdict], store)
    return Saved(
        stores.standings([judged])[0], last == [verdict["type"]], verdict["sum"], [*degraded, *stores.redact.notices]
    )


def _held(stores: Ledgers, claim: str, store: str) -> tuple[Claim | None, list[Degraded]]:
    return stores.read(lambda index: (next(iter(index.claims([claim], [store])), None), index.degraded([store])))


def _shares(index: Index, asked: Sequence[str]) -> dict[str, float]:
    """For each claim, how much of the query it holds. A rare word counts for more."""
    total, held = len(index.ids()), Counter[str]()
    whole = 0.0
    for word in asked:
        holders = index.holding(words.WORD + word)
        whole += (weight := log(2 + total / max(1, len(holders))))
        held.update(dict.fromkeys(holders, weight))
    return {claim: weight / whole for claim, weight in held.items()}
