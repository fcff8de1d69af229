"""pytest and unittest, with the project's own interpreter."""

import fnmatch
import os
import posixpath
import re
import shlex
import sys
from collections.abc import Mapping, Sequence

from foreknow.base import paths, roles
from foreknow.domain.verify import reports, transcripts
from foreknow.domain.verify.declared.calls import Call
from foreknow.domain.verify.results import Results
from foreknow.domain.verify.runners import pytest_options, python_environment
from foreknow.domain.verify.suite import Command, Suite, as_argument, installed
from foreknow.domain.verify.tree import Tree, is_at_or_below, nearest, within

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "pytest.toml", "tox.ini", "manage.py")
_USUAL_NAMES = ("test_*.py", "*_test.py")
_HOLDS_TESTS = re.compile(r"(?m)^class \w+\(.*Test.*\n(?s:.*?)^ +(?:async )?def test|^def test\w*\(\)|^import pytest")
_PLAIN_FLAGS = re.compile(r"discover|-[vbq]|--(?:verbose|buffer|no-?input|keepdb|parallel(?:=\w+)?|settings=.*)")
_CASE = re.compile(r"(?:\w*Test\w*\.)?test\w*")
_MOST_CASES = 100
_COMPILED = ("pyx", "c", "cpp", "rs")


class _Python(Suite):
    languages = ("python",)
    why = "Python test files, with no declared command"
    flags: Sequence[str] = ()  # of the declared command

    def __init__(self, tree: Tree, folder: str, tests: Sequence[str], nested: list[str]) -> None:
        super().__init__(tree, folder)
        self.tests = tests
        self.nested = nested  # packages inside this one, which are tested by themselves

    def holds(self, path: str) -> bool:
        return super().holds(path) and nearest(path, self.nested) is None

    def is_run_by(self, call: Call) -> bool:
        """Also where pytest starts in a folder above, and collects this one."""
        if call.runner and call.runner.name == "pytest" and call.folder is not None:
            given = pytest_options.of_call(self.tree, call.folder, call.runner.arguments)
            starts = given.paths or pytest_options.test_paths(self.tree, call.folder) or [call.folder]
            if given.includes(self.folder) and any(_matches(self.folder, start) for start in starts):
                return True
        return super().is_run_by(call)

    def as_run_by(self, call: Call) -> Suite | None:
        if not call.runner or call.folder is None:
            return None
        other: _Python
        if call.runner.name in ("pytest", "py.test") and self.holds(f"{call.folder}/"):
            other = Pytest(self.tree, self.folder, self.tests, self.nested)
            other.given = pytest_options.of_call(self.tree, call.folder, call.runner.arguments)
            other.start, other.flags, other.unusual = call.folder, other.given.flags, []
            return other.with_env(call)
        is_django = self.tree.has(self.folder, "manage.py")
        if call.runner.name == ("manage.py test" if is_django else "unittest") and call.folder == self.folder:
            other = Unittest(self.tree, self.folder, self.tests, self.nested)
            other.flags = [word for word in call.runner.arguments if word != "discover"]
            return other.with_env(call) if all(map(_PLAIN_FLAGS.fullmatch, other.flags)) else None
        return None

    def lacks_library(self, results: Results) -> str:
        for failed in results.failed:
            missing = re.search(r"No module named '(\w+)'", failed.message)
            if missing and not any(missing[1] in path.removesuffix(".py").split("/") for path in self.tree.files):
                return missing[0]
        return ""

    def is_all(self, only: Sequence[str]) -> bool:
        return not only or set(self.tests) <= set(only)

    def launch(self, arguments: Sequence[str], is_whole: bool, shown: str) -> Command:
        """`arguments` are the interpreter's."""
        found = python_environment.of(self.tree, self.folder)
        # A package of a larger project may import from the folders above it.
        above = [] if self.is_own_project else [os.path.join(self.tree.root, up) for up in paths.ancestors(self.folder)]
        roots = [*self._source_root(), self.place, *above, *filter(None, [os.environ.get("PYTHONPATH")])]
        if found.python or found.launcher:
            start = [found.python] if found.python else [*found.launcher, "python"]
        elif list(arguments[:2]) == ["-m", "pytest"] and installed("pytest"):
            start, arguments = ["pytest"], arguments[2:]
        else:
            start = ["python" if installed("python") and not installed("python3") else "python3"]
        program = os.path.relpath(found.python, self.tree.home) if found.python else " ".join(start)
        env = {**found.env, "PYTHONPATH": os.pathsep.join(roots)}
        return Command([*start, *arguments], env, is_whole, shown[3:] if start == ["pytest"] else f"{program} {shown}")

    @property
    def is_own_project(self) -> bool:
        """Whether the package has settings or an environment of its own, and so is tested from its own folder."""
        marks = ("manage.py", "uv.lock", "poetry.lock", ".venv", "venv")
        has_options = pytest_options.in_folder(self.tree, self.folder) is not None
        return not self.folder or has_options or any(self.tree.has(self.folder, mark) for mark in marks)

    def _source_root(self) -> list[str]:
        """With `src` first, the tests see this code and not a copy that was installed earlier."""
        prefix = paths.join(self.folder, "src") + "/"
        inner = [path[len(prefix) :] for path in self.tree.files if path.startswith(prefix)]
        tops = {path.partition("/")[0].removesuffix(".py") for path in inner if path.endswith(".py")}
        if (
            not tops
            or tops & {"__init__", *sys.stdlib_module_names}
            or any(paths.suffix(p) in _COMPILED for p in inner)
        ):
            return []
        return [os.path.join(self.place, "src")]


