"""`Runner`: everything that shared code needs to know about a test runner. Each module of `runners/` defines one."""

from collections.abc import Callable, Iterable, Sequence

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.formats.totals import read_totals
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, sum_results
from foreknow.domain.verify.suite import Suite
from foreknow.domain.verify.tree import Tree


def _nothing(_: object) -> tuple[()]:
    return ()


class ScriptRun(NamedTuple):
    """One run of a package.json script whose last step starts a runner."""

    line: str  # the whole script
    words: Sequence[str]  # of its last step
    files: list[str]  # the test files to run; empty for all
    report: str  # where to write a report in Jest's JSON format


class ScriptSupport(NamedTuple):
    """How to control a runner when it is the last step of a package.json script."""

    is_started_by: Callable[[str, Sequence[str]], bool]  # given the step's program name and its arguments
    once_flag: str = ""  # turns watch mode off
    # Returns the flags that write the report, and the arguments that select the files. Both are added to the script.
    extra_arguments: Callable[[ScriptRun], tuple[list[str], list[str]]] | None = None
    # For a runner that would add files to those in the script: how many words name it. Later file names are replaced.
    command_words: int = 0


class Runner(NamedTuple):
    """A test runner. `runners/mocha.py` is a small example, and `runners/rspec.py` one that finds its own suites."""

    languages: tuple[str, ...]  # as `language_of` names them, the main one first; empty if its output tells none
    commands: tuple[str, ...] = ()  # that start it in a Makefile or a script: a program, with its subcommand if any

    # Finding tests
    find_suites: Callable[[Tree], Iterable[Suite]] = _nothing  # without it, it runs only through a project's command
    test_pattern: str = ""  # regex for the start of a line that defines a test, to notice test files that nothing runs
    suffixes: tuple[str, ...] = ()  # of its source files, such as ".exs", if `language_of` does not know them
    test_suffixes: tuple[str, ...] = ()  # that alone mark a test file, such as ".t"; `a_test.x` needs none
    workspace_members: Callable[[Tree], Iterable[str]] = _nothing  # folders that are never taken for examples

    # Reading what it prints
    totals: tuple[str, ...] = ()  # regexes for its closing line; see `formats.totals.read_totals`
    list_failures: Callable[[str], Iterable[ReportedFailure]] = _nothing  # names the failures that `totals` counts
    read_output: Callable[[str], SuiteResults | None] | None = None  # for output that `totals` cannot describe
    counts_tap: bool = False  # its results are the sum of TAP that it may also print, so that is not counted again
    contains_other_runners: bool = False  # its tests are programs, whose own totals it prints and has counted
    always_reports: tuple[str, ...] = ()  # the commands that always print counts, so that silence is not a pass
    no_tests_status: int = 0  # the exit status that means "no tests found", if it has one
    no_tests_message: str = ""  # regex for output with which exit status 1 means that
    missing_message: str = ""  # regex for output that says that it is not installed, if the shell's message does not

    # Running inside a project's own command
    wrappers: tuple[str, ...] = ()  # scripts that stand for its program, such as "mvnw"
    subcommand_anywhere: bool = False  # other arguments may come before the subcommand
    once_arguments: tuple[str, ...] = ()  # if any: it watches for changes unless it is given one of them
    nesting_variables: tuple[str, ...] = ()  # tell it that it runs inside itself, so they are not inherited
    in_script: ScriptSupport | None = None
    # Replaces `Suite.as_run_by`, for a runner that can run the suites which another one found.
    adopt_suite: Callable[[Suite, RecipeCall], Suite | None] | None = None

    @property
    def language(self) -> str:
        return self.languages[0] if self.languages else ""

    def read(self, output: str) -> SuiteResults | None:
        """Returns this runner's results in a command's output, or None if the output has none."""
        counts = [read_totals(pattern, output, self.list_failures) for pattern in self.totals]
        return sum_results([self.read_output(output) if self.read_output else None, *counts])
