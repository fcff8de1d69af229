"""Runs the ranked model for the commit check, and merges in the leftovers and untracked imports that rules find."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from foreknow.base import config, paths
from foreknow.base.errors import DeadlinePassed, SettingsError
from foreknow.base.git import ancestry, files
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.cache_paths import cache_folders
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.ranking import policy, ranked
from foreknow.domain.ranking.change_context import without_lookups
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.domain.ranking.ranked import ScoredFile
from foreknow.domain.ranking.suggestion import Evidence, Suggestion, is_required_by_code, shortlist
from foreknow.graph.files.snapshots import CommitTree, WorkTree
from foreknow.graph.index import CodeGraph, open_graph
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.change_contexts import look_up_contexts
from foreknow.usecases.commit.check_input import CheckInput, read_staged
from foreknow.usecases.commit.check_options import CheckOptions, ModelAnswer
from foreknow.usecases.commit.leftovers import find_leftovers
from foreknow.usecases.commit.lookups import MOST_FILES, Lookups, by_priority

if TYPE_CHECKING:
    from foreknow.usecases.shared.local_secrets import Redactor

_SHARE_FOR_INDEXING = 0.6
_SHARE_FOR_UNTRACKED = 0.7
_TIME_TO_ANSWER = 0.3  # seconds, even if one large file made indexing overrun
_MOST_SCORED = 300  # changed files; the trees were fitted on commits of at most 50


class Ranking(NamedTuple):
    """The suggestions that are listed, those beyond `top_k`, and what could not be looked at."""

    shown: list[Suggestion]
    unlisted: list[Suggestion]
    degraded: list[Degraded]


def suggest_files(
    repo: Repo, timeline: Timeline, check_input: CheckInput, options: CheckOptions, only: str | None = None
) -> ModelAnswer:
    """The files that may be missing. With `only`, just that file with all its evidence, however unlikely it is."""
    degraded = []
    if len(timeline) < policy.THIN_HISTORY:
        degraded.append(
            Degraded("thin-history", f"the history has under {policy.THIN_HISTORY} usable commits, which say little")
        )
    if not check_input.changes or (only_adds_a_tool(check_input) and not only):
        return ModelAnswer([], len(timeline), policy.FAIL_UNDER, degraded)
    try:
        exclude = config.load(repo.root).exclude
    except SettingsError as error:  # a mistake in the settings must not switch the check off
        exclude = ()
        degraded.append(Degraded("settings", str(error)))
    fail_under = policy.FAIL_UNDER if options.fail_under is None else options.fail_under
    ranker = Ranker(repo, timeline, options.top_k, options.tuning.get("min_confidence"), fail_under)
    try:
        ranking, unfinished = _rank_with_graph(repo, ranker, check_input, exclude, options.use_cache, only)
    except DeadlinePassed as error:  # another run is indexing, or the change took too long to look up
        ranking, unfinished = ranker.rank(check_input, None, only), str(error)
    if unfinished:
        late = Degraded(DeadlinePassed.code, f"{unfinished}; the next run goes on, and `forge atlas` finishes")
        ranking = ranking._replace(degraded=[*ranking.degraded, late])
    return ModelAnswer(
        ranking.shown, len(timeline), policy.FAIL_UNDER, [*degraded, *ranking.degraded], ranking.unlisted
    )


@reruns_on_cache_fault
def _rank_with_graph(
    repo: Repo, ranker: "Ranker", check_input: CheckInput, exclude: Sequence[str], use_cache: bool, only: str | None
) -> tuple[Ranking, str]:
    """The ranking, and why indexing did not finish if it did not."""
    folders = cache_folders("forge", repo.root, repo.git_dir) if use_cache else []
    with open_graph(folders, CommitTree(repo, repo.head), exclude, repo.deadline.share(_SHARE_FOR_INDEXING)) as graph:
        unfinished = graph.unfinished
        return ranker.rank(check_input, graph, only), unfinished


def with_leftovers_since(
    tip: str, repo: Repo, timeline: Timeline, options: CheckOptions, answer: ModelAnswer
) -> ModelAnswer:
    """Adds what an amend breaks within the commit `tip`. The whole commit's diff lacks a name that came and went."""
    at_tip = repo.at(tip).within(repo.deadline.at_least(_TIME_TO_ANSWER))
    check_input = read_staged(at_tip, lines=True)
    if not any(change.status in "DR" or any(hunk.removed for hunk in change.hunks) for change in check_input.changes):
        return answer
    since = suggest_files(at_tip, timeline, check_input, options)
    by_path = {suggestion.path: suggestion for suggestion in (*answer.suggestions, *answer.unlisted)}
    for required in filter(is_required_by_code, (*since.suggestions, *since.unlisted)):
        if not (required.path in by_path and is_required_by_code(by_path[required.path])):
            by_path[required.path] = required
    degraded = list(dict.fromkeys([*answer.degraded, *since.degraded]))
    return answer._replace(suggestions=list(by_path.values()), unlisted=(), degraded=degraded)


