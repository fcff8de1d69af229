"""Lists the untracked files of a large work tree, having git search only the folders that changed since last time.

Adding, removing or renaming an entry updates its folder's times. On a file system where a test shows that it does
not, git searches every folder.
"""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from foreknow.base import paths
from foreknow.base.git import files
from foreknow.base.git.repo import Repo
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.store.database import RACY_NS, Database
from foreknow.graph.files.stamps import checksums

_IGNORE = ".gitignore"
_MAX_NAMED_FOLDERS = 100  # git tries each named folder on every entry, so a whole search is quicker than many
_OFF = ("false", "no", "off", "0", "")
_GONE = 0

Stamps = dict[str, int | None]  # None counts as changed at the next scan


class _CachedScan(NamedTuple):
    rules: object  # all that decides the result, apart from the folders and their ignore files
    device: int | None  # the work tree's, if its folder times can be trusted
    stamps: Stamps  # of each folder with tracked files, and of its ignore file
    tops: list[str]  # the outermost untracked files and folders


def untracked_later(repo: Repo, db: Database, tracked: Sequence[str]) -> Callable[[], list[str]]:
    """Starts the work, and returns a function that finishes it with the same result as `files.untracked`."""
    settings_later = files.start_ignore_settings(repo)

    def find() -> list[str]:
        settings = settings_later()
        if os.name != "posix" or settings is None or settings.get("untrackedcache", "on").lower() in _OFF:
            return files.untracked(repo)
        tops = _untracked_tops(repo, db, tracked, settings)
        folders = [top for top in tops or () if top.endswith("/")]
        if tops is None or len(folders) > _MAX_NAMED_FOLDERS:
            return files.untracked(repo)
        loose = files.without_output(repo, (top for top in tops if not top.endswith("/")))
        return sorted(loose + files.untracked(repo, folders)) if folders else loose

    return find


def _untracked_tops(repo: Repo, db: Database, tracked: Sequence[str], settings: Mapping[str, str]) -> list[str] | None:
    """The outermost untracked files and folders; None if folder times cannot be trusted here."""
    # A new mount may give the disk another number, and then its folder times are tested again.
    rules = (checksums(*tracked), settings, _global_ignores(repo, settings), os.stat(repo.root).st_dev)
    stored = db.get("watched")
    if stored and stored[0] == rules:
        old = _CachedScan(*stored)
    else:
        watched = ["", *sorted(paths.folders_of(tracked)), *(path for path in tracked if _is_ignore_file(path))]
        old = _CachedScan(rules, _trusted_device(repo), dict.fromkeys(watched), [])
    # Where case is ignored, git's name for a folder may not be the one on the disk.
    new = old if old.device is None else _rescan_changed(repo, old, settings.get("ignorecase", "").lower() in _OFF)
    if new != stored:
        db.put("watched", tuple(new))
    return None if new.device is None else new.tops


def _rescan_changed(repo: Repo, old: _CachedScan, can_name_folders: bool) -> _CachedScan:
    """Searches the folders whose stamps changed. Stamps are taken first, so a change meanwhile shows next time."""
    stamps = _stamps(repo.root, old.stamps, old.device)
    if stamps == old.stamps and None not in stamps.values():
        return old
    changed = [path for path, stamp in stamps.items() if stamp is None or stamp != old.stamps[path]]
    stale = {paths.folder(path) if _is_ignore_file(path) else path for path in changed}
    # An ignore file may ignore itself, and then git lists it nowhere.
    ignores = (f"{folder}/{_IGNORE}" if folder else _IGNORE for folder in stale)
    stamps |= _stamps(repo.root, [path for path in ignores if os.access(f"{repo.root}/{path}", os.F_OK)], old.device)
    outermost = [] if "" in stale else sorted(folder for folder in stale if stale.isdisjoint(paths.ancestors(folder)))
    if not (outermost and can_name_folders) or len(outermost) > _MAX_NAMED_FOLDERS:
        return old._replace(stamps=stamps, tops=files.untracked_tops(repo))
    inside = tuple(f"{folder}/" for folder in outermost)
    kept = [top for top in old.tops if not top.startswith(inside)]
    return old._replace(stamps=stamps, tops=sorted({*kept, *files.untracked_tops(repo, outermost)}))


def _stamps(root: str, watched: Iterable[str], device: int | None) -> Stamps:
    """A hash of each path's times and inode; None where they could miss a change."""
    stamps: Stamps = {}
    root, stat, settled_before = os.path.join(root, ""), os.stat, time.time_ns() - RACY_NS
    for path in watched:
        try:
            status = stat(root + path)
        except OSError:
            # In a sparse checkout, git reads a missing ignore file from its index.
            stamps[path] = None if _is_ignore_file(path) else _GONE
            continue
        written, changed = status.st_mtime_ns, status.st_ctime_ns
        is_reliable = written < settled_before and changed < settled_before and status.st_dev == device
        stamps[path] = hash((written, changed, status.st_ino)) if is_reliable else None
    return stamps


def _is_ignore_file(path: str) -> bool:
    return path.endswith(_IGNORE) and paths.basename(path) == _IGNORE  # the first test is the quick one


def _global_ignores(repo: Repo, settings: Mapping[str, str]) -> list[bytes]:
    """The names and contents of the ignore files that are outside the work tree."""
    default = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git/ignore")
    texts = []
    for place in (settings.get("excludesfile", default), os.path.join(repo.common_dir, "info/exclude")):
        with suppress(OSError), open(os.path.join(repo.root, place), "rb") as file:
            texts.append(os.fsencode(place) + b"\0" + file.read())
    return texts


def _trusted_device(repo: Repo) -> int | None:
    """The work tree's device, if a test in the git folder shows that adding or removing a file updates folder times."""
    trial = os.path.join(repo.git_dir, f"forge-trial-{os.getpid()}")
    entry = os.path.join(trial, "entry")
    try:
        os.mkdir(trial)
        for change in (_create, os.remove):
            os.utime(trial, (1e9, 1e9))
            before = os.stat(trial).st_mtime_ns
            change(entry)
            if os.stat(trial).st_mtime_ns == before:
                return None
        device = os.stat(trial).st_dev
        return device if device == os.stat(repo.root).st_dev else None
    except OSError:
        return None
    finally:
        for remove, place in ((os.remove, entry), (os.rmdir, trial)):
            with suppress(OSError):
                remove(place)


def _create(place: str) -> None:
    open(place, "x").close()
