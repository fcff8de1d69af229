"""The change set: the handful of files that a task will have to change, each with its reasons."""

from collections.abc import Callable, Mapping, Sequence
from itertools import chain, islice

from foreknow.base import roles
from foreknow.domain.change_set import selection
from foreknow.domain.change_set.entries import ChangeEntry, ChangeSet
from foreknow.domain.task import clarity, edit_kind, intent, vocabulary
from foreknow.domain.task.evidence import FileEvidence
from foreknow.domain.task.features import Features
from foreknow.graph.index import CodeGraph
from foreknow.search import terms
from foreknow.usecases.commit import forgotignore
from foreknow.usecases.shared.file_texts import FileTexts
from foreknow.usecases.shared.project import Project
from foreknow.usecases.task.change_set import candidates, fixes
from foreknow.usecases.task.change_set.candidates import Candidates
from foreknow.usecases.task.change_set.reasons import reasons_for, translations_of
from foreknow.usecases.task.likely_files import STATED_CONFIDENCE, exact_holders
from foreknow.usecases.task.name_lookup import is_product_code
from foreknow.usecases.task.preflight import Preflight
from foreknow.usecases.task.task_search import TaskSearch

MOST_FACTS = 3

_USUAL = 0.15  # a share of the last commits
_RARE = 3  # the rarity of a word that is in one file of twenty
_OF_A_PROPER_NAME = 0.15  # where another file is likelier, one in seven changed in the training commits
_NAMED = FileEvidence("named", "the task names it")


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
    ignored, causes = forgotignore.load_rules(project.root), [seed.path for seed in gathered.seeds]
    by_rules = {entry.path: entry for entry in chain(_by_kind_of_task(found, gathered), gathered.implied.entries)}
    stated = _stated_files(found)
    chosen = _choose(found, gathered, by_rules, lambda path: ignored.mutes(causes, path))
    if not found.stated and not gathered.implied.entries:
        chosen = _with_definers(chosen, _definers_of_proper_names(graph, found))
    entries = []
    for path in dict.fromkeys([*stated, *chosen]):
        entry = by_rules.get(path, ChangeEntry(path, 0))
        # A rule's fact is reason enough, and a rename may have hundreds of places.
        is_explained = entry.evidence and entry.confidence >= selection.SURE
        more = () if is_explained else reasons_for(path, graph, texts, found, gathered)
        if facts := list(islice(chain(translations_of(path, found.timeline), entry.evidence, more), most_facts)) or [
            _NAMED
        ] * (path in stated):
            confidence = max(STATED_CONFIDENCE, entry.confidence) if path in stated else chosen[path]
            entries.append(entry._replace(confidence=confidence, evidence=facts, is_stated=path in stated))
    return ChangeSet(entries, [*gathered.implied.degraded, *ignored.degraded])


def _choose(
    found: TaskSearch, gathered: Candidates, by_rules: Mapping[str, ChangeEntry], is_muted: Callable[[str], bool]
) -> dict[str, float]:
    """Returns the confidence of each file to name, in order. If the task states none, its likeliest file leads."""
    chances = {path: entry.confidence for path, entry in by_rules.items() if not is_muted(path)}
    scored = selection.score(gathered.features, keep={seed.path for seed in gathered.seeds})
    by_model = {path: chance for path, chance in scored.items() if chances.get(path) != 0 and not is_muted(path)}
    if _adds_a_test(found):
        tied = {path for seed in gathered.seeds for path in seed.ties} if found.stated else by_model
        by_model = {path: chance for path, chance in by_model.items() if roles.is_test(path) and path in tied}
    if sure := [entry for entry in gathered.implied.entries if entry.confidence >= selection.SURE]:
        # A rule has read the files. Beside that, only a habit or a test's name is reason to add one.
        by_model = {path: by_model[path] for path in by_model if path in chances or _is_tied(gathered.features[path])}
    chosen = selection.select(by_model, chances, _policy(found, sure))
    if found.stated:
        return chosen
    if sure:
        return {entry.path: chosen[entry.path] for entry in sure if entry.is_home and entry.path in chosen} | chosen
    # No file that only has a name's words may pass those that have the name.
    holders = sorted(exact_holders(found).intersection(by_model))
    seeds = [seed.path for seed in gathered.seeds if seed.path in by_model]
    own = sorted(holders or seeds, key=lambda path: -by_model[path])[: None if holders else 1]
    return {path: by_model[path] for path in own} | chosen


def _definers_of_proper_names(graph: CodeGraph, found: TaskSearch) -> list[str]:
    """Returns the file that defines `Discord`, for "fix the Discord notification". Busier files outscore it."""
    if found.query.length > clarity.SHORT_TASK:
        return []
    proper = [word for word in (token.text for token in found.parsed.tokens[1:]) if word.isalpha() and word.istitle()]
    rare = [word for word in proper if found.text_search.rarity.get(terms.WORD + terms.stem(word.lower()), 0) >= _RARE]
    return [path for word in rare for path in graph.files_defining(word, 1) if is_product_code(path)][:1]


def _with_definers(chosen: dict[str, float], definers: Sequence[str]) -> dict[str, float]:
    """Adds each before the first file that is less likely, but not before the likeliest."""
    entries = list(chosen.items())
    for path in (path for path in definers if path not in chosen):
        weaker = (rank for rank, (_, chance) in enumerate(entries) if rank and chance < _OF_A_PROPER_NAME)
        entries.insert(next(weaker, len(entries)), (path, _OF_A_PROPER_NAME))
    return dict(entries)


def _is_tied(features: Features) -> bool:
    is_its_test = features.get("name.same") and features["name.role"] == roles.TEST
    return bool(is_its_test) or features.get("pair_count", 0) > 1 or features["with_source"] >= _USUAL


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
    by_path = {path for name in found.names if name.is_a_file for path, _ in name.places}
    return [path for path in found.stated if roles.is_test(path) or path in by_path]


def _policy(found: TaskSearch, sure: Sequence[ChangeEntry]) -> selection.Policy:
    is_renaming = any(name.action == edit_kind.RENAME for name in edit_kind.vanishing_names(found.parsed))
    return selection.BESIDE_A_RENAME if is_renaming and sure else selection.Policy()
