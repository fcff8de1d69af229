"""`forge ledger` on single claims: add, show, query, ratify and retract."""

from collections import Counter
from collections.abc import Sequence
from math import log

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import claims, lines, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import LedgerIndex
from foreknow.domain.memory.ledger_folder import LOCAL, PERSONAL, TEAM
from foreknow.domain.memory.pins import GONE, Pin
from foreknow.usecases.memory import claim_targets
from foreknow.usecases.memory.current_code import ClaimStatus
from foreknow.usecases.memory.git_outcomes import catch_up
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_WEAKEST_MATCH = 1 / 3  # as a share of the best


class SavedClaim(NamedTuple):
    status: ClaimStatus
    existed: bool
    record: str  # the checksum of what was written
    degraded: list[Degraded]


class ShownClaim(NamedTuple):
    status: ClaimStatus
    trust: dict[str, float]  # in each author of its records
    degraded: list[Degraded]


class ClaimMatches(NamedTuple):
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
) -> SavedClaim:
    """Stores a claim, pinned to the given files and symbols, or else to those that its text mentions."""
    ledgers = Ledgers(project, personal)
    text = ledgers.clean_input(text, "the claim")
    pins: list[Pin] = []
    if files or symbols:
        pins = _named_pins(ledgers, files, symbols)
    elif not personal and (mentioned := claim_targets.code_mentions(text)):
        pins = _inferred_pins(ledgers, mentioned)
    return save_statement(ledgers, ledgers.new_statement(kind, {"text": text}, pins, inferred=not (files or symbols)))


def save_statement(ledgers: Ledgers, statement: lines.Record, *others: lines.Record) -> SavedClaim:
    """Writes a statement and other records to the main ledger. An exact repeat of a statement is not written."""
    known, degraded = _claim_in_main_ledger(ledgers, statement["claim"])
    compared = ("by", "pins", "note", "ref")
    is_repeat = known and any(
        all(record.get(key) == statement.get(key) for key in compared) for record in known.statements
    )
    new = [*[statement] * (not is_repeat), *others]
    ledgers.write(ledgers.main, new)
    claim = claims.claim_from_records((ledgers.main, record) for record in [*(known.records if known else ()), *new])
    assert claim
    degraded += ledgers.redact.notices
    return SavedClaim(
        ClaimStatus.as_stated(claim, statement, ledgers.now), known is not None, statement["sum"], degraded
    )


def observe(project: Project, kind: str, text: str, held: bool, ref: str) -> str:
    """States a claim, with evidence of whether it `held` in a check, and returns its id."""
    ledgers = Ledgers(project)
    statement = ledgers.new_statement(kind, {"text": ledgers.clean_input(text, "the claim")})
    save_statement(ledgers, statement, ledgers.new_evidence(statement["claim"], claims.BEHAVIOUR, held, ref))
    return str(statement["claim"])


def show(project: Project, typed: str, personal: bool = False, with_trust: bool = False) -> ShownClaim:
    """One claim, by the start of its id. `with_trust` also rates its authors, which reads every claim."""
    ledgers = updated_ledgers(project, personal)
    claim, degraded = ledgers.find(typed)
    trust = _trust_in_authors(ledgers) if with_trust else {}
    authors = sorted({record["by"] for record in claim.records})
    return ShownClaim(ledgers.check_claims([claim])[0], {name: trust.get(name, 1.0) for name in authors}, degraded)


def query(project: Project, text: str, limit: int, personal: bool = False, everywhere: bool = False) -> ClaimMatches:
    """Searches claims by their words. Retracted and refuted ones are left out, and stale ones score half."""
    ledgers = updated_ledgers(project, personal)
    stems = words.stems_of(ledgers.clean_input(text, "the query"))
    matches, degraded = _search(ledgers, stems, (TEAM, LOCAL, PERSONAL) if everywhere else ledgers.readable)

    def rank(match: tuple[Claim, float]) -> tuple[float, int, str]:
        claim, share = match
        # Of two equal matches, the shorter is more about the query.
        return -_score(share, claim.confidence(ledgers.now), False), len(claim.text), claim.id

    best = sorted(matches, key=rank)[: 5 * limit or None]
    statuses = ledgers.check_claims([claim for claim, _ in best])
    results = [
        (status, _score(share, status.confidence, bool(status.why_stale)))
        for status, (_, share) in zip(statuses, best, strict=True)
    ]
    results.sort(key=lambda result: -result[1])
    return ClaimMatches(results[: limit or None], len(matches), [*degraded, *ledgers.redact.notices])


