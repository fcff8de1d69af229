"""A suite is one runner in one folder. Each module of `runners` finds its own, and says how to run and read them."""

import copy
import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from foreknow.base import roles
from foreknow.base.errors import ForeknowError
from foreknow.base.process import programs
from foreknow.domain.verify.recipe import Call
from foreknow.domain.verify.results import Failed, Results
from foreknow.domain.verify.tree import Tree, within
from foreknow.graph.files.file_types import language_of


class Command(NamedTuple):
    argv: Sequence[str]
    env: Mapping[str, str] = {}
    is_whole: bool = True  # or else it runs only the tests that were asked for
    shown: str = ""  # for people, where `argv` holds too much
    folder: str | None = None  # where it runs, if not in the suite's own


class Suite:
    runner = ""
    languages: tuple[str, ...] = ()  # of the tests that it may run; empty for any
    suffixes: tuple[str, ...] = ()  # of its source files, if `language_of` does not know them
    why = ""  # the reason that it runs, for `--plan`
    cannot_start = ""  # regex for output that blames a missing tool or download, and not the code
    tests: Sequence[str] = ()  # its test files, if they are known before it runs
    expects_tests = True  # if False it may have none, as long as another suite has some
    must_report = True  # exit status 0 without results is not a pass
    reads_any_output = False  # in place of `read_results`, its output is searched for every runner's results
    may_be_in_test_folder = False  # normally a package below a test folder is test data, and is not run

    is_build = False
    is_installed = True  # False if the tool that starts it is known to be missing
    flaw = ""  # why it cannot pass, whatever its exit status
    env: Mapping[str, str] = {}  # what the project's declared command sets for it
    whole: "Suite | None" = None  # the declared command that it is a part of
    standby_for: "Suite | None" = None  # a declared command that may turn out to run it
    replaces: "Suite | None" = None  # the suite that could not start, if this is its fallback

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

    def is_whole_for(self, only: Sequence[str]) -> bool:
        """Whether asking for these files runs every test. True also for a suite that cannot start."""
        try:
            return self.command("", only).is_whole
        except ForeknowError:
            return True

    def read(self, scratch: str, output: str) -> Results | None:
        raise NotImplementedError

    def readable(self, output: str) -> str:
        return output

    def instead(self, output: str) -> "Suite | None":
        """What to try after this one could not start."""
        if not (self.whole and self.whole.is_installed):
            return None
        return self.whole

    def lacks_library(self, results: Results) -> str:
        """The error that shows a library to be missing which the declared command may install, or empty text."""
        return ""

    def locate(self, failed: Failed) -> Failed:
        """A failure from a declared command's output, with its file if only this runner can tell it."""
        return failed

    def note_reports(self) -> None:
        """Called before a run, so that `fresh_reports` can leave out those of earlier runs."""

    def fresh_reports(self) -> Results | None:
        """From the files that the runner writes into the project by itself."""
        return None

    def is_run_by(self, call: Call) -> bool:
        """Whether a command of a declared recipe runs this suite, or some of it."""
        if not call.runner or call.runner.language not in self.languages:
            return False
        if call.folder is None or not call.runner.is_direct:
            return True
        named = (self.tree.resolve(call.folder, word.rpartition("=")[2]) for word in call.words)
        return any(
            self.holds(f"{path}/") for path in (call.folder, *(one for one in named if one and self.tree.has(one)))
        )

    def as_run_by(self, call: Call) -> "Suite | None":
        """This suite with the call's options, so that some tests can run alone. None if they cannot be carried over."""
        is_bare = call.runner and call.runner.name == self.runner and call.folder == self.folder
        return self.with_env(call) if is_bare and call.runner and not call.runner.arguments else None

    def with_env(self, call: Call) -> Self:
        other = copy.copy(self)
        other.env = call.env
        return other

    def part_for(self, test: str) -> "Suite":
        """The suite that runs this test with the fewest others."""
        return self

    def holds(self, path: str) -> bool:
        """Whether a path lies in this package, and in none inside it. A folder is given with a `/` at its end."""
        return within(path, self.folder)

    def covers(self, path: str) -> bool:
        if not self.holds(path):
            return False
        return not self.languages or language_of(path) in self.languages or path.endswith(self.suffixes)

    def collects(self, test: str) -> bool:
        return self.covers(test)

    def is_test_file(self, path: str) -> bool:
        """For the place where a failure is reported, which may be in the code under test."""
        return self.collects(path) and roles.is_test(path)

    def inside(self, path: str) -> str:
        return path[len(self.folder) + 1 :] if self.folder else path


def as_argument(path: str) -> str:
    """A file's name must not read as an option."""
    return f"./{path}" if path.startswith(("-", "@")) else path


def installed(program: str, path: str | None = None) -> bool:
    return programs.find(program, path) is not None
