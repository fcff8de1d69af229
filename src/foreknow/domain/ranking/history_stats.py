"""What the history says about a set of changed files and a candidate.

Ages are counted in commits, never in days, so a pause in a project changes nothing. A set of commits is an integer
in which bit 0 is the newest.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from foreknow.base import paths, roles
from foreknow.history.timeline import Timeline

Features = dict[str, float]

_OWN_COMMITS = 120
_RECENT = 400
_NEIGHBOURS = 50
_OWN_DECAY = [0.5 ** (age / 15) for age in range(_OWN_COMMITS)]


class Record(NamedTuple):
    """One file's own last commits."""

    positions: list[int]  # newest first
    every: int
    shared: int  # those with another file
    by_author: int
    together: dict[int, int]  # by file number
    weighted: dict[int, float]  # its share of them, with small and recent commits counting most
    with_role: dict[int, int]
    total: int


class HistoryStats:
    """Good for any number of questions, until the timeline changes."""

    def __init__(self, timeline: Timeline, author: str) -> None:
        self.timeline = timeline
        self.now = len(timeline.files)
        self.author = timeline.author_ids.get(author.lower(), -1)
        self._records: dict[str, Record] = {}
        # The newest commits of the whole project.
        self.of_file: dict[int, int] = {}
        self.of_folder: dict[str, int] = {}
        self.of_role = [0] * len(roles.ROLES)
        self.of_size: dict[int, int] = {}
        self.own = 0
        count = min(len(timeline), _RECENT)
        self.recent = (1 << count) - 1
        of_file = self.of_file
        for age in range(count):
            bit, files = 1 << age, timeline.files[self.now - 1 - age]
            for file in files:
                of_file[file] = of_file.get(file, 0) | bit
            self.of_size[len(files)] = self.of_size.get(len(files), 0) | bit
            if timeline.authors[self.now - 1 - age] == self.author:
                self.own |= bit
        for file, commits in of_file.items():
            path = timeline.paths[file]
            self.of_role[roles.role_of(path)] |= commits
            self.of_folder[paths.folder(path)] = self.of_folder.get(paths.folder(path), 0) | commits

    def record(self, path: str) -> Record:
        if path not in self._records:
            self._records[path] = self._record(path)
        return self._records[path]

    def with_roles(self, wanted: set[int]) -> int:
        """The recent commits that changed files of exactly these roles."""
        commits = self.recent
        for role, holding in enumerate(self.of_role):
            commits &= holding if role in wanted else ~holding
        return commits

    def births(self, path: str) -> list[int]:
        """The positions at which files like this one were added to its folder, newest first."""
        folder, extension = paths.folder(path), "." + paths.suffix(path)
        for home in (folder, paths.folder(folder)):
            prefix, depth = f"{home}/" if home else "", path.count("/")
            born = {
                touches[0]
                for other, touches in zip(self.timeline.paths, self.timeline.touches, strict=True)
                if other.startswith(prefix) and touches and other.endswith(extension) and other.count("/") == depth
            }
            if born:
                return sorted(born, reverse=True)[:12]
        return []

    def _record(self, path: str) -> Record:
        timeline = self.timeline
        touches = timeline.touches_of(path)
        positions = touches[: -_OWN_COMMITS - 1 : -1]
        together: dict[int, int] = {}
        weighted: dict[int, float] = {}
        shared = by_author = 0
        mass = 0.5
        for age, position in enumerate(positions):
            bit, files = 1 << age, timeline.files[position]
            weight = _OWN_DECAY[age] / max(1, len(files) - 1) ** 0.7
            mass += weight
            shared |= bit if len(files) > 1 else 0
            by_author |= bit if timeline.authors[position] == self.author else 0
            for file in files:
                together[file] = together.get(file, 0) | bit
                weighted[file] = weighted.get(file, 0.0) + weight
        together.pop(timeline.file_ids.get(path, -1), 0)
        with_role: dict[int, int] = {}
        for file, commits in together.items():
            role = roles.role_of(timeline.paths[file])
            with_role[role] = with_role.get(role, 0) | commits
        weighted = {file: weighted[file] / mass for file in together}
        return Record(
            positions, (1 << len(positions)) - 1, shared, by_author, together, weighted, with_role, len(touches)
        )


def share(part: int, whole: int, doubt: float = 1.0) -> float:
    """Of two sets of commits. `doubt` keeps a share of few commits small."""
    return (part & whole).bit_count() / (whole.bit_count() + doubt)


