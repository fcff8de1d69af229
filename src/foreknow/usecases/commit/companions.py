"""The files that usually go with some others, by the ranked model, for commands that work on the work tree."""

from collections.abc import Sequence

from foreknow.base import config
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded, FileChange
from foreknow.domain.ranking.policy import PATHS
from foreknow.domain.ranking.suggestion import Suggestion
from foreknow.graph.index import CodeGraph
from foreknow.history import cache
from foreknow.history.timeline import Limits
from foreknow.usecases.commit import forgotignore
from foreknow.usecases.commit.check_input import CheckInput
from foreknow.usecases.commit.ranked import THIN, Ranker
from foreknow.usecases.shared.project import Project

# Lower than the commit check's bar: before an edit, reading one more file costs little.
_FLOOR = 0.2


def companions(
    repo: Repo, paths: Sequence[str], limit: int = 5, atlas: CodeGraph | None = None
) -> tuple[list[Suggestion], list[Degraded]]:
    """For paths from the repository's root. Pass the atlas if it is open."""
    found, degraded = companions_of_each(repo, [paths], limit, atlas)
    return found[0], degraded


def companions_of_each(
    repo: Repo, groups: Sequence[Sequence[str]], limit: int, atlas: CodeGraph | None = None
) -> tuple[list[list[Suggestion]], list[Degraded]]:
    if atlas is None:
        project = Project(repo.root, repo.root, repo, config.load(repo.root))
        return project.with_atlas(lambda opened: companions_of_each(repo, groups, limit, opened))
    timeline, degraded = cache.load(repo, Limits())
    rules = forgotignore.rules(repo.root)
    ranker = Ranker(repo, timeline, limit, _FLOOR)

    def question(paths: Sequence[str]) -> CheckInput:
        changes = [FileChange("M", path, path, "", "", []) for path in paths]
        changed = {path: path for path in paths}
        return CheckInput(PATHS, changed, [], changes, None, False, rules.is_ignored, rules.is_silenced, [])

    found = [ranker.suggest(question(paths), atlas) if paths else [] for paths in groups]
    # In so short a history, the commit that brought in every file would tie each to all.
    least = 2 if len(timeline) < THIN else 0
    return [[one for one in group if one.co_commits >= least] for group in found], degraded
