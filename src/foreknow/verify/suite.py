"""A suite is one runner in one folder. Each module of `runners` finds its own, and says how to run and read them."""

import os
import shutil
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from foreknow import paths, textfile
from foreknow.graph.languages import language_of
from foreknow.verify import transcripts
from foreknow.verify.results import Results

_LARGEST = 2 << 20


class Tree:
    """The files that tests run on: the project itself, or a copy of it."""

    def __init__(self, root: str, files: Sequence[str], home: str = "") -> None:
        self.root = root
        self.home = home or root  # the project itself, which has the installed environments
        self.files = files
        self._by_name: dict[str, list[str]] = {}
        for path in files:
            self._by_name.setdefault(paths.basename(path), []).append(path)

    @property
    def is_copy(self) -> bool:
        return self.root != self.home

    def folders_with(self, *names: str) -> list[str]:
        return sorted({paths.folder(path) for name in names for path in self._by_name.get(name, ())})

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name, [])

    def has(self, *parts: str) -> bool:
        return os.path.exists(os.path.join(self.root, *parts))

    def text(self, *parts: str) -> str:
        path = os.path.join(self.root, *parts)
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            return ""
        with open(path, "rb") as file:
            return textfile.decode(file.read(_LARGEST)) or ""


class Command(NamedTuple):
    argv: Sequence[str]
    env: Mapping[str, str] = {}
    is_whole: bool = True  # or else it runs only the tests that were asked for
    shown: str = ""  # for people, where `argv` holds too much


class Suite:
    runner = ""
    languages: tuple[str, ...] = ()  # of the tests that it may run; empty for any
    tests: Sequence[str] = ()  # its test files, where their names tell
    replaces: "Suite | None" = None  # the one that could not start
    is_build = False
    expects_tests = True  # or else it may hold none, as long as another suite does
    must_report = True  # exit status 0 without results proves nothing
    flaw = ""  # why it cannot pass, whatever it exits with
    cannot_start = ""  # a pattern for output that blames the machine and not the code

    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree = tree
        self.folder = folder
        self.place = os.path.join(tree.root, folder) if folder else tree.root

    @property
    def label(self) -> str:
        return f"{self.runner} ({self.folder})" if self.folder else self.runner

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        """`only` has test files, from the root; empty for all. Reports go to the empty folder `scratch`."""
        raise NotImplementedError

    def for_cases(self, scratch: str, cases: Mapping[str, Sequence[str]]) -> Command:
        """Takes definitions by test file, not all of which are tests. Most runners can only choose files."""
        return self.command(scratch, list(cases))

    def read(self, scratch: str, output: str) -> Results | None:
        return transcripts.recognised(output)

    def readable(self, output: str) -> str:
        return output

    def instead(self, output: str) -> "Suite | None":
        """What to try after this one could not start."""
        return None

    def covers(self, path: str) -> bool:
        return within(path, self.folder) and (not self.languages or language_of(path) in self.languages)

    def collects(self, test: str) -> bool:
        return self.covers(test)

    def is_test_file(self, path: str) -> bool:
        """For the place where a failure is reported, which may be in the code under test."""
        return self.collects(path) and (paths.has_test_name(path) or paths.in_test_folder(path))

    def inside(self, path: str) -> str:
        return path[len(self.folder) + 1 :] if self.folder else path


def within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def upwards(folder: str) -> list[str]:
    return [folder, *paths.ancestors(folder)]


def nearest(path: str, folders: Sequence[str]) -> str | None:
    """The deepest of the folders that hold a path."""
    return next((folder for folder in paths.ancestors(path) if folder in folders), None)


def outermost(folders: Sequence[str]) -> list[str]:
    return [folder for folder in folders if nearest(folder, folders) is None]


def as_argument(path: str) -> str:
    """A file's name must not read as an option."""
    return f"./{path}" if path.startswith(("-", "@")) else path


def installed(program: str) -> bool:
    return shutil.which(program) is not None
