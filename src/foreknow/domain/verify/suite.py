"""`Suite`: the tests of one runner in one folder, with the command that runs them and the reading of their results."""

import copy
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Self

from foreknow.base import roles
from foreknow.base.errors import ForeknowError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.process import programs
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults
from foreknow.domain.verify.tree import Tree, within
from foreknow.graph.files.file_types import language_of


class SuiteCommand(NamedTuple):
    """The process to start for one run of a suite."""

    argv: Sequence[str]
    env: Mapping[str, str] = {}
    is_whole: bool = True  # False if it runs only the tests that were asked for
    shown: str = ""  # the command as shown to people, if `argv` is too long
    folder: str | None = None  # where it runs, if not in the suite's own


# Runs one step of a suite's set-up, and returns its output. A step that fails ends the suite's run.
RunStep = Callable[[SuiteCommand], str]


class Suite:
    """One runner's tests in one folder. Paths are from the repository's root.

    A subclass sets `runner`, `languages` and `why`, and defines `command` and `read_results`. The rest is optional.
    """

    runner = ""  # its name in reports, such as "go test"
    languages: tuple[str, ...] = ()  # of the tests that it may run; empty for any
    suffixes: tuple[str, ...] = ()  # of its source files, if `language_of` does not know them
    why = ""  # the reason that it runs, for `--plan`
    cannot_start = ""  # regex for output that blames a missing tool or download, and not the code
    tests: Sequence[str] = ()  # its test files, if they are known before it runs
    expects_tests = True  # if False it may have none, as long as another suite has some
    must_report = True  # exit status 0 without results is not a pass, even if it prints nothing
    reads_any_output = False  # in place of `read_results`, its output is searched for every runner's results
    may_be_in_test_folder = False  # normally a package below a test folder is test data, and is not run
    yields_to_declared = False  # it is often a second way to build the tests that a Makefile beside it runs

    is_build = False
    is_installed = True  # False if the tool that starts it is known to be missing
    flaw = ""  # why it cannot pass, whatever its exit status
    env: Mapping[str, str] = {}  # what the project's declared command sets for it
    parent: "Suite | None" = None  # the declared command that it is a part of
    standby_for: "Suite | None" = None  # a declared command that may turn out to run it
    replaces: "Suite | None" = None  # the suite that could not start, if this is its fallback

    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree = tree
        self.folder = folder
        self.directory = os.path.join(tree.root, folder) if folder else tree.root  # absolute

    @property
    def label(self) -> str:
        return f"{self.runner} ({self.folder})" if self.folder else self.runner

    def set_up(self, scratch: str, only: Sequence[str], run: RunStep) -> None:
        """Runs what must come before `command`, for a runner that does not build the tests itself."""

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        """Returns the command that runs the test files in `only`, or all tests if that is empty.

        Reports go to the empty folder `scratch`. A runner that cannot select files may ignore `only`.
        """
        raise NotImplementedError

    def command_for_cases(self, scratch: str, cases: Mapping[str, Sequence[str]]) -> SuiteCommand:
        """Returns the command that runs the named definitions of each test file. The default runs the whole files.

        Some of the definitions may not be tests.
        """
        return self.command(scratch, list(cases))

    def is_whole_for(self, only: Sequence[str]) -> bool:
        """Whether asking for these files runs every test. True also for a suite that cannot start."""
        try:
            return self.command("", only).is_whole
        except ForeknowError:
            return True

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        """Returns the results of a run, from its output or its reports in `scratch`. None if it reported nothing."""
        raise NotImplementedError

    def is_silent(self, output: str) -> bool:
        """Whether the tests themselves printed nothing, as a program of plain assertions does when it passes."""
        return not output.strip()

    def readable_output(self, output: str) -> str:
        """Returns the output as it is shown to people."""
        return output

    def fallback(self, output: str) -> "Suite | None":
        """Returns the suite to try after this one could not start, or None."""
        if not (self.parent and self.parent.is_installed):
            return None
        return self.parent

    def missing_library(self, results: SuiteResults | None, output: str) -> str:
        """Returns the error about a library that is not installed, if the code is not to blame. Otherwise empty."""
        return ""

    def locate(self, failed: ReportedFailure) -> ReportedFailure:
        """Returns a failure from a declared command's output, with its file filled in if this runner can tell it."""
        return failed

    def snapshot_reports(self) -> None:
        """Records the existing report files before a run, so that `fresh_reports` can ignore them."""

    def fresh_reports(self, output: str) -> SuiteResults | None:
        """Returns the results in the report files that the runner has just written into the project, if any."""
        return None

    def is_run_by(self, call: RecipeCall) -> bool:
        """Whether a command of a declared recipe runs this suite, or some of it."""
        if not call.runner or call.runner.language not in self.languages:
            return False
        if call.folder is None or not call.runner.is_direct:
            return True
        named = (self.tree.resolve(call.folder, word.rpartition("=")[2]) for word in call.words)
        return any(
            self.contains(f"{path}/")
            for path in (call.folder, *(candidate for candidate in named if candidate and self.tree.has(candidate)))
        )

    def as_run_by(self, call: RecipeCall) -> "Suite | None":
        """Returns this suite with the call's options, so that single tests can run. None if they cannot be kept."""
        is_same = call.runner and call.runner.name == self.runner and call.folder == self.folder
        return self.with_env(call) if is_same and call.runner and not call.runner.arguments else None

    def with_env(self, call: RecipeCall) -> Self:
        """Returns a copy of this suite that runs with the call's variables."""
        variant = copy.copy(self)
        variant.env = call.env
        return variant

    def part_for(self, test: str) -> "Suite":
        """Returns the suite that runs this test with the fewest others."""
        return self

    def contains(self, path: str) -> bool:
        """Whether a path is in this package and not in a nested one. A folder's path must end with `/`."""
        return within(path, self.folder)

    def covers(self, path: str) -> bool:
        """Whether a file is in this package and in one of its languages."""
        if not self.contains(path):
            return False
        return not self.languages or language_of(path) in self.languages or path.endswith(self.suffixes)

    def collects(self, test: str) -> bool:
        """Whether a full run of this suite runs the test file."""
        return self.covers(test)

    def is_test_file(self, path: str) -> bool:
        """Whether the file in which a failure is reported is one of its tests, and not the code under test."""
        return self.collects(path) and roles.is_test(path)

    def relative_path(self, path: str) -> str:
        """Returns a path relative to the suite's folder."""
        return path[len(self.folder) + 1 :] if self.folder else path


def as_argument(path: str) -> str:
    """Returns a path in a form that a program cannot mistake for an option."""
    return f"./{path}" if path.startswith(("-", "@")) else path


def is_on_path(program: str, path: str | None = None) -> bool:
    return programs.find(program, path) is not None
