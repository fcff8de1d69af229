"""The ranked model's answer to the commit check."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base import config, paths, roles
from foreknow.base.errors import DeadlinePassed, SettingsError
from foreknow.base.git import ancestry, files
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.base.store.places import cache_folders
from foreknow.domain.ranking import policy, ranked
from foreknow.domain.ranking.change_context import without_lookups
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.domain.ranking.ranked import ScoredFile
from foreknow.domain.ranking.suggestion import Evidence, Suggestion, rests_on_the_code, shortlist
from foreknow.graph.files.snapshots import CommitTree, WorkTree
from foreknow.graph.index import CodeGraph, open_graph
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.change_contexts import look_up_contexts
from foreknow.usecases.commit.check_input import CheckInput, about_staged
from foreknow.usecases.commit.check_options import Answer, CheckOptions
from foreknow.usecases.commit.leftovers import find_leftovers
from foreknow.usecases.commit.lookups import MOST_FILES, Lookups, by_priority
from foreknow.usecases.shared.local_secrets import Redactor

_SHARE_FOR_INDEXING = 0.6
_SHARE_FOR_UNTRACKED = 0.7
_TIME_TO_ANSWER = 0.3  # seconds, even if one large file made indexing overrun
_MOST_SCORED = 300  # changed files; the trees were fitted on commits of at most 50
THIN = 5  # commits


class Ranking(NamedTuple):
    shown: list[Suggestion]
    unlisted: list[Suggestion]
    degraded: list[Degraded]


def ask(repo: Repo, timeline: Timeline, question: CheckInput, setup: CheckOptions, only: str | None = None) -> Answer:
    """With `only`, the answer is that file with all of its evidence, however unlikely it is."""
    degraded = []
    if len(timeline) < THIN:
        degraded.append(Degraded("thin-history", f"the history has under {THIN} usable commits, which say little"))
    if not question.changes or (only_adds_a_tool(question) and not only):
        return Answer([], len(timeline), policy.FAIL_UNDER, degraded)
    try:
        exclude = config.load(repo.root).exclude
    except SettingsError as error:  # a slip in the settings must not switch the check off
        exclude = ()
        degraded.append(Degraded("settings", str(error)))
    fail_under = policy.FAIL_UNDER if setup.fail_under is None else setup.fail_under
    ranker = Ranker(repo, timeline, setup.top_k, setup.tuning.get("min_confidence"), fail_under)
    try:
        ranking, unfinished = _rank_with_graph(repo, ranker, question, exclude, setup.use_cache, only)
    except DeadlinePassed as error:  # another run is indexing, or the change took too long to look up
        ranking, unfinished = ranker.rank(question, None, only), str(error)
    if unfinished:
        late = Degraded(DeadlinePassed.code, f"{unfinished}; the next run goes on, and `forge atlas` finishes")
        ranking = ranking._replace(degraded=[*ranking.degraded, late])
    return Answer(ranking.shown, len(timeline), policy.FAIL_UNDER, [*degraded, *ranking.degraded], ranking.unlisted)


@reruns_on_cache_fault
def _rank_with_graph(
    repo: Repo, ranker: "Ranker", question: CheckInput, exclude: Sequence[str], use_cache: bool, only: str | None
) -> tuple[Ranking, str]:
    """The ranking, and why indexing did not finish if it did not."""
    folders = cache_folders("forge", repo.root, repo.git_dir) if use_cache else []
    with open_graph(folders, CommitTree(repo, repo.head), exclude, repo.deadline.share(_SHARE_FOR_INDEXING)) as graph:
        unfinished = graph.unfinished
        return ranker.rank(question, graph, only), unfinished


def with_leftovers_since(tip: str, repo: Repo, timeline: Timeline, setup: CheckOptions, answer: Answer) -> Answer:
    """Adds what an amend breaks within the commit `tip`. The whole commit's diff lacks a name that came and went."""
    at_tip = repo.at(tip).within(repo.deadline.at_least(_TIME_TO_ANSWER))
    question = about_staged(at_tip, lines=True)
    if not any(one.status in "DR" or any(hunk.removed for hunk in one.hunks) for one in question.changes):
        return answer
    since = ask(at_tip, timeline, question, setup)
    found = {one.path: one for one in (*answer.suggestions, *answer.unlisted)}
    for one in filter(rests_on_the_code, (*since.suggestions, *since.unlisted)):
        if not (one.path in found and rests_on_the_code(found[one.path])):
            found[one.path] = one
    degraded = list(dict.fromkeys([*answer.degraded, *since.degraded]))
    return answer._replace(suggestions=list(found.values()), unlisted=(), degraded=degraded)


