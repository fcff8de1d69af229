"""Learns from git: from a reverted change, and from a forgotten file that was then added."""

from collections.abc import Sequence

from foreknow.base.errors import GitError
from foreknow.base.git import diff, files, later_commits
from foreknow.base.git.later_commits import Revert
from foreknow.base.git.repo import Repo
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.memory import claims, fixes, pins, words
from foreknow.domain.memory.fixes import EditedFile
from foreknow.domain.memory.ledger_folder import LOCAL
from foreknow.domain.memory.pins import SAME, Pin, PinSource
from foreknow.usecases.commit import missed_files
from foreknow.usecases.commit.missed_files import MissedFile
from foreknow.usecases.memory import capture
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_MOST_FILES = 12
_COMMITS_WATCHED = 2  # the one that was checked, and the next, which may add the forgotten file


def learn_from_notes(project: Project, repo: Repo, notes: Sequence[MissedFile]) -> None:
    """Learns from the files that `forgot check` reported, once it is known whether they were added."""
    ledgers = Ledgers(project)
    waiting = []
    for head, counts_when in dict.fromkeys(note[:2] for note in notes):
        changed, is_final = _changed_since(repo, head, counts_when)
        for note in (note for note in notes if note[:2] == (head, counts_when)):
            if note.because_of in changed and (note.path in changed or is_final):
                _learn_pair(ledgers, note, note.path in changed)
            elif not is_final:
                waiting.append(note)
    if len(waiting) < len(notes):
        missed_files.write_missed(repo, waiting)


def learn_from_revert(project: Project, repo: Repo, revert: Revert) -> None:
    """Stores a lesson about the reverted code, and evidence against the claims on it. Skips large reverts."""
    ledgers = Ledgers(project)
    changes = diff.between(repo, revert.parent, revert.sha, lines=False)
    if len(changes := [change for change in changes if not change.path.startswith(".forge/")]) > _MOST_FILES:
        return
    before = capture.parse_blobs(repo, {change.old_path: change.old_blob for change in changes if change.old_blob})
    after = capture.parse_blobs(repo, {change.path: change.new_blob for change in changes if change.new_blob})
    _contradict_reverted_claims(ledgers, repo, revert, before, after)
    edits = [
        EditedFile(fixes.hash_file(before.get(change.old_path)), after[change.path])
        for change in changes
        if change.path in after
    ]
    if not (pinned := fixes.pins_of(fixes.likeliest_fixes(edits))):
        return
    subject = capture.quote(ledgers.redact(revert.subject.removeprefix("Revert ")))
    text = f"A change to {capture.describe_pins(pinned)} was reverted in {revert.sha[:10]}: {subject}"
    note = f"Reason: {capture.quote(ledgers.redact(revert.reason))}" * bool(revert.reason)
    statement = ledgers.new_statement(
        claims.LESSON, {"text": text, "trigger": claims.REVERTED}, pinned, note=note, commit=revert.sha
    )
    capture.save_lesson(ledgers, statement, claims.BEHAVIOUR, revert.sha)


def _contradict_reverted_claims(
    ledgers: Ledgers, repo: Repo, revert: Revert, before: dict[str, PinSource], after: dict[str, PinSource]
) -> None:
    """Adds evidence against the claims that were pinned to exactly the code that a revert removed."""

    def holds(pin: Pin, sources: dict[str, PinSource]) -> bool:
        return pin.path in sources and sources[pin.path].check_pin(pin).status == SAME

    def was_undone(record: dict[str, str]) -> bool:
        if not any(pin.hash and holds(pin, before) and not holds(pin, after) for pin in pins.load_pins(record)):
            return False
        return not record.get("commit") or not later_commits.is_ancestor(repo, revert.sha, record["commit"])

    candidates = _claims_on_files(ledgers, list(before))
    uncounted = [
        claim
        for claim in candidates
        if claim.pinned_records and all(evidence.ref != revert.sha for evidence in claim.evidence)
    ]
    undone = [claim for claim in uncounted if was_undone(claim.pinned_records[0])]
    ledgers.write(LOCAL, [ledgers.new_evidence(claim.id, claims.REVERT, False, revert.sha) for claim in undone])


@reruns_on_cache_fault
def _claims_on_files(ledgers: Ledgers, paths: Sequence[str]) -> list[claims.Claim]:
    with ledgers.open_index() as index:
        return index.claims(
            (claim_id for path in paths for claim_id in index.ids_with_term(words.PATH + path)), ledgers.readable
        )


def _changed_since(repo: Repo, head: str, counts_when: str) -> tuple[set[str], bool]:
    """The files of the change that was checked at `head`, and whether that set is final."""
    try:
        later = later_commits.commits_after(repo, head) if head != repo.head else []
        if len(later) >= _COMMITS_WATCHED:
            return set(files.tree_changes(repo, head, later[_COMMITS_WATCHED - 1])), True
        changes = (
            diff.staged(repo, head, lines=False) if counts_when == missed_files.STAGED else diff.uncommitted(repo, head)
        )
    except GitError:  # that commit is no longer there
        return set(), True
    is_elsewhere = head != repo.head and not later_commits.is_ancestor(repo, head, repo.head)
    return set() if is_elsewhere and not later else {change.path for change in changes}, is_elsewhere


def _learn_pair(ledgers: Ledgers, note: MissedFile, was_added: bool) -> None:
    body = {
        "text": f"{note.path} was forgotten in a change to {note.because_of}, and then added.",
        "trigger": claims.FORGOTTEN,
    }
    statement = ledgers.new_statement(claims.LESSON, body, [Pin(note.because_of, "", ""), Pin(note.path, "", "")])
    if was_added:
        capture.save_lesson(ledgers, statement, claims.BEHAVIOUR, note.head)
    elif ledgers.load_claims([statement["claim"]]):
        ledgers.write(LOCAL, [ledgers.new_evidence(statement["claim"], claims.BEHAVIOUR, False, note.head)])
