"""A full run is the project's own command, with real tools, and its verdict agrees with that command's."""

import json
import os
import sys

import pytest

from tests.support.projects import needed
from tests.support.suites import PYTEST, UNITTEST, WITH_PYTEST, configured
from tests.usecases.verify.test_verify import has_pass, verified

NEEDS_MODE = {"conftest.py": "import os, sys\n\nsys.path.insert(0, '.')\nassert os.environ['MODE'] == 'test'\n"}
CASE = "import unittest\n\n\nclass Case(unittest.TestCase):\n    def test_it(self):\n        self.assertTrue({})\n"


@pytest.fixture(autouse=True)
def quick_pytest(monkeypatch):
    monkeypatch.setenv("PATH", WITH_PYTEST["PATH"])
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    needed("make")


def named(answer):
    return [(one["name"], one["file"], one["line"]) for one in answer["tests"]["failures"]]


_TOX = "[tox]\nskipsdist = true\n[testenv]\nallowlist_externals = *\nsetenv = MODE = test\n"
_TOX += f"commands = {sys.executable} -m pytest\n"
_NOX = (
    "import nox\n\n\n@nox.session(python=False)\ndef tests(session):\n    session.run('pytest', env={'MODE': 'test'})\n"
)


@pytest.mark.parametrize(
    ("tool", "declared"),
    [
        ("make", {"Makefile": "test:\n\tMODE=test pytest -q\n"}),
        *(
            pytest.param(*one, marks=pytest.mark.slow)
            for one in (
                ("just", {"justfile": "export MODE := 'test'\ntest:\n    pytest\n"}),
                ("task", {"Taskfile.yml": "version: '3'\ntasks:\n  test:\n    env: {MODE: test}\n    cmd: pytest\n"}),
                ("npm", {"package.json": json.dumps({"scripts": {"test": "MODE=test pytest"}})}),
                ("tox", {"tox.ini": _TOX}),
                ("nox", {"noxfile.py": _NOX}),
            )
        ),
    ],
)
def test_the_declared_command_runs_in_its_environment_and_names_what_fails(project, tool, declared):
    needed(tool)
    project.commit(PYTEST.files | NEEDS_MODE | declared)
    tests = verified(project)["tests"]
    assert (tests["status"], tests["runner"].split()[0], tests["counts"]["passed"]) == ("PASS", tool, 2), tests
    project.write(PYTEST.with_add())
    for affected, passed in ((False, 1), (True, 0)):
        answer = verified(project, affected=affected, baseline=True)
        assert (answer["status"], answer["tests"]["counts"]["passed"]) == ("FAIL", passed), answer
        assert named(answer) == [(PYTEST.failing, "tests/test_add.py", 5)]
        assert "assert -1 == 5" in answer["tests"]["failures"][0]["message"]
        assert answer["baseline"]["new"] == [PYTEST.failing], answer


def test_every_step_counts(project):
    project.commit(PYTEST.files | {"Makefile": "test:\n\tpython -m pytest\n\tsh smoke.sh\n", "smoke.sh": "exit 3\n"})
    tests = verified(project)["tests"]
    assert (tests["status"], tests["counts"]["passed"], has_pass(project)) == ("FAIL", 2, False)


@pytest.mark.parametrize("flags", ["-rs", "--tb=no", "--tb=short -v"])
def test_failures_in_a_folder_below_are_named_from_the_root(project, flags):
    files = {f"back/{path}": text for path, text in (PYTEST.files | PYTEST.with_add()).items()}
    project.commit(files | {"Makefile": f"test:\n\tcd back && python -m pytest {flags}\n"})
    assert [one[:2] for one in named(verified(project))] == [(f"back/{PYTEST.failing}", "back/tests/test_add.py")]