class SimilarCommits:
    """The past commits that resemble one change, and the habits of the project for changes of its make-up."""

    def __init__(self, past: HistoryStats, changed: Sequence[str], added: Sequence[str]) -> None:
        timeline = past.timeline
        self._past = past
        self._records = [past.record(path) for path in changed]
        self._files = {timeline.file_ids[path] for path in changed if path in timeline.file_ids}
        self._size = len(changed)
        self._roles = {roles.role_of(path) for path in changed}
        self._same_roles = past.with_roles(self._roles)
        self._in_folders = 0
        for path in changed:
            self._in_folders |= past.of_folder.get(paths.folder(path), 0)
        self._all_roles = past.recent
        for role in self._roles:
            self._all_roles &= past.of_role[role]
        self._with_any = 0
        for file in self._files:
            self._with_any |= past.of_file.get(file, 0)
        self._several = past.recent & ~past.of_size.get(1, 0)
        self._births = Counter(file for path in added[:3] for at in past.births(path) for file in timeline.files[at])
        self._born = sum(len(past.births(path)) for path in added[:3])
        self._by_role: dict[int, Features] = {}
        self._vote()

    def _vote(self) -> None:
        past, timeline, size = self._past, self._past.timeline, self._size
        overlaps = Counter(position for record in self._records for position in record.positions)
        weighed = []
        for position, overlap in overlaps.items():
            likeness = overlap / (size + len(timeline.files[position]) - overlap)
            freshness = 1 / (1 + (past.now - position) / 150)
            own = 2 if timeline.authors[position] == past.author else 1
            weighed.append((likeness * likeness * freshness * own, position, overlap))
        self.votes: dict[int, float] = {}
        self._sole: dict[int, float] = {}  # the same, shared among the files that this change lacks
        self._containing: dict[int, float] = {}
        self._role_votes = [0.0] * len(roles.ROLES)
        self._mass = self._enough = self._supersets = self._identical = 0.0
        for weight, position, overlap in sorted(weighed, reverse=True)[:_NEIGHBOURS]:
            others = [file for file in timeline.files[position] if file not in self._files]
            self._mass += weight
            self._enough += 0 if others else weight
            self._supersets += overlap == size
            self._identical += overlap == size and not others
            for file in others:
                self.votes[file] = self.votes.get(file, 0.0) + weight
                self._sole[file] = self._sole.get(file, 0.0) + weight / len(others)
                if overlap == size:
                    self._containing[file] = self._containing.get(file, 0.0) + 1 / len(others)
            for role in {roles.role_of(timeline.paths[file]) for file in others}:
                self._role_votes[role] += weight

    def leads(self) -> dict[str, float]:
        """Candidates, with a rough score."""
        scores = {file: vote / (self._mass + 0.05) for file, vote in self.votes.items()}
        for record in self._records:
            for file, weight in record.weighted.items():
                if weight > 0.02:
                    scores[file] = scores.get(file, 0.0) + weight / self._size**0.5
        for file, count in self._births.items():
            scores[file] = scores.get(file, 0.0) + count / (self._born + 1)
        past = self._past
        usual = self._all_roles & ((1 << 150) - 1)
        for file, commits in past.of_file.items():
            if commits & (commits - 1) or commits < 8:
                habit = 0.4 * share(commits, usual, 3) + 0.3 * share(commits, self._in_folders, 3)
                scores[file] = scores.get(file, 0.0) + habit + (0.05 if commits & past.own & 7 else 0)
        return {past.timeline.paths[file]: score for file, score in scores.items() if file not in self._files}

    def overall(self) -> Features:
        past, records = self._past, self._records
        alone = [share(~record.shared, record.every & 0xFFFFF) for record in records]
        return {
            "history.commits": min(len(past.timeline), 500),
            "history.mass": self._mass,
            "history.enough": self._enough / (self._mass + 0.05),
            "history.identical": self._identical,
            "history.supersets": self._supersets,
            "history.alone_least": min(alone),
            "history.alone_most": max(alone),
            "history.support_least": min(record.total for record in records),
            "history.same_roles": share(self._same_roles, self._all_roles, 2),
            "history.same_roles_own": _or_unknown(self._same_roles, self._all_roles & past.own),
            "history.single_files": share(past.of_size.get(1, 0), past.recent),
            "history.single_files_own": _or_unknown(past.of_size.get(1, 0), past.own),
            "history.author": share(past.own, past.recent),
        }

    def about(self, path: str) -> Features:
        past = self._past
        file, role = past.timeline.file_ids.get(path, -1), roles.role_of(path)
        touches = past.timeline.touches_of(path)
        commits = past.of_file.get(file, 0)
        mass = self._mass + 0.05
        one_more = past.with_roles(self._roles | {role})
        found = {
            "history.vote": self.votes.get(file, 0.0) / mass,
            "history.vote_shared": self.votes.get(file, 0.0) / (mass - self._enough),
            "history.vote_sole": self._sole.get(file, 0.0) / mass,
            "history.vote_odds": self._sole.get(file, 0.0) / (self._enough + 0.05),
            "history.containing": self._containing.get(file, 0.0) / (self._identical + 1),
            "history.birth": self._births[file] / (self._born + 1),
            "history.total": len(touches),
            "history.idle": past.now - touches[-1] if touches else 5000,
            "history.rate_20": share(commits, past.recent & 0xFFFFF),
            "history.rate": share(commits, past.recent),
            "history.rate_own": _or_unknown(commits, past.own),
            "history.idle_own": _lowest_bit(commits & past.own),
            "history.in_folder": share(commits, self._in_folders, 2),
            "history.in_roles": share(commits & one_more, one_more | self._same_roles, 2),
            "history.in_roles_100": share(commits, self._all_roles & ((1 << 100) - 1), 2),
            "history.of_role": share(commits, past.of_role[role], 2),
            "history.lately": share(commits, self._with_any & self._several & ((1 << 60) - 1)),
            "history.lately_400": share(commits, self._with_any & self._several),
            "history.in_folder_shared": share(commits, self._in_folders & self._several & ((1 << 150) - 1), 2),
            "history.in_roles_shared": share(commits, self._all_roles & self._several & ((1 << 40) - 1), 2),
            "history.in_roles_own": _or_unknown(commits, self._all_roles & self._several & past.own),
            "history.lonely": share(past.of_size.get(1, 0), commits),
        }
        return found | self._about_role(role) | self._pair(file, role, len(touches), touches)

    def _about_role(self, role: int) -> Features:
        if role not in self._by_role:
            past, lacks = self._past, role not in self._roles
            one_more = past.with_roles(self._roles | {role})
            larger, same = (
                one_more & past.of_size.get(self._size + 1, 0),
                self._same_roles & past.of_size.get(self._size, 0),
            )
            self._by_role[role] = {
                "history.role_vote": self._role_votes[role] / (self._mass + 0.05),
                "history.role_habit": share(one_more, one_more | self._same_roles, 2) if lacks else -1,
                "history.role_habit_own": _or_unknown(past.of_role[role], self._all_roles & past.own) if lacks else -1,
                "history.role_habit_100": share(past.of_role[role], self._all_roles & ((1 << 100) - 1))
                if lacks
                else -1,
                "history.role_size": share(larger, larger | same, 2),
                "history.role_pair": max(
                    share(one.with_role.get(role, 0), one.every & 0xFFFFF) for one in self._records
                ),
            }
        return self._by_role[role]

    def _pair(self, file: int, role: int, total: int, touches: list[int]) -> Features:
        paired = [record for record in self._records if file in record.together]
        if not paired:
            return {"history.pair_idle": _OWN_COMMITS, "history.pair_of": max(one.total for one in self._records)}
        best = max(paired, key=lambda record: record.weighted[file])
        both = best.together[file]
        latest = touches[-20:]
        return {
            "history.pair": best.weighted[file],
            "history.pair_mean": sum(record.weighted[file] for record in paired) / self._size,
            "history.pair_files": len(paired) / self._size,
            "history.pair_count": both.bit_count(),
            "history.pair_of": best.total,
            "history.pair_5": share(both, best.every & 0x1F),
            "history.pair_20": max(share(one.together[file], one.every & 0xFFFFF) for one in paired),
            "history.pair_all": share(both, best.every),
            "history.pair_shared": share(both, best.shared & 0xFFFFFFFFFF),
            "history.pair_of_role": share(both, best.with_role[role] & 0xFFFFFFFFFF),
            "history.pair_own": _or_unknown(both, best.by_author),
            "history.pair_idle": _lowest_bit(both),
            "history.pair_age": self._past.now - best.positions[_lowest_bit(both)],
            "history.reverse": max(len(set(latest).intersection(one.positions)) for one in paired) / (len(latest) + 1),
            "history.reverse_all": both.bit_count() / (total + 1),
        }


def _or_unknown(part: int, whole: int) -> float:
    return ((part & whole).bit_count() + 0.25) / (whole.bit_count() + 1) if whole else -1


def _lowest_bit(commits: int) -> int:
    return (commits & -commits).bit_length() - 1 if commits else _RECENT
