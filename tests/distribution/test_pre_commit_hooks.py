"""The published hooks, run by the real pre-commit during a real `git commit`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commits import BROKEN, script
from tests.support.folders import CHECKOUT
from tests.support.histories import edit, record
from tests.support.projects import SCRIPTS, Project

MANIFEST = CHECKOUT / ".pre-commit-hooks.yaml"
AUTH, TEST = "src/auth.py", "tests/test_auth.py"


@pytest.fixture
def commit(project, tmp_path):
    """Commits what is staged, with one hook switched on."""
    hooks = Project(tmp_path / "hooks").init()
    revision = hooks.commit({MANIFEST.name: MANIFEST.read_bytes()})
    record(project, [[AUTH, TEST], ["README.md"]] * 8)

    def run(hook_id, unstaged=(), programs=SCRIPTS, args=("--model", "classic"), **variables):
        # `system` runs the installed program, where `python` would download it with its dependencies.
        hook = {"id": hook_id, "language": "system", "args": args}
        config = {"repos": [{"repo": str(hooks.root), "rev": revision, "hooks": [hook]}]}
        project.stage({".pre-commit-config.yaml": json.dumps(config)})
        assert project.run("pre-commit", "install").status == 0
        edit(project, *unstaged)
        # A program whose interpreter is gone is passed over for the next of its name on PATH.
        others = [folder for folder in os.get_exec_path() if not Path(folder, "forgot").exists()]
        env = os.environ | variables | {"PATH": os.pathsep.join([str(programs), *others])}
        return subprocess.run(["git", "commit", "-qm", "x"], cwd=project.root, env=env, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(("hook_id", "status"), [("forgot", 1), ("forgot-warn", 0)])
def test_a_missing_partner_is_shown_and_only_one_hook_blocks(project, commit, hook_id, status):
    edit(project, AUTH)
    done = commit(hook_id)
    assert done.returncode == status
    assert f"{TEST}  100%  untouched" in done.stderr


def test_an_edit_that_pre_commit_has_set_aside_still_counts_as_unstaged(project, commit):
    edit(project, AUTH)
    done = commit("forgot", unstaged=[TEST])
    assert f"{TEST}  100%  edited but not staged" in done.stderr
    assert f"git add {TEST}" in done.stderr


@pytest.mark.parametrize("variables", [{"FORGOT_SKIP": "1"}, {"SKIP": "forgot"}])
def test_a_deliberate_commit_gets_past(project, commit, variables):
    edit(project, AUTH)
    assert commit("forgot", **variables).returncode == 0


@pytest.mark.parametrize(("hook_id", "fault"), [*(("forgot", one) for one in BROKEN), ("forgot-warn", "lost package")])
def test_an_install_that_cannot_start_stops_no_commit(project, commit, tmp_path, hook_id, fault):
    script(Project(tmp_path / "broken"), "forgot", BROKEN[fault])
    (tmp_path / "broken/python").symlink_to(os.path.realpath(sys.executable))
    edit(project, AUTH)
    assert commit(hook_id, programs=tmp_path / "broken").returncode == 0


def test_a_wrong_argument_is_no_pass(project, commit):
    edit(project, AUTH, TEST)
    done = commit("forgot", args=["--nonsense"])
    assert done.returncode == 1 and "--nonsense" in done.stderr


def test_a_complete_commit_of_many_files_is_judged_whole(project, commit):
    edit(project, AUTH, TEST, *(f"src/file{number}.py" for number in range(40)))
    done = commit("forgot")
    assert done.returncode == 0
    assert "Passed" in done.stderr
    assert "missing" not in done.stderr
