"""The classic model's answer to the commit check."""

from foreknow.base.git import ancestry, files
from foreknow.base.git.files import narrowed
from foreknow.base.git.repo import Repo
from foreknow.base.records import Degraded
from foreknow.domain.ranking.classic import FAIL_UNDER, Classic, Options, Pair
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_input import CheckInput
from foreknow.usecases.commit.check_options import Answer, CheckOptions


class _WithoutSilenced(Classic):
    """A silenced pair casts no vote, so the other changed files may still name its file."""

    def __init__(self, timeline: Timeline, options: Options, question: CheckInput) -> None:
        super().__init__(timeline, options)
        self._is_silenced = question.is_silenced
        self._new_names = {old: new for new, old in question.changed.items()}

    def pairs(self, path: str, min_co_count: int = 1) -> dict[str, Pair]:
        names = {path, self._new_names.get(path, path)}
        found = super().pairs(path, min_co_count).items()
        return {other: pair for other, pair in found if not any(self._is_silenced(name, other) for name in names)}


def ask(repo: Repo, timeline: Timeline, question: CheckInput, setup: CheckOptions) -> Answer:
    model = _WithoutSilenced(timeline, Options(**setup.tuning), question)
    found = model.suggest(question.changed)
    # What went with a file's edits need not go with its removal, so a deleted file may only warn.
    named = {*question.changed, *question.changed.values(), *(suggestion.path for suggestion in found)}
    after_removal = model.suggest({path: path for path in question.deleted})
    found += [suggestion._replace(may_block=False) for suggestion in after_removal if suggestion.path not in named]
    wanted = {one.path for one in found if not question.is_ignored(one.path)}.difference(question.deleted)
    shown = wanted and wanted.intersection(files.tracked(repo, narrowed(wanted)))
    count, needed = model.commits_analyzed, model.options.min_support
    thin = [Degraded("thin-history", f"a file needs {needed} commits, and the history has {count}")]
    if found := [one for one in found if one.path in shown]:
        from foreknow.usecases.commit import earlier_commit

        found = earlier_commit.excused(repo, timeline, question, found, ancestry.author_email(repo))
    return Answer(found, count, FAIL_UNDER, thin * (count < needed))
