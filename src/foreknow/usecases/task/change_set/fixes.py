"""What goes with a fix where the history is too short to tell: the file's test and the changelog."""

from collections import Counter
from collections.abc import Iterator

from foreknow.base import paths, roles
from foreknow.domain.change_set.entries import DERIVED, ChangeEntry, implied
from foreknow.domain.change_set.features import Seed
from foreknow.domain.change_set.selection import SURE
from foreknow.domain.findings import zones
from foreknow.domain.task import search
from foreknow.usecases.task.change_set.candidates import Candidates
from foreknow.usecases.task.task_search import TaskSearch

_ENOUGH_COMMITS = 8  # from here on, the habit is known
_USUAL = 0.5  # a share of the commits of source code


def files_of_a_fix(found: TaskSearch, gathered: Candidates) -> Iterator[ChangeEntry]:
    seed = gathered.seeds[0]
    if roles.role_of(seed.path) not in (roles.SOURCE, roles.HEADER):
        return
    if len(seed.history.positions) < _ENOUGH_COMMITS and (test := best_test(seed)):
        yield ChangeEntry(test, SURE)
    records = found.catalog.paths_of_kind(search.CHANGELOG)
    is_young = gathered.recent.with_source(())[1] < _ENOUGH_COMMITS
    fragments = [path for path in records if zones.is_change_fragment(path)]
    if fragments:
        folder = Counter(map(paths.folder, fragments)).most_common(1)[0][0]
        commits, latest = gathered.recent.with_source(
            [path for path in found.timeline.paths if paths.folder(path) == folder]
        )
        if is_young or commits >= _USUAL * latest:
            yield implied(
                f"{folder}/", max(SURE, commits / (latest + 1)), DERIVED, "has a file for each change's entry"
            )
    elif records and is_young:
        above = [path for path in records if seed.path.startswith(paths.folder(path))]
        nearest = max(above, key=lambda path: (path.count("/"), path), default=min(records, key=len))
        yield implied(nearest, SURE, DERIVED, "is the changelog")


def best_test(seed: Seed) -> str:
    """Returns the test that is named like a file, or else uses what the task edits in it; "" if there is none."""

    def tie(path: str) -> float:
        ties = seed.ties[path]
        is_namesake = roles.subject_of(path) == roles.subject_of(seed.path)
        return (
            2 * is_namesake * ties.get("name.alike", 0)
            + ties.get("graph.uses_edited", 0)
            + 0.1 * ("graph.user" in ties)
        )

    tests = sorted(path for path in seed.ties if roles.role_of(path) == roles.TEST and tie(path))
    return max(tests, key=tie, default="")
