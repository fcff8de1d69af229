"""Lessons from git: a change that was reverted, and a forgotten file that was then added."""

from collections.abc import Sequence

from foreknow.base.errors import GitError
from foreknow.base.git import diff, files, outcomes
from foreknow.base.git.outcomes import Revert
from foreknow.base.git.repo import Repo
from foreknow.domain.memory import claims, fixes, pins, words
from foreknow.domain.memory.fixes import DefinitionEdit
from foreknow.domain.memory.ledger_folder import LOCAL
from foreknow.domain.memory.pins import SAME, Pin, Source
from foreknow.usecases.commit import missed_files
from foreknow.usecases.commit.missed_files import Missed
from foreknow.usecases.memory import capture
from foreknow.usecases.memory.open_ledgers import Ledgers
from foreknow.usecases.shared.project import Project

_MOST_FILES = 12
_PATIENCE = 2  # commits: the one that was checked, and one that makes up for it


def learn_from_notes(project: Project, repo: Repo, notes: Sequence[Missed]) -> None:
    stores = Ledgers(project)
    waiting = []
    for head, counts_when in dict.fromkeys(note[:2] for note in notes):
        changed, is_over = _changed_since(repo, head, counts_when)
        for note in (note for note in notes if note[:2] == (head, counts_when)):
            if note.because_of in changed and (note.path in changed or is_over):
                _learn_pair(stores, note, note.path in changed)
            elif not is_over:
                waiting.append(note)
    if len(waiting) < len(notes):
        missed_files.keep(repo, waiting)


def learn_from_revert(project: Project, repo: Repo, revert: Revert) -> None:
    stores = Ledgers(project)
    changes = diff.between(repo, revert.parent, revert.sha, lines=False)
    if len(changes := [one for one in changes if not one.path.startswith(".forge/")]) > _MOST_FILES:
        return
    before = capture.committed(repo, {one.old_path: one.old_blob for one in changes if one.old_blob})
    after = capture.committed(repo, {one.path: one.new_blob for one in changes if one.new_blob})
    _dispute(stores, repo, revert, before, after)
    edits = [
        DefinitionEdit(fixes.shape(before.get(one.old_path)), after[one.path]) for one in changes if one.path in after
    ]
    if not (tied := fixes.pins_of(fixes.telling(edits))):
        return
    subject = revert.subject.removeprefix("Revert ")
    text = (
        f"A change to {capture.labels(tied)} was reverted in {revert.sha[:10]}: {capture.quote(stores.redact(subject))}"
    )
    note = f"Reason: {capture.quote(stores.redact(revert.reason))}" * bool(revert.reason)
    statement = stores.statement(
        claims.LESSON, {"text": text, "trigger": claims.REVERTED}, tied, note=note, commit=revert.sha
    )
    capture.learn(stores, statement, claims.BEHAVIOUR, revert.sha)


def _dispute(stores: Ledgers, repo: Repo, revert: Revert, before: dict[str, Source], after: dict[str, Source]) -> None:
    """A revert counts against the claims that were made of the very code that it took out."""

    def holds(pin: Pin, sources: dict[str, Source]) -> bool:
        return pin.path in sources and sources[pin.path].place(pin).status == SAME

    def was_undone(record: dict[str, str]) -> bool:
        if not any(pin.hash and holds(pin, before) and not holds(pin, after) for pin in pins.loaded(record)):
            return False
        return not record.get("commit") or not outcomes.is_ancestor(repo, revert.sha, record["commit"])

    terms = [words.PATH + path for path in before]
    found = stores.read(lambda index: index.claims((one for term in terms for one in index.holding(term)), stores.seen))
    new = [one for one in found if one.pinnings and all(known.ref != revert.sha for known in one.evidence)]
    undone = [one for one in new if was_undone(one.pinnings[0])]
    stores.write(LOCAL, [stores.evidence(one.id, claims.REVERT, False, revert.sha) for one in undone])


def _changed_since(repo: Repo, head: str, counts_when: str) -> tuple[set[str], bool]:
    """The files of the change that was checked at `head`, and whether no more can join it."""
    try:
        later = outcomes.after(repo, head) if head != repo.head else []
        if len(later) >= _PATIENCE:
            return set(files.tree_changes(repo, head, later[_PATIENCE - 1])), True
        changes = (
            diff.staged(repo, head, lines=False) if counts_when == missed_files.STAGED else diff.uncommitted(repo, head)
        )
    except GitError:  # that commit is no longer there
        return set(), True
    is_elsewhere = head != repo.head and not outcomes.is_ancestor(repo, head, repo.head)
    return set() if is_elsewhere and not later else {change.path for change in changes}, is_elsewhere


def _learn_pair(stores: Ledgers, note: Missed, was_added: bool) -> None:
    body = {
        "text": f"{note.path} was forgotten in a change to {note.because_of}, and then added.",
        "trigger": claims.FORGOTTEN,
    }
    statement = stores.statement(claims.LESSON, body, [Pin(note.because_of, "", ""), Pin(note.path, "", "")])
    if was_added:
        capture.learn(stores, statement, claims.BEHAVIOUR, note.head)
    elif stores.read(lambda index: index.claims([statement["claim"]], stores.seen)):
        stores.write(LOCAL, [stores.evidence(statement["claim"], claims.BEHAVIOUR, False, note.head)])
