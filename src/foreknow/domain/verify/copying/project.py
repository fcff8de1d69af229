"""Fills a mirror with a project: its own files, its ignored ones up to a limit, and what it uses outside."""

import os
import shutil
from collections.abc import Collection, Iterable
from typing import NamedTuple

from foreknow.base import paths
from foreknow.base.errors import SettingsError
from foreknow.domain.verify.copying import outside
from foreknow.domain.verify.copying.mirror import Mirror
from foreknow.domain.verify.copying.survey import Entry, is_folder, listing, survey

LIMIT_VARIABLE = "FORGE_COPY_LIMIT_MB"
_LIMIT_MB = 4096


class Filled(NamedTuple):
    ignored: list[Entry]  # all that was copied and is not the project's own
    too_large: list[str]
    env: dict[str, str]


def limit(folder: str) -> int:
    """In bytes. A copy never takes more than half of the free space."""
    given = os.environ.get(LIMIT_VARIABLE, "").strip() or str(_LIMIT_MB)
    if not (given.isascii() and given.isdecimal()):
        raise SettingsError(f"{LIMIT_VARIABLE} must be a whole number of megabytes, not {given!r}")
    return min(int(given[:12]) << 20, shutil.disk_usage(folder).free // 2)


def fill(mirror: Mirror, root: str, files: Collection[str], changed: Collection[str], scratch: str) -> Filled:
    mirror.taken.add(root)
    mirror.relocation.add(scratch, scratch)
    for spelling in {root, *_aliases(root)}:
        mirror.relocation.add(spelling, mirror.of(root))
    filled = Filled([], [], {})
    _layer_environments(mirror, root, changed, filled)
    others, siblings = _put_own(mirror, root, set(files))
    room = take(mirror, others, limit(mirror.holder), filled, os.path.dirname(scratch))
    if any(paths.basename(path) == "package.json" for path in files):
        mirror.wanted += outside.modules_above(root)
    room = take_wanted(mirror, root, room, filled)
    # A mention of a neighbour may mean nothing, so one that does not fit rules out no pass.
    mirror.wanted += sorted(siblings)
    take_wanted(mirror, root, room, filled._replace(too_large=mirror.to_rebuild))
    return filled


def take(mirror: Mirror, tops: Iterable[str], room: int, filled: Filled, skipped: str = "") -> int:
    """Copies each whole or not at all: dependencies first, then the smallest. Returns the room that is left."""
    surveys = [survey(top, room, [skipped]) for top in tops]
    for found in sorted(surveys, key=lambda one: (not one.is_installed, one.size)):
        if found.size > room:
            filled.too_large.append(found.top)
            continue
        room -= found.size
        for entry in found.entries:
            mirror.put(entry)
        filled.ignored.extend(found.entries)
        mirror.to_rebuild += found.to_rebuild
    return room


def take_wanted(mirror: Mirror, root: str, room: int, filled: Filled) -> int:
    """Copies what links lead to outside the project, so that no test writes through them."""
    while mirror.wanted:
        place = outside.with_its_packages(mirror.wanted.pop())
        if mirror.is_taken(place):
            continue
        if any(inner.startswith(os.path.join(place, "")) for inner in (root, mirror.holder)):
            filled.too_large.append(place)
            continue
        mirror.taken.add(place)
        if outside.is_environment(place):
            mirror.relocation.add(place, mirror.of(place))
        if os.path.isfile(os.path.join(place, "package.json")):
            mirror.wanted += outside.modules_above(place)
        if os.path.isdir(os.path.dirname(place)):
            os.makedirs(os.path.dirname(mirror.of(place)), exist_ok=True)
        room = take(mirror, [place], room, filled)
    return room


def _put_own(mirror: Mirror, root: str, files: set[str]) -> tuple[list[str], set[str]]:
    """Returns whatever else the project's folders hold, and the neighbours that its files name."""
    folders, waiting, others, siblings = paths.folders_of(files), [""], [], set()
    os.makedirs(mirror.of(root), exist_ok=True)
    for folder in waiting:
        for path in (paths.join(folder, name) for name in listing(os.path.join(root, folder)) if name != ".git"):
            full = os.path.join(root, *path.split("/"))
            try:
                entry = Entry(full, os.lstat(full))
            except OSError:
                continue
            if is_folder(entry.about) and path in folders:
                mirror.put(entry)
                waiting.append(path)
            elif path in files and not is_folder(entry.about):
                siblings |= outside.siblings(root, path, mirror.put(entry, is_own=True))
            else:
                others.append(full)
    return others, siblings


def _layer_environments(mirror: Mirror, root: str, changed: Collection[str], filled: Filled) -> None:
    managed = outside.managed_environment(root)
    for environment in dict.fromkeys(filter(None, [managed, *outside.active_environments()])):
        mirror.relocation.add(environment, mirror.of(real := os.path.realpath(environment)))
        if mirror.is_taken(real):
            continue
        filled.ignored.extend(outside.layer(mirror, real, root, changed))
        if environment == managed:
            filled.env["VIRTUAL_ENV"] = mirror.of(real)
        if environment == os.environ.get("UV_PROJECT_ENVIRONMENT"):
            filled.env["UV_NO_SYNC"] = "1"  # uv would take the layer for empty


def _aliases(root: str) -> list[str]:
    """The root as the shell spells it, which may be through a link."""
    folder = os.environ.get("PWD", "")
    while os.path.isabs(folder) and folder != os.path.dirname(folder):
        if os.path.realpath(folder) == root:
            return [folder]
        folder = os.path.dirname(folder)
    return []
