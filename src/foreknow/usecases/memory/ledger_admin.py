"""`forge ledger` on a whole ledger: stats, verify, merge, and its state or changes over time."""

import os
import re
from collections import Counter
from datetime import UTC, datetime

from foreknow.base import redact
from foreknow.base.errors import UsageError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import lines
from foreknow.domain.memory.claims import DAY, Claim
from foreknow.domain.memory.ledger_folder import LedgerFolder
from foreknow.domain.memory.lines import Record, SegmentLine
from foreknow.domain.memory.masking import free_text
from foreknow.domain.memory.places import TEAM_LEDGER
from foreknow.usecases.memory.current_code import ClaimStatus
from foreknow.usecases.memory.ledger import updated_ledgers
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_LEAST_CHANGE = 0.02  # a smaller change of confidence is not reported


class LedgerStats(NamedTuple):
    statuses: list[ClaimStatus]
    degraded: list[Degraded]


class LedgerIssue(NamedTuple):
    """A line of a ledger that is damaged, or that a merge refused."""

    file: str
    line: int
    problem: str
    moved_to: str = ""


class LedgerAudit(NamedTuple):
    """The result of `forge ledger verify`."""

    claims: int
    outcomes: int
    records: int
    root: str  # equal for ledgers that hold the same records
    segments: int
    issues: list[LedgerIssue]
    degraded: list[Degraded]

    @property
    def is_sound(self) -> bool:
        return all(issue.moved_to for issue in self.issues)


class MergeResult(NamedTuple):
    claims: int
    records: int
    refused: list[LedgerIssue]
    degraded: list[Degraded]


class PastClaims(NamedTuple):
    moment: float
    claims: list[Claim]  # as they were then, without the retracted; highest confidence first
    degraded: list[Degraded]


class ConfidenceChange(NamedTuple):
    """A claim's confidence at two times. `before` is None if it did not exist yet."""

    claim: Claim
    before: float | None
    after: float


class LedgerDiff(NamedTuple):
    since: float
    until: float
    moves: dict[str, list[ConfidenceChange]]
    degraded: list[Degraded]


def stats(project: Project, personal: bool = False) -> LedgerStats:
    ledgers = updated_ledgers(project, personal)
    claims, degraded = _all_claims(ledgers)
    return LedgerStats(ledgers.check_claims(claims), degraded)


def verify(project: Project, fix: bool = False, personal: bool = False) -> LedgerAudit:
    """Checks every line, in the files and not the index. The local ledger is checked too, but not counted.

    `fix` moves damaged lines to a file of their own.
    """
    ledgers = Ledgers(project, personal)
    audits = {store: _audit_folder(ledgers.folder(store), project.root, fix) for store in ledgers.readable}
    records, _, segments = audits[ledgers.main]
    stated = {record["claim"] for record in records.values() if record["type"] == lines.CLAIM}
    types = Counter(record["type"] for record in records.values())
    degraded = []
    if orphans := sorted({record["claim"] for record in records.values()} - stated):
        detail = f"there is evidence for claims that are not here, as after a cherry-pick: {', '.join(orphans[:3])}"
        degraded.append(Degraded("orphan", detail))
    issues = [issue for _, ledger_issues, _ in audits.values() for issue in ledger_issues]
    outcomes, root = len(records) - types[lines.CLAIM], lines.digest(sorted(records))
    return LedgerAudit(len(stated), outcomes, len(records), root, segments, issues, degraded)


def merge(project: Project, folder: str, personal: bool = False) -> MergeResult:
    """Copies the missing records from another ledger, which is only read. Damaged lines and secrets are refused."""
    ledgers = Ledgers(project, personal)
    other = _find_other_ledger(project, folder)
    incoming, refused = {}, []
    for name, line in other.scan():
        # Redacting a record would change its id, so the two ledgers would never agree again.
        if line.record and not any(
            redact.holds_secret(text, ledgers.redact.secret_values) for text in free_text(line.record)
        ):
            incoming[line.record["sum"]] = line.record
        else:
            refused.append(_issue(other, "", name, line._replace(problem=line.problem or "it holds a secret")))
    existing, degraded = _all_claims(ledgers)
    written = ledgers.write(ledgers.main, sorted(incoming.values(), key=lambda record: (record["at"], record["sum"])))
    new = {record["claim"] for record in written if record["type"] == lines.CLAIM} - {claim.id for claim in existing}
    return MergeResult(len(new), len(written), refused, degraded)


def claims_at(project: Project, day: str, personal: bool = False) -> PastClaims:
    """The claims as they were at the end of a day, or at a given time."""
    ledgers = Ledgers(project, personal)
    moment = _parse_time(day, ledgers.now, at_end=True)
    claims, degraded = _all_claims(ledgers)
    then = [past for claim in claims if (past := claim.as_of(moment)) and not past.is_retracted]
    return PastClaims(moment, sorted(then, key=lambda claim: (-claim.confidence(moment), claim.id)), degraded)


