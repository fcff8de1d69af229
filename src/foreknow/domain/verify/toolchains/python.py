"""What the Python runners share: finding packages and their test files, and starting the project's interpreter."""

import fnmatch
import os
import re
import sys
import tomllib
from collections.abc import Iterator, Sequence

from foreknow.base import paths, roles
from foreknow.base.documents import as_dict, as_strings
from foreknow.base.workspaces import matching_folders
from foreknow.domain.verify.recipe import RecipeCall
from foreknow.domain.verify.results import SuiteResults
from foreknow.domain.verify.suite import Suite, SuiteCommand, is_on_path
from foreknow.domain.verify.toolchains import pytest_options, python_environment
from foreknow.domain.verify.tree import Tree, is_at_or_below, nearest

TEST_PATTERN = "(?:async )?def test"
USUAL_NAMES = ("test_*.py", "*_test.py")

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "pytest.toml", "tox.ini", "manage.py")
_HOLDS_TESTS = re.compile(r"(?m)^class \w+\(.*Test.*\n(?s:.*?)^ +(?:async )?def test|^def test\w*\(\)|^import pytest")
_COMPILED = ("pyx", "c", "cpp", "rs")


class PythonSuite(Suite):
    """The tests of one Python package."""

    languages = ("python",)
    why = "Python test files, with no declared command"
    flags: Sequence[str] = ()  # of the declared command

    def __init__(self, tree: Tree, folder: str, tests: Sequence[str], nested: list[str]) -> None:
        super().__init__(tree, folder)
        self.tests = tests
        self.nested = nested  # packages inside this one, which are tested by themselves

    def contains(self, path: str) -> bool:
        return super().contains(path) and nearest(path, self.nested) is None

    def is_run_by(self, call: RecipeCall) -> bool:
        """Whether a call runs these tests, also if it starts pytest in a folder above that collects them."""
        if call.runner and call.runner.name == "pytest" and call.folder is not None:
            given = pytest_options.parse_arguments(self.tree, call.folder, call.runner.arguments)
            starts = given.paths or pytest_options.test_paths(self.tree, call.folder) or [call.folder]
            if given.includes(self.folder) and any(is_selected_by(self.folder, start) for start in starts):
                return True
        return super().is_run_by(call)

    def missing_library(self, results: SuiteResults | None, output: str) -> str:
        if not (results and self.parent):
            return ""
        for failed in results.failed:
            missing = re.search(r"No module named '(\w+)'", failed.message)
            if missing and not any(missing[1] in path.removesuffix(".py").split("/") for path in self.tree.files):
                return f"{missing[0]}, which {self.parent.runner} may install"
        return ""

    def is_all(self, only: Sequence[str]) -> bool:
        """Whether a selection of test files amounts to the whole suite."""
        return not only or set(self.tests) <= set(only)

    def launch(self, arguments: Sequence[str], is_whole: bool, shown: str) -> SuiteCommand:
        """Returns the command that starts the project's interpreter with `arguments`."""
        environment = python_environment.for_project(self.tree, self.folder)
        # A package of a larger project may import from the folders above it.
        above = [] if self.is_own_project else [os.path.join(self.tree.root, up) for up in paths.ancestors(self.folder)]
        roots = [*self._source_root(), self.directory, *above, *filter(None, [os.environ.get("PYTHONPATH")])]
        if environment.python or environment.launcher:
            start = [environment.python] if environment.python else [*environment.launcher, "python"]
        elif list(arguments[:2]) == ["-m", "pytest"] and is_on_path("pytest"):
            start, arguments = ["pytest"], arguments[2:]
        else:
            start = [python_environment.system_python()]
        program = (
            os.path.relpath(environment.python, self.tree.original_root) if environment.python else " ".join(start)
        )
        env = {**environment.env, "PYTHONPATH": os.pathsep.join(roots)}
        return SuiteCommand(
            [*start, *arguments], env, is_whole, shown[3:] if start == ["pytest"] else f"{program} {shown}"
        )

    @property
    def is_own_project(self) -> bool:
        """Whether the package has settings or an environment of its own, and so is tested from its own folder."""
        marks = ("manage.py", "uv.lock", "poetry.lock", ".venv", "venv")
        has_options = pytest_options.read_settings(self.tree, self.folder) is not None
        return not self.folder or has_options or any(self.tree.has(self.folder, mark) for mark in marks)

    def _source_root(self) -> list[str]:
        """Returns `src` if it belongs first on PYTHONPATH, so that tests import this code and not an installed copy."""
        prefix = paths.join(self.folder, "src") + "/"
        inner = [path[len(prefix) :] for path in self.tree.files if path.startswith(prefix)]
        tops = {path.partition("/")[0].removesuffix(".py") for path in inner if path.endswith(".py")}
        if (
            not tops
            or tops & {"__init__", *sys.stdlib_module_names}
            or any(paths.suffix(path) in _COMPILED for path in inner)
        ):
            return []
        return [os.path.join(self.directory, "src")]


def tests_by_package(tree: Tree) -> dict[str, list[str]]:
    """Returns the folder of each package, the root first, with the test files that lie in no package inside it."""
    folders = [folder for folder in tree.folders_with(*_MANIFESTS) if folder and not roles.in_test_folder(f"{folder}/")]
    packages: dict[str, list[str]] = {folder: [] for folder in ("", *folders)}
    for path in tree.files:
        if path.endswith(".py") and re.search(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$", path):
            is_usual = any(fnmatch.fnmatch(paths.basename(path), name) for name in USUAL_NAMES)
            if is_usual or _holds_tests(path, tree.text(path)):
                packages[nearest(path, folders) or ""].append(path)
    return packages


def uv_workspace_members(tree: Tree) -> Iterator[str]:
    projects = tree.folders_with("pyproject.toml")
    for root in (folder for folder in projects if "workspace" in tree.text(folder, "pyproject.toml")):
        try:
            tools = as_dict(tomllib.loads(tree.text(root, "pyproject.toml")).get("tool"))
        except ValueError:
            continue
        workspace = as_dict(as_dict(tools.get("uv")).get("workspace"))
        excluded = (f"!{pattern}" for pattern in as_strings(workspace.get("exclude")))
        yield from matching_folders(root, [*as_strings(workspace.get("members")), *excluded], projects)


def is_selected_by(path: str, start: str) -> bool:
    """Whether a path is at or below `start`, a path or glob that selects tests."""
    return is_at_or_below(path, start) or ("*" in start and fnmatch.fnmatch(path, f"{start}*"))


def _holds_tests(path: str, text: str) -> bool:
    """Whether a file with an unusual name has tests. `testing.py` and `testutils.py` hold only helpers."""
    if re.match(r"test(?:ing|cases?|s?_?(?:utils?|helpers?|base|client))\.py", paths.basename(path)):
        return False
    return (paths.stem(path) in ("test", "tests") and "TestCase" in text) or _HOLDS_TESTS.search(text) is not None
