"""Features from the history: what changed together with a task's own files, also for tasks like this one.

A set of commits is a bit mask in which bit 0 is the newest.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from foreknow.base import paths, roles
from foreknow.domain.task.features import Features
from foreknow.history.timeline import Timeline

_OWN_COMMITS, _RECENT = 150, 200
_HALF_LIFE = 20  # of a file's own commits
_LEAST_IMPORT = 3  # files
_NEVER = 5000  # as an age in commits

OF_THE_SEED = ("commits", "seed_total", "seed_idle", "seed_alone", "seed_size", "seed_similar")
_OF_A_PAIR = """
    pair pair_5 pair_20 pair_all pair_count pair_shared pair_of_role pair_idle pair_age pair_similar pair_opening
    reverse role_pair role_opening
"""
_OF_A_FILE = "total idle rate_10 rate_50 rate with_source with_folder with_opening of_role lonely role_rate"
FEATURES = (*OF_THE_SEED, *_OF_A_PAIR.split(), *_OF_A_FILE.split())


def share(part: int, whole: int, prior: float = 1) -> float:
    """Returns the share of the commits of `whole` that are in `part`, drawn towards 0 where they are few."""
    return (part & whole).bit_count() / (whole.bit_count() + prior)


def is_import(timeline: Timeline, position: int) -> bool:
    """Whether a commit only brought files in. A project's first would tie each file to all."""
    files = timeline.files[position]
    return len(files) >= _LEAST_IMPORT and all(timeline.touches[file][0] == position for file in files)


class SeedHistory:
    """The last commits of one of the task's own files."""

    def __init__(
        self, timeline: Timeline, path: str, similarity: Mapping[int, float], opening: Collection[int]
    ) -> None:
        self._timeline = timeline
        self._touches = timeline.touches_of(path)
        self.positions = [
            position for position in self._touches[: -_OWN_COMMITS - 1 : -1] if not is_import(timeline, position)
        ]
        self.together: dict[int, int] = defaultdict(int)  # by file id
        self.weighted: dict[int, float] = defaultdict(float)  # small and recent commits count most
        self.similar: dict[int, float] = defaultdict(float)  # commits whose subject is like the task count most
        self._shared = self._opening = 0
        self._total, self._total_similar = 0.5, 4.0
        own = timeline.file_ids.get(path)
        for age, position in enumerate(self.positions):
            files, bit = timeline.files[position], 1 << age
            weight = 0.5 ** (age / _HALF_LIFE) / max(1, len(files) / 6)
            alike = similarity.get(position, 0) ** 2 / 10 * weight**0.3
            self._total, self._total_similar = self._total + weight, self._total_similar + alike
            self._shared |= bit * (len(files) > 1)
            self._opening |= bit * (position in opening)
            for file in files:
                if file != own:
                    self.together[file] |= bit
                    self.weighted[file] += weight
                    self.similar[file] += alike
        self._all = (1 << len(self.positions)) - 1
        self._with_role = [0] * len(roles.ROLES)
        for file, commits in self.together.items():
            if commits & 0xFFFFFFFFFF:
                self._with_role[roles.role_of(timeline.paths[file])] |= commits & 0xFFFFFFFFFF

    def rough_scores(self) -> dict[str, float]:
        """Returns a score from 0 to 2 for each file that changed with this one, to pick candidates by."""
        paths_by_id = self._timeline.paths
        return {
            paths_by_id[file]: weight / self._total + self.similar[file] / self._total_similar
            for file, weight in self.weighted.items()
        }

    def weight_of(self, path: str) -> float:
        """Returns the share of this file's commits that changed another too."""
        return self.weighted.get(self._timeline.file_ids.get(path, -1), 0) / self._total

    def counts(self, path: str, lately: int) -> tuple[int, int]:
        """Returns how many of this file's last commits changed another too, and of how many.

        It looks further back than `lately` only if few of those did.
        """
        both = self.together.get(self._timeline.file_ids.get(path, -1), 0)
        if (latest := (both & (1 << lately) - 1).bit_count()) > 1 or latest == both.bit_count():
            return latest, min(lately, len(self.positions))
        return both.bit_count(), len(self.positions)

    def own_features(self) -> Features:
        timeline, latest = self._timeline, self.positions[:_HALF_LIFE]
        return {
            "commits": min(len(timeline), 500),
            "seed_total": len(self.positions),
            "seed_idle": len(timeline.files) - latest[0] if latest else _NEVER,
            "seed_alone": share(~self._shared, self._all & 0xFFFFF),
            "seed_size": sum(min(10, len(timeline.files[position])) for position in latest) / (len(latest) or 1),
            "seed_similar": self._total_similar,
        }

    def pair_features(self, path: str) -> Features:
        timeline, with_role = self._timeline, self._with_role[roles.role_of(path)]
        features = {
            "role_pair": share(with_role, self._all & 0xFFFFF),
            "role_opening": share(with_role, self._opening & 0xFFFFFFFFFF),
        }
        file = timeline.file_ids.get(path, -1)
        if not (both := self.together.get(file)):
            return features | {"pair_idle": _OWN_COMMITS, "pair_age": _NEVER}
        idle, latest = (both & -both).bit_length() - 1, timeline.touches[file][-_HALF_LIFE:]
        return features | {
            "pair": self.weighted[file] / self._total,
            "pair_5": share(both, self._all & 0x1F),
            "pair_20": share(both, self._all & 0xFFFFF),
            "pair_all": share(both, self._all),
            "pair_count": both.bit_count(),
            "pair_shared": share(both, self._shared & 0xFFFFFFFFFF),
            "pair_of_role": share(both, with_role),
            "pair_idle": idle,
            "pair_age": len(timeline.files) - self.positions[idle],
            "pair_similar": self.similar[file] / self._total_similar,
            "pair_opening": share(both, self._opening & 0xFFFFFFFFFFFFFFF),
            "reverse": len(set(latest).intersection(self._touches)) / (len(latest) + 1),
        }


