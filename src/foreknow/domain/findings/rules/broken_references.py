"""References that a change leaves pointing at nothing. These need no history, and no model."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from foreknow.base import paths
from foreknow.base.deadline import NEVER, Deadline
from foreknow.domain.diff import line_changes
from foreknow.domain.diff.changed_file import ChangedFile
from foreknow.domain.diff.removed_definitions import IMPORTS_NAME_FILES, module_of
from foreknow.graph.files.file_types import language_of
from foreknow.graph.index import Use
from foreknow.graph.parse.facts import container_of, simple_name

_SEARCHES_FOLDERS = ("c", "ruby")
_DECLARES_PACKAGES = ("java", "kotlin", "php")
_DOING = "looking for what the change removes"


class BrokenReference(NamedTuple):
    use: Use
    cause: ChangedFile
    is_sure: bool = True  # False where the language itself may have a name like the removed one


def find(changed: Sequence[ChangedFile]) -> list[BrokenReference]:
    """The leftovers in files outside the change."""
    return Removals(changed).breaks()


class Removals:
    """The names and files that a change takes away."""

    def __init__(self, changed: Sequence[ChangedFile], deadline: Deadline = NEVER) -> None:
        self.changed = changed
        self._deadline = deadline
        self.causes: dict[str, ChangedFile] = {}  # by old path
        self.lost: dict[str, set[str]] = {}  # by old path: qualified names, and "" for the file itself
        for one in changed:
            sighting = one.sighting
            if one.status in "DR" or sighting.dropped or sighting.withdrawn or sighting.uncallable:
                deadline.check(_DOING)
                if names := self._lost_by(one):
                    self.causes[one.old_path], self.lost[one.old_path] = one, names

    def breaks(
        self, inside: Sequence[Use] = (), unsure: Collection[Use] = (), deadline: Deadline = NEVER
    ) -> list[BrokenReference]:
        """The leftovers in files outside the change, and those of `inside` that nothing excuses.

        `inside` are the uses of lost names in the new text of changed files.
        """
        self._deadline = deadline
        taken = {name for one in self.changed for name in (one.path, one.old_path)} if self.lost else set()
        uses = {
            path: [use for use in one.sighting.users if use.source not in taken] for path, one in self.causes.items()
        }
        for use in inside:
            uses[use.target].append(use)
        callers = {(use.source, simple_name(use.name)) for use in inside}
        found = []
        for path, cause in self.causes.items():
            self._deadline.check(_DOING)
            found += [BrokenReference(use, cause, use not in unsure) for use in self._left(cause, uses[path], callers)]
        return found

    def _lost_by(self, one: ChangedFile) -> set[str]:
        sighting = one.sighting
        names = set()
        if one.status in "DR":
            if module_of(one.old_path) in self._new_modules:  # a.js became a.ts, or a.py became a/__init__.py
                return set()
            if self._breaks_its_imports(one):
                names.add("")
        named = {*(symbol.qualname for symbol in sighting.dropped), *sighting.withdrawn, *sighting.uncallable}
        if named and any("*" in line and line_changes.is_import(line) for line in one.new_code):
            return names  # they may have moved behind a wildcard
        return names | named.difference(sighting.inherited)

    def _left(self, cause: ChangedFile, uses: Iterable[Use], callers: set[tuple[str, str]]) -> Iterator[Use]:
        sighting, lost = cause.sighting, self.lost[cause.old_path]
        language = language_of(cause.old_path)
        gone = {symbol.qualname for symbol in sighting.dropped}.union(sighting.withdrawn)
        # A type whose first line changed may inherit the member now.
        rebased = {symbol.qualname for symbol in sighting.reheaded} - gone
        twinned = set(sighting.twinned)
        for use in uses:
            if use.name not in lost or not use.line:
                continue
            if not use.name:
                yield use
                continue
            name, container = simple_name(use.name), container_of(use.name)
            if use.kind == "override" or container in rebased or (use.name not in gone and use.kind != "call"):
                continue
            # A file that only goes on using the name does not supply it.
            writers = (one for one in self._writers.get((language, name), ()) if (one.path, name) not in callers)
            if container or language not in IMPORTS_NAME_FILES:
                # It may have moved to another file of the package, or to a base class, or have a twin there.
                if use.name in twinned or any(use.name in gone or one is not cause for one in writers):
                    continue
            elif any(one is not cause and _re_exports(one, use) for one in writers):
                continue
            yield use

    def _breaks_its_imports(self, one: ChangedFile) -> bool:
        """Whether what imports a deleted or moved file can no longer find it."""
        path = one.old_path
        language = language_of(path)
        if language in _SEARCHES_FOLDERS:
            return paths.basename(path) not in self._new_names
        if language == "rust":  # the module may be declared in another way
            return self._rust_words.isdisjoint((paths.stem(path), "#[path"))
        if language == "go":
            stays = (other.endswith(".go") and other not in self._leaving for other in one.sighting.package)
            return paths.folder(path) not in self._new_go_folders and not any(stays)
        if language in _DECLARES_PACKAGES:
            return one.status == "R" and any(line.startswith(("package ", "namespace ")) for line in one.edit.removed)
        return language in IMPORTS_NAME_FILES

    @cached_property
    def _writers(self) -> dict[tuple[str | None, str], list[ChangedFile]]:
        """The files whose new code has a lost name, by their language and that name."""
        wanted = {simple_name(name) for names in self.lost.values() for name in names}
        languages = set(map(language_of, self.lost))
        found = defaultdict(list)
        for one in self.changed:
            if one.status != "D" and one.language in languages:
                self._deadline.check(_DOING)
                for name in one.written & wanted:
                    found[one.language, name].append(one)
        return found

    @cached_property
    def _new(self) -> list[str]:
        return [one.path for one in self.changed if one.status in "AR"]

    @cached_property
    def _new_modules(self) -> set[str]:
        return set(map(module_of, self._new))

    @cached_property
    def _new_names(self) -> set[str]:
        return set(map(paths.basename, self._new))

    @cached_property
    def _new_go_folders(self) -> set[str]:
        return {paths.folder(path) for path in self._new if path.endswith(".go")}

    @cached_property
    def _leaving(self) -> set[str]:
        return {one.old_path for one in self.changed if one.status in "DR"}

    @cached_property
    def _rust_words(self) -> set[str]:
        words = set()
        for one in self.changed:
            if one.language == "rust":
                self._deadline.check(_DOING)
                words |= one.written | {"#[path" for line in one.new_code if "#[path" in line}
        return words


def _re_exports(other: ChangedFile, use: Use) -> bool:
    """Whether the user takes the name through this file, which now takes it from somewhere else."""
    return any(link.path == use.source for link in other.sighting.dependents)
