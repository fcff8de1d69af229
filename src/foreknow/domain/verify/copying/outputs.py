"""Finds ignored files that may have been built from the changed code, and whether a run used them without a rebuild."""

import json
import math
import os
import re
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress

from foreknow.base import paths, roles, textfile
from foreknow.base.redact.files import holds_secrets
from foreknow.domain.verify.copying.mirror import LONG_AGO, Mirror
from foreknow.domain.verify.copying.survey import FileEntry
from foreknow.graph.files.file_types import language_of

_OUTPUT_FOLDER = re.compile(
    r"(?:^|/)(?:[._]?(?:dist|build|out|output|gen|generated)(?:[-_.][^/]*)?|__generated__|lib|bin|obj|target|es|esm|cjs"
    r"|cmake-build[^/]*|\.next|\.nuxt|\.svelte-kit|node_modules/\.[^/]+)/"
)
_PACKAGE = re.compile(r"(?:.*/)?((?:node_modules|site-packages)/.+)", re.DOTALL)
_GENERATED_IN_MODULES = re.compile(r"node_modules/\.(?!bin/|pnpm/|bun/|store/|cache/|vite)[^/]+/")
_NATIVE = frozenset({"c", "rust", "go", "swift", "csharp", "pyx", "pxd", "f90", "zig"})
_COMPILED = dict.fromkeys(("so", "o", "a", "dll", "dylib", "pyd", "node", "wasm", "exe"), _NATIVE)
_COMPILED |= dict.fromkeys(("class", "jar"), frozenset({"java", "kotlin", "scala", "groovy"}))
_NO_PRODUCT = re.compile(
    r"\.(?:egg|dist)-info/|\.(?:pyc|pth)$|/__editable__|/pyvenv\.cfg$|\.(?:tox|nox)/[^/]+/(?!lib)|node_modules/\.(?:cache|vite)"
)
_MAX_GENERATED = 200  # files among the installed packages
_UNREAD = LONG_AGO - 10**12


class ChangedSources:
    """The changed files, indexed by the names that their build products may have."""

    def __init__(self, root: str, changed: Iterable[str]) -> None:
        self.edited = {path: _edited_at(os.path.join(root, path)) for path in changed}
        self._installed = {tail: path for path in self.edited for tail in _installed_paths(root, path)}
        self._by_stem: dict[str, list[str]] = {}
        self._by_kind: dict[str, list[str]] = {}
        for path in self.edited:
            self._by_stem.setdefault(_stem(path), []).append(path)
            self._by_kind.setdefault(language_of(path) or paths.suffix(path), []).append(path)

    def sources_of(self, path: str, entry: FileEntry) -> list[str]:
        """Returns the changed files that an ignored file is probably built from, going by its name and folder."""
        if entry.is_installed and not _is_generated(path):
            package = _PACKAGE.fullmatch(path)
            return [self._installed[package[1]]] if package and package[1] in self._installed else []
        folder, suffix = _OUTPUT_FOLDER.search(path), paths.suffix(path)
        is_program = not suffix and entry.status.st_mode & stat.S_IXUSR
        kinds = _NATIVE if is_program else _COMPILED.get(suffix, frozenset())
        sources = [source for kind in kinds for source in self._by_kind.get(kind, ())]
        if folder and language_of(path) == "javascript":  # a bundle has none of its sources' names
            sources += [
                source for source in self._by_kind.get("javascript", ()) if source.startswith(path[: folder.start()])
            ]
        named = self._by_stem.get(_stem(path), ()) if _stem(path) else ()
        return sources + [
            source for source in named if folder or (language_of(path) and paths.suffix(source) != suffix)
        ]

    def containing_the_change(self, ignored: Mapping[str, FileEntry]) -> list[str]:
        """Returns the ignored files that may contain the change: those written since the first edit.

        An edit may follow a build, so older files count too if their names match a changed file.
        """
        first = min(self.edited.values(), default=math.inf)
        later = {path for path, entry in ignored.items() if entry.status.st_mtime_ns >= first and not _is_input(path)}
        packages = {path for path in later if ignored[path].is_installed and not _is_generated(path)}
        if len(packages) > _MAX_GENERATED:  # they were installed since
            later -= packages
        return [path for path, entry in ignored.items() if path in later or self.sources_of(path, entry)]

    def out_of_date(self, ignored: Mapping[str, FileEntry]) -> list[str]:
        """Returns the ignored files that are older than a changed file which they are probably built from."""

        def is_newer(source: str, path: str) -> bool:
            is_used = _stem(source) == _stem(path) or not roles.has_test_name(source)
            return is_used and self.edited[source] > ignored[path].status.st_mtime_ns

        return [
            path
            for path, entry in ignored.items()
            if any(is_newer(source, path) for source in self.sources_of(path, entry))
        ]