def only_adds_a_tool(question: CheckInput) -> bool:
    """To the trees, new settings files look like a new dependency's, which comes with a change to the manifest."""
    changes = question.changes
    return any(one.status == "A" for one in changes) and all(roles.sets_up_a_tool(one.path) for one in changes)


class Ranker:
    def __init__(
        self,
        repo: Repo,
        timeline: Timeline,
        top_k: int,
        min_confidence: float | None,
        fail_under: float = policy.FAIL_UNDER,
    ) -> None:
        self._repo = repo
        self._redact = Redactor(repo.root, repo)
        self._top_k = top_k
        self._min_confidence = min_confidence
        self._fail_under = fail_under
        self._author = ancestry.author_email(repo)
        self._past = HistoryStats(timeline, self._author)
        self._head_is_open: bool | None = None

    def suggest(self, question: CheckInput, graph: CodeGraph | None) -> list[Suggestion]:
        return self.rank(question, graph).shown

    def rank(self, question: CheckInput, graph: CodeGraph | None, only: str | None = None) -> Ranking:
        """The atlas is that of the files before the change. Without one, history answers alone."""
        repo = self._repo.within(self._repo.deadline.at_least(_TIME_TO_ANSWER))
        # To an atlas that has not read its files yet, every word would seem new.
        lookups = Lookups(repo, graph) if graph and not (graph.unfinished and not graph.count("files")) else None
        is_indexed = bool(graph and not graph.unfinished)
        ordered = by_priority(question.changes, repo.deadline)
        changed = self._clues(repo, question, ordered, lookups)
        taken = {name for change in question.changes for name in (change.path, change.old_path)}

        def is_open(path: str) -> bool:
            exists = os.path.lexists(os.path.join(repo.root, path)) or bool(graph and graph.has_file(path))
            return exists and path not in taken and not question.is_ignored(path)

        estimates = ranked.estimates(question.kind, self._past, changed, is_open, [only] if only else [])
        usages = [file.sighting.usage for file in changed]
        broken, degraded = find_leftovers(repo, lookups, usages, ordered) if lookups else ([], [])
        # Indexing the changed files may have used up the time.
        repo = repo.within(repo.deadline.at_least(_TIME_TO_ANSWER))
        lookups = lookups and lookups.within(repo.deadline)
        if not only:  # before they are grouped, so that a silenced pair hides no other reason for its file
            broken = [one for one in broken if not _is_muted(question, one.cause.path, one.use.source)]
        chances = ranked.with_breaks(estimates, broken)
        chosen = {one.path: one for one in (chances if only else self._chosen(repo, question, chances))}
        found = self._suggestions(repo, question, [chosen[only]] if only else list(chosen.values()), changed)
        shown, unlisted = shortlist(found, self._top_k, self._fail_under)
        if lookups and any(change.hunks for change in question.changes):
            lookups.preload(lookups.graph.blob(one.path) for one in shown)
        for at, one in enumerate(shown):
            # The other facts speak of a file as it was before the change.
            others = changed if one.path not in taken else []
            shown[at] = self._explained(one, chosen[one.path], others, lookups, bool(only))
        if graph and is_indexed and any(clues.may_need_new_files() for clues in changed):
            needed, late = self._untracked(repo, question, graph, changed, only)
            merged = {one.path: one for one in (*shown, *unlisted, *needed)}
            shown, unlisted = shortlist(list(merged.values()), self._top_k, self._fail_under)
            degraded += late
        if len(ordered) > MOST_FILES:
            detail = f"{len(ordered) - MOST_FILES} of {len(ordered)} changed files"
            degraded.append(Degraded("capped", f"the lines of {detail} were searched for leftovers only"))
        return Ranking(shown, unlisted, degraded)

    def _clues(
        self, repo: Repo, question: CheckInput, ordered: Sequence[FileChange], lookups: Lookups | None
    ) -> list[ChangeFeatures]:
        """Of the files that the trees are told about, in the order of the change."""
        scored = {change.path for change in ordered[:_MOST_SCORED]}
        changes = [change for change in question.changes if change.path in scored]
        found = []
        for sighting in look_up_contexts(lookups, changes) if lookups else map(without_lookups, changes):
            repo.deadline.check("reading the change")
            found.append(ChangeFeatures(sighting))
        return found

    def _chosen(self, repo: Repo, question: CheckInput, chances: list[ScoredFile]) -> list[ScoredFile]:
        rule = policy.policy_for(question.kind, self._min_confidence)

        def named(found: list[ScoredFile]) -> list[ScoredFile]:
            return found[: policy.worth_naming([chance.confidence for chance in found], rule, self._top_k)]

        kept = [chance for chance in chances if not _is_muted(question, chance.cause.path, chance.path)]
        if not named(kept):  # most checks end here, without asking git
            return []
        likely = {chance.path for chance in kept if chance.confidence >= rule.min_confidence}
        known = likely.intersection([*files.tracked(repo, files.narrowed(likely)), *question.changed])
        return named([chance for chance in kept if chance.path in known])

    def _suggestions(
        self, repo: Repo, question: CheckInput, chances: Sequence[ScoredFile], changed: Sequence[ChangeFeatures]
    ) -> list[Suggestion]:
        """With no evidence yet but their leftovers. The rest takes reading, and only a few are shown."""
        if not chances:
            return []
        from foreknow.domain.ranking import evidence
        from foreknow.usecases.commit import earlier_commit

        timeline = self._past.timeline
        found = []
        for chance in chances:
            path, confidence, cause, broken = chance
            both, total = evidence.together(timeline, cause.old_path, path)
            lift = round(both / total * len(timeline) / len(timeline.touches_of(path)), 2) if both else 0.0
            may_block = (
                any(one.is_sure for one in broken) if broken else not self._may_amend(repo, question, changed, path)
            )
            facts = tuple(evidence.leftovers(chance))
            found.append(Suggestion(path, confidence, lift, cause.path, both, total, facts, may_block))
        return earlier_commit.excused(repo, timeline, question, found, self._author)

    def _explained(
        self,
        one: Suggestion,
        chance: ScoredFile,
        changed: Sequence[ChangeFeatures],
        lookups: Lookups | None,
        in_full: bool,
    ) -> Suggestion:
        from foreknow.domain.ranking import evidence

        texts = evidence.Files(lookups.text_before if lookups else lambda path: "", self._redact.file)
        return one._replace(evidence=evidence.about(chance, changed, self._past.timeline, texts, in_full))

    def _untracked(
        self, repo: Repo, question: CheckInput, graph: CodeGraph, changed: Sequence[ChangeFeatures], only: str | None
    ) -> tuple[list[Suggestion], list[Degraded]]:
        try:
            needed = _untracked_imports(repo, graph, changed, question.changes)
        except DeadlinePassed as error:  # what was found before still stands
            return [], [Degraded("capped", f"imports of untracked files were not looked for: {error}")]
        if only:
            return [one for one in needed if one.path == only], []
        return [one for one in needed if not _is_muted(question, one.because_of, one.path)], []

    def _may_amend(self, repo: Repo, question: CheckInput, changed: Sequence[ChangeFeatures], path: str) -> bool:
        """Run by hand, the check cannot know that `git commit --amend` comes next."""
        if not (question.amendable and ranked.may_be_amending(self._past, changed, path)):
            return False
        if self._head_is_open is None:
            self._head_is_open = self._past.timeline.shas[-1] == repo.head and not ancestry.head_is_pushed(repo)
        return self._head_is_open


