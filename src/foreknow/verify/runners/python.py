"""pytest and unittest, with the project's own interpreter."""

import configparser
import fnmatch
import os
import re
import sys
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any

from foreknow import paths
from foreknow.errors import ProcessError
from foreknow.process import group
from foreknow.verify import reports, transcripts
from foreknow.verify.results import Results
from foreknow.verify.suite import Command, Suite, Tree, as_argument, installed, nearest, upwards, within

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "pytest.toml", "tox.ini", "manage.py")
_SECTIONS = {"pytest.ini": "pytest", ".pytest.ini": "pytest", "tox.ini": "pytest", "setup.cfg": "tool:pytest"}
_PROGRAMS, _PYTHON = ("Scripts", "python.exe") if sys.platform == "win32" else ("bin", "python")
_CASE = re.compile(r"(?:\w*Test\w*\.)?test\w*")
_MOST_CASES = 100
_COMPILED = ("pyx", "c", "cpp", "rs")


class _Python(Suite):
    languages = ("python",)

    def __init__(self, tree: Tree, folder: str, tests: Sequence[str], nested: list[str]) -> None:
        super().__init__(tree, folder)
        self.tests = tests
        self.nested = nested  # packages inside this one, which are tested by themselves

    def covers(self, path: str) -> bool:
        return super().covers(path) and nearest(path, self.nested) is None

    def is_all(self, only: Sequence[str]) -> bool:
        return not only or set(self.tests) <= set(only)

    def launch(self, arguments: Sequence[str], is_whole: bool, shown: str) -> Command:
        """`arguments` are the interpreter's."""
        # Bytecode is keyed by the second of the last edit, so a quick edit of equal length would run the old code.
        env = {"PYTHONDONTWRITEBYTECODE": "1"}
        roots = [*self._source_root(), self.place, *filter(None, [os.environ.get("PYTHONPATH")])]
        env["PYTHONPATH"] = os.pathsep.join(roots)
        if venv := self._venv():
            programs = os.path.join(venv, _PROGRAMS)
            env |= {"VIRTUAL_ENV": venv, "PATH": os.pathsep.join([programs, os.environ.get("PATH", os.defpath)])}
            start = [os.path.join(programs, _PYTHON)]
        elif self._marked("uv.lock") and installed("uv"):
            start, env["UV_FROZEN"] = ["uv", "run", "python"], "1"
        elif self._marked("poetry.lock", "[tool.poetry") and installed("poetry"):
            start = self._poetry()
        elif list(arguments[:2]) == ["-m", "pytest"] and installed("pytest"):
            start, arguments = ["pytest"], arguments[2:]
        else:
            start = ["python" if installed("python") and not installed("python3") else "python3"]
        program = os.path.relpath(start[0], self.tree.home) if venv else " ".join(start)
        return Command([*start, *arguments], env, is_whole, shown[3:] if start == ["pytest"] else f"{program} {shown}")

    def _venv(self) -> str:
        places = (os.path.join(self.tree.home, up, name) for up in upwards(self.folder) for name in (".venv", "venv"))
        python = os.path.join(_PROGRAMS, _PYTHON)
        return next((os.path.normpath(place) for place in places if os.path.lexists(os.path.join(place, python))), "")

    def _marked(self, lock: str, table: str = "") -> bool:
        if table and table in self.tree.text(self.folder, "pyproject.toml"):
            return True
        return any(self.tree.has(folder, lock) for folder in upwards(self.folder))

    def _poetry(self) -> list[str]:
        if self.tree.is_copy:  # Poetry finds an environment by the project's path
            home = os.path.join(self.tree.home, self.folder)
            try:
                asked = group.run(["poetry", "env", "info", "--executable"], home, os.environ, 60)
                if os.path.isfile(python := os.fsdecode(asked.output).strip().rpartition("\n")[2]):
                    return [python]
            except ProcessError:
                pass
        return ["poetry", "run", "python"]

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
        self.options = _options(tree, folder) or {}

    def collects(self, test: str) -> bool:
        inner = self.inside(test)
        names = _words(self.options.get("python_files")) or ["test_*.py", "*_test.py"]
        starts = [paths.join(start) for start in _words(self.options.get("testpaths"))] or [""]
        return (
            self.covers(test)
            and any(fnmatch.fnmatch(inner if "/" in name else paths.basename(test), name) for name in names)
            and any(within(inner, start) or fnmatch.fnmatch(inner, f"{start}*") for start in starts)
        )

    def command(self, scratch: str, only: Sequence[str]) -> Command:
        if self.is_all(only):
            return self._with(scratch, [f"--ignore={self.inside(folder)}" for folder in self.nested], True)
        return self.for_cases(scratch, dict.fromkeys(only, ()))

    def for_cases(self, scratch: str, cases: Mapping[str, Sequence[str]]) -> Command:
        ids = []
        for test, names in cases.items():
            found = {case[0].replace(".", "::") for name in names if (case := _CASE.match(name))}
            while "[" in self.inside(test):  # pytest takes no path with a bracket, but finds it in its folder
                test, found = paths.folder(test), set()
            ids += [f"{test}::{case}" for case in sorted(found)] if 0 < len(found) <= _MOST_CASES else [test]
        return self._with(scratch, [as_argument(self.inside(one) or ".") for one in ids], False)

    def _with(self, scratch: str, chosen: list[str], is_whole: bool) -> Command:
        # A floor on coverage is meant for the whole suite.
        if not is_whole and any(word.startswith("--cov") for word in _words(self.options.get("addopts"))):
            chosen = ["--no-cov", *chosen]
        report = [f"--junitxml={os.path.join(scratch, 'junit.xml')}", "--continue-on-collection-errors"]
        report.append("--tb=native")  # with many failures, pytest's own style takes longer than the tests
        return self.launch(["-m", "pytest", *report, *chosen], is_whole, " ".join(["-m pytest", *chosen]))

    def read(self, scratch: str, output: str) -> Results | None:
        if re.search(r"(?m)^!+ (?:_pytest.outcomes.Exit|KeyboardInterrupt)", output):
            self.flaw = "pytest was stopped before its last test"
        return reports.junit([os.path.join(scratch, "junit.xml")], self._node_id)

    def instead(self, output: str) -> Suite | None:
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
            return self.launch(["manage.py", "test", *labels], is_whole, " ".join(["manage.py test", *labels]))
        shown = " ".join(["-m unittest", *([] if is_whole else chosen)])
        command = self.launch(["-m", "unittest", *map(as_argument, chosen)], is_whole, shown)
        # As under discovery, a test may import a helper that lies beside it.
        loose = sorted({paths.folder(path) for path in chosen} - {""})
        beside = [os.path.join(self.place, one) for one in loose if not self.tree.has(self.folder, one, "__init__.py")]
        return command._replace(
            env={**command.env, "PYTHONPATH": os.pathsep.join([command.env["PYTHONPATH"], *beside])}
        )

    def read(self, scratch: str, output: str) -> Results | None:
        return transcripts.unittest(output)


