"""References that a change leaves pointing at nothing. These need no history, and no model."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from foreknow import paths
from foreknow.graph.atlas import Use
from foreknow.graph.facts import container_of, simple_name
from foreknow.graph.languages import language_of
from foreknow.ranking import edits
from foreknow.ranking.clues import Clues

# Elsewhere an import names a package, and a definition may move within it.
_IMPORTS_NAME_FILES = ("python", "javascript")
_SEARCHES_FOLDERS = ("c", "ruby")
_DECLARES_PACKAGES = ("java", "kotlin", "php")


class Break(NamedTuple):
    use: Use
    cause: Clues


def find(changed: Sequence[Clues]) -> list[Break]:
    taken = {name for clues in changed for name in (clues.path, clues.old_path)}
    return [
        Break(use, clues) for clues in changed for use in _left(clues, changed) if use.source not in taken and use.line
    ]


def _left(clues: Clues, changed: Sequence[Clues]) -> Iterator[Use]:
    sighting = clues.sighting
    change = sighting.change
    language = language_of(change.old_path)
    kin = [one for one in changed if language_of(one.path) == language]
    others = [one for one in kin if one is not clues]
    if change.status in "DR":
        if any(_same_module(change.old_path, one.path) for one in changed if _is_new(one)):
            return
        if _breaks_its_imports(clues, kin):
            yield from (use for use in sighting.users if not use.name)
    if any(edits.is_import(line) and "*" in line for line in clues.edit.added):
        return  # it may have moved behind a wildcard
    gone = {symbol.qualname for symbol in sighting.dropped}.union(sighting.withdrawn)
    for use in sighting.users:
        name = simple_name(use.name)
        if use.name not in gone and not (use.name in sighting.uncallable and use.kind == "call"):
            continue
        if use.kind == "override" or use.name in sighting.inherited:
            continue
        is_member = container_of(use.name) != ""
        if is_member and container_of(use.name) not in gone and _names_a_base(clues, container_of(use.name)):
            continue
        if is_member or language not in _IMPORTS_NAME_FILES:
            # It may have moved to another file of the package, or to a base class, or have a twin there.
            if use.name in sighting.twinned or _is_written(name, kin if use.name in gone else others):
                continue
        elif _is_written(name, [one for one in others if _re_exports(one, use)]):
            continue
        yield use


def _breaks_its_imports(clues: Clues, kin: Sequence[Clues]) -> bool:
    """Whether what imports a deleted or moved file can no longer find it. `kin` are the changes in its language."""
    path = clues.old_path
    language, new = language_of(path), [one.path for one in kin if _is_new(one)]
    if language in _SEARCHES_FOLDERS:
        return paths.basename(path) not in map(paths.basename, new)
    if language == "rust":  # the module may be declared in another way
        return not any(paths.stem(path) in line or "#[path" in line for one in kin for line in one.edit.added)
    if language == "go":
        leaving = {one.old_path for one in kin if one.sighting.change.status in "DR"}
        staying = [*(one for one in clues.sighting.package if one not in leaving), *new]
        folder = paths.folder(path)
        return not any(paths.folder(one) == folder and one.endswith(".go") for one in staying)
    if language in _DECLARES_PACKAGES:
        return clues.sighting.change.status == "R" and any(
            line.startswith(("package ", "namespace ")) for line in clues.edit.removed
        )
    return language in _IMPORTS_NAME_FILES


def _is_written(name: str, changed: Sequence[Clues]) -> bool:
    """Whether the new lines of these files have the name. `added` covers only the start of a long change."""
    return any(name in one.added or name in one.later_words for one in changed)


def _is_new(clues: Clues) -> bool:
    return clues.sighting.change.status in "AR"


def _same_module(old: str, new: str) -> bool:
    """As when a.js becomes a.ts, or a.py becomes a/__init__.py."""
    homes = [
        paths.folder(path) if paths.stem(path) in ("index", "__init__", "mod") else path.rpartition(".")[0]
        for path in (old, new)
    ]
    return homes[0] == homes[1]


def _names_a_base(clues: Clues, container: str) -> bool:
    """A type whose first line changed may inherit the member now."""
    return any(symbol.qualname == container for symbol in clues.sighting.reheaded)


def _re_exports(other: Clues, use: Use) -> bool:
    """Whether the user takes the name through this file, which now takes it from somewhere else."""
    return any(link.path == use.source for link in other.sighting.dependents)
