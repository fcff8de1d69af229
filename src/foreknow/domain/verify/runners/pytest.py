"""pytest, once for each Python package. unittest stands in where pytest is missing or would find no tests."""

import fnmatch
import os
import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from itertools import pairwise

from foreknow.base import paths
from foreknow.domain.verify.formats import junit
from foreknow.domain.verify.formats.totals import sum_counts
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import ReportedFailure, SuiteResults, error_head, from_counts, line_in
from foreknow.domain.verify.runner import Runner
from foreknow.domain.verify.runners.unittest import Unittest
from foreknow.domain.verify.suite import Suite, SuiteCommand, as_argument
from foreknow.domain.verify.toolchains import pytest_options, python
from foreknow.domain.verify.toolchains.python import USUAL_NAMES, PythonSuite, is_selected_by
from foreknow.domain.verify.tree import Tree, within

_CASE = re.compile(r"(?:\w*Test\w*\.)?test\w*")
_MAX_CASES = 100
_TOTALS = re.compile(r"(?m)^=* ?((?:\d+ [a-z]+(?: [a-z]+)?(?:, )?)+|no tests ran) in [\d.]+s(?: \(.*\))? ?=*$")
_MISSING = r"No module named '?pytest'?$"


class Pytest(PythonSuite):
    runner = "pytest"
    cannot_start = rf"{_MISSING}|: error: unrecognized arguments|^INTERNALERROR>|Failed to (?:fetch|download)"

    def __init__(self, tree: Tree, folder: str, tests: Sequence[str], nested: list[str]) -> None:
        super().__init__(tree, folder, tests, nested)
        self.start = folder  # where pytest runs
        for above in paths.ancestors(folder) if not self.is_own_project else ():
            if tree.has(above, "conftest.py") or pytest_options.read_settings(tree, above) is not None:
                self.start = above
                if pytest_options.read_settings(tree, above) is not None:
                    break
        self.options = pytest_options.read_settings(tree, self.start) or {}
        self.given = pytest_options.PytestArguments()
        self.names = pytest_options.as_words(self.options.get("python_files"))
        # Test files that pytest passes over for their name, such as tests.py, unless the project has chosen the names.
        self.unusual = [test for test in tests if not self.names and not self._is_named(test, USUAL_NAMES)]

    def collects(self, test: str) -> bool:
        starts = self.given.paths or pytest_options.test_paths(self.tree, self.folder) or [self.folder]
        is_named = test in (*self.unusual, *self.given.paths) or self._is_named(test, self.names or USUAL_NAMES)
        return (
            self.covers(test)
            and is_named
            and self.given.includes(test)
            and any(is_selected_by(test, start) for start in starts)
        )

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        if not self.is_all(only):
            return self.command_for_cases(scratch, dict.fromkeys(only, ()))
        starts = self.given.paths or [self.folder] * (self.start != self.folder and self.parent is None)
        chosen = [*map(self._from_start, starts), *(f"--ignore={self._from_start(package)}" for package in self.nested)]
        if unusual := [f"*/{test}" for test in self.unusual if self.collects(test)]:
            chosen += ["-o", f"python_files={shlex.join([*USUAL_NAMES, *unusual])}"]
        return self._command_with(scratch, chosen, True)

    def command_for_cases(self, scratch: str, cases: Mapping[str, Sequence[str]]) -> SuiteCommand:
        ids = []
        for test, names in cases.items():
            chosen = {case[0].replace(".", "::") for name in names if (case := _CASE.match(name))}
            while "[" in self.relative_path(test):  # pytest takes no path with a bracket, but finds it in its folder
                test, chosen = paths.folder(test), set()
            path = self._from_start(test)
            ids += [f"{path}::{case}" for case in sorted(chosen)] if 0 < len(chosen) <= _MAX_CASES else [path]
        return self._command_with(scratch, ids, False)

    def _is_named(self, test: str, patterns: Sequence[str]) -> bool:
        return any(
            fnmatch.fnmatch(f"/{test}", f"*/{pattern}")
            if "/" in pattern
            else fnmatch.fnmatch(paths.basename(test), pattern)
            for pattern in patterns
        )

    def _from_start(self, path: str) -> str:
        return as_argument(posixpath.relpath(f"/{path}", f"/{self.start}"))

    def _command_with(self, scratch: str, chosen: list[str], is_whole: bool) -> SuiteCommand:
        chosen = [*self.flags, *chosen]
        # A floor on coverage is meant for the whole suite.
        is_part = not is_whole or self.start != self.folder
        if is_part and any(word.startswith("--cov") for word in pytest_options.as_words(self.options.get("addopts"))):
            chosen = ["--no-cov", *chosen]
        if self.start != self.folder and self.parent is None:  # or the package's manifest would hide conftest.py
            chosen = ["--rootdir=.", "--confcutdir=.", *chosen]
        report = [f"--junitxml={os.path.join(scratch, 'junit.xml')}", "--continue-on-collection-errors"]
        report.append("--tb=native")  # with many failures, pytest's own style takes longer than the tests
        command = self.launch(["-m", "pytest", *chosen, *report], is_whole, shlex.join(["-m", "pytest", *chosen]))
        return command._replace(folder=self.start)

    def read_results(self, scratch: str, output: str) -> SuiteResults | None:
        if re.search(r"(?m)^!+ (?:_pytest.outcomes.Exit|KeyboardInterrupt)", output):
            self.flaw = "pytest was stopped before its last test"
        return junit.read_reports([os.path.join(scratch, "junit.xml")], self._node_id)

    def fallback(self, output: str) -> Suite | None:
        if self.parent:
            return super().fallback(output)
        plain = Unittest(self.tree, self.folder, self.tests, self.nested)
        plain.replaces = self
        return plain if "unrecognized" not in output and plain.can_run_all() else None

    def _node_id(self, owner: str, name: str, _: str) -> tuple[str, str]:
        """Returns a test's id and file. The report has `tests.test_a.Class` for `tests/test_a.py::Class`."""
        parts = (owner or name).split(".")
        for cut in range(len(parts), 0, -1):
            ending = "/".join(parts[:cut])
            files = [path for path in self.tree.named(f"{parts[cut - 1]}.py") if within(path, self.folder)]
            if files := [path for path in files if f"/{path[:-3]}".replace(".", "/").endswith(f"/{ending}")]:
                file = min(files, key=len)
                return "::".join([file, *parts[cut:], *[name] * bool(owner)]), os.path.join(self.tree.root, file)
        return junit.dotted_name(owner, name, "")