def find(tree: Tree) -> list[Suite]:
    homes = ["", *(home for home in tree.folders_with(*_MANIFESTS) if home and not paths.in_test_folder(f"{home}/"))]
    tests: dict[str | None, list[str]] = {}
    for path in tree.files:
        if path.endswith(".py") and re.search(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py$", path):
            is_sure = paths.stem(path) not in ("test", "tests") or "TestCase" in tree.text(path)
            tests.setdefault(nearest(path, homes), []).extend([path] * is_sure)
    suites: list[Suite] = []
    for home in homes:
        own, is_configured = tests.get(home, []), _options(tree, home) is not None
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


def _options(tree: Tree, folder: str) -> dict[str, Any] | None:
    """pytest's settings in a folder, if it has any."""
    try:
        table = tomllib.loads(tree.text(folder, "pytest.toml")).get("pytest")
        table = table or tomllib.loads(tree.text(folder, "pyproject.toml")).get("tool", {}).get("pytest")
        if isinstance(table, dict) and not tree.has(folder, "pytest.ini"):
            return dict(table.get("ini_options", table))
        for name, section in _SECTIONS.items():
            parser = configparser.ConfigParser(interpolation=None, strict=False)
            parser.read_string(tree.text(folder, name))
            if parser.has_section(section):
                return dict(parser[section])
    except (ValueError, TypeError, AttributeError, configparser.Error):
        return None  # pytest will say what is wrong with the file
    return {} if tree.has(folder, "pytest.ini") else None


def _words(value: Any) -> list[str]:
    return [str(word) for word in value] if isinstance(value, list) else str(value or "").split()
