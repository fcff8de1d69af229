"""`forge cortex`: the lessons, and what memory holds on one piece of code."""

from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base.records import Degraded
from foreknow.domain.memory import claims, words
from foreknow.domain.memory.claims import Claim
from foreknow.domain.memory.index import Index
from foreknow.domain.memory.ledger_folder import TEAM
from foreknow.domain.memory.pins import overlaps
from foreknow.graph.parse.facts import simple_name
from foreknow.graph.traverse.reach import Target
from foreknow.usecases.impact import targets
from foreknow.usecases.memory import claim_targets, ledger
from foreknow.usecases.memory.current_code import ClaimStatus, CurrentCode
from foreknow.usecases.memory.git_outcomes import catch_up
from foreknow.usecases.memory.open_ledgers import Ledgers, NotFound
from foreknow.usecases.shared.project import Project

STATES = ("active", "candidate", "quarantined", "stale", "retired")
_MOST_FOLLOWED = 20  # files; a folder with more is looked up by path alone


class Lessons(NamedTuple):
    standings: list[ClaimStatus]  # what still holds comes first, then the newest
    degraded: list[Degraded]


def status(project: Project) -> Lessons:
    gaps = catch_up(project)
    stores = Ledgers(project)

    def load(index: Index) -> tuple[list[Claim], list[Degraded]]:
        index.require(TEAM)
        ids = [one for kind in (claims.LESSON, claims.DIAGNOSIS) for one in index.holding(words.KIND + kind)]
        return index.claims(ids, stores.seen), index.degraded(stores.seen)

    found, degraded = stores.read(load)
    return _ordered(stores.standings(found), [*gaps, *degraded])


def why(project: Project, typed: str) -> Lessons:
    """Every claim that is tied to a file or a definition, also to one that is gone."""
    gaps = catch_up(project)
    stores = Ledgers(project)
    file, name = targets.split(typed)
    spelled = targets.spellings(project, file or typed)

    def look(code: CurrentCode) -> Lessons:
        unknown, present = None, []
        try:
            present = claim_targets.located(code, typed)
        except NotFound as error:
            unknown = error
        terms = [words.SYMBOL + simple_name(name), *(words.PATH + path for path in spelled)]
        terms += [words.PATH + target.path for target in present]
        for target in present[:_MOST_FOLLOWED]:
            if source := code.source(target.path):  # content finds what was pinned under another name
                inside = ["", *(name for name in source.symbols if overlaps(name, target.qualname))]
                terms += [term for name in inside for term in (words.HASH + source.hash(name), words.SYMBOL + name)]

        def load(index: Index) -> tuple[list[Claim], list[Degraded]]:
            index.require(TEAM)
            moved = [words.PATH + path for path in index.pinned_paths() if not code.has(path)]
            return index.claims(one for term in {*terms, *moved} for one in index.holding(term)), index.degraded()

        found, degraded = stores.read(load)
        standings = [code.standing(claim, stores.now) for claim in found]
        about = [one for one in standings if _is_at(one, present) or _was_called(one, spelled, name, bool(file))]
        if unknown and not about:
            raise unknown
        return _ordered(about, [*gaps, *degraded])

    return stores.with_code(look)


def promote(project: Project, typed: str) -> ledger.Saved:
    """Copies a captured lesson with its evidence into the team's ledger. That adds no confidence."""
    stores = Ledgers(project)
    claim, degraded = stores.read(lambda index: (stores.find(index, typed), index.degraded(stores.seen)))
    stores.write(TEAM, claim.records)
    return ledger.Saved(stores.standings([claim._replace(store=TEAM)])[0], claim.store == TEAM, "", degraded)


def _is_at(standing: ClaimStatus, present: Sequence[Target]) -> bool:
    pins = [place.now for place in standing.places]
    return any(pin.path == one.path and overlaps(pin.symbol, one.qualname) for pin in pins for one in present)


def _was_called(standing: ClaimStatus, paths: Sequence[str], name: str, in_file: bool) -> bool:
    for pin in (place.pin for place in standing.places):
        has_path, has_name = pin.path in paths, bool(pin.symbol) and f".{pin.symbol}".endswith(f".{name}")
        if (has_path and has_name) if in_file else (has_path or has_name):
            return True
    return False


def _ordered(standings: Sequence[ClaimStatus], degraded: list[Degraded]) -> Lessons:
    newest = sorted(standings, key=lambda one: (one.claim.minted[-1]["at"], one.claim.id), reverse=True)
    return Lessons(sorted(newest, key=lambda one: STATES.index(one.state)), degraded)
