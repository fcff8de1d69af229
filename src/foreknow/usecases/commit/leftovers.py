"""Leftovers in the changed files themselves, judged on their new text: as staged, committed or in the work tree."""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from foreknow.base.deadline import Deadline
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.records import FileChange
from foreknow.domain.diff import line_changes, removed_definitions
from foreknow.domain.diff.changed_file import ChangedFile
from foreknow.domain.findings.rules.broken_references import Removals
from foreknow.graph.files.change_tree import ChangeTree
from foreknow.graph.index import Use
from foreknow.graph.languages.registry import syntax_of
from foreknow.graph.parse.facts import Facts, container_of, simple_name
from foreknow.usecases.commit.dangling import Dangling, batches
from foreknow.usecases.commit.lookups import Lookups

_DOING = "looking for leftovers in the changed files"
# A test may show that a name is gone, and code may try the old name and then the new one.
_EXPECTS_FAILURE = r"[rR]aises|raise_error|[tT]hrows?\w*\s*[({]|ts-expect-error|ts-ignore|suppress\(|\btry:"


class Leftovers:
    def __init__(self, repo: Repo, lookups: Lookups, removals: Removals, deadline: Deadline) -> None:
        self._repo = repo
        self._lookups = lookups
        self._removals = removals
        self._deadline = deadline
        self._present = {one.path: one for one in removals.changed if one.status != "D" and one.language}

    def find(self) -> tuple[list[Use], list[Use]]:
        """The uses, and those of them that may mean something built into the language.

        Most changes leave no lost name in any changed file. For the others, this indexes the changed files.
        """
        own = list(self._own_uses())
        uses = [use for use, _ in own]
        search = Dangling(self._lookups.graph, self._removals.lost, self._deadline)
        for batch in batches(self._suspects()):
            callers = [self._present[path].sighting.change for path in batch]
            # The old path of a moved file stays, since others in the batch may still import it.
            with search.at(self._tree([change._replace(old_path=change.path) for change in callers])):
                uses += [use for use in search.uses_in(batch) if use.target != self._present[use.source].old_path]
        if not uses:
            return [], []
        uses = search.unresolved(uses, self._tree([one.sighting.change for one in self._removals.changed]))
        self._lookups.load(self._present[use.source].sighting.change.new_blob for use in uses)
        return [use for use in uses if not self._expects_failure(use)], [use for use, is_sure in own if not is_sure]

    def _suspects(self) -> dict[str, set[str]]:
        """For each changed file that may still use something lost, the other files that have lost it."""
        lost, by_old_path = self._removals.lost, {one.old_path: one for one in self._present.values()}
        suspects = defaultdict(set)
        users = [
            (by_old_path[use.source], use)
            for path, cause in self._removals.causes.items()
            for use in cause.sighting.users
            if use.source in by_old_path and use.name in lost[path]
        ]
        self._lookups.load(one.sighting.change.new_blob for one, _ in users if one.sighting.change.hunks)
        for one, use in users:
            self._deadline.check(_DOING)
            word = removed_definitions.telltale(use.target, use.name)
            if _survives(one.sighting.change, use.line) or line_changes.line_holding(self._text(one), word):
                suspects[one.path].add(use.target)
        names: dict[str, set[str]] = defaultdict(set)
        modules: dict[str, set[str]] = defaultdict(set)
        for path in lost:
            for name in lost[path]:
                (names if name else modules)[removed_definitions.telltale(path, name)].add(path)
        for one in self._present.values():
            self._deadline.check(_DOING)
            losers = [names[word] for word in one.written & names.keys()]
            if not modules.keys().isdisjoint(one.written):
                imports = "\n".join(line for line in one.new_code if line_changes.is_import(line) or line.endswith('"'))
                losers += [modules[word] for word in modules.keys() & line_changes.identifiers(imports)]
            if others := set().union(*losers) - {one.old_path}:
                suspects[one.path] |= others
        return suspects

    def _own_uses(self) -> Iterator[tuple[Use, bool]]:
        """Where a file still uses what it has lost itself, and whether that is sure to fail."""
        graph = self._lookups.graph
        for path, cause in self._removals.causes.items():
            if cause.path not in self._present or not cause.sighting.dropped:
                continue
            self._deadline.check(_DOING)
            text = self._text(cause)
            words = set(line_changes.identifiers(text))
            names = {
                name for name in self._removals.lost[path] if name and removed_definitions.telltale(path, name) in words
            }
            if not (names := {name for name in names if any(use.source == path for use in graph.users(path, name))}):
                continue
            from foreknow.graph.parse.extract import extract

            old, new = extract(syntax_of(path), self._lookups.text_before(path)), extract(syntax_of(cause.path), text)
            if new.broken and not old.broken:  # what seems gone may only be hidden
                continue
            for use in removed_definitions.own_uses(
                cause.path, new, names.intersection(removed_definitions.gone(old, new, text))
            ):
                yield use._replace(target=path), _has_no_stand_in(use.name, cause, old, new)

    def _expects_failure(self, use: Use) -> bool:
        lines = self._text(self._present[use.source]).split("\n", use.line)[: use.line]
        return re.search(_EXPECTS_FAILURE, "\n".join(lines[-2:])) is not None

    def _text(self, one: ChangedFile) -> str:
        return self._lookups.text_after(one.sighting.change)

    def _tree(self, changes: list[FileChange]) -> ChangeTree:
        return ChangeTree(self._repo, self._committed, changes)

    @cached_property
    def _committed(self) -> dict[str, str]:
        return files.tree(self._repo, self._repo.head)


def _survives(change: FileChange, line: int) -> bool:
    return not any(0 <= line - hunk.old_start < len(hunk.removed) for hunk in change.hunks)


def _has_no_stand_in(name: str, cause: ChangedFile, old: Facts, new: Facts) -> bool:
    """A helper is often deleted because the language or its library now has one of that name."""
    if container_of(name):
        return True
    if cause.language == "python":
        return not hasattr(builtins, simple_name(name)) and all(entry.name != "*" for entry in new.imports)
    known = {one.qualname for one in old.definitions}
    shapes = {(one.kind, one.signature) for one in old.definitions if one.qualname == name}
    return any((one.kind, one.signature) in shapes and one.qualname not in known for one in new.definitions)  # renamed