def _untracked_imports(
    repo: Repo, graph: CodeGraph, changed: Sequence[ChangeFeatures], changes: Sequence[FileChange]
) -> list[Suggestion]:
    """The untracked files that the change needs. If there may be any, it indexes the work tree to resolve them."""
    from foreknow.domain.findings.rules import untracked_imports

    importers = [file for file in changed if file.may_need_new_files()]
    diffs = [file.diff for file in importers]
    # Without a new import, a new name can only come from nearby, and listing a large work tree is slow.
    has_new_import = any(file.shape["imports"] for file in importers)
    folders = [] if has_new_import else files.narrowed({paths.folder(diff.path) or "." for diff in diffs})
    untracked = set(files.untracked(repo, folders)) - {change.path for change in changes}
    languages = {file.diff.language for file in importers if file.unknown}
    if not untracked_imports.may_apply(diffs, languages, untracked, repo.deadline):
        return []
    as_committed = {change.path: change.new_blob for change in changes if change.new_blob}
    with graph.at(WorkTree(repo.root, repo, as_committed), repo.deadline.share(_SHARE_FOR_UNTRACKED)):
        if graph.unfinished:
            raise DeadlinePassed(graph.unfinished)
        imports = untracked_imports.find(graph, diffs, untracked)
    suggestions = []
    for use, cause in imports:
        what = f"uses `{use.name}` from it" if use.name and use.kind != "import" else "imports it"
        fact = Evidence("untracked", f"line {use.line} of {use.source} {what}, and git does not track it")
        suggestions.append(Suggestion(use.target, policy.UNTRACKED_IMPORT, 0.0, cause, 0, 0, (fact,)))
    return suggestions


def _is_muted(question: CheckInput, cause: str, path: str) -> bool:
    names = {cause, question.changed.get(cause, cause)}
    return question.is_ignored(path) or any(question.is_silenced(name, path) for name in names)
