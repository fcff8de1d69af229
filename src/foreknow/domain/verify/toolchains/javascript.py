"""What the JavaScript runners share: how a test looks, and a suite for tests that no script starts."""

import re
from collections.abc import Sequence

from foreknow.base import roles
from foreknow.domain.verify.suite import Suite, SuiteCommand
from foreknow.domain.verify.toolchains import npm
from foreknow.domain.verify.tree import Tree, nearest
from foreknow.graph.files.file_types import language_of

TEST_PATTERN = r"describe[ (]|(?:it|test)(?:\.\w+)?[ (]\s*['\"`]"


class ScriptlessSuite(Suite):
    """Tests for the runner that is built into Node or Bun, with no script to start them."""

    languages = ("javascript",)
    reads_any_output = True

    def __init__(self, tree: Tree, folder: str, runner: str, tests: list[str]) -> None:
        super().__init__(tree, folder)
        self.runner, self.tests = runner, tests
        self.why = "test files import this runner, and no script starts it"

    def collects(self, test: str) -> bool:
        return test in self.tests

    def command(self, scratch: str, only: Sequence[str]) -> SuiteCommand:
        files = [f"./{self.relative_path(test)}" for test in only or self.tests]
        is_whole = len(files) == len(self.tests)
        return SuiteCommand([*self.runner.split(), *files], npm.QUIET_ENV, is_whole, self.runner if is_whole else "")


def find_scriptless(tree: Tree, runtime: str, command: str) -> list[Suite]:
    """Returns a suite for each package that has no test script, and has tests that import `RUNTIME:test`."""
    packages = tree.folders_with("package.json")
    scripted = [
        folder for folder in packages if npm.manifest(tree, folder) is None or "test" in npm.scripts(tree, folder)
    ]
    tests: dict[str, list[str]] = {}
    for path in tree.files:
        if language_of(path) == "javascript" and roles.has_test_name(path) and nearest(path, scripted) is None:
            imported = re.search(r"""['"](node|bun):test['"]""", tree.text(path))
            if imported and imported[1] == runtime:
                tests.setdefault(nearest(path, packages) or "", []).append(path)
    return [ScriptlessSuite(tree, folder, command, files) for folder, files in tests.items()]
