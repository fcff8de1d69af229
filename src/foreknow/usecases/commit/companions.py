"""Finds the files that usually change with some others, by the ranked model, for commands that run before an edit."""

from collections.abc import Sequence

from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.ranking.policy import PATHS, THIN_HISTORY
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.graph.index import CodeGraph
from foreknow.history import cache
from foreknow.history.timeline import HistoryLimits
from foreknow.usecases.commit import forgotignore
from foreknow.usecases.commit.blob_texts import BlobTexts
from foreknow.usecases.commit.check_input import CheckInput
from foreknow.usecases.commit.ranked import Ranker

# Lower than the commit check's bar: before an edit, reading one more file costs little.
_MIN_CONFIDENCE = 0.2


def companions_of_each(
    repo: Repo, graph: CodeGraph, groups: Sequence[Sequence[str]], limit: int
) -> tuple[list[list[Suggestion]], list[Degraded]]:
    """For each group of paths, up to `limit` files that usually change with it. Paths start at the root."""
    timeline, degraded = cache.load(repo, HistoryLimits())
    rules = forgotignore.load_rules(repo.root)
    ranker = Ranker(repo, timeline, limit, _MIN_CONFIDENCE)

    def input_for(paths: Sequence[str]) -> CheckInput:
        changes = [FileChange("M", path, path, "", "", []) for path in paths]
        changed = {path: path for path in paths}
        return CheckInput(PATHS, changed, [], changes, None, False, rules, BlobTexts(), [])

    by_group = [ranker.suggest(input_for(paths), graph) if paths else [] for paths in groups]
    # In so short a history, the commit that brought in every file would tie each to all.
    least = 2 if len(timeline) < THIN_HISTORY else 0
    return [[suggestion for suggestion in group if suggestion.co_commits >= least] for group in by_group], degraded