class Pytest(_Python):
    runner = "pytest"
    cannot_start = (
        r"No module named '?pytest'?$|: error: unrecognized arguments|^INTERNALERROR>|Failed to (?:fetch|download)"
    )

    def __init__(self, tree: Tree, folder: str, tests: Sequence[str], nested: list[str]) -> None:
        super().__init__(tree, folder, tests, nested)
        self.start = folder  # where pytest runs
        for above in paths.ancestors(folder) if not self.is_own_project else ():
            if tree.has(above, "conftest.py") or pytest_options.in_folder(tree, above) is not None:
                self.start = above
                if pytest_options.in_folder(tree, above) is not None:
                    break
        self.options = pytest_options.in_folder(tree, self.start) or {}
        self.given = pytest_options.Given()
        self.names = pytest_options.words(self.options.get("python_files"))
        # Test files that pytest passes over for their name, such as tests.py, unless the project has chosen the names.
        self.unusual = [test for test in tests if not self.names and not self._is_named(test, _USUAL_NAMES)]

    def collects(self, test: str) -> bool:
        starts = self.given.paths or pytest_options.test_paths(self.tree, self.folder) or [self.folder]
        is_named = test in (*self.unusual, *self.given.paths) or self._is_named(test, self.names or _USUAL_NAMES)
        return (
            self.covers(test) and is_named and self.given.includes(test) and any(_matches(test, one) for one in starts)
        )

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        if not self.is_all(only):
            return self.for_cases(scratch, dict.fromkeys(only, ()))
        starts = self.given.paths or [self.folder] * (self.start != self.folder and self.whole is None)
        chosen = [*map(self._from_start, starts), *(f"--ignore={self._from_start(one)}" for one in self.nested)]
        if unusual := [f"*/{test}" for test in self.unusual if self.collects(test)]:
            chosen += ["-o", f"python_files={shlex.join([*_USUAL_NAMES, *unusual])}"]
        return self._with(scratch, chosen, True)

    def for_cases(self, scratch: str, cases: Mapping[str, Sequence[str]]) -> Command:
        ids = []
        for test, names in cases.items():
            found = {case[0].replace(".", "::") for name in names if (case := _CASE.match(name))}
            while "[" in self.inside(test):  # pytest takes no path with a bracket, but finds it in its folder
                test, found = paths.folder(test), set()
            path = self._from_start(test)
            ids += [f"{path}::{case}" for case in sorted(found)] if 0 < len(found) <= _MOST_CASES else [path]
        return self._with(scratch, ids, False)

    def _is_named(self, test: str, patterns: Sequence[str]) -> bool:
        return any(
            fnmatch.fnmatch(f"/{test}", f"*/{one}") if "/" in one else fnmatch.fnmatch(paths.basename(test), one)
            for one in patterns
        )

    def _from_start(self, path: str) -> str:
        return as_argument(posixpath.relpath(f"/{path}", f"/{self.start}"))

    def _with(self, scratch: str, chosen: list[str], is_whole: bool) -> Command:
        chosen = [*self.flags, *chosen]
        # A floor on coverage is meant for the whole suite.
        is_part = not is_whole or self.start != self.folder
        if is_part and any(word.startswith("--cov") for word in pytest_options.words(self.options.get("addopts"))):
            chosen = ["--no-cov", *chosen]
        if self.start != self.folder and self.whole is None:  # or the package's manifest would hide conftest.py
            chosen = ["--rootdir=.", "--confcutdir=.", *chosen]
        report = [f"--junitxml={os.path.join(scratch, 'junit.xml')}", "--continue-on-collection-errors"]
        report.append("--tb=native")  # with many failures, pytest's own style takes longer than the tests
        command = self.launch(["-m", "pytest", *chosen, *report], is_whole, shlex.join(["-m", "pytest", *chosen]))
        return command._replace(folder=self.start)

    def read(self, scratch: str, output: str) -> Results | None:
        if re.search(r"(?m)^!+ (?:_pytest.outcomes.Exit|KeyboardInterrupt)", output):
            self.flaw = "pytest was stopped before its last test"
        return reports.junit([os.path.join(scratch, "junit.xml")], self._node_id)

    def instead(self, output: str) -> Suite | None:
        if self.whole:
            return super().instead(output)
        other = Unittest(self.tree, self.folder, self.tests, self.nested)
        other.replaces = self
        return other if "unrecognized" not in output and other.can_run_all() else None

    def _node_id(self, owner: str, name: str, _: str) -> tuple[str, str]:
        """The report has `tests.test_a.Class` for tests/test_a.py::Class, from pytest's root folder."""
        parts = (owner or name).split(".")
        for cut in range(len(parts), 0, -1):
            ending = "/".join(parts[:cut])
            found = [path for path in self.tree.named(f"{parts[cut - 1]}.py") if within(path, self.folder)]
            if found := [path for path in found if f"/{path[:-3]}".replace(".", "/").endswith(f"/{ending}")]:
                file = min(found, key=len)
                return "::".join([file, *parts[cut:], *[name] * bool(owner)]), os.path.join(self.tree.root, file)
        return reports.dotted(owner, name, "")