def ratify(project: Project, typed: str, note: str = "", personal: bool = False) -> SavedClaim:
    """Records that a claim holds for the current code, and pins it anew. A captured lesson joins the team's ledger."""
    ledgers = Ledgers(project, personal)
    claim, degraded = ledgers.find(typed)
    # Minted code is not pinned anew: only tests can prove it.
    pins = _current_pins(ledgers, claim) if claim.pinned_records and claim.kind != claims.ARTIFACT else []
    fields = ledgers.pin_fields(pins) | ({"note": ledgers.clean_input(note, "the reason")} if note.strip() else {})
    return _save_verdict(ledgers, claim, ledgers.main, ledgers.new_verdict(lines.RATIFY, claim, **fields), degraded)


def retract(project: Project, typed: str, reason: str, personal: bool = False) -> SavedClaim:
    ledgers = Ledgers(project, personal)
    note = ledgers.clean_input(reason, "the reason")
    claim, degraded = ledgers.find(typed)
    return _save_verdict(ledgers, claim, claim.store, ledgers.new_verdict(lines.RETRACT, claim, note=note), degraded)


def updated_ledgers(project: Project, personal: bool) -> Ledgers:
    """The ledgers, after learning from any new revert. A failure to read them is reported by the next read."""
    if not personal:
        catch_up(project)
    return Ledgers(project, personal)


def _save_verdict(
    ledgers: Ledgers, claim: Claim, store: str, verdict: lines.Record, degraded: list[Degraded]
) -> SavedClaim:
    last = [record["type"] for record in claim.verdicts if record["by"] == verdict["by"]][-1:]
    ledgers.write(store, [*claim.records, verdict])
    updated = Claim(claim.id, [*claim.records, verdict], store)
    return SavedClaim(
        ledgers.check_claims([updated])[0],
        last == [verdict["type"]],
        verdict["sum"],
        [*degraded, *ledgers.redact.notices],
    )


@reruns_on_cache_fault
def _named_pins(ledgers: Ledgers, files: Sequence[str], symbols: Sequence[str]) -> list[Pin]:
    with ledgers.open_code() as code:
        return claim_targets.pins_for_names(code, files, symbols)


@reruns_on_cache_fault
def _inferred_pins(ledgers: Ledgers, mentioned: Sequence[str]) -> list[Pin]:
    with ledgers.open_code() as code:
        return claim_targets.pins_for_mentions(code, mentioned)


@reruns_on_cache_fault
def _current_pins(ledgers: Ledgers, claim: Claim) -> list[Pin]:
    """The claim's pins with today's names and hashes, without those whose code is gone."""
    with ledgers.open_code() as code:
        places = [place for place in code.check_claim(claim, ledgers.now).pin_statuses if place.status != GONE]
        sources = [(place.current, source) for place in places if (source := code.source(place.current.path))]
        return [source.pin(pin.symbol) if pin.hash else pin for pin, source in sources]


@reruns_on_cache_fault
def _claim_in_main_ledger(ledgers: Ledgers, claim_id: str) -> tuple[Claim | None, list[Degraded]]:
    with ledgers.open_index() as index:
        return next(iter(index.claims([claim_id], [ledgers.main])), None), index.degraded([ledgers.main])


@reruns_on_cache_fault
def _trust_in_authors(ledgers: Ledgers) -> dict[str, float]:
    with ledgers.open_index() as index:
        return claims.trust_in_authors(index.claims(index.ids(), ledgers.readable), ledgers.now)


@reruns_on_cache_fault
def _search(
    ledgers: Ledgers, stems: Sequence[str], names: Sequence[str]
) -> tuple[list[tuple[Claim, float]], list[Degraded]]:
    """The live claims of the named ledgers that match well, each with its share of the query."""
    with ledgers.open_index() as index:
        index.require(ledgers.main)
        shares = _query_shares(index, stems)
        live = [claim for claim in index.claims(shares, names) if claim.is_live(ledgers.now)]
        least = _WEAKEST_MATCH * max((shares[claim.id] for claim in live), default=0)
        return [(claim, shares[claim.id]) for claim in live if shares[claim.id] >= least], index.degraded(names)


def _score(share: float, confidence: float, is_stale: bool) -> float:
    return share * (1 + confidence) / 2 / (1 + is_stale)


def _query_shares(index: LedgerIndex, stems: Sequence[str]) -> dict[str, float]:
    """For each claim, the share of the query's words that it contains. A rare word counts for more."""
    total, weights = len(index.ids()), Counter[str]()
    total_weight = 0.0
    for word in stems:
        ids = index.ids_with_term(words.WORD + word)
        total_weight += (weight := log(2 + total / max(1, len(ids))))
        weights.update(dict.fromkeys(ids, weight))
    return {claim: weight / total_weight for claim, weight in weights.items()}
