"""Features from the commit history, for a set of changed files and a candidate.

Ages are counted in commits, never in days, so a pause in a project changes nothing. A set of commits is a bit mask
in which bit 0 is the newest.
"""

from collections import Counter
from collections.abc import Sequence

from foreknow.base import paths, roles
from foreknow.base.named_tuple import NamedTuple
from foreknow.history.timeline import Timeline

Features = dict[str, float]

_OWN_COMMITS = 120
_RECENT = 400
_NEIGHBOURS = 50
_OWN_DECAY = [0.5 ** (age / 15) for age in range(_OWN_COMMITS)]


class FileHistory(NamedTuple):
    """Co-change statistics of one file's last commits. Here, bit 0 of a mask is the file's own newest commit."""

    positions: list[int]  # newest first
    all_commits: int
    shared: int  # the commits that changed another file too
    by_author: int
    together: dict[int, int]  # by file id: the commits that changed that file too
    weighted: dict[int, float]  # by file id: its share of the commits, with small and recent ones counting most
    with_role: dict[int, int]  # by role: the commits that changed another file of that role
    total: int  # how many commits the file has in the whole timeline


class HistoryStats:
    """Co-change statistics of the recent commits. Rebuild it when the timeline changes."""

    def __init__(self, timeline: Timeline, author: str) -> None:
        self.timeline = timeline
        self.now = len(timeline.files)
        self.author = timeline.author_ids.get(author.lower(), -1)
        self._records: dict[str, FileHistory] = {}
        # Masks over the newest commits of the whole project.
        self.commits_by_file: dict[int, int] = {}
        self.commits_by_folder: dict[str, int] = {}
        self.commits_by_role = [0] * len(roles.ROLES)
        self.commits_by_size: dict[int, int] = {}
        self.by_author = 0
        count = min(len(timeline), _RECENT)
        self.recent = (1 << count) - 1
        commits_by_file = self.commits_by_file
        for age in range(count):
            bit, files = 1 << age, timeline.files[self.now - 1 - age]
            for file in files:
                commits_by_file[file] = commits_by_file.get(file, 0) | bit
            self.commits_by_size[len(files)] = self.commits_by_size.get(len(files), 0) | bit
            if timeline.authors[self.now - 1 - age] == self.author:
                self.by_author |= bit
        for file, commits in commits_by_file.items():
            path = timeline.paths[file]
            self.commits_by_role[roles.role_of(path)] |= commits
            self.commits_by_folder[paths.folder(path)] = self.commits_by_folder.get(paths.folder(path), 0) | commits

    def file_history(self, path: str) -> FileHistory:
        if path not in self._records:
            self._records[path] = self._record(path)
        return self._records[path]

    def with_roles(self, wanted: set[int]) -> int:
        """The recent commits that changed files of exactly these roles."""
        commits = self.recent
        for role, with_role in enumerate(self.commits_by_role):
            commits &= with_role if role in wanted else ~with_role
        return commits

    def sibling_additions(self, path: str) -> list[int]:
        """The positions at which files like this one were added to its folder, newest first."""
        folder, extension = paths.folder(path), "." + paths.suffix(path)
        for parent in (folder, paths.folder(folder)):
            prefix, depth = f"{parent}/" if parent else "", path.count("/")
            positions = {
                touches[0]
                for other, touches in zip(self.timeline.paths, self.timeline.touches, strict=True)
                if other.startswith(prefix) and touches and other.endswith(extension) and other.count("/") == depth
            }
            if positions:
                return sorted(positions, reverse=True)[:12]
        return []

    def _record(self, path: str) -> FileHistory:
        timeline = self.timeline
        touches = timeline.touches_of(path)
        positions = touches[: -_OWN_COMMITS - 1 : -1]
        together: dict[int, int] = {}
        weighted: dict[int, float] = {}
        shared = by_author = 0
        total_weight = 0.5
        for age, position in enumerate(positions):
            bit, files = 1 << age, timeline.files[position]
            weight = _OWN_DECAY[age] / max(1, len(files) - 1) ** 0.7
            total_weight += weight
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
        weighted = {file: weighted[file] / total_weight for file in together}
        return FileHistory(
            positions, (1 << len(positions)) - 1, shared, by_author, together, weighted, with_role, len(touches)
        )


def share(part: int, whole: int, smoothing: float = 1.0) -> float:
    """The share of the commits in `whole` that are in `part`. `smoothing` keeps a share of few commits small."""
    return (part & whole).bit_count() / (whole.bit_count() + smoothing)


