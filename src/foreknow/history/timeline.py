"""A history as numbers: which files each commit changed, and which commits changed each file."""

from typing import Any

from foreknow.base.git.log import Commit
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.paths import LEDGER

_YEAR = 365 * 86_400


class HistoryLimits(NamedTuple):
    """How much of a history counts."""

    max_commits: int = 5000  # the newest commits that count; bulk and empty ones take up a place too
    max_files_per_commit: int = 50  # a larger commit couples everything to everything, so only its renames count


class Timeline:
    """The files that each recent commit changed.

    Commits have a *position*, oldest first. Files have a number that stays with them through renames. Positions
    before `start` have left the window: they keep their place in the lists, and are in no file's `touches`.
    """

    def __init__(self, limits: HistoryLimits) -> None:
        # The attributes' names are stored, as the keys of `state`.
        self.limits = limits
        self.start = 0
        # By position.
        self.shas: list[str] = []
        self.times: list[int] = []
        self.authors: list[int] = []
        self.files: list[tuple[int, ...]] = []
        # By file number.
        self.paths: list[str] = []  # the latest name
        self.touches: list[list[int]] = []  # positions, oldest first
        self.file_ids: dict[str, int] = {}  # deleted files stay, since they may come back
        self.author_ids: dict[str, int] = {}  # by e-mail address in lower case
        # A *serial* counts every commit that was appended, also those that got no position.
        self._appended = 0
        self._serials: list[int] = []
        self._moved: dict[str, tuple[str, int]] = {}  # by old name: the new name, and the rename's serial
        self._relied_on: list[int] = []  # serials of renames that decided which file a later commit changed

    def __len__(self) -> int:
        return len(self.files) - self.start

    def positions(self) -> range:
        """The positions of the commits in the window."""
        return range(self.start, len(self.files))

    def touches_of(self, path: str) -> list[int]:
        """The positions of the commits that changed a file, oldest first."""
        file = self.file_ids.get(path)
        return [] if file is None else self.touches[file]

    def latest_time(self) -> int:
        """The time that ages are measured from: that of the newest commit, ignoring any dated years after the rest."""
        recent = self.times[max(self.start, len(self.times) - 50) :]
        if not recent:
            return 0
        last = sorted(recent[-9:])
        horizon = last[(len(last) - 1) // 2] + 2 * _YEAR
        return max(time for time in recent if time <= horizon)

    def append(self, commit: Commit) -> None:
        """Adds the next commit, and lets the oldest leave the window."""
        self.follow_renames(commit)
        changed = [path for _, path, _ in commit.changes if not path.startswith(LEDGER)]
        if 0 < len(changed) <= self.limits.max_files_per_commit:
            files = tuple(dict.fromkeys(map(self._file_id, changed)))
            for file in files:
                self.touches[file].append(len(self.files))
            self.files.append(files)
            self.shas.append(commit.sha)
            self.times.append(commit.time)
            self.authors.append(self.author_ids.setdefault(commit.email.lower(), len(self.author_ids)))
            self._serials.append(self._appended)
        self._appended += 1
        if self.start < len(self.files) and self._serials[self.start] < self._first_serial():
            for file in self.files[self.start]:
                del self.touches[file][0]
            self.files[self.start] = ()
            self.start += 1

    def follow_renames(self, commit: Commit) -> None:
        """Applies a commit's renames, without counting its changes."""
        for status, path, old_path in commit.changes:
            if status in "AR":
                self._moved.pop(path, None)
            if old_path:
                self._moved[old_path] = (path, self._appended)
                if (file := self.file_ids.pop(old_path, None)) is not None:
                    self._rename(file, path)

    def needs_rebuild(self) -> bool:
        """Whether a fresh timeline of the same window would answer differently, or be much smaller."""
        return self.start > len(self) or min(self._relied_on, default=self._appended) < self._first_serial()

    def state(self) -> dict[str, Any]:
        """The timeline as plain values, for `restore`."""
        return vars(self) | {"limits": tuple(self.limits)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Timeline":
        timeline = cls(HistoryLimits(*state["limits"]))
        vars(timeline).update({name: state[name] for name in vars(timeline) if name != "limits"})
        return timeline

    def _first_serial(self) -> int:
        return self._appended - self.limits.max_commits

    def _file_id(self, path: str) -> int:
        file = self.file_ids.get(path)
        if file is not None:
            return file
        # A branch that began before a rename goes on changing the file under its old name.
        while (move := self._moved.pop(path, None)) and move[1] > self._first_serial():
            self._moved[path] = move
            self._relied_on.append(move[1])
            path = move[0]
        if path not in self.file_ids:
            self.file_ids[path] = len(self.paths)
            self.paths.append(path)
            self.touches.append([])
        return self.file_ids[path]

    def _rename(self, file: int, path: str) -> None:
        earlier = self.file_ids.get(path)
        self.file_ids[path] = file
        self.paths[file] = path
        if earlier is None:
            return
        # The name had a history of its own. Both are now this file's.
        for position in self.touches[earlier]:
            self.files[position] = tuple(
                dict.fromkeys(file if other == earlier else other for other in self.files[position])
            )
        self.touches[file] = sorted({*self.touches[file], *self.touches[earlier]})
        self.touches[earlier] = []