def test_a_guess_runs_only_if_an_unreadable_command_did_not_start_its_runner(project):
    starts = "import os, pytest\n\nos.environ['MODE'] = 'test'\nraise SystemExit(pytest.main())\n"
    project.commit(PYTEST.files | NEEDS_MODE | {"Makefile": "test:\n\tpython run.py\n", "run.py": starts})
    project.write(PYTEST.with_add("b + a"))
    for affected in (False, True):
        tests = verified(project, affected=affected)["tests"]
        assert (tests["status"], tests["executed"], tests["notExecuted"]) == ("PASS", ["make test"], [])
    project.write({"run.py": "", "conftest.py": None} | PYTEST.with_add())
    tests = verified(project)["tests"]
    assert (tests["status"], tests["executed"]) == ("FAIL", ["make test", "pytest"])


@pytest.mark.parametrize("recipe", ["python -m pytest", "./run"])
def test_a_target_that_make_finds_up_to_date_is_no_pass(project, recipe, monkeypatch):
    monkeypatch.setenv("MAKELEVEL", "1")  # as when a Makefile starts forge
    project.commit({"test/data.txt": "", "Makefile": f"test:\n\t{recipe}\n"})
    assert verified(project)["status"] == "INCOMPLETE"


def test_a_command_that_would_discard_work_is_not_run(project):
    project.commit(PYTEST.files | {"Makefile": "test: clean\n\tpytest\nclean:\n\tgit clean -fd\n"})
    answer = verified(project.write({"draft.txt": "mine"}))
    assert (answer["status"], (project.root / "draft.txt").read_text()) == ("INCOMPLETE", "mine")
    assert "git clean -fd" in answer["tests"]["reason"]


@pytest.mark.parametrize(("commands", "status"), [("pytest", "PASS"), ("\n  ./prepare\n  pytest", "INCOMPLETE")])
def test_a_tox_without_the_projects_plugin_counts_as_missing(project, commands, status):
    needed("tox")
    project.commit(PYTEST.files | {"tox.ini": f"[testenv]\nrunner = absent-runner\ncommands = {commands}\n"})
    assert verified(project)["status"] == status


def test_without_tox_a_library_that_it_would_install_is_no_failure(project, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([os.path.dirname(sys.executable), os.path.dirname(needed("git"))]))
    tox = "[testenv]\ndeps = leftpad\nsetenv = MODE = test\ncommands = pytest\n"
    project.commit(PYTEST.files | NEEDS_MODE | {"tox.ini": tox})
    assert verified(project)["status"] == "PASS"
    answer = verified(project.write({"tests/test_pad.py": "import leftpad\n"}))
    assert (answer["status"], "which tox may install" in answer["tests"]["reason"]) == ("INCOMPLETE", True)
    assert verified(project.write({"tests/test_pad.py": "import calc.gone\n"}))["status"] == "FAIL"


@pytest.mark.parametrize("name", ["shop/tests.py", "shop/testcart.py", "shop/cart_tests.py"])
@pytest.mark.parametrize("settings", [{}, {"pytest.ini": "[pytest]\naddopts = -q\n"}])
def test_a_test_file_that_pytest_would_pass_over_for_its_name_runs(project, name, settings):
    project.commit({"shop/__init__.py": "", "shop/test_a.py": CASE.format(1), name: CASE.format(0)} | settings)
    assert [one[1] for one in named(verified(project))] == [name]


def test_a_nested_package_keeps_the_fixtures_and_modules_of_the_root(project):
    test = "import shared\n\n\ndef test_it(one):\n    assert one == shared.ONE\n"
    root = {"conftest.py": "import pytest\n\n\n@pytest.fixture\ndef one():\n    return 1\n", "shared.py": "ONE = 1\n"}
    nested = {
        f"{name}/{path}": text for name in "ab" for path, text in (("pyproject.toml", ""), ("t/test_it.py", test))
    }
    project.commit(root | nested)
    assert verified(project)["tests"]["counts"] == {"passed": 2, "failed": 0, "skipped": 0}
    answer = verified(project.write({"shared.py": "ONE = 2\n"}), affected=True)
    assert sorted(one[0] for one in named(answer)) == ["a/t/test_it.py::test_it", "b/t/test_it.py::test_it"]


