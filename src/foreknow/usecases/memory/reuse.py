"""`forge reuse`: code that passed `verify`, found again from a description."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from foreknow.base.errors import StoreError, UsageError
from foreknow.base.records import Degraded
from foreknow.domain.memory import claims, matching, words
from foreknow.domain.memory.index import Index
from foreknow.domain.memory.pins import Pin
from foreknow.domain.task.packing import CHARACTERS_PER_TOKEN
from foreknow.domain.verify.runs import current_pass
from foreknow.usecases.memory import claim_targets, ledger, proofs, reuse_candidates
from foreknow.usecases.memory.current_code import CurrentCode
from foreknow.usecases.memory.open_ledgers import Ledgers, cleaned
from foreknow.usecases.memory.proofs import Proof
from foreknow.usecases.memory.reuse_candidates import ReuseCandidate
from foreknow.usecases.shared.project import Project

_LOG = "memory/reuse.jsonl"
_KEPT = 5000
_NAMED_NEEDS = 20


class Minted(NamedTuple):
    saved: ledger.Saved
    doubt: str  # why it is not served yet


class Answer(NamedTuple):
    served: Proof | None
    doubted: list[Proof]  # these fit, and are not proven
    offers: list[ReuseCandidate]
    degraded: list[Degraded]


class Stats(NamedTuple):
    outcomes: dict[str, int]
    saved_tokens: int
    minted: int
    proven: int
    degraded: list[Degraded]


def mint(
    project: Project, description: str, files: Sequence[str], symbols: Sequence[str] = (), ref: str = ""
) -> Minted:
    stores = Ledgers(project)
    said = stores.wording(description, "the description")
    if not matching.described(said):
        raise UsageError("the description has no word to find it by")

    def measure(code: CurrentCode) -> tuple[Pin, str, dict[str, str]]:
        tied = claim_targets.named(code, files, symbols)
        if len(tied) != 1:
            raise UsageError(f"mint one file or definition, not {' and '.join(pin.label for pin in tied)}")
        if not code.graph.size(tied[0].path):
            raise UsageError(f"{tied[0].path} is empty, binary, too large or a link")
        return tied[0], code.content(tied[0].path), proofs.needs(code, tied[0].path)

    # Asked on both sides of the reading, so that an edit meanwhile is not taken for what passed.
    run = current_pass(project.root, project.repo)
    pin, content, needed = stores.with_code(measure)
    run = run if run == current_pass(project.root, project.repo) else None
    body = {"text": said, "content": content, "dependencies": proofs.digest_of(needed)}
    needs = dict(islice(needed.items(), _NAMED_NEEDS))
    ref = cleaned(stores.redact.typed(ref, "the ref"))[:200]
    statement = stores.statement(claims.ARTIFACT, body, [pin], needs=needs, ref=ref)
    passed = [stores.evidence(statement["claim"], claims.TEST_RUN, True, run.digest[:16], at=run.at)] if run else []
    saved = ledger.state(stores, statement, *passed)
    [claim] = stores.read(lambda index: index.claims([statement["claim"]], stores.seen))
    doubt = stores.with_code(lambda code: proofs.check(code, claim, stores.now).doubt)
    return Minted(saved, "it was retracted: `forge ledger ratify` undoes that" if claim.is_retracted else doubt)


def query(project: Project, description: str, limit: int = 5) -> Answer:
    stores = Ledgers(project)
    said = stores.wording(description, "the description")

    def minted(index: Index) -> tuple[list[claims.Claim], list[Degraded]]:
        index.require(stores.main)
        return proofs.candidates(index, said, stores.seen), index.degraded(stores.seen)

    def answer(code: CurrentCode) -> tuple[Answer, int]:
        fitting = proofs.matches(code, found, said, stores.now)
        if not fitting or fitting[0].doubt:
            return Answer(None, fitting[:3], reuse_candidates.fitting(code, said, limit), degraded), 0
        place = fitting[0].standing.places[0].now
        source = code.source(place.path)
        return Answer(fitting[0], [], [], degraded), len(source.text_of(place.symbol)) if source else 0

    found, degraded = stores.read(minted)
    degraded += stores.redact.notices
    result, size = stores.with_code(answer)
    event = {"tier": result.served.tier if result.served else matching.MISS, "tokens": int(size / CHARACTERS_PER_TOKEN)}
    with suppress(StoreError):  # the count is not worth the answer
        stores.state.append(_LOG, event, keep=_KEPT)
    return result


def stats(project: Project) -> Stats:
    stores = Ledgers(project)

    def minted(index: Index) -> tuple[list[claims.Claim], list[Degraded]]:
        index.require(stores.main)
        found = index.claims(index.holding(words.KIND + claims.ARTIFACT), stores.seen)
        return [one for one in found if not one.is_retracted], index.degraded(stores.seen)

    def count(code: CurrentCode) -> int:
        return sum(not proofs.check(code, claim, stores.now).doubt for claim in found)

    found, degraded = stores.read(minted)
    events = stores.state.records(_LOG)
    tiers = Counter(event.get("tier") for event in events)
    saved = sum(event.get("tokens", 0) for event in events if event.get("tier") in (matching.EXACT, matching.NEAR))
    proven = stores.with_code(count) if found else 0
    return Stats({tier: tiers[tier] for tier in matching.TIERS}, saved, len(found), proven, degraded)
