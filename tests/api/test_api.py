"""The Python API."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import foreknow
from foreknow.api import answers
from foreknow.mcp.tools import TOOLS
from tests.support import shop


def test_importing_the_package_loads_nothing_else():
    code = "import sys; known = set(sys.modules); import foreknow; print(*set(sys.modules) - known)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["foreknow"]


def test_the_types_name_exactly_what_is_exported():
    stub = ast.parse(Path(foreknow.__file__).with_suffix(".pyi").read_text())
    assert sorted(ast.literal_eval(stub.body[-1].value)) == sorted(foreknow.__all__)
    assert all(getattr(foreknow, name).__name__ == name for name in foreknow.__all__)
    assert not hasattr(foreknow, "no_such_name")


def test_each_function_is_the_mcp_tool_of_its_name():
    functions = [name for name in foreknow.__all__ if name.islower()]
    assert len(functions) == 7
    assert all(getattr(foreknow, name) is TOOLS[name].run is getattr(answers, name) for name in functions)


def test_it_takes_paths_and_answers_as_the_command_line_does(project):
    project.commit(shop.FILES)
    answer = foreknow.scope_files([project.root / "src/shop/app.py"], repo=project.root)
    assert answer == project.forge("scope", "src/shop/app.py", "--json").json
    assert not foreknow.predict_impact("send_fil", repo=project.root / "src")["found"]


def test_faults_are_raised_with_their_cause(project, tmp_path):
    with pytest.raises(foreknow.UsageError, match="not one string"):
        foreknow.scope_files("a.py", repo=project.root)
    with pytest.raises(foreknow.UsageError, match="is not a folder"):
        foreknow.route_task("Fix it", repo=tmp_path / "gone")
    with pytest.raises(foreknow.ForeknowError, match="not a git repository"):
        foreknow.check_commit(repo=tmp_path)