class SimilarCommits:
    """Features from the past commits that resemble a change: by their files, their folders or their files' roles."""

    def __init__(self, history: HistoryStats, changed: Sequence[str], added: Sequence[str]) -> None:
        timeline = history.timeline
        self._history = history
        self._records = [history.file_history(path) for path in changed]
        self._files = {timeline.file_ids[path] for path in changed if path in timeline.file_ids}
        self._size = len(changed)
        self._roles = {roles.role_of(path) for path in changed}
        self._same_roles = history.with_roles(self._roles)
        self._in_folders = 0
        for path in changed:
            self._in_folders |= history.commits_by_folder.get(paths.folder(path), 0)
        self._all_roles = history.recent
        for role in self._roles:
            self._all_roles &= history.commits_by_role[role]
        self._with_any = 0
        for file in self._files:
            self._with_any |= history.commits_by_file.get(file, 0)
        self._multi_file = history.recent & ~history.commits_by_size.get(1, 0)
        self._added_with_siblings = Counter(
            file
            for path in added[:3]
            for position in history.sibling_additions(path)
            for file in timeline.files[position]
        )
        self._sibling_additions = sum(len(history.sibling_additions(path)) for path in added[:3])
        self._by_role: dict[int, Features] = {}
        self._count_votes()

    def _count_votes(self) -> None:
        """Lets the most similar commits vote for their other files. Recent ones, and the author's, weigh more."""
        history, timeline, size = self._history, self._history.timeline, self._size
        overlaps = Counter(position for record in self._records for position in record.positions)
        weighed = []
        for position, overlap in overlaps.items():
            likeness = overlap / (size + len(timeline.files[position]) - overlap)
            freshness = 1 / (1 + (history.now - position) / 150)
            author_weight = 2 if timeline.authors[position] == history.author else 1
            weighed.append((likeness * likeness * freshness * author_weight, position, overlap))
        self.votes: dict[int, float] = {}
        self._sole: dict[int, float] = {}  # the same, shared among the files that this change lacks
        self._containing: dict[int, float] = {}
        self._role_votes = [0.0] * len(roles.ROLES)
        self._total_weight = self._complete_mass = self._supersets = self._identical = 0.0
        for weight, position, overlap in sorted(weighed, reverse=True)[:_NEIGHBOURS]:
            others = [file for file in timeline.files[position] if file not in self._files]
            self._total_weight += weight
            self._complete_mass += 0 if others else weight
            self._supersets += overlap == size
            self._identical += overlap == size and not others
            for file in others:
                self.votes[file] = self.votes.get(file, 0.0) + weight
                self._sole[file] = self._sole.get(file, 0.0) + weight / len(others)
                if overlap == size:
                    self._containing[file] = self._containing.get(file, 0.0) + 1 / len(others)
            for role in {roles.role_of(timeline.paths[file]) for file in others}:
                self._role_votes[role] += weight

    def rough_scores(self) -> dict[str, float]:
        """The files that the history suggests, each with a rough score that only serves to pick candidates."""
        scores = {file: vote / (self._total_weight + 0.05) for file, vote in self.votes.items()}
        for record in self._records:
            for file, weight in record.weighted.items():
                if weight > 0.02:
                    scores[file] = scores.get(file, 0.0) + weight / self._size**0.5
        for file, count in self._added_with_siblings.items():
            scores[file] = scores.get(file, 0.0) + count / (self._sibling_additions + 1)
        history = self._history
        usual = self._all_roles & ((1 << 150) - 1)
        for file, commits in history.commits_by_file.items():
            if commits & (commits - 1) or commits < 8:
                usual_share = 0.4 * share(commits, usual, 3) + 0.3 * share(commits, self._in_folders, 3)
                scores[file] = scores.get(file, 0.0) + usual_share + (0.05 if commits & history.by_author & 7 else 0)
        return {history.timeline.paths[file]: score for file, score in scores.items() if file not in self._files}

    def change_features(self) -> Features:
        """The history features of the change as a whole."""
        history, records = self._history, self._records
        alone = [share(~record.shared, record.all_commits & 0xFFFFF) for record in records]
        return {
            "history.commits": min(len(history.timeline), 500),
            "history.mass": self._total_weight,
            "history.enough": self._complete_mass / (self._total_weight + 0.05),
            "history.identical": self._identical,
            "history.supersets": self._supersets,
            "history.alone_least": min(alone),
            "history.alone_most": max(alone),
            "history.support_least": min(record.total for record in records),
            "history.same_roles": share(self._same_roles, self._all_roles, 2),
            "history.same_roles_own": _share_or_unknown(self._same_roles, self._all_roles & history.by_author),
            "history.single_files": share(history.commits_by_size.get(1, 0), history.recent),
            "history.single_files_own": _share_or_unknown(history.commits_by_size.get(1, 0), history.by_author),
            "history.author": share(history.by_author, history.recent),
        }

    def candidate_features(self, path: str) -> Features:
        """The history features of one candidate."""
        history = self._history
        file, role = history.timeline.file_ids.get(path, -1), roles.role_of(path)
        touches = history.timeline.touches_of(path)
        commits = history.commits_by_file.get(file, 0)
        total_weight = self._total_weight + 0.05
        one_more = history.with_roles(self._roles | {role})
        features = {
            "history.vote": self.votes.get(file, 0.0) / total_weight,
            "history.vote_shared": self.votes.get(file, 0.0) / (total_weight - self._complete_mass),
            "history.vote_sole": self._sole.get(file, 0.0) / total_weight,
            "history.vote_odds": self._sole.get(file, 0.0) / (self._complete_mass + 0.05),
            "history.containing": self._containing.get(file, 0.0) / (self._identical + 1),
            "history.birth": self._added_with_siblings[file] / (self._sibling_additions + 1),
            "history.total": len(touches),
            "history.idle": history.now - touches[-1] if touches else 5000,
            "history.rate_20": share(commits, history.recent & 0xFFFFF),
            "history.rate": share(commits, history.recent),
            "history.rate_own": _share_or_unknown(commits, history.by_author),
            "history.idle_own": _lowest_bit(commits & history.by_author),
            "history.in_folder": share(commits, self._in_folders, 2),
            "history.in_roles": share(commits & one_more, one_more | self._same_roles, 2),
            "history.in_roles_100": share(commits, self._all_roles & ((1 << 100) - 1), 2),
            "history.of_role": share(commits, history.commits_by_role[role], 2),
            "history.lately": share(commits, self._with_any & self._multi_file & ((1 << 60) - 1)),
            "history.lately_400": share(commits, self._with_any & self._multi_file),
            "history.in_folder_shared": share(commits, self._in_folders & self._multi_file & ((1 << 150) - 1), 2),
            "history.in_roles_shared": share(commits, self._all_roles & self._multi_file & ((1 << 40) - 1), 2),
            "history.in_roles_own": _share_or_unknown(commits, self._all_roles & self._multi_file & history.by_author),
            "history.lonely": share(history.commits_by_size.get(1, 0), commits),
        }
        return features | self._role_features(role) | self._pair_features(file, role, len(touches), touches)

    def _role_features(self, role: int) -> Features:
        if role not in self._by_role:
            history, lacks = self._history, role not in self._roles
            one_more = history.with_roles(self._roles | {role})
            larger, same = (
                one_more & history.commits_by_size.get(self._size + 1, 0),
                self._same_roles & history.commits_by_size.get(self._size, 0),
            )
            self._by_role[role] = {
                "history.role_vote": self._role_votes[role] / (self._total_weight + 0.05),
                "history.role_habit": share(one_more, one_more | self._same_roles, 2) if lacks else -1,
                "history.role_habit_own": _share_or_unknown(
                    history.commits_by_role[role], self._all_roles & history.by_author
                )
                if lacks
                else -1,
                "history.role_habit_100": share(history.commits_by_role[role], self._all_roles & ((1 << 100) - 1))
                if lacks
                else -1,
                "history.role_size": share(larger, larger | same, 2),
                "history.role_pair": max(
                    share(record.with_role.get(role, 0), record.all_commits & 0xFFFFF) for record in self._records
                ),
            }
        return self._by_role[role]

    def _pair_features(self, file: int, role: int, total: int, touches: list[int]) -> Features:
        """Features of a candidate's co-change with the changed file that it follows most closely."""
        paired = [record for record in self._records if file in record.together]
        if not paired:
            return {"history.pair_idle": _OWN_COMMITS, "history.pair_of": max(record.total for record in self._records)}
        best = max(paired, key=lambda record: record.weighted[file])
        both = best.together[file]
        latest = touches[-20:]
        return {
            "history.pair": best.weighted[file],
            "history.pair_mean": sum(record.weighted[file] for record in paired) / self._size,
            "history.pair_files": len(paired) / self._size,
            "history.pair_count": both.bit_count(),
            "history.pair_of": best.total,
            "history.pair_5": share(both, best.all_commits & 0x1F),
            "history.pair_20": max(share(record.together[file], record.all_commits & 0xFFFFF) for record in paired),
            "history.pair_all": share(both, best.all_commits),
            "history.pair_shared": share(both, best.shared & 0xFFFFFFFFFF),
            "history.pair_of_role": share(both, best.with_role[role] & 0xFFFFFFFFFF),
            "history.pair_own": _share_or_unknown(both, best.by_author),
            "history.pair_idle": _lowest_bit(both),
            "history.pair_age": self._history.now - best.positions[_lowest_bit(both)],
            "history.reverse": max(len(set(latest).intersection(record.positions)) for record in paired)
            / (len(latest) + 1),
            "history.reverse_all": both.bit_count() / (total + 1),
        }


def _share_or_unknown(part: int, whole: int) -> float:
    """Like `share`, but -1 if `whole` is empty."""
    return ((part & whole).bit_count() + 0.25) / (whole.bit_count() + 1) if whole else -1


def _lowest_bit(commits: int) -> int:
    """The age of the newest commit in the set; `_RECENT` for an empty set."""
    return (commits & -commits).bit_length() - 1 if commits else _RECENT