def test_tests_that_were_left_out_are_named_and_rule_out_a_pass(project):
    project.commit(UNITTEST.files | {"web/cart.test.js": "it('adds', () => {});\n"})
    done = project.forge("verify")
    assert (done.status, has_pass(project)) == (1, False)
    assert done.out.startswith("INCOMPLETE: what ran passes, but web/cart.test.js did not run")
    assert verified(project.write(configured(exclude=["web"])))["status"] == "PASS"


def test_a_partial_run_names_each_changed_file_that_no_test_reaches(project):
    project.commit(PYTEST.files | {"calc/alone.py": "def alone():\n    return 1\n", "page.html": "", "NOTES.md": ""})
    edits = {"calc/alone.py": "def alone():\n    return 2\n", "page.html": "<p>", "NOTES.md": "a"}
    project.write(PYTEST.with_add("b + a") | edits | {"calc/sub.py": "def sub(a, b):\n    return -b + a\n"})
    answer = verified(project, affected=True)
    assert (answer["status"], answer["unreached"]) == ("PASS", ["calc/alone.py", "page.html"])
    out = project.forge("verify", "--affected").out
    assert out.startswith("PASS (partial): no known test reaches 2 changed files")
    assert "  calc/alone.py\n" in out


def test_a_pass_that_could_not_be_stored_is_not_called_stamped(project):
    project.commit(configured(command="test -d ."))
    project.write({".git/forge/state/verify/runs.jsonl": '{"v":9}\n'})
    assert project.forge("verify").out.startswith("PASS: not stamped")


@pytest.mark.slow
@pytest.mark.parametrize(("tool", "line"), [("npm", "npm test --workspaces"), ("pnpm", "pnpm -r test")])
def test_a_workspace_runs_through_the_script_at_its_root(project, tool, line):
    needed(tool)
    test = "require('node:test')('{}', () => {{ if (process.env.MODE != '{}') throw new Error('no'); }});\n"
    root = {"package.json": json.dumps({"workspaces": ["*"], "scripts": {"test": f"MODE=test {line}"}})}
    members = {
        f"{name}/package.json": json.dumps({"name": name, "scripts": {"test": "node --test"}})
        for name in ("core", "docs")
    }
    project.write(
        root | members | {"core/a.test.js": test.format("a", "test"), "docs/b.test.js": test.format("b", "x")}
    )
    project.commit(
        {"pnpm-workspace.yaml": "packages: ['*']\n", ".gitignore": "node_modules\n"} if tool == "pnpm" else {}
    )
    answer = verified(project)
    assert (answer["status"], [one[:2] for one in named(answer)]) == ("FAIL", [("b", "docs/b.test.js")]), answer
    answer = verified(project.write({"core/a.test.js": test.format("c", "test")}), affected=True)
    assert (answer["status"], answer["tests"]["counts"]["passed"]) == ("PASS", 1), answer


@pytest.mark.slow
@pytest.mark.parametrize("given", [None, "false"])
def test_ci_is_not_forced_on_builds_or_tests(project, monkeypatch, given):
    needed("npm")
    monkeypatch.setenv("CI", given) if given else monkeypatch.delenv("CI", raising=False)
    scripts = {"build": "react-scripts build", "test": "node --test"}
    test = "require('node:test')('a', () => { if (process.env.CI == 'true') throw 1; });\n"
    project.commit({"package.json": json.dumps({"scripts": scripts}), "a.test.js": test, ".gitignore": "node_modules"})
    project.write({"node_modules/.bin/react-scripts": '#!/bin/sh\ntest "$CI" != true\n'})
    (project.root / "node_modules/.bin/react-scripts").chmod(0o755)
    tests = verified(project)["tests"]
    assert (tests["status"], tests["executed"]) == ("PASS", ["npm run build", "npm test"]), tests
