"""Keeps a file from blocking a change that completes an earlier commit, if that commit already has the file."""

from collections.abc import Callable, Sequence

from foreknow.base.errors import GitError
from foreknow.base.git import ancestry
from foreknow.base.git.repo import Repo
from foreknow.domain.ranking.follow_up import follows_up
from foreknow.domain.ranking.policy import COMMIT
from foreknow.domain.ranking.suggestion import Suggestion, is_required_by_code
from foreknow.history.timeline import Timeline
from foreknow.usecases.commit.check_input import CheckInput


def unblock_committed_files(
    repo: Repo,
    timeline: Timeline,
    check_input: CheckInput,
    suggestions: Sequence[Suggestion],
    author: Callable[[], str],
) -> list[Suggestion]:
    """The same suggestions, with `may_block` off for the files of a commit that this change completes."""
    if check_input.kind != COMMIT:
        return list(suggestions)
    fixed = _files_of(repo, check_input.fixes) if check_input.fixes else set()

    def is_excused(suggestion: Suggestion) -> bool:
        supplied = check_input.changed.get(suggestion.because_of, suggestion.because_of)
        return not is_required_by_code(suggestion) and (
            suggestion.path in fixed or follows_up(timeline, supplied, suggestion.path, author)
        )

    return [
        suggestion._replace(may_block=False) if is_excused(suggestion) else suggestion for suggestion in suggestions
    ]


def _files_of(repo: Repo, revision: str) -> set[str]:
    try:
        return set(ancestry.paths_changed_by(repo, repo.commit_of(revision)))
    except GitError:  # git itself refuses such a commit
        return set()
