"""The change set: the handful of files that a task will have to change, each with its reasons."""

from itertools import chain, islice

from foreknow.base import roles
from foreknow.domain.change_set import selection
from foreknow.domain.change_set.entries import LEFTOVER, ChangeEntry, ChangeSet
from foreknow.domain.task import edit_kind, intent, vocabulary
from foreknow.domain.task.evidence import FileEvidence
from foreknow.domain.task.names import PATH
from foreknow.graph.index import CodeGraph
from foreknow.usecases.commit import forgotignore
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.change_set import candidates, fixes
from foreknow.usecases.task.change_set.candidates import Candidates
from foreknow.usecases.task.change_set.reasons import reasons_for
from foreknow.usecases.task.likely_files import STATED_CONFIDENCE, exact_holders
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.task_search import TaskSearch

MOST_FACTS = 3


def find_change_set(
    project: Project, graph: CodeGraph, texts: FileTexts, checked: Preflight, most_facts: int = MOST_FACTS
) -> ChangeSet:
    """Returns the files to change, best first after those that the task states.

    It is empty for anything but an edit, and for a task so unclear that its own files would be a guess.
    """
    found = checked.search
    if not found or checked.verdict.intent != intent.EDIT or (checked.verdict.should_ask and not found.stated):
        return ChangeSet()
    gathered = candidates.gather(graph, texts, found, checked.likely_files)
    ignored = forgotignore.load_rules(project.root)
    causes = [seed.path for seed in gathered.seeds]
    by_rules = {entry.path: entry for entry in chain(_by_kind_of_task(found, gathered), gathered.implied.entries)}
    chances = {path: entry.confidence for path, entry in by_rules.items()}
    by_model = {
        path: chance for path, chance in selection.score(gathered.features).items() if not ignored.mutes(causes, path)
    }
    if not found.stated and (holders := exact_holders(found)):  # no file that only has a name's words passes these
        chances = dict.fromkeys(sorted(holders), max([selection.SURE, *by_model.values()]) + 0.001) | chances
    stated = _stated_files(found)
    chosen = selection.select(by_model, chances, _policy(found, gathered))
    if (
        causes
        and not found.stated
        and not any(entry.confidence >= selection.SURE for entry in gathered.implied.entries)
    ):
        chosen.setdefault(causes[0], by_model.get(causes[0], 0))  # the best guess, however weak
    entries = []
    for path, confidence in (
        {path: max(STATED_CONFIDENCE, chances.get(path, 0)) for path in stated} | _without(chosen, stated)
    ).items():
        entry = by_rules.get(path, ChangeEntry(path, 0))
        # A rule's fact is reason enough, and a rename may have hundreds of places.
        is_explained = entry.is_folder or (entry.evidence and entry.confidence >= selection.SURE and path not in stated)
        more = () if is_explained else reasons_for(path, graph, texts, found, gathered)
        facts = list(islice(chain(entry.evidence, more), most_facts))
        if path in stated or (facts and not ignored.mutes(causes, path)):
            facts = facts or [FileEvidence("named", "the task names it")]
            entries.append(entry._replace(confidence=confidence, evidence=facts, is_stated=path in stated))
    return ChangeSet(entries, [*gathered.implied.degraded, *ignored.degraded])


def _without(chosen: dict[str, float], stated: list[str]) -> dict[str, float]:
    return {path: chance for path, chance in chosen.items() if path not in stated}


def _by_kind_of_task(found: TaskSearch, gathered: Candidates) -> list[ChangeEntry]:
    if not gathered.seeds:
        return []
    if _adds_a_test(found):
        return [ChangeEntry(test, selection.SURE)] if (test := fixes.best_test(gathered.seeds[0])) else []
    return list(fixes.files_of_a_fix(found, gathered)) if edit_kind.is_fix(found.parsed) else []


def _adds_a_test(found: TaskSearch) -> bool:
    words = found.parsed.words
    return (
        edit_kind.is_harmless(found.parsed)
        and not vocabulary.CREATING.isdisjoint(words[:1])
        and not vocabulary.ABOUT_TESTS.isdisjoint(words[:4])
    )


def _stated_files(found: TaskSearch) -> list[str]:
    """In "add a test for `parse`", the file that defines `parse` stays as it is."""
    if not _adds_a_test(found):
        return found.stated
    by_path = {path for name in found.names if name.mention.kind == PATH for path, _ in name.places}
    return [path for path in found.stated if roles.is_test(path) or path in by_path]


def _policy(found: TaskSearch, gathered: Candidates) -> selection.Policy:
    is_renaming = any(name.action == edit_kind.RENAME for name in edit_kind.vanishing_names(found.parsed))
    has_its_places = any(
        entry.confidence >= STATED_CONFIDENCE and entry.evidence[0].kind == LEFTOVER
        for entry in gathered.implied.entries
    )
    return selection.BESIDE_A_RENAME if is_renaming and has_its_places else selection.Policy()
