"""The commit check beside the hook that was there before. The managers from npm are in tests/clients."""

import os
import sys
from pathlib import Path

import pytest

from tests.commits import AUTH, TEST, THEIRS, assert_both_have_their_say, commit, with_history
from tests.hosts import hide_coding_tools, snapshot
from tests.support import Project

HOOK = ".git/hooks/pre-commit"
IN_PYTHON = f"#!{sys.executable}\nimport os\nraise SystemExit(os.path.exists('refuse'))\n"
POLYGLOT = f"#!/bin/sh\n'''exec' {sys.executable} \"$0\"\n' '''\n{IN_PYTHON}"


@pytest.fixture(autouse=True)
def without_us(tmp_path, monkeypatch):
    return hide_coding_tools(tmp_path, monkeypatch)


def script(project, path, content):
    (project.write({path: content}).root / path).chmod(0o755)


def linked(project):
    script(project, "tools/check", f"#!/bin/sh\n{THEIRS}\n")
    (project.root / HOOK).symlink_to("../../tools/check")


def in_hooks_path(project):
    script(project, ".githooks/pre-commit", f"#!/usr/bin/env bash\nset -euo pipefail\nexec sh -c '{THEIRS}'\n")
    project.git("config", "core.hooksPath", ".githooks")


def under_pre_commit(project):
    hook = f"{{id: mine, name: mine, entry: sh -c '{THEIRS}', language: system, pass_filenames: false}}"
    project.write({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n  - {hook}\n"})
    assert project.run("pre-commit", "install").status == 0


SETUPS = {
    "ending in a failing command": lambda project: script(project, HOOK, f"#!/bin/sh\n{THEIRS}"),
    "in python": lambda project: script(project, HOOK, IN_PYTHON),
    "in python, started by the shell": lambda project: script(project, HOOK, POLYGLOT),
    "linked": linked,
    "in core.hooksPath": in_hooks_path,
    "under pre-commit": under_pre_commit,
}


@pytest.mark.parametrize("existing", SETUPS)
def test_an_existing_hook_keeps_its_verdict_and_comes_back_as_it_was(project, existing, without_us):
    SETUPS[existing](with_history(project))
    project.commit()
    before = snapshot(project.root), snapshot(project.root / ".git/hooks")
    assert project.forge("init").status == 0
    project.commit()
    assert_both_have_their_say(project, without_us)
    assert project.forge("init", "--json").json["changed"] == []
    assert project.forge("init", "--remove").status == 0
    assert (snapshot(project.root), snapshot(project.root / ".git/hooks")) == before


def test_the_check_outlives_a_later_pre_commit_install(project):
    with_history(project).forge("init")
    under_pre_commit(project)
    project.commit()
    assert TEST in commit(project, AUTH).stderr
    assert project.forge("init", "--remove", "--json").json["changed"] == ["AGENTS.md", f"{HOOK}.legacy"]


def test_the_published_hook_is_not_installed_a_second_time(project):
    under_pre_commit(project)
    project.write(
        {".pre-commit-config.yaml": "repos:\n- repo: ../foreknow\n  rev: v1\n  hooks:\n  - id: forgot-warn\n"}
    )
    assert project.forge("init", "--json").json["changed"] == ["AGENTS.md"]


def test_a_hook_that_is_switched_off_stays_off(project):
    with_history(project).write({HOOK: "#!/bin/sh\nexit 1\n"})
    before = snapshot(project.root / ".git/hooks")
    project.forge("init")
    assert (commit(project, AUTH, TEST).returncode, commit(project, AUTH).returncode) == (0, 1)
    project.forge("init", "--remove")
    assert snapshot(project.root / ".git/hooks") == before


def test_an_installation_that_cannot_start_stops_no_commit(project, tmp_path):
    with_history(project).forge("init")
    script(Project(tmp_path / "broken"), "forgot", "#!/gone/python\n")
    assert commit(project, AUTH, PATH=f"{tmp_path / 'broken'}{os.pathsep}{tmp_path / 'bin'}").returncode == 0


def test_a_linked_work_tree_installs_the_hook_that_all_share(project, tmp_path):
    with_history(project).git("worktree", "add", "-q", tmp_path / "linked")
    linked_tree = Project(tmp_path / "linked")
    assert linked_tree.forge("init").status == 0
    assert commit(linked_tree, AUTH).returncode == commit(project, AUTH).returncode == 1


@pytest.mark.parametrize("why", ["outside", "its own name"])
def test_a_hook_that_cannot_be_joined_safely_gets_the_manual_step(project, why):
    if why == "outside":
        project.git("config", "--global", "core.hooksPath", "~/hooks")
    else:
        script(project, HOOK, "#!/usr/bin/env ruby\nrun(File.basename($0))\n")
    before = snapshot(Path.home()), snapshot(project.root / ".git/hooks")
    done = project.forge("init")
    assert done.status == 1 and why in done.out and "then forgot check" in done.out
    assert (snapshot(Path.home()), snapshot(project.root / ".git/hooks")) == before
