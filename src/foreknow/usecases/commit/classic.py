"""Runs the classic model for the commit check."""

from functools import cache

from foreknow.base.git import ancestry, files
from foreknow.base.git.files import limiting_paths
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.domain.ranking.classic import FAIL_UNDER, ClassicModel, ClassicOptions, CoChange
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_input import CheckInput
from foreknow.usecases.commit.check_options import CheckOptions, ModelAnswer


class _WithoutSilenced(ClassicModel):
    """The classic model without the pairs that `.forgotignore` silences. Other pairs may still name their files."""

    def __init__(self, timeline: Timeline, options: ClassicOptions, check_input: CheckInput) -> None:
        super().__init__(timeline, options)
        self._is_silenced = check_input.rules.is_silenced
        self._new_names = {old: new for new, old in check_input.changed.items()}

    def pairs(self, path: str, min_co_count: int = 1) -> dict[str, CoChange]:
        names = {path, self._new_names.get(path, path)}
        pairs = super().pairs(path, min_co_count).items()
        return {other: pair for other, pair in pairs if not any(self._is_silenced(name, other) for name in names)}


def suggest_files(repo: Repo, timeline: Timeline, check_input: CheckInput, options: CheckOptions) -> ModelAnswer:
    """The tracked files that usually change with the changed ones."""
    model = _WithoutSilenced(timeline, ClassicOptions(**options.tuning), check_input)
    suggestions = model.suggest(check_input.changed)
    # What went with a file's edits need not go with its removal, so a deleted file may only warn.
    named = {*check_input.changed, *check_input.changed.values(), *(suggestion.path for suggestion in suggestions)}
    after_removal = model.suggest({path: path for path in check_input.deleted})
    suggestions += [
        suggestion._replace(may_block=False) for suggestion in after_removal if suggestion.path not in named
    ]
    wanted = {
        suggestion.path for suggestion in suggestions if not check_input.rules.is_ignored(suggestion.path)
    }.difference(check_input.deleted)
    tracked = wanted and wanted.intersection(files.tracked(repo, limiting_paths(wanted)))
    count, needed = model.commits_analyzed, model.options.min_support
    thin = [Degraded("thin-history", f"a file needs {needed} commits, and the history has {count}")]
    if suggestions := [suggestion for suggestion in suggestions if suggestion.path in tracked]:
        from foreknow.usecases.commit import earlier_commit

        suggestions = earlier_commit.unblock_committed_files(
            repo, timeline, check_input, suggestions, cache(lambda: ancestry.author_email(repo))
        )
    return ModelAnswer(suggestions, count, FAIL_UNDER, thin * (count < needed))
