"""Features that take all changed files: an edit made in every file but one, or a new name without a definition."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from foreknow.base import paths, roles
from foreknow.domain.diff import line_changes
from foreknow.domain.ranking.change_features import ChangeFeatures
from foreknow.domain.ranking.history_stats import Features

GROUPS = {roles.SOURCE: "source", roles.HEADER: "source", roles.TEST: "test", roles.FIXTURE: "test"}


class CrossFileFeatures:
    """Merges the features of the changed files, and adds those that compare them."""

    def __init__(self, changed: Sequence[ChangeFeatures]) -> None:
        self.changed = changed
        self.in_change = {name for file in changed for name in (file.path, file.old_path)}
        self.by_candidate: dict[str, Features] = {}
        self._adders = Counter(word for file in changed for word in file.added_words)
        # New names that are used, and that no changed source file seems to bring.
        self.unknown = self._still_unknown()
        for file in changed:
            for path, features in file.by_candidate.items():
                merged = self.by_candidate.setdefault(path, {})
                for name, amount in features.items():
                    before = merged.get(name, 0)
                    merged[name] = max(before, amount) if name.startswith("name.") else before + amount
        self._add_sweeps()
        self._add_missing_definitions()

    def change_features(self) -> Features:
        """The features of the change as a whole, summed over its source, test and other files."""
        features: Features = {"name.files": len(self.changed)}

        def add(name: str, amount: float = 1) -> None:
            features[name] = features.get(name, 0) + amount

        for file in self.changed:
            group = GROUPS.get(file.role, "other")
            add(f"name.{roles.ROLES[file.role]}_files")
            add(f"diff.status_{file.context.change.status}")
            for name, amount in (file.shape | self.shared_words(file)).items():
                add(f"diff.{group}_{name}", amount)
        for word, (file, line) in self.unknown.items():
            is_member = f".{word}" in line or f"::{word}" in line or line_changes.is_import(line)
            add(f"diff.{GROUPS.get(file.role, 'other')}_unknown_members", is_member)
        return features

    def shared_words(self, file: ChangeFeatures) -> Features:
        """Counts of a changed file's new words, by whether the other changed files have them too."""
        return {
            "unknown": sum(self.unknown.get(word, (None,))[0] is file for word in file.unknown),
            "new_shared": sum(self._adders[word] > 1 for word in file.new_words),
            "new_unshared": sum(self._adders[word] == 1 for word in file.new_words),
            "new_unused": sum(self._adders[word] == 1 for word in file.unused_names),
        }

    def _still_unknown(self) -> dict[str, tuple[ChangeFeatures, str]]:
        supplied = {word for file in self.changed for word in file.lines.defined}
        for file in self.changed:
            if GROUPS.get(file.role) == "source":
                supplied |= file.added_words - file.unknown.keys()
        return {
            word: (file, line) for file in self.changed for word, line in file.unknown.items() if word not in supplied
        }

    def _add_sweeps(self) -> None:
        """A sweep is one edit made in many files. Where most files with a term have changed it, the rest stand out."""
        containing = {
            word: paths_with_word
            for file in self.changed
            for word, paths_with_word in file.context.files_containing.items()
        }
        with_line: dict[str, set[str]] = {}
        for file in self.changed:
            for leftover in file.context.leftover_lines:
                with_line.setdefault(leftover.text, set()).add(leftover.path)
        self._add_sweep(
            "diff.sweep_echo", with_line.get, lambda file: {leftover.text for leftover in file.context.leftover_lines}
        )
        self._add_sweep(
            "diff.sweep_gone", containing.get, lambda file: set(file.context.vanished) - self._adders.keys()
        )
        self._add_sweep("diff.sweep_removed", containing.get, lambda file: file.lines.removed_words)
        if len(self.changed) > 1:
            self._add_sweep(
                "diff.sweep_near", containing.get, lambda file: file.added_words.union(file.context.nearby), 2
            )
        for file in self.changed:
            for name in sorted(
                {
                    symbol.qualname
                    for symbol in (*file.context.diff.definitions.header_changed, *file.context.first_dropped)
                }
            ):
                users = {use.source for use in file.context.usage.users if use.name == name}
                self._keep_highest(
                    users - self.in_change, "graph.sweep_users", (1 + len(users & self.in_change)) / (1 + len(users))
                )

    def _add_sweep(
        self,
        feature: str,
        files_with: Callable[[str], Iterable[str] | None],
        terms_of: Callable[[ChangeFeatures], Iterable[str]],
        least: int = 1,
    ) -> None:
        """Scores the unchanged files that contain a term which at least `least` changed files have edited."""
        for term, edited in sorted(Counter(term for file in self.changed for term in terms_of(file)).items()):
            unedited = (
                [path for path in files_with(term) or () if path not in self.in_change] if edited >= least else []
            )
            if unedited:
                strength = edited / (edited + len(unedited))
                self._keep_highest(unedited, feature, strength)
                self._add(unedited, f"{feature}_sum", strength * strength)

    def _add_missing_definitions(self) -> None:
        # Where a new name is used beside a known one, the file that defines the known one may be meant to get it.
        for file, line in dict.fromkeys(self.unknown.values()):
            words = line_changes.words_of([line])
            definers = {path for word in words for path in file.context.definers.get(word, ())}
            definers.update(use.target for use in file.context.uses if paths.stem(use.target) in words)
            self._add(definers, "diff.completes", 1 / max(len(definers), 1))
        # Rare words of the new lines that no other changed file accounts for.
        for file in self.changed:
            for word in file.lines.added_words:
                others = file.other_files_with(word)
                if others and self._adders[word] == 1 and self.in_change.intersection(others) <= {file.path}:
                    self._add(others, "diff.unexplained", 1 / len(others))

    def _add(self, files: Iterable[str], feature: str, amount: float) -> None:
        for path in files:
            features = self.by_candidate.setdefault(path, {})
            features[feature] = features.get(feature, 0) + amount

    def _keep_highest(self, files: Iterable[str], feature: str, amount: float) -> None:
        for path in files:
            features = self.by_candidate.setdefault(path, {})
            features[feature] = max(features.get(feature, 0), amount)