class RecentHistory:
    """The project's last commits, whichever files they changed."""

    def __init__(self, timeline: Timeline, seeds: Sequence[str], opening: Collection[int]) -> None:
        self._timeline = timeline
        self._by_file: dict[int, int] = defaultdict(int)
        self._opening = self._single = self._in_folders = 0
        self._by_role = [0] * len(roles.ROLES)
        positions = [
            position for position in timeline.positions()[: -_RECENT - 1 : -1] if not is_import(timeline, position)
        ]
        self._all = (1 << len(positions)) - 1
        for age, position in enumerate(positions):
            for file in timeline.files[position]:
                self._by_file[file] |= 1 << age
            self._opening |= (position in opening) << age
            self._single |= (len(timeline.files[position]) == 1) << age
        folders = set(map(paths.folder, seeds))
        for file, commits in self._by_file.items():
            path = timeline.paths[file]
            self._by_role[roles.role_of(path)] |= commits
            self._in_folders |= commits if paths.folder(path) in folders else 0
        self._with_source = self._by_role[roles.SOURCE] | self._by_role[roles.HEADER]

    def rough_scores(self) -> dict[str, float]:
        """Returns a score from 0 to 1 for each file that changed lately, to pick candidates by."""
        latest = self._with_source & (1 << 60) - 1
        return {
            self._timeline.paths[file]: (share(commits, latest) + share(commits, self._in_folders, 3)) / 2
            + 0.04 * bool(commits & 7)
            for file, commits in self._by_file.items()
        }

    def with_source(self, files: Collection[str]) -> tuple[int, int]:
        """Returns how many of the last commits of source code changed any of the files, and how many those are."""
        commits = 0
        for path in files:
            commits |= self._by_file.get(self._timeline.file_ids.get(path, -1), 0)
        latest = self._with_source & (1 << 100) - 1
        return (commits & latest).bit_count(), latest.bit_count()

    def file_features(self, path: str) -> Features:
        timeline = self._timeline
        touches, of_role = timeline.touches_of(path), self._by_role[roles.role_of(path)]
        commits, latest = self._by_file.get(timeline.file_ids.get(path, -1), 0), self._with_source & (1 << 60) - 1
        return {
            "total": len(touches),
            "idle": len(timeline.files) - touches[-1] if commits or (len(timeline) > _RECENT and touches) else _NEVER,
            "rate_10": share(commits, self._all & 0x3FF),
            "rate_50": share(commits, self._all & (1 << 50) - 1),
            "rate": share(commits, self._all),
            "with_source": share(commits, latest),
            "with_folder": share(commits, self._in_folders & ~self._single, 2),
            "with_opening": share(commits, self._opening & self._with_source, 2),
            "of_role": share(commits, of_role, 2),
            "lonely": share(self._single, commits),
            "role_rate": share(of_role, latest),
        }