def difference(project: Project, since: str, until: str = "now", personal: bool = False) -> LedgerDiff:
    """The claims that appeared, were retired, or gained or lost confidence between two times."""
    ledgers = Ledgers(project, personal)
    start, end = _parse_time(since, ledgers.now, at_end=False), _parse_time(until, ledgers.now, at_end=True)
    if start > end:
        raise UsageError(f"{since} is later than {until}")
    claims, degraded = _all_claims(ledgers)
    moves: dict[str, list[ConfidenceChange]] = {"appeared": [], "retired": [], "strengthened": [], "weakened": []}
    for claim in claims:
        if not (new := claim.as_of(end)):
            continue
        old = claim.as_of(start)
        move = ConfidenceChange(new, old.confidence(start) if old else None, new.confidence(end))
        was_live = old is not None and old.is_live(start)
        if not new.is_live(end):
            moves["retired"] += [move] * (was_live or old is None)
        elif not was_live:
            moves["appeared"].append(move)
        elif abs(change := move.after - (move.before or 0)) >= _LEAST_CHANGE:
            moves["strengthened" if change > 0 else "weakened"].append(move)
    return LedgerDiff(start, end, moves, degraded)


@reruns_on_cache_fault
def _all_claims(ledgers: Ledgers) -> tuple[list[Claim], list[Degraded]]:
    """Every claim of the main ledger, including any evidence for it in the local one."""
    with ledgers.open_index() as index:
        index.require(ledgers.main)
        claims = index.claims(index.ids(), ledgers.readable)
        return [claim for claim in claims if claim.store == ledgers.main], index.degraded(ledgers.readable)


def _audit_folder(ledger: LedgerFolder, root: str, fix: bool) -> tuple[dict[str, Record], list[LedgerIssue], int]:
    """A ledger's valid records by checksum, its issues, and its number of segments."""
    if not ledger.listing():
        return {}, [], 0
    with ledger.acquire_lock():  # so that a line that is still being written is not reported
        scanned = list(ledger.scan())
        damaged: dict[str, list[SegmentLine]] = {}
        for name, line in scanned:
            if not line.record:
                damaged.setdefault(name, []).append(line)
        issues = []
        for name, bad_lines in damaged.items():
            aside = ledger.set_aside(name, bad_lines) if fix and bad_lines[0].number else ""
            issues += [_issue(ledger, root, name, line)._replace(moved_to=aside) for line in bad_lines]
    return {line.record["sum"]: line.record for _, line in scanned if line.record}, issues, len(ledger.listing())


def _issue(ledger: LedgerFolder, root: str, name: str, line: SegmentLine) -> LedgerIssue:
    path = os.path.join(ledger.folder, name).removeprefix(os.path.join(root, "") if root else "")
    return LedgerIssue(path.replace(os.sep, "/"), line.number, line.problem)


def _find_other_ledger(project: Project, folder: str) -> LedgerFolder:
    """The ledger in `folder`, which may be the ledger's own folder or its project's."""
    full = next(filter(os.path.isdir, (folder, os.path.join(project.start, folder))), None)
    if not folder or full is None:
        raise UsageError(f"{folder} is not a folder")
    for inside in (TEAM_LEDGER, "ledger", ""):
        if (ledger := LedgerFolder("other", os.path.realpath(full), inside)).listing():
            return ledger
    if any(os.path.exists(os.path.join(full, mark)) for mark in (".git", ".forge")):
        return LedgerFolder("other", os.path.realpath(full), TEAM_LEDGER)  # a project with no claims yet
    raise UsageError(f"{folder} holds no ledger: neither it nor its {TEAM_LEDGER} has a .jsonl file")


def _parse_time(typed: str, now: float, at_end: bool) -> float:
    """A typed time in epoch seconds. A day means its start in UTC, or its end if `at_end`."""
    if typed == "now":
        return now
    if ago := re.fullmatch(r"([0-9]{1,4})d", typed):
        return now - int(ago[1]) * DAY
    if typed in ("today", "yesterday"):
        typed = lines.format_time(now - DAY * (typed == "yesterday"))[:10]
    try:
        given = datetime.fromisoformat(typed)
        moment = given.replace(tzinfo=given.tzinfo or UTC).timestamp() + (DAY - 0.001) * (at_end and len(typed) <= 10)
        lines.format_time(moment)
    except (ValueError, OverflowError, OSError):
        raise UsageError(f"{typed!r} is not a date: write 2026-03-31, 2026-03-31T12:00Z, today or 7d") from None
    return moment
