"""`forge cortex`: lists lessons, shows the claims about a file or definition, and promotes a lesson to the team."""

from collections.abc import Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import claims, words
from foreknow.domain.memory.ledger_folder import TEAM
from foreknow.domain.memory.pins import overlaps
from foreknow.graph.parse.facts import simple_name
from foreknow.graph.traverse.reach import Target
from foreknow.usecases.impact import name_targets
from foreknow.usecases.memory import claim_targets, ledger
from foreknow.usecases.memory.current_code import ClaimStatus, CurrentCode
from foreknow.usecases.memory.git_outcomes import catch_up
from foreknow.usecases.memory.open_ledgers import Ledgers, NotFound
from foreknow.usecases.shared.project import Project

STATES = ("active", "candidate", "quarantined", "stale", "retired")
_MOST_FOLLOWED = 20  # files; a folder with more is looked up by path alone


class Lessons(NamedTuple):
    statuses: list[ClaimStatus]  # in the order of STATES, then newest first
    degraded: list[Degraded]


def status(project: Project) -> Lessons:
    """All lessons and diagnoses, checked against the current code."""
    warnings = catch_up(project)
    ledgers = Ledgers(project)
    lessons, degraded = ledgers.claims_of_kind(claims.LESSON, claims.DIAGNOSIS)
    return _ordered(ledgers.check_claims(lessons), [*warnings, *degraded])


def why(project: Project, typed: str) -> Lessons:
    """Every claim that is pinned to a file or definition, even to one that no longer exists."""
    warnings = catch_up(project)
    statuses, degraded = _claims_about(Ledgers(project), typed)
    return _ordered(statuses, [*warnings, *degraded])


def promote(project: Project, typed: str) -> ledger.SavedClaim:
    """Copies a captured lesson with its evidence into the team's ledger. That adds no confidence."""
    ledgers = Ledgers(project)
    claim, degraded = ledgers.find(typed)
    ledgers.write(TEAM, claim.records)
    return ledger.SavedClaim(ledgers.check_claims([claim._replace(store=TEAM)])[0], claim.store == TEAM, "", degraded)


@reruns_on_cache_fault
def _claims_about(ledgers: Ledgers, typed: str) -> tuple[list[ClaimStatus], list[Degraded]]:
    file, name = name_targets.split_file_and_name(typed)
    paths = name_targets.candidate_paths(ledgers.project, file or typed)
    with ledgers.open_code() as code:
        not_found, present = None, []
        try:
            present = claim_targets.locate(code, typed)
        except NotFound as error:
            not_found = error
        terms = {words.SYMBOL + simple_name(name), *(words.PATH + path for path in paths), *_terms_of(code, present)}
        candidates, degraded = _candidates(ledgers, code, terms)
        statuses = [code.check_claim(claim, ledgers.now) for claim in candidates]
    matching = [entry for entry in statuses if _is_at(entry, present) or _was_called(entry, paths, name, bool(file))]
    if not_found and not matching:
        raise not_found
    return matching, degraded


def _terms_of(code: CurrentCode, present: Sequence[Target]) -> list[str]:
    """The index terms of these targets. Their hashes find claims that were pinned under another name."""
    terms = [words.PATH + target.path for target in present]
    for target in present[:_MOST_FOLLOWED]:
        if source := code.source(target.path):
            names = ["", *(name for name in source.symbols if overlaps(name, target.qualname))]
            terms += [term for name in names for term in (words.HASH + source.hash(name), words.SYMBOL + name)]
    return terms


@reruns_on_cache_fault
def _candidates(ledgers: Ledgers, code: CurrentCode, terms: set[str]) -> tuple[list[claims.Claim], list[Degraded]]:
    """The claims with any of the terms, and those on files that are gone, since these may have moved."""
    with ledgers.open_index() as index:
        index.require(TEAM)
        moved = [words.PATH + path for path in index.pinned_paths() if not code.has(path)]
        ids = [claim_id for term in {*terms, *moved} for claim_id in index.ids_with_term(term)]
        return index.claims(ids), index.degraded()


def _is_at(claim_status: ClaimStatus, present: Sequence[Target]) -> bool:
    """Whether a claim's pins now point at one of these targets."""
    pins = [place.current for place in claim_status.pin_statuses]
    return any(pin.path == target.path and overlaps(pin.symbol, target.qualname) for pin in pins for target in present)


def _was_called(claim_status: ClaimStatus, paths: Sequence[str], name: str, in_file: bool) -> bool:
    """Whether a claim was pinned under this path or name, wherever its code is now."""
    for pin in (place.pin for place in claim_status.pin_statuses):
        has_path, has_name = pin.path in paths, bool(pin.symbol) and f".{pin.symbol}".endswith(f".{name}")
        if (has_path and has_name) if in_file else (has_path or has_name):
            return True
    return False


def _ordered(statuses: Sequence[ClaimStatus], degraded: list[Degraded]) -> Lessons:
    newest = sorted(statuses, key=lambda entry: (entry.claim.statements[-1]["at"], entry.claim.id), reverse=True)
    return Lessons(sorted(newest, key=lambda entry: STATES.index(entry.state)), degraded)