class Unittest(_Python):
    runner = "unittest"

    def can_run_all(self) -> bool:
        """Whether every test is one that unittest finds. It would pass over a plain function in silence."""
        texts = [self.tree.text(test) for test in self.tests]
        plain = r"(?m)^(?:(?:async )?def test|(?:import|from) pytest|class Test\w*(?:\(\))?:)"
        return any("TestCase" in text for text in texts) and not any(re.search(plain, text) for text in texts)

    def collects(self, test: str) -> bool:
        return test in self.tests

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        is_whole = self.is_all(only)
        # Discovery does not enter a folder without `__init__.py`, so the files are named.
        chosen = [self.inside(test) for test in (self.tests if is_whole else only)]
        if self.tree.has(self.folder, "manage.py"):
            labels = [] if is_whole else [path[:-3].replace("/", ".") for path in chosen]
            arguments = ["manage.py", "test", *labels, *self.flags]
            return self.launch(arguments, is_whole, " ".join(arguments))
        shown = " ".join(["-m unittest", *([] if is_whole else chosen)])
        command = self.launch(["-m", "unittest", *self.flags, *map(as_argument, chosen)], is_whole, shown)
        # As under discovery, a test may import a helper that lies beside it.
        loose = sorted({paths.folder(path) for path in chosen} - {""})
        beside = [os.path.join(self.place, one) for one in loose if not self.tree.has(self.folder, one, "__init__.py")]
        return command._replace(
            env={**command.env, "PYTHONPATH": os.pathsep.join([command.env["PYTHONPATH"], *beside])}
        )

    def read(self, scratch: str, output: str) -> Results | None:
        return transcripts.unittest(output)


def find(tree: Tree) -> list[Suite]:
    homes = ["", *(home for home in tree.folders_with(*_MANIFESTS) if home and not roles.in_test_folder(f"{home}/"))]
    tests: dict[str | None, list[str]] = {}
    for path in tree.files:
        if path.endswith(".py") and re.search(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$", path):
            is_usual = any(fnmatch.fnmatch(paths.basename(path), name) for name in _USUAL_NAMES)
            is_sure = is_usual or _holds_tests(path, tree.text(path))
            tests.setdefault(nearest(path, homes), []).extend([path] * is_sure)
    suites: list[Suite] = []
    for home in homes:
        own, is_configured = tests.get(home, []), pytest_options.in_folder(tree, home) is not None
        nested = [other for other in homes if other != home and within(other, home) and tests.get(other)]
        if not own and not (is_configured and not nested):
            continue
        plain = Unittest(tree, home, own, nested)
        # pytest, left to its defaults, neither sets Django up nor collects tests.py.
        needs_unittest = tree.has(home, "manage.py") or all(paths.stem(test) in ("test", "tests") for test in own)
        is_plain = not is_configured and needs_unittest and plain.can_run_all()
        suites.append(plain if is_plain else Pytest(tree, home, own, nested))
        suites[-1].expects_tests = bool(own)
    return suites


def _holds_tests(path: str, text: str) -> bool:
    """For a file that pytest would not collect by its name. `testing.py` and `testutils.py` hold helpers."""
    if re.match(r"test(?:ing|cases?|s?_?(?:utils?|helpers?|base|client))\.py", paths.basename(path)):
        return False
    return (paths.stem(path) in ("test", "tests") and "TestCase" in text) or _HOLDS_TESTS.search(text) is not None


def _matches(path: str, start: str) -> bool:
    return is_at_or_below(path, start) or ("*" in start and fnmatch.fnmatch(path, f"{start}*"))
