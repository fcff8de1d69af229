"""Ignored files that may have been made from the changed code, and whether a run used them as they were."""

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
from foreknow.domain.verify.copying.survey import Entry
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
_MOST_GENERATED = 200  # files among the installed packages
_UNREAD = LONG_AGO - 10**12


class Sources:
    """The changed files, by the names that their products may have."""

    def __init__(self, root: str, changed: Iterable[str]) -> None:
        self.edited = {path: _edited_at(os.path.join(root, path)) for path in changed}
        self._installed = {tail: path for path in self.edited for tail in _as_installed(root, path)}
        self._by_stem: dict[str, list[str]] = {}
        self._by_kind: dict[str, list[str]] = {}
        for path in self.edited:
            self._by_stem.setdefault(_stem(path), []).append(path)
            self._by_kind.setdefault(language_of(path) or paths.suffix(path), []).append(path)

    def of(self, path: str, entry: Entry) -> list[str]:
        """Those that an ignored file is probably made from, by its name and place."""
        if entry.is_installed and not _is_generated(path):
            package = _PACKAGE.fullmatch(path)
            return [self._installed[package[1]]] if package and package[1] in self._installed else []
        folder, suffix = _OUTPUT_FOLDER.search(path), paths.suffix(path)
        is_program = not suffix and entry.about.st_mode & stat.S_IXUSR
        kinds = _NATIVE if is_program else _COMPILED.get(suffix, frozenset())
        found = [source for kind in kinds for source in self._by_kind.get(kind, ())]
        if folder and language_of(path) == "javascript":  # a bundle has none of its sources' names
            found += [one for one in self._by_kind.get("javascript", ()) if one.startswith(path[: folder.start()])]
        named = self._by_stem.get(_stem(path), ()) if _stem(path) else ()
        return found + [one for one in named if folder or (language_of(path) and paths.suffix(one) != suffix)]

    def holding_the_change(self, ignored: Mapping[str, Entry]) -> list[str]:
        """Those written since the first edit. An edit may follow a build, so older ones count if their names tell."""
        first = min(self.edited.values(), default=math.inf)
        later = {path for path, entry in ignored.items() if entry.about.st_mtime_ns >= first and not _is_input(path)}
        packages = {path for path in later if ignored[path].is_installed and not _is_generated(path)}
        if len(packages) > _MOST_GENERATED:  # they were installed since
            later -= packages
        return [path for path, entry in ignored.items() if path in later or self.of(path, entry)]

    def out_of_date(self, ignored: Mapping[str, Entry]) -> list[str]:
        """Those that are older than a changed file which they are probably made from."""

        def is_newer(source: str, path: str) -> bool:
            is_used = _stem(source) == _stem(path) or not roles.has_test_name(source)
            return is_used and self.edited[source] > ignored[path].about.st_mtime_ns

        return [path for path, entry in ignored.items() if any(is_newer(one, path) for one in self.of(path, entry))]


class Watch:
    """Makes files of the copy look old. Build tools then redo them, and their times show who read or wrote them."""

    def __init__(self, mirror: Mirror, files: dict[str, str]) -> None:
        self._files = {}
        for name, path in files.items():
            with suppress(FileNotFoundError):
                os.utime(mirror.of(path), ns=(_UNREAD, LONG_AGO))
                self._files[name] = mirror.of(path)
        self._sees_reads = _sees_reads(mirror.holder)

    def used(self) -> list[str]:
        """Those that were read and not rebuilt. Where the file system keeps no access times, all count as read."""
        read, rebuilt = [], set()
        for name, path in self._files.items():
            with suppress(OSError):
                about = os.lstat(path)
                if about.st_mtime_ns == LONG_AGO:
                    read += [name] * (about.st_atime_ns != _UNREAD or not self._sees_reads)
                elif language_of(name) or paths.suffix(name) in _COMPILED:
                    rebuilt.add(_output_folder(name))  # an incremental build leaves alone what is still right
        return sorted(name for name in read if _output_folder(name) not in rebuilt)

    def remove(self) -> None:
        """Deletes those that were not rebuilt."""
        for path in self._files.values():
            with suppress(OSError):
                if os.lstat(path).st_mtime_ns == LONG_AGO:
                    os.remove(path)


def is_build_output(folder: str) -> bool:
    return _OUTPUT_FOLDER.search(f"/{paths.basename(folder)}/") is not None


def _output_folder(path: str) -> str:
    found = _OUTPUT_FOLDER.search(path)
    return path[: found.end()] if found else path


def _is_input(path: str) -> bool:
    """Whether it is a setting, a cache or an installer's record, which the project's code has no part in."""
    return _NO_PRODUCT.search(path) is not None or holds_secrets(path)


def _is_generated(path: str) -> bool:
    """Tools such as Prisma write their code into a hidden folder of node_modules."""
    return "node_modules/." in path and _GENERATED_IN_MODULES.search(path) is not None


def _stem(path: str) -> str:
    return re.sub(r"_(?:grpc_)?pb.*", "", paths.basename(path).partition(".")[0])


def _as_installed(root: str, path: str) -> list[str]:
    """Where a file would be if the project's package was installed as a copy, and not as a link."""
    if path.endswith(".py"):
        return [f"site-packages/{path.split('/', cut)[-1]}" for cut in range(path.count("/") + 1)]
    for folder in paths.ancestors(path):
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            with open(os.path.join(root, folder, "package.json"), "rb") as file:
                name = json.loads(textfile.decode(file.read()) or "")["name"]
            return [f"node_modules/{name}/{path[len(folder) :].lstrip('/')}"]
    return []


def _edited_at(path: str) -> int:
    """For a deleted file, its folder's time."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime_ns


def _sees_reads(folder: str) -> bool:
    with open(probe := os.path.join(folder, ".probe"), "wb") as written:
        written.write(b"1")
    os.utime(probe, ns=(_UNREAD, LONG_AGO))
    with open(probe, "rb") as file:
        file.read()
    return os.stat(probe).st_atime_ns != _UNREAD
