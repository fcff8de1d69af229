"""Detects a change that supplies what a commit just before it lacked. The files of that commit are not missing."""

from collections.abc import Callable

from foreknow.base import roles
from foreknow.history.timeline import Timeline

_OWN_COMMITS_BACK = 5
_MOST_EARLIER_COMMITS = 100
# The least share of commits that had the supplied file: of those most like the earlier commit, or of all.
_SHARE_OF_CLOSEST, _SHARE_OF_ALL = 0.2, 0.6


def follows_up(timeline: Timeline, supplied: str, wanted: str, author: Callable[[], str]) -> bool:
    """Whether `wanted` has just changed, in a commit that would usually have changed `supplied` too.

    That commit is the last one, or one of the author's own among the last few. `author` is called only in that
    second case, since it may run git.
    """
    touches, supplied_touches = timeline.touches_of(wanted), timeline.touches_of(supplied)
    if not touches or (supplied_touches and supplied_touches[-1] >= touches[-1]):
        return False
    *earlier, last = touches[-_MOST_EARLIER_COMMITS:]
    age = len(timeline.files) - 1 - last
    if age >= _OWN_COMMITS_BACK or (age and timeline.authors[last] != timeline.author_ids.get(author().lower())):
        return False
    if not (shared := set(supplied_touches).intersection(earlier)):
        # As with a new test for the last commit's code. A changelog, though, needs a line for each change.
        return not age and roles.role_of(wanted) not in (roles.CHANGELOG, roles.LOCK)
    files = set(timeline.files[last])
    overlaps = {position: len(files.intersection(timeline.files[position])) for position in earlier}
    most = max(overlaps.values())
    closest = [position for position in earlier if overlaps[position] == most]
    return len(shared.intersection(closest)) >= _SHARE_OF_CLOSEST * len(closest) or len(shared) >= _SHARE_OF_ALL * len(
        earlier
    )
