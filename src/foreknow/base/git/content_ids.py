"""Computes the mode and blob id of a file on disk, which staging or committing it does not change. No filter is run."""

import os
import stat
from collections.abc import Collection, Mapping, Sequence

from foreknow.base.git.diff import without_filters
from foreknow.base.git.repo import Repo, split_paths

_LINK, _PLAIN, _EXECUTABLE = "120000", "100644", "100755"
_LARGEST_READ = 64 << 20
_LARGEST_FILTERED = 256 << 10  # such files are read on every run, and LFS holds many large ones
_PATHS_AT_ONCE = 100


def content_id(full_path: str, algorithm: str = "sha1", largest: int = _LARGEST_READ) -> str:
    """The id that git gives these bytes as a blob, or empty text where there is no file.

    A file larger than `largest` is known by its size and time instead.
    """
    import hashlib

    try:
        status = os.lstat(full_path)
        if stat.S_ISLNK(status.st_mode):
            data = os.fsencode(os.readlink(full_path))
        elif not stat.S_ISREG(status.st_mode):
            return ""
        elif status.st_size > largest or not os.access(full_path, os.R_OK):
            data = b"%d %d" % (status.st_size, status.st_mtime_ns)
        else:
            with open(full_path, "rb") as file:
                data = file.read()
    except OSError:
        return ""
    return hashlib.new(algorithm, b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def as_on_disk(root: str, path: str, algorithm: str = "sha1", largest: int = _LARGEST_READ) -> str:
    """A file's `MODE ID` from its bytes as they are, or "" if there is no file."""
    full = os.path.join(root, path)
    try:
        mode = os.lstat(full).st_mode
    except OSError:
        return ""
    is_executable = mode & stat.S_IXUSR and os.name != "nt"
    content = content_id(full, algorithm, largest)
    return content and f"{_LINK if stat.S_ISLNK(mode) else _EXECUTABLE if is_executable else _PLAIN} {content}"


def as_staged(repo: Repo, indexed: Mapping[str, str], filtered: Collection[str], algorithm: str) -> dict[str, str]:
    """The `MODE ID` that `git add` would record for each path of `indexed`, which holds its present entry, if any.

    What a filter would make of a file cannot be known, so those in `filtered` get the id of their bytes on disk.
    """
    if not indexed:
        return {}
    switched_off = _switched_off(repo)
    entries, convertible = {}, {}
    for path, entry in indexed.items():
        largest = _LARGEST_FILTERED if path in filtered else _LARGEST_READ
        mode, _, content = as_on_disk(repo.root, path, algorithm, largest).partition(" ")
        if content and mode != _LINK:
            if entry.startswith(_LINK) and "core.symlinks" in switched_off:
                mode = _LINK
            elif "core.filemode" in switched_off:
                mode = _EXECUTABLE if entry.startswith(_EXECUTABLE) else _PLAIN
        entries[path] = content and f"{mode} {content}"
        if content and mode != _LINK and path not in filtered and _is_readable(os.path.join(repo.root, path)):
            convertible[path] = content
    converted = {
        path: blob for path, blob in _converted_ids(repo, list(convertible)).items() if blob != convertible[path]
    }
    # Unless an attribute insists, `git add` spares line ends that the index has as CRLF. `hash-object` does not.
    crlf = _stored_with_crlf(repo, [path for path in converted if indexed[path]])
    converted |= _converted_ids(repo, [path for path in crlf if not crlf[path]], "-c", "core.autocrlf=false")
    converted |= {path: convertible[path] for path in crlf if crlf[path] == "text=auto"}
    return entries | {path: f"{entries[path][:6]} {blob}" for path, blob in converted.items()}


def with_filter(repo: Repo, paths: Collection[str]) -> set[str]:
    """The paths for which `.gitattributes` names a filter that git's settings define."""
    keys = repo.config("--name-only", "--get-regexp", r"^filter\.")
    drivers = {key.removeprefix("filter.").rpartition(".")[0] for key in keys if key.endswith((".clean", ".process"))}
    if not drivers or not paths:
        return set()
    feed = b"".join(os.fsencode(path) + b"\0" for path in paths)
    fields = split_paths(repo.run("check-attr", "-z", "--stdin", "filter", feed=feed))
    return {path for path, driver in zip(fields[::3], fields[2::3], strict=True) if driver in drivers}


def _switched_off(repo: Repo) -> set[str]:
    """Which of `core.filemode` and `core.symlinks` are false."""
    listed = repo.config("--type=bool", "--get-regexp", r"^core\.(filemode|symlinks)$")
    settings = {key: value for key, _, value in (entry.partition("\n") for entry in listed)}
    return {key for key, value in settings.items() if value == "false"}


def _is_readable(full_path: str) -> bool:
    try:
        return os.path.getsize(full_path) <= _LARGEST_READ and os.access(full_path, os.R_OK)
    except OSError:
        return False


def _converted_ids(repo: Repo, paths: Sequence[str], *settings: str) -> dict[str, str]:
    """Blob ids after git converts line ends, `ident` and encodings. Git stops at a file that has vanished."""
    if not paths:
        return {}
    feed = b"".join(b'"%s"\n' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path)) for path in paths)
    done = repo.start(*without_filters(repo), *settings, "hash-object", "--stdin-paths", feed=feed).finish()
    return dict(zip(paths, done.out.decode().split(), strict=False))


def _stored_with_crlf(repo: Repo, paths: Sequence[str]) -> dict[str, str]:
    """The paths that have CRLF in the index, each with its `text` attribute."""
    attributes = {}
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        for line in split_paths(repo.run("ls-files", "-z", "--eol", "--", *paths[start : start + _PATHS_AT_ONCE])):
            header, _, path = line.partition("\t")
            stored, _, attribute = header.split()[:3]
            if stored in ("i/crlf", "i/mixed"):
                attributes[path] = attribute.removeprefix("attr/")
    return attributes