def _find_suites(tree: Tree) -> list[Suite]:
    packages = python.tests_by_package(tree)
    suites: list[Suite] = []
    for folder, tests in packages.items():
        is_configured = pytest_options.read_settings(tree, folder) is not None
        nested = [other for other in packages if other != folder and within(other, folder) and packages[other]]
        if not tests and not (is_configured and not nested):
            continue
        plain = Unittest(tree, folder, tests, nested)
        # pytest, left to its defaults, neither sets Django up nor collects tests.py.
        needs_unittest = tree.has(folder, "manage.py") or all(paths.stem(test) in ("test", "tests") for test in tests)
        is_plain = not is_configured and needs_unittest and plain.can_run_all()
        suites.append(plain if is_plain else Pytest(tree, folder, tests, nested))
        suites[-1].expects_tests = bool(tests)
    return suites


def _adopt_suite(suite: Suite, call: RecipeCall) -> Suite | None:
    """Returns a package's tests as the call runs them, or None if the call starts outside the package."""
    if not isinstance(suite, PythonSuite) or not call.runner or call.folder is None:
        return None
    if not suite.contains(f"{call.folder}/"):
        return None
    adopted = Pytest(suite.tree, suite.folder, suite.tests, suite.nested)
    adopted.given = pytest_options.parse_arguments(suite.tree, call.folder, call.runner.arguments)
    adopted.start, adopted.flags, adopted.unusual = call.folder, adopted.given.flags, []
    return adopted.with_env(call)


def _read_output(output: str) -> SuiteResults | None:
    summaries = list(_TOTALS.finditer(output))
    if not summaries:
        return None
    starts = [0, *(match.end() for match in summaries)]
    failed = [failure for start, end in pairwise(starts) for failure in _failures_of_run(output[start:end])]
    totals = [match[1] for match in summaries]
    return from_counts(
        sum_counts("passed|xpassed", totals),
        sum_counts("skipped|xfailed", totals),
        sum_counts("failed|error", totals),
        failed,
    )


def _failures_of_run(output: str) -> list[ReportedFailure]:
    """Returns one run's failures. The short summary has their ids, but it cuts messages and can be switched off."""
    sections = re.findall(
        r"(?ms)^_+ (?:ERROR (?:at \w+ of|collecting) )?([^\s_][^\n]*?) _+\n(.*?)(?=^_+ [^\s_]|^=+ |\Z)", output
    )
    traces: dict[str, list[str]] = {}
    for title, trace in sections:
        traces.setdefault(title, []).append(re.split(r"(?m)^-+ Captured ", trace)[0])
    failed = []
    for name, file, case, message in re.findall(
        r"(?m)^(?:FAILED|ERROR) ((\S.*?\.py)(?:::([^\[\n]+?(?:\[.*?\])?))?)(?: - (.*))?$", output
    ):
        trace = (traces.get(case.replace("::", ".") or file) or [""]).pop(0)
        failed.append(ReportedFailure(name, file, line_in(trace, file), _error_message(trace) or message))
    for title, trace in sections if not failed and re.search(r"(?m)^=+ (?:FAILURES|ERRORS) =", output) else ():
        file = title if title.endswith(".py") else "".join(re.findall(r"(?m)^(\S+\.py):\d+:", trace)[:1])
        case, bracket, parameters = title.partition("[")
        name = title if file in ("", title) else f"{file}::{case.replace('.', '::')}{bracket}{parameters}"
        failed.append(ReportedFailure(name, file, line_in(trace, file), _error_message(trace)))
    return failed


def _error_message(trace: str) -> str:
    """Returns the last block of lines that pytest marks with `E`."""
    blocks = re.findall(r"(?m)(?:^E(?: .*)?\n)+", trace)
    return error_head(re.sub(r"(?m)^E", "", blocks[-1])) if blocks else ""


RUNNER = Runner(
    languages=Pytest.languages,
    commands=("pytest", "py.test"),
    find_suites=_find_suites,
    test_pattern=python.TEST_PATTERN,
    workspace_members=python.uv_workspace_members,
    read_output=_read_output,
    always_reports=("pytest", "py.test"),
    no_tests_status=5,
    missing_message=_MISSING,
    adopt_suite=_adopt_suite,
)