class OutputWatch:
    """Backdates files in the copy. Build tools then rebuild them, and their times show which were read or written."""

    def __init__(self, mirror: Mirror, files: dict[str, str]) -> None:
        self._files = {}
        for name, path in files.items():
            with suppress(FileNotFoundError):
                os.utime(mirror.path_of(path), ns=(_UNREAD, LONG_AGO))
                self._files[name] = mirror.path_of(path)
        self._has_access_times = _has_access_times(mirror.folder)

    def used(self) -> list[str]:
        """Returns the files that were read and not rebuilt. Without access times, all count as read."""
        read, rebuilt = [], set()
        for name, path in self._files.items():
            with suppress(OSError):
                status = os.lstat(path)
                if status.st_mtime_ns == LONG_AGO:
                    read += [name] * (status.st_atime_ns != _UNREAD or not self._has_access_times)
                elif language_of(name) or paths.suffix(name) in _COMPILED:
                    rebuilt.add(_output_folder(name))  # an incremental build leaves alone what is still right
        return sorted(name for name in read if _output_folder(name) not in rebuilt)

    def remove(self) -> None:
        """Deletes the files that were not rebuilt."""
        for path in self._files.values():
            with suppress(OSError):
                if os.lstat(path).st_mtime_ns == LONG_AGO:
                    os.remove(path)


def is_build_output(folder: str) -> bool:
    return _OUTPUT_FOLDER.search(f"/{paths.basename(folder)}/") is not None


def _output_folder(path: str) -> str:
    match = _OUTPUT_FOLDER.search(path)
    return path[: match.end()] if match else path


def _is_input(path: str) -> bool:
    """Whether a file is a setting, a cache or an installer's record, and so is not built from the project's code."""
    return _NO_PRODUCT.search(path) is not None or holds_secrets(path)


def _is_generated(path: str) -> bool:
    """Whether a file is in a hidden folder of node_modules, where tools such as Prisma generate code."""
    return "node_modules/." in path and _GENERATED_IN_MODULES.search(path) is not None


def _stem(path: str) -> str:
    return re.sub(r"_(?:grpc_)?pb.*", "", paths.basename(path).partition(".")[0])


def _installed_paths(root: str, path: str) -> list[str]:
    """Returns where a file would be if the project's package was installed as a copy, and not as a link."""
    if path.endswith(".py"):
        return [f"site-packages/{path.split('/', cut)[-1]}" for cut in range(path.count("/") + 1)]
    for folder in paths.ancestors(path):
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            with open(os.path.join(root, folder, "package.json"), "rb") as file:
                name = json.loads(textfile.decode(file.read()) or "")["name"]
            return [f"node_modules/{name}/{path[len(folder) :].lstrip('/')}"]
    return []


def _edited_at(path: str) -> int:
    """Returns a file's modification time, or its folder's if it was deleted."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime_ns


def _has_access_times(folder: str) -> bool:
    with open(path := os.path.join(folder, ".probe"), "wb") as written:
        written.write(b"1")
    os.utime(path, ns=(_UNREAD, LONG_AGO))
    with open(path, "rb") as file:
        file.read()
    return os.stat(path).st_atime_ns != _UNREAD