def only_adds_a_tool(check_input: CheckInput) -> bool:
    """Whether the change only sets up a tool. The trees would take it for a new dependency without its manifest."""
    if all(change.status != "A" for change in check_input.changes):
        return False
    from foreknow.domain.hosts.tool_files import is_tool_config

    return all(is_tool_config(change.path) for change in check_input.changes)


class Ranker:
    """Ranks the missing files of any number of changes against one history."""

    def __init__(
        self,
        repo: Repo,
        timeline: Timeline,
        top_k: int,
        min_confidence: float | None,
        fail_under: float = policy.FAIL_UNDER,
    ) -> None:
        self._repo = repo
        self._top_k = top_k
        self._min_confidence = min_confidence
        self._fail_under = fail_under
        self._author = ancestry.author_email(repo)
        self._history = HistoryStats(timeline, self._author)
        self._head_is_unpushed: bool | None = None

    @cached_property
    def _redactor(self) -> "Redactor":
        from foreknow.usecases.shared.local_secrets import Redactor  # most checks quote nothing

        return Redactor(self._repo.root, self._repo)

    def suggest(self, check_input: CheckInput, graph: CodeGraph | None) -> list[Suggestion]:
        return self.rank(check_input, graph).shown

    def rank(self, check_input: CheckInput, graph: CodeGraph | None, only: str | None = None) -> Ranking:
        """Ranks one change. The graph is that of the code before it; without one, only the history is used."""
        repo = self._repo.within(self._repo.deadline.at_least(_TIME_TO_ANSWER))
        # To a graph that has not read its files yet, every word would seem new.
        lookups = Lookups(repo, graph) if graph and not (graph.unfinished and not graph.count("files")) else None
        is_indexed = bool(graph and not graph.unfinished)
        ordered = by_priority(check_input.changes, repo.deadline)
        changed = self._features(repo, check_input, ordered, lookups)
        in_change = {name for change in check_input.changes for name in (change.path, change.old_path)}

        def may_suggest(path: str) -> bool:
            exists = os.path.lexists(os.path.join(repo.root, path)) or bool(graph and graph.has_file(path))
            return exists and path not in in_change and not check_input.is_ignored(path)

        estimates = ranked.model_scores(check_input.kind, self._history, changed, may_suggest, [only] if only else [])
        usages = [file.context.usage for file in changed]
        broken, degraded = find_leftovers(repo, lookups, usages, ordered) if lookups else ([], [])
        # Indexing the changed files may have used up the time.
        repo = repo.within(repo.deadline.at_least(_TIME_TO_ANSWER))
        lookups = lookups and lookups.within(repo.deadline)
        if not only:  # before they are grouped, so that a silenced pair hides no other reason for its file
            broken = [entry for entry in broken if not _is_muted(check_input, entry.cause.path, entry.use.source)]
        scored_files = ranked.with_leftovers(estimates, broken)
        if only:
            chosen = [scored for scored in scored_files if scored.path == only]
        else:
            chosen = self._worth_naming(repo, check_input, scored_files, graph if is_indexed else None)
        suggestions = self._suggestions(repo, check_input, chosen, changed)
        shown, unlisted = shortlist(suggestions, self._top_k, self._fail_under)
        if lookups and any(change.hunks for change in check_input.changes):
            lookups.preload(lookups.graph.blob(suggestion.path) for suggestion in shown)
        by_path = {scored.path: scored for scored in chosen}
        for index, suggestion in enumerate(shown):
            # The other facts describe a file as it was before the change, so they may be untrue of a changed one.
            causes = changed if suggestion.path not in in_change else []
            shown[index] = self._with_evidence(suggestion, by_path[suggestion.path], causes, lookups, bool(only))
        if graph and is_indexed and any(file.may_need_new_files() for file in changed):
            needed, late = self._untracked_files(repo, check_input, graph, changed, only)
            merged = {suggestion.path: suggestion for suggestion in (*shown, *unlisted, *needed)}
            shown, unlisted = shortlist(list(merged.values()), self._top_k, self._fail_under)
            degraded += late
        if len(ordered) > MOST_FILES:
            detail = f"{len(ordered) - MOST_FILES} of {len(ordered)} changed files"
            degraded.append(Degraded("capped", f"the lines of {detail} were searched for leftovers only"))
        return Ranking(shown, unlisted, degraded)

    def _features(
        self, repo: Repo, check_input: CheckInput, ordered: Sequence[FileChange], lookups: Lookups | None
    ) -> list[ChangeFeatures]:
        """The features of the files that are scored, in the order of the change."""
        scored = {change.path for change in ordered[:_MOST_SCORED]}
        changes = [change for change in check_input.changes if change.path in scored]
        features = []
        for context in look_up_contexts(lookups, changes) if lookups else map(without_lookups, changes):
            repo.deadline.check("reading the change")
            features.append(ChangeFeatures(context))
        return features

    def _worth_naming(
        self, repo: Repo, check_input: CheckInput, scored_files: list[ScoredFile], graph: CodeGraph | None
    ) -> list[ScoredFile]:
        """The files that pass the policy, of those that are tracked and not muted."""
        rule = policy.policy_for(check_input.kind, self._min_confidence)

        def named(candidates: list[ScoredFile]) -> list[ScoredFile]:
            return candidates[: policy.worth_naming([scored.confidence for scored in candidates], rule, self._top_k)]

        kept = [scored for scored in scored_files if not _is_muted(check_input, scored.cause.path, scored.path)]
        if not named(kept):  # most checks end here, without asking git
            return []
        likely = {scored.path for scored in kept if scored.confidence >= rule.min_confidence}
        tracked = likely.intersection(check_input.changed)
        if graph and check_input.is_staged:  # what the graph has, and the change leaves alone, is still in the index
            tracked.update(filter(graph.has_file, likely.difference(check_input.deleted)))
        if unsure := likely - tracked:
            tracked.update(unsure.intersection(files.tracked(repo, files.limiting_paths(unsure))))
        return named([scored for scored in kept if scored.path in tracked])

    def _suggestions(
        self, repo: Repo, check_input: CheckInput, scored_files: Sequence[ScoredFile], changed: Sequence[ChangeFeatures]
    ) -> list[Suggestion]:
        """Suggestions with only their leftovers as evidence. The rest takes reading files, and few are shown."""
        if not scored_files:
            return []
        from foreknow.domain.ranking import evidence
        from foreknow.usecases.commit import earlier_commit

        timeline = self._history.timeline
        suggestions = []
        for scored in scored_files:
            path, confidence, cause, broken = scored
            both, total = evidence.co_change_counts(timeline, cause.old_path, path)
            lift = round(both / total * len(timeline) / len(timeline.touches_of(path)), 2) if both else 0.0
            if broken:
                may_block = any(reference.is_sure for reference in broken)
            else:  # with hardly any history, the trees' score is too unsure to stop a commit
                may_block = len(timeline) >= policy.THIN_HISTORY and not self._may_amend(
                    repo, check_input, changed, path
                )
            facts = tuple(evidence.leftover_facts(scored))
            suggestions.append(Suggestion(path, confidence, lift, cause.path, both, total, facts, may_block))
        return earlier_commit.unblock_committed_files(repo, timeline, check_input, suggestions, lambda: self._author)

    def _with_evidence(
        self,
        suggestion: Suggestion,
        scored: ScoredFile,
        changed: Sequence[ChangeFeatures],
        lookups: Lookups | None,
        in_full: bool,
    ) -> Suggestion:
        from foreknow.domain.ranking import evidence

        texts = evidence.QuotedFiles(lookups.text_before if lookups else lambda path: "", self._redactor.redact_file)
        return suggestion._replace(evidence=evidence.explain(scored, changed, self._history.timeline, texts, in_full))

    def _untracked_files(
        self, repo: Repo, check_input: CheckInput, graph: CodeGraph, changed: Sequence[ChangeFeatures], only: str | None
    ) -> tuple[list[Suggestion], list[Degraded]]:
        try:
            needed = _untracked_imports(repo, graph, changed, check_input.changes)
        except DeadlinePassed as error:  # what was found before still stands
            return [], [Degraded("capped", f"imports of untracked files were not looked for: {error}")]
        if only:
            return [suggestion for suggestion in needed if suggestion.path == only], []
        return [entry for entry in needed if not _is_muted(check_input, entry.because_of, entry.path)], []

    def _may_amend(self, repo: Repo, check_input: CheckInput, changed: Sequence[ChangeFeatures], path: str) -> bool:
        """Whether the file is in an unpushed HEAD that this change may amend.

        When the check is run by hand, it cannot know whether `git commit --amend` will follow.
        """
        if not (check_input.amendable and ranked.may_be_amending(self._history, changed, path)):
            return False
        if self._head_is_unpushed is None:
            self._head_is_unpushed = self._history.timeline.shas[-1] == repo.head and not ancestry.head_is_pushed(repo)
        return self._head_is_unpushed


def _untracked_imports(
    repo: Repo, graph: CodeGraph, changed: Sequence[ChangeFeatures], changes: Sequence[FileChange]
) -> list[Suggestion]:
    """The untracked files that the change needs. If there may be any, it indexes the work tree to resolve them."""
    from foreknow.domain.findings.rules import untracked_imports

    importers = [file for file in changed if file.may_need_new_files()]
    diffs = [file.diff for file in importers]
    # Without a new import, a new name can only come from nearby, and listing a large work tree is slow.
    has_new_import = any(file.shape["imports"] for file in importers)
    folders = [] if has_new_import else files.limiting_paths({paths.folder(diff.path) or "." for diff in diffs})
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


def _is_muted(check_input: CheckInput, cause: str, path: str) -> bool:
    """Whether `.forgotignore` ignores the path, or silences it for this cause under its old or new name."""
    names = {cause, check_input.changed.get(cause, cause)}
    return check_input.is_ignored(path) or any(check_input.is_silenced(name, path) for name in names)
