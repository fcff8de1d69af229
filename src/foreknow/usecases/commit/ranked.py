"""Runs the ranked model for the commit check, with the findings as candidates and as evidence."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from foreknow.base.errors import DeadlinePassed
from foreknow.base.git import ancestry, files
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.records import Degraded, FileChange
from foreknow.base.store.cache_paths import cache_folders
from foreknow.base.store.database import reruns_on_cache_fault
from foreknow.domain.findings.finding import BLOCK
from foreknow.domain.ranking import policy, ranked
from foreknow.domain.ranking.change_context import without_lookups
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.history_stats import HistoryStats
from foreknow.domain.ranking.ranked import ScoredFile
from foreknow.domain.ranking.suggestion import Evidence, Suggestion, shortlist
from foreknow.graph.files.snapshots import CommitTree
from foreknow.graph.index import CodeGraph, open_graph
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.change_contexts import look_up_contexts
from foreknow.usecases.commit.check_input import CheckInput
from foreknow.usecases.commit.check_options import CheckOptions, ModelAnswer
from foreknow.usecases.commit.findings import Found, excluded_paths
from foreknow.usecases.commit.lookups import MOST_FILES, Lookups, by_priority

if TYPE_CHECKING:
    from foreknow.usecases.shared.local_secrets import Redactor

_SHARE_FOR_INDEXING = 0.6
_TIME_TO_ANSWER = 0.3  # seconds, even if one large file made indexing overrun
_STRONG_HABIT = 0.6  # the share of a changed file's commits
_MOST_SCORED = 300  # changed files; the trees were fitted on commits of at most 50


class Ranking(NamedTuple):
    """The suggestions that are listed, those beyond `top_k`, and what could not be looked at."""

    shown: list[Suggestion]
    unlisted: list[Suggestion]
    degraded: list[Degraded]


def suggest_files(
    repo: Repo,
    timeline: Timeline,
    check_input: CheckInput,
    found: Found,
    options: CheckOptions,
    only: str | None = None,
) -> ModelAnswer:
    """The files that may be missing. With `only`, just that file with all its evidence, however unlikely it is."""
    degraded = []
    if len(timeline) < policy.THIN_HISTORY:
        degraded.append(
            Degraded("thin-history", f"the history has under {policy.THIN_HISTORY} usable commits, which say little")
        )
    if not check_input.changes or (only_adds_a_tool(check_input) and not only):
        return ModelAnswer([], len(timeline), policy.FAIL_UNDER, degraded)
    exclude, unread = excluded_paths(repo)
    degraded += unread
    fail_under = policy.FAIL_UNDER if options.fail_under is None else options.fail_under
    ranker = Ranker(repo, timeline, options.top_k, options.tuning.get("min_confidence"), fail_under)
    try:
        ranking, unfinished = _rank_with_graph(repo, ranker, check_input, found, exclude, options.use_cache, only)
    except DeadlinePassed as error:  # another run is indexing, or the change took too long to look up
        ranking, unfinished = ranker.rank(check_input, None, found, only), str(error)
    if unfinished:
        late = Degraded(DeadlinePassed.code, f"{unfinished}; the next run goes on, and `forge atlas` finishes")
        ranking = ranking._replace(degraded=[*ranking.degraded, late])
    return ModelAnswer(
        ranking.shown, len(timeline), policy.FAIL_UNDER, [*degraded, *ranking.degraded], ranking.unlisted
    )


@reruns_on_cache_fault
def _rank_with_graph(
    repo: Repo,
    ranker: "Ranker",
    check_input: CheckInput,
    found: Found,
    exclude: Sequence[str],
    use_cache: bool,
    only: str | None,
) -> tuple[Ranking, str]:
    """The ranking, and why indexing did not finish if it did not."""
    folders = cache_folders("forge", repo.root, repo.git_dir) if use_cache else []
    with open_graph(folders, CommitTree(repo, repo.head), exclude, repo.deadline.share(_SHARE_FOR_INDEXING)) as graph:
        unfinished = graph.unfinished
        return ranker.rank(check_input, graph, found, only), unfinished


def from_findings_alone(check_input: CheckInput, found: Found, late: Degraded) -> ModelAnswer:
    """The files of the findings, for a check that has no time left for the model."""
    from foreknow.domain.ranking import evidence

    suggestions: list[Suggestion] = []
    for scored in ranked.with_findings({}, found.findings, check_input.changed):
        facts = tuple(evidence.finding_facts(scored, found.detail_of, False)) if len(suggestions) < _MOST_SCORED else ()
        path, confidence, cause, _ = scored
        suggestions.append(Suggestion(path, confidence, 0.0, cause, 0, 0, facts, scored.level == BLOCK, scored.level))
    return ModelAnswer(suggestions, 0, policy.FAIL_UNDER, [late])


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

        return Redactor(self._repo.root, self._repo.within(self._repo.deadline.at_least(_TIME_TO_ANSWER)))

    def suggest(self, check_input: CheckInput, graph: CodeGraph | None) -> list[Suggestion]:
        return self.rank(check_input, graph, Found()).shown

    def rank(self, check_input: CheckInput, graph: CodeGraph | None, found: Found, only: str | None = None) -> Ranking:
        """Ranks one change. The graph is that of the code before it; without one, only the history is used."""
        repo = self._repo.within(self._repo.deadline.at_least(_TIME_TO_ANSWER))
        # To a graph that has not read its files yet, every word would seem new.
        lookups = (
            Lookups(repo, graph, check_input.texts)
            if graph and not (graph.unfinished and not graph.count("files"))
            else None
        )
        is_indexed = bool(graph and not graph.unfinished)
        ordered = by_priority(check_input.changes, repo.deadline)
        changed = self._features(repo, check_input, ordered, lookups)
        in_change = {name for change in check_input.changes for name in (change.path, change.old_path)}

        def may_suggest(path: str) -> bool:
            exists = os.path.lexists(os.path.join(repo.root, path)) or bool(graph and graph.has_file(path))
            return (
                exists
                and path not in in_change
                and not check_input.rules.is_ignored(path)
                and path not in found.silenced
            )

        scored_files = ranked.score_files(
            check_input.kind, self._history, changed, found.findings, may_suggest, [only] if only else []
        )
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
            scored = by_path[suggestion.path]
            shown[index] = suggestion._replace(evidence=self._evidence(scored, causes, lookups, found, bool(only)))
        detail = (
            f"{len(ordered) - MOST_FILES} of {len(ordered)} changed files count only for their history and findings"
        )
        return Ranking(shown, unlisted, [Degraded("capped", detail)] * (len(ordered) > MOST_FILES))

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
        """The files with a finding, and those that pass the policy and are tracked and not muted."""
        rule = policy.policy_for(check_input.kind, self._min_confidence)

        def is_muted(scored: ScoredFile) -> bool:
            return check_input.rules.mutes(
                {scored.cause, check_input.changed.get(scored.cause, scored.cause)}, scored.path
            )

        kept = [scored for scored in scored_files if not is_muted(scored)]
        if not ranked.worth_naming(kept, rule, self._top_k):  # most checks end here, without asking git
            return []
        likely = {scored.path for scored in kept if scored.confidence >= rule.min_confidence and not scored.level}
        tracked = likely.intersection(check_input.changed)
        if graph and check_input.is_staged:  # what the graph has, and the change leaves alone, is still in the index
            tracked.update(filter(graph.has_file, likely.difference(check_input.deleted)))
        if unsure := likely - tracked:
            tracked.update(unsure.intersection(files.tracked(repo, files.limiting_paths(unsure))))
        kept = [scored for scored in kept if scored.path in tracked or scored.level]
        return ranked.worth_naming(kept, rule, self._top_k)

    def _suggestions(
        self, repo: Repo, check_input: CheckInput, scored_files: Sequence[ScoredFile], changed: Sequence[ChangeFeatures]
    ) -> list[Suggestion]:
        """Suggestions without their evidence. That takes reading files, and few are shown."""
        if not scored_files:
            return []
        from foreknow.domain.ranking import evidence
        from foreknow.usecases.commit import earlier_commit

        timeline = self._history.timeline
        suggestions = []
        for scored in scored_files:
            path, confidence, cause, _ = scored
            both, total = evidence.co_change_counts(timeline, check_input.changed.get(cause, cause), path)
            lift = round(both / total * len(timeline) / len(timeline.touches_of(path)), 2) if both else 0.0
            # With hardly any history, the trees' score is too unsure to stop a commit. So is one that a warning raised.
            is_habit = len(timeline) >= policy.THIN_HISTORY and (
                not scored.level or both >= _STRONG_HABIT * max(total, 5)
            )
            may_block = scored.level == BLOCK or (is_habit and not self._may_amend(repo, check_input, changed, path))
            suggestions.append(Suggestion(path, confidence, lift, cause, both, total, (), may_block, scored.level))
        return earlier_commit.unblock_committed_files(repo, timeline, check_input, suggestions, lambda: self._author)

    def _evidence(
        self,
        scored: ScoredFile,
        changed: Sequence[ChangeFeatures],
        lookups: Lookups | None,
        found: Found,
        in_full: bool,
    ) -> tuple[Evidence, ...]:
        from foreknow.domain.ranking import evidence

        text_of = lookups.text_before if lookups else lambda path: ""
        texts = evidence.QuotedFiles(text_of, self._redactor.redact_file, found.detail_of)
        return evidence.explain(scored, changed, self._history.timeline, texts, in_full)

    def _may_amend(self, repo: Repo, check_input: CheckInput, changed: Sequence[ChangeFeatures], path: str) -> bool:
        """Whether the file is in an unpushed HEAD that this change may amend.

        When the check is run by hand, it cannot know whether `git commit --amend` will follow.
        """
        if not (check_input.amendable and ranked.may_be_amending(self._history, changed, path)):
            return False
        if self._head_is_unpushed is None:
            self._head_is_unpushed = self._history.timeline.shas[-1] == repo.head and not ancestry.head_is_pushed(repo)
        return self._head_is_unpushed
