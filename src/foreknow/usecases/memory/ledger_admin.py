"""`forge ledger` on a store as a whole: count it, check it, merge into it, and look back."""

import os
import re
from collections import Counter
from datetime import UTC, datetime
from typing import NamedTuple

from foreknow.base import redact
from foreknow.base.errors import UsageError
from foreknow.base.records import Degraded
from foreknow.domain.memory import lines
from foreknow.domain.memory.claims import DAY, Claim
from foreknow.domain.memory.index import Index
from foreknow.domain.memory.ledger_folder import LedgerFolder
from foreknow.domain.memory.lines import Line, Record
from foreknow.domain.memory.masking import prose
from foreknow.domain.memory.places import TEAM_LEDGER
from foreknow.usecases.memory.current_code import ClaimStatus
from foreknow.usecases.memory.ledger import caught_up
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_MOVED = 0.02  # a smaller change of confidence is not worth a line


class Stats(NamedTuple):
    standings: list[ClaimStatus]
    degraded: list[Degraded]


class Issue(NamedTuple):
    file: str
    line: int
    problem: str
    moved_to: str = ""


class Audit(NamedTuple):
    claims: int
    outcomes: int
    records: int
    root: str  # equal for ledgers that hold the same records
    segments: int
    issues: list[Issue]
    degraded: list[Degraded]

    @property
    def is_sound(self) -> bool:
        return all(issue.moved_to for issue in self.issues)


class Merged(NamedTuple):
    claims: int
    records: int
    refused: list[Issue]
    degraded: list[Degraded]


class Past(NamedTuple):
    moment: float
    claims: list[Claim]  # as they were then, and not retracted; surest first
    degraded: list[Degraded]


class Move(NamedTuple):
    claim: Claim
    before: float | None
    after: float


class Difference(NamedTuple):
    since: float
    until: float
    moves: dict[str, list[Move]]
    degraded: list[Degraded]


def stats(project: Project, personal: bool = False) -> Stats:
    stores = caught_up(project, personal)
    held, degraded = _everything(stores)
    return Stats(stores.standings(held), degraded)


def verify(project: Project, fix: bool = False, personal: bool = False) -> Audit:
    """Reads the files and not the index. Captured lessons are checked too, but only the main store is counted."""
    stores = Ledgers(project, personal)
    read = {store: _audited(stores.shelf(store), project.root, fix) for store in stores.seen}
    records, _, segments = read[stores.main]
    stated = {one["claim"] for one in records.values() if one["type"] == lines.CLAIM}
    types = Counter(one["type"] for one in records.values())
    degraded = []
    if orphans := sorted({one["claim"] for one in records.values()} - stated):
        detail = f"there is evidence for claims that are not here, as after a cherry-pick: {', '.join(orphans[:3])}"
        degraded.append(Degraded("orphan", detail))
    issues = [issue for _, found, _ in read.values() for issue in found]
    outcomes, root = len(records) - types[lines.CLAIM], lines.digest(sorted(records))
    return Audit(len(stated), outcomes, len(records), root, segments, issues, degraded)


def merge(project: Project, folder: str, personal: bool = False) -> Merged:
    """The union of two sets of records. The other ledger is only read."""
    stores = Ledgers(project, personal)
    other = _other(project, folder)
    incoming, refused = {}, []
    for name, line in other.scan():
        # To redact it would change its id, and part the two ledgers for good.
        if line.record and not any(redact.holds_secret(text, stores.redact.known) for text in prose(line.record)):
            incoming[line.record["sum"]] = line.record
        else:
            refused.append(_issue(other, "", name, line._replace(problem=line.problem or "it holds a secret")))
    own, degraded = _everything(stores)
    written = stores.write(stores.main, sorted(incoming.values(), key=lambda one: (one["at"], one["sum"])))
    new = {one["claim"] for one in written if one["type"] == lines.CLAIM} - {claim.id for claim in own}
    return Merged(len(new), len(written), refused, degraded)


