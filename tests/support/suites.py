"""Sample projects for the tests of `forge verify`. Each runner's own sample is in its test file."""

import json
import os
from typing import NamedTuple

from tests.support.projects import SCRIPTS

WITH_PYTEST = {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}


class Sample(NamedTuple):
    """A small project with two functions, `add` and `sub`, and one test for each."""

    tools: tuple[str, ...]  # the programs that it needs
    sources: dict[str, str]  # the first holds `a + b`
    tests: dict[str, str]  # the first tests `add`
    failing: str  # the name of that test, as the runner reports it
    hang: str  # an expression that never returns, to put in place of `a + b`
    without_tests: dict[str, str] | None = None  # files to write when the tests are deleted

    @property
    def files(self):
        return self.sources | self.tests

    def with_add(self, body="a - b"):
        path, text = next(iter(self.sources.items()))
        return {path: text.replace("a + b", body)}


def python(extra, test_add, test_sub, failing):
    sources = {"calc/add.py": "def add(a, b):\n    return a + b\n", "calc/sub.py": "def sub(a, b):\n    return a - b\n"}
    tests = {
        "tests/test_add.py": f"from calc.add import add\n{test_add}",
        "tests/test_sub.py": f"from calc.sub import sub\n{test_sub}",
    }
    return Sample((), sources | {"calc/__init__.py": ""} | extra, tests, failing, "__import__('time').sleep(600)")


PYTEST = python(
    {"pyproject.toml": "[tool.pytest.ini_options]\n"},
    "\n\ndef test_add():\n    assert add(2, 3) == 5\n",
    "\n\ndef test_sub():\n    assert sub(3, 2) == 1\n",
    "tests/test_add.py::test_add",
)
_CASE = "import unittest\n\n\nclass Case(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual({})\n"
UNITTEST = python({}, _CASE.format("add(2, 3), 5"), _CASE.format("sub(3, 2), 1"), "tests.test_add.Case.test_it")


def configured(**section):
    return {".forge/forge.config.json": json.dumps({"verify": section})}
