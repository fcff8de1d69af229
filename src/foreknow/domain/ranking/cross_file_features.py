"""What the changed files say together: an edit made in all files but one, or a new name that lacks its other half."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from foreknow.base import paths, roles
from foreknow.domain.diff import line_changes
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.history_stats import Features

GROUPS = {roles.SOURCE: "source", roles.HEADER: "source", roles.TEST: "test", roles.FIXTURE: "test"}


class CrossFileFeatures:
    def __init__(self, changed: Sequence[ChangeFeatures]) -> None:
        self.changed = changed
        self.taken = {name for clues in changed for name in (clues.path, clues.old_path)}
        self.about: dict[str, Features] = {}  # by candidate
        self._adders = Counter(word for clues in changed for word in clues.added)
        # New names that are used, and that no changed source file seems to bring.
        self.unknown = self._still_unknown()
        for clues in changed:
            for path, features in clues.about.items():
                known = self.about.setdefault(path, {})
                for name, amount in features.items():
                    before = known.get(name, 0)
                    known[name] = max(before, amount) if name.startswith("name.") else before + amount
        self._sweeps()
        self._other_halves()

    def overall(self) -> Features:
        found: Features = {"name.files": len(self.changed)}

        def add(name: str, amount: float = 1) -> None:
            found[name] = found.get(name, 0) + amount

        for clues in self.changed:
            group = GROUPS.get(clues.role, "other")
            add(f"name.{roles.ROLES[clues.role]}_files")
            add(f"diff.status_{clues.sighting.change.status}")
            for name, amount in (clues.shape | self.sharing(clues)).items():
                add(f"diff.{group}_{name}", amount)
        for word, (clues, line) in self.unknown.items():
            is_member = f".{word}" in line or f"::{word}" in line or line_changes.is_import(line)
            add(f"diff.{GROUPS.get(clues.role, 'other')}_unknown_members", is_member)
        return found

    def sharing(self, clues: ChangeFeatures) -> Features:
        """How far the other changed files take up what is new in this one."""
        return {
            "unknown": sum(self.unknown.get(word, (None,))[0] is clues for word in clues.unknown),
            "new_shared": sum(self._adders[word] > 1 for word in clues.new_words),
            "new_unshared": sum(self._adders[word] == 1 for word in clues.new_words),
            "new_unused": sum(self._adders[word] == 1 for word in clues.unused),
        }

    def _still_unknown(self) -> dict[str, tuple[ChangeFeatures, str]]:
        brought = {word for clues in self.changed for word in clues.lines.defined}
        for clues in self.changed:
            if GROUPS.get(clues.role) == "source":
                brought |= clues.added - clues.unknown.keys()
        return {
            word: (clues, line) for clues in self.changed for word, line in clues.unknown.items() if word not in brought
        }

    def _sweeps(self) -> None:
        """Where most files that had something have changed it, the rest stand out."""
        holders = {word: found for clues in self.changed for word, found in clues.sighting.files_containing.items()}
        echoed: dict[str, set[str]] = {}
        for clues in self.changed:
            for echo in clues.sighting.leftover_lines:
                echoed.setdefault(echo.text, set()).add(echo.path)
        self._sweep("diff.sweep_echo", echoed.get, lambda clues: {echo.text for echo in clues.sighting.leftover_lines})
        self._sweep("diff.sweep_gone", holders.get, lambda clues: set(clues.sighting.vanished) - self._adders.keys())
        self._sweep("diff.sweep_removed", holders.get, lambda clues: clues.lines.removed_words)
        if len(self.changed) > 1:
            self._sweep("diff.sweep_near", holders.get, lambda clues: clues.added.union(clues.sighting.nearby), 2)
        for clues in self.changed:
            for name in sorted(
                {
                    symbol.qualname
                    for symbol in (*clues.sighting.diff.definitions.header_changed, *clues.sighting.first_dropped)
                }
            ):
                users = {use.source for use in clues.sighting.usage.users if use.name == name}
                self._raise(users - self.taken, "graph.sweep_users", (1 + len(users & self.taken)) / (1 + len(users)))

    def _sweep(
        self,
        feature: str,
        holding: Callable[[str], Iterable[str] | None],
        of: Callable[[ChangeFeatures], Iterable[str]],
        least: int = 1,
    ) -> None:
        for thing, done in sorted(Counter(thing for clues in self.changed for thing in of(clues)).items()):
            left = [path for path in holding(thing) or () if path not in self.taken] if done >= least else []
            if left:
                strength = done / (done + len(left))
                self._raise(left, feature, strength)
                self._add(left, f"{feature}_sum", strength * strength)

    def _other_halves(self) -> None:
        # Where a new name is used beside a known one, the file that defines the known one may be meant to get it.
        for clues, line in dict.fromkeys(self.unknown.values()):
            words = line_changes.words_of([line])
            homes = {path for word in words for path in clues.sighting.definers.get(word, ())}
            homes.update(use.target for use in clues.sighting.uses if paths.stem(use.target) in words)
            self._add(homes, "diff.completes", 1 / max(len(homes), 1))
        # Rare words of the new lines that no other changed file accounts for.
        for clues in self.changed:
            for word in clues.lines.added_words:
                found = clues.others(word)
                if found and self._adders[word] == 1 and self.taken.intersection(found) <= {clues.path}:
                    self._add(found, "diff.unexplained", 1 / len(found))

    def _add(self, files: Iterable[str], feature: str, amount: float) -> None:
        for path in files:
            known = self.about.setdefault(path, {})
            known[feature] = known.get(feature, 0) + amount

    def _raise(self, files: Iterable[str], feature: str, amount: float) -> None:
        for path in files:
            known = self.about.setdefault(path, {})
            known[feature] = max(known.get(feature, 0), amount)
