"""Copies a project into a mirror: its own files, its ignored files up to a size limit, and what it uses outside."""

import os
import shutil
from collections.abc import Collection, Iterable

from foreknow.base import paths
from foreknow.base.errors import SettingsError
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.copying import outside
from foreknow.domain.verify.copying.mirror import Mirror
from foreknow.domain.verify.copying.survey import FileEntry, is_folder, listing, survey

LIMIT_VARIABLE = "FORGE_COPY_LIMIT_MB"
_LIMIT_MB = 4096


class CopiedFiles(NamedTuple):
    """What `fill` copied besides the project's own files, what did not fit, and the variables that the copy needs."""

    ignored: list[FileEntry]
    too_large: list[str]
    env: dict[str, str]


def limit(folder: str) -> int:
    """Returns the size limit of a copy in bytes, which is never more than half of the free space."""
    given = os.environ.get(LIMIT_VARIABLE, "").strip() or str(_LIMIT_MB)
    if not (given.isascii() and given.isdecimal()):
        raise SettingsError(f"{LIMIT_VARIABLE} must be a whole number of megabytes, not {given!r}")
    return min(int(given[:12]) << 20, shutil.disk_usage(folder).free // 2)


def fill(mirror: Mirror, root: str, files: Collection[str], changed: Collection[str], scratch: str) -> CopiedFiles:
    mirror.taken.add(root)
    mirror.relocation.add(scratch, scratch)
    for spelling in {root, *_aliases(root)}:
        mirror.relocation.add(spelling, mirror.path_of(root))
    filled = CopiedFiles([], [], {})
    _layer_environments(mirror, root, changed, filled)
    others, siblings = _copy_own_files(mirror, root, set(files))
    room = copy_within_limit(mirror, others, limit(mirror.folder), filled, os.path.dirname(scratch))
    if any(paths.basename(path) == "package.json" for path in files):
        mirror.wanted += outside.modules_above(root)
    room = copy_link_targets(mirror, root, room, filled)
    # A sibling folder may only be mentioned and never used, so one that does not fit does not rule out a pass.
    mirror.wanted += sorted(siblings)
    copy_link_targets(mirror, root, room, filled._replace(too_large=mirror.to_rebuild))
    return filled


def copy_within_limit(mirror: Mirror, tops: Iterable[str], room: int, filled: CopiedFiles, skipped: str = "") -> int:
    """Copies each path whole or not at all, dependencies first and then the smallest. Returns the bytes left."""
    surveys = [survey(top, room, [skipped]) for top in tops]
    for candidate in sorted(surveys, key=lambda candidate: (not candidate.is_installed, candidate.size)):
        if candidate.size > room:
            filled.too_large.append(candidate.top)
            continue
        room -= candidate.size
        for entry in candidate.entries:
            mirror.put(entry)
        filled.ignored.extend(candidate.entries)
        mirror.to_rebuild += candidate.to_rebuild
    return room


def copy_link_targets(mirror: Mirror, root: str, room: int, filled: CopiedFiles) -> int:
    """Copies the link targets outside the project, so that no test writes through a link. Returns the bytes left."""
    while mirror.wanted:
        place = outside.enclosing_node_modules(mirror.wanted.pop())
        if mirror.is_copied(place):
            continue
        if any(inner.startswith(os.path.join(place, "")) for inner in (root, mirror.folder)):
            filled.too_large.append(place)
            continue
        mirror.taken.add(place)
        if outside.is_environment(place):
            mirror.relocation.add(place, mirror.path_of(place))
        if os.path.isfile(os.path.join(place, "package.json")):
            mirror.wanted += outside.modules_above(place)
        if os.path.isdir(os.path.dirname(place)):
            os.makedirs(os.path.dirname(mirror.path_of(place)), exist_ok=True)
        room = copy_within_limit(mirror, [place], room, filled)
    return room


def _copy_own_files(mirror: Mirror, root: str, files: set[str]) -> tuple[list[str], set[str]]:
    """Copies the project's own files. Returns the other paths in its folders, and the siblings that its files name."""
    folders, waiting, others, siblings = paths.folders_of(files), [""], [], set()
    os.makedirs(mirror.path_of(root), exist_ok=True)
    for folder in waiting:
        for path in (paths.join(folder, name) for name in listing(os.path.join(root, folder)) if name != ".git"):
            full = os.path.join(root, *path.split("/"))
            try:
                entry = FileEntry(full, os.lstat(full))
            except OSError:
                continue
            if is_folder(entry.status) and path in folders:
                mirror.put(entry)
                waiting.append(path)
            elif path in files and not is_folder(entry.status):
                siblings |= outside.siblings(root, path, mirror.put(entry, is_own=True))
            else:
                others.append(full)
    return others, siblings


def _layer_environments(mirror: Mirror, root: str, changed: Collection[str], filled: CopiedFiles) -> None:
    managed = outside.managed_environment(root)
    for environment in dict.fromkeys(filter(None, [managed, *outside.active_environments()])):
        mirror.relocation.add(environment, mirror.path_of(real := os.path.realpath(environment)))
        if mirror.is_copied(real):
            continue
        filled.ignored.extend(outside.overlay_environment(mirror, real, root, changed))
        if environment == managed:
            filled.env["VIRTUAL_ENV"] = mirror.path_of(real)
        if environment == os.environ.get("UV_PROJECT_ENVIRONMENT"):
            filled.env["UV_NO_SYNC"] = "1"  # uv would take the layer for empty


def _aliases(root: str) -> list[str]:
    """Returns the root as `PWD` spells it, which may be through a link."""
    folder = os.environ.get("PWD", "")
    while os.path.isabs(folder) and folder != os.path.dirname(folder):
        if os.path.realpath(folder) == root:
            return [folder]
        folder = os.path.dirname(folder)
    return []