def at(project: Project, day: str, personal: bool = False) -> Past:
    stores = Ledgers(project, personal)
    moment = _moment(day, stores.now, at_end=True)
    held, degraded = _everything(stores)
    then = [past for claim in held if (past := claim.until(moment)) and not past.is_retracted]
    return Past(moment, sorted(then, key=lambda claim: (-claim.val(moment), claim.id)), degraded)


def difference(project: Project, since: str, until: str = "now", personal: bool = False) -> Difference:
    stores = Ledgers(project, personal)
    start, end = _moment(since, stores.now, at_end=False), _moment(until, stores.now, at_end=True)
    if start > end:
        raise UsageError(f"{since} is later than {until}")
    held, degraded = _everything(stores)
    moves: dict[str, list[Move]] = {"appeared": [], "retired": [], "strengthened": [], "weakened": []}
    for claim in held:
        if not (new := claim.until(end)):
            continue
        old = claim.until(start)
        move = Move(new, old.val(start) if old else None, new.val(end))
        was_live = old is not None and old.is_live(start)
        if not new.is_live(end):
            moves["retired"] += [move] * (was_live or old is None)
        elif not was_live:
            moves["appeared"].append(move)
        elif abs(change := move.after - (move.before or 0)) >= _MOVED:
            moves["strengthened" if change > 0 else "weakened"].append(move)
    return Difference(start, end, moves, degraded)


def _everything(stores: Ledgers) -> tuple[list[Claim], list[Degraded]]:
    def load(index: Index) -> tuple[list[Claim], list[Degraded]]:
        index.require(stores.main)
        found = index.claims(index.ids(), stores.seen)
        return [claim for claim in found if claim.store == stores.main], index.degraded(stores.seen)

    return stores.read(load)


def _audited(shelf: LedgerFolder, root: str, fix: bool) -> tuple[dict[str, Record], list[Issue], int]:
    if not shelf.listing():
        return {}, [], 0
    with shelf.held():  # a line that is being written is not torn
        read = list(shelf.scan())
        damaged: dict[str, list[Line]] = {}
        for name, line in read:
            if not line.record:
                damaged.setdefault(name, []).append(line)
        issues = []
        for name, found in damaged.items():
            aside = shelf.set_aside(name, found) if fix and found[0].number else ""
            issues += [_issue(shelf, root, name, line)._replace(moved_to=aside) for line in found]
    return {line.record["sum"]: line.record for _, line in read if line.record}, issues, len(shelf.listing())


def _issue(shelf: LedgerFolder, root: str, name: str, line: Line) -> Issue:
    path = os.path.join(shelf.folder, name).removeprefix(os.path.join(root, "") if root else "")
    return Issue(path.replace(os.sep, "/"), line.number, line.problem)


def _other(project: Project, folder: str) -> LedgerFolder:
    """Takes a ledger's folder, or that of its project."""
    full = next(filter(os.path.isdir, (folder, os.path.join(project.start, folder))), None)
    if not folder or full is None:
        raise UsageError(f"{folder} is not a folder")
    for inside in (TEAM_LEDGER, "ledger", ""):
        if (shelf := LedgerFolder("other", os.path.realpath(full), inside)).listing():
            return shelf
    if any(os.path.exists(os.path.join(full, mark)) for mark in (".git", ".forge")):
        return LedgerFolder("other", os.path.realpath(full), TEAM_LEDGER)  # a project with no claims yet
    raise UsageError(f"{folder} holds no ledger: neither it nor its {TEAM_LEDGER} has a .jsonl file")


def _moment(typed: str, now: float, at_end: bool) -> float:
    """A day stands for its start or its end, in UTC."""
    if typed == "now":
        return now
    if ago := re.fullmatch(r"([0-9]{1,4})d", typed):
        return now - int(ago[1]) * DAY
    if typed in ("today", "yesterday"):
        typed = lines.moment(now - DAY * (typed == "yesterday"))[:10]
    try:
        given = datetime.fromisoformat(typed)
        moment = given.replace(tzinfo=given.tzinfo or UTC).timestamp() + (DAY - 0.001) * (at_end and len(typed) <= 10)
        lines.moment(moment)
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"{typed!r} is not a date: write 2026-03-31, 2026-03-31T12:00Z, today or 7d") from None
    return moment
