"""`forge reuse`: records (mints) code that passed `verify`, and finds it again from a description."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from foreknow.base.errors import StoreError, UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import claims, matching
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.pins import Pin
from foreknow.domain.task.packing import CHARACTERS_PER_TOKEN
from foreknow.domain.verify.runs import current_pass
from foreknow.usecases.memory import claim_targets, ledger, proofs, reuse_candidates
from foreknow.usecases.memory.open_ledgers import Ledgers, clean_text
from foreknow.usecases.memory.proofs import Proof
from foreknow.usecases.memory.reuse_candidates import ReuseCandidate
from foreknow.usecases.shared.project import Project

_LOG = "memory/reuse.jsonl"
_MOST_EVENTS = 5000
_MOST_LISTED_DEPENDENCIES = 20


class MintResult(NamedTuple):
    saved: ledger.SavedClaim
    doubt: str  # why it is not served yet


class ReuseAnswer(NamedTuple):
    served: Proof | None
    doubted: list[Proof]  # these match, but are not proven
    candidates: list[ReuseCandidate]  # functions of the repository, if nothing is served
    degraded: list[Degraded]


class ReuseStats(NamedTuple):
    outcomes: dict[str, int]
    saved_tokens: int
    minted: int
    proven: int
    degraded: list[Degraded]


def mint(
    project: Project, description: str, files: Sequence[str], symbols: Sequence[str] = (), ref: str = ""
) -> MintResult:
    """Stores one file or definition under a description. It is proven if `verify` has passed on the current code."""
    ledgers = Ledgers(project)
    description = ledgers.clean_input(description, "the description")
    if not matching.description_stems(description):
        raise UsageError("the description has no word to find it by")
    # Checked before and after the code is read, so that an edit meanwhile is not taken for the code that passed.
    run = current_pass(project.root, project.repo)
    pin, content, needed = _read_target(ledgers, files, symbols)
    run = run if run == current_pass(project.root, project.repo) else None
    body = {"text": description, "content": content, "dependencies": proofs.dependency_digest(needed)}
    needs = dict(islice(needed.items(), _MOST_LISTED_DEPENDENCIES))
    ref = clean_text(ledgers.redact.redact_input(ref, "the ref"))[:200]
    statement = ledgers.new_statement(claims.ARTIFACT, body, [pin], needs=needs, ref=ref)
    passed = (
        [ledgers.new_evidence(statement["claim"], claims.TEST_RUN, True, run.digest[:16], at=run.at)] if run else []
    )
    saved = ledger.save_statement(ledgers, statement, *passed)
    [claim] = ledgers.load_claims([statement["claim"]])
    [doubt] = _doubts(ledgers, [claim])
    return MintResult(saved, "it was retracted: `forge ledger ratify` undoes that" if claim.is_retracted else doubt)


def query(project: Project, description: str, limit: int = 5) -> ReuseAnswer:
    """Proven minted code that matches a description, or else unproven candidates. The outcome is logged for `stats`."""
    ledgers = Ledgers(project)
    description = ledgers.clean_input(description, "the description")
    minted, degraded = _minted_candidates(ledgers, description)
    degraded += ledgers.redact.notices
    answer, size = _best_answer(ledgers, minted, description, limit)
    event = {"tier": answer.served.tier if answer.served else matching.MISS, "tokens": int(size / CHARACTERS_PER_TOKEN)}
    with suppress(StoreError):  # a lost statistic must not fail the query
        ledgers.state.append(_LOG, event, keep=_MOST_EVENTS)
    return answer._replace(degraded=degraded)


def stats(project: Project) -> ReuseStats:
    ledgers = Ledgers(project)
    artifacts, degraded = ledgers.claims_of_kind(claims.ARTIFACT)
    minted = [claim for claim in artifacts if not claim.is_retracted]
    events = ledgers.state.records(_LOG)
    tiers = Counter(event.get("tier") for event in events)
    saved = sum(event.get("tokens", 0) for event in events if event.get("tier") in (matching.EXACT, matching.NEAR))
    proven = _doubts(ledgers, minted).count("") if minted else 0
    return ReuseStats({tier: tiers[tier] for tier in matching.TIERS}, saved, len(minted), proven, degraded)


@reruns_on_cache_fault
def _read_target(ledgers: Ledgers, files: Sequence[str], symbols: Sequence[str]) -> tuple[Pin, str, dict[str, str]]:
    """The pin of the code to mint, its file's content id, and those of the file's dependencies."""
    with ledgers.open_code() as code:
        pins = claim_targets.pins_for_names(code, files, symbols)
        if len(pins) != 1:
            raise UsageError(f"mint one file or definition, not {' and '.join(pin.label for pin in pins)}")
        path = pins[0].path
        if not code.graph.size(path):
            raise UsageError(f"{path} is empty, binary, too large or a link")
        return pins[0], code.content_id(path), proofs.dependency_ids(code, path)


@reruns_on_cache_fault
def _doubts(ledgers: Ledgers, minted: Sequence[Claim]) -> list[str]:
    """For each claim, why it is not proven, or "" if it is."""
    with ledgers.open_code() as code:
        return [proofs.check_proof(code, claim, ledgers.now).doubt for claim in minted]


@reruns_on_cache_fault
def _minted_candidates(ledgers: Ledgers, description: str) -> tuple[list[Claim], list[Degraded]]:
    with ledgers.open_index() as index:
        index.require(ledgers.main)
        return proofs.minted_candidates(index, description, ledgers.readable), index.degraded(ledgers.readable)


@reruns_on_cache_fault
def _best_answer(ledgers: Ledgers, minted: Sequence[Claim], description: str, limit: int) -> tuple[ReuseAnswer, int]:
    """The answer, and the number of characters in the code that it serves."""
    with ledgers.open_code() as code:
        matches = proofs.best_matches(code, minted, description, ledgers.now)
        if not matches or matches[0].doubt:
            return ReuseAnswer(None, matches[:3], reuse_candidates.find_candidates(code, description, limit), []), 0
        place = matches[0].status.pin_statuses[0].current
        source = code.source(place.path)
        return ReuseAnswer(matches[0], [], [], []), len(source.text_of(place.symbol)) if source else 0
