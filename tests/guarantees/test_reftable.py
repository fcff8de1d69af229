"""Repositories whose refs are in a reftable, where HEAD and most markers of an operation are no files."""

import subprocess

import pytest

from foreknow.base.git import later_commits, reflog
from foreknow.base.git.repo import open_repo
from tests.support.commits import AUTH, TEST, commit, with_history
from tests.support.ledgers import FILES, TAX, forge, reply
from tests.support.projects import SCRIPTS, Project

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("is_linked", [False, True])
@pytest.mark.parametrize("operation", ["cherry-pick", "revert", "merge", "rebase"])
def test_an_operation_in_progress_never_blocks(reftable_project, tmp_path, monkeypatch, operation, is_linked):
    monkeypatch.setenv("PATH", str(SCRIPTS), prepend=":")
    project = with_history(reftable_project)
    project.forge("init", "--tools", "none")
    project.commit()
    if is_linked:
        project.git("worktree", "add", "-q", tmp_path / "linked")
        project = Project(tmp_path / "linked")
    assert commit(project, AUTH).returncode == 1
    project.git("switch", "-qc", "side")
    project.commit({AUTH: "theirs\n"})
    project.git("switch", "-q", "-")
    project.commit({AUTH: "ours\n", TEST: "ours\n"})
    project.commit({"README.md": "later\n"})
    project.git(operation, "side", check=False)
    answer = project.stage({AUTH: "settled\n"}).forgot("check", "--json")
    assert (answer.status, answer.json["operation"]) == (0, operation)
    assert subprocess.run(["git", "commit", "-qm", "x"], cwd=project.root, capture_output=True).returncode == 0


def test_the_branch_and_the_reflog_are_read_as_from_files(reftable_project):
    project = reftable_project
    assert later_commits.branch(open_repo(project.root)) == "ref: refs/heads/main"
    first = project.commit({"a": "1"})
    project.commit({"a": "2"})
    assert reflog.before_own_commits(open_repo(project.root), first) == first
    project.git("switch", "-q", "--detach", first)
    assert later_commits.branch(open_repo(project.root)) == first


def test_to_switch_to_a_branch_that_passes_is_no_fix(reftable_project):
    project = reftable_project
    project.commit(FILES)
    project.git("switch", "-qc", "cheaper")
    project.commit({"shop/tax.py": TAX.replace("25", "20")})
    assert reply(project, "verify").status == 1
    project.git("switch", "-q", "main")
    assert reply(project, "verify").status == 0
    assert forge(project, "cortex", "status")["lessons"] == []
