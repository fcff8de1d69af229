"""A change may continue an earlier commit. A file that the earlier commit has is then named, but does not block."""

from collections.abc import Sequence

from foreknow.base.errors import GitError
from foreknow.base.git import ancestry
from foreknow.base.git.repo import Repo
from foreknow.domain.ranking.follow_up import follows_up
from foreknow.domain.ranking.policy import COMMIT
from foreknow.domain.ranking.suggestion import Suggestion, rests_on_the_code
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_input import CheckInput


def excused(
    repo: Repo, timeline: Timeline, question: CheckInput, found: Sequence[Suggestion], author: str
) -> list[Suggestion]:
    """The same suggestions, with `may_block` off for the files of a commit that this change completes."""
    if question.kind != COMMIT:
        return list(found)
    fixed = _files_of(repo, question.fixes) if question.fixes else set()

    def is_excused(one: Suggestion) -> bool:
        supplied = question.changed.get(one.because_of, one.because_of)
        return not rests_on_the_code(one) and (one.path in fixed or follows_up(timeline, supplied, one.path, author))

    return [one._replace(may_block=False) if is_excused(one) else one for one in found]


def _files_of(repo: Repo, revision: str) -> set[str]:
    try:
        return set(ancestry.paths_changed_by(repo, repo.commit_of(revision)))
    except GitError:  # git itself refuses such a commit
        return set()
