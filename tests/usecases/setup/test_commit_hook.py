"""The commit check beside the hook that was there before. The managers from npm are in tests/clients."""

import sys
from pathlib import Path

import pytest

from foreknow.domain.hosts.commit_hook.scripts import FORMER_LINE
from tests.support.commits import (
    AUTH,
    GENERATES,
    TEST,
    THEIRS,
    assert_both_have_their_say,
    assert_the_check_comes_last,
    commit,
    script,
    with_history,
)
from tests.support.host_configs import hide_coding_tools, snapshot
from tests.support.projects import Project

HOOK = ".git/hooks/pre-commit"
BOTH = f"{GENERATES}; {THEIRS}"
IN_PYTHON = f"#!{sys.executable}\nimport os\nraise SystemExit(bool(os.system({BOTH!r})))\n"
FORMER_BLOCK = f"# foreknow:begin\n{FORMER_LINE}\n# foreknow:end\n"
POLYGLOT = f"#!/bin/sh\n'''exec' {sys.executable} \"$0\"\n' '''\n{IN_PYTHON}"


@pytest.fixture(autouse=True)
def without_us(tmp_path, monkeypatch):
    return hide_coding_tools(tmp_path, monkeypatch)


def linked(project):
    script(project, "tools/check", f"#!/bin/sh\n{BOTH}\n")
    (project.root / HOOK).symlink_to("../../tools/check")


def in_hooks_path(project):
    script(project, ".githooks/pre-commit", f"#!/usr/bin/env bash\nset -euo pipefail\nexec sh -c '{BOTH}'\n")
    project.git("config", "core.hooksPath", ".githooks")


def configure_pre_commit(project):
    hook = f"{{id: mine, name: mine, entry: \"sh -c '{BOTH}'\", language: system, pass_filenames: false}}"
    return project.write({".pre-commit-config.yaml": f"repos:\n- repo: local\n  hooks:\n  - {hook}\n"})


def under_pre_commit(project, *options):
    assert configure_pre_commit(project).run("pre-commit", "install", *options).status == 0


SETUPS = {
    "ending in a failing command": lambda project: script(project, HOOK, f"#!/bin/sh\n{BOTH}"),
    "ending in exit 0": lambda project: script(project, HOOK, f"#!/bin/sh -e\n{BOTH}\ncd /\nexit 0\n"),
    "staging as it exits": lambda project: script(project, HOOK, f"trap '{GENERATES}' EXIT\n{THEIRS}\n"),
    "that does nothing when sourced": lambda project: script(
        project, HOOK, f"#!/bin/bash\nif ! (return 0 2>/dev/null); then {BOTH}; fi\n"
    ),
    "that starts itself": lambda project: script(
        project, HOOK, f'#!/bin/sh\n[ "$1" != idle ] || exit 0\n"$0" idle || exit\n{BOTH}\n'
    ),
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
    assert_the_check_comes_last(project)
    assert project.forge("init", "--json").json["changed"] == []
    assert project.forge("init", "--remove").status == 0
    assert (snapshot(project.root), snapshot(project.root / ".git/hooks")) == before


def test_the_check_outlives_a_later_pre_commit_install(project):
    with_history(project).forge("init")
    under_pre_commit(project)
    project.commit()
    assert TEST in commit(project, AUTH).stderr
    assert project.forge("init", "--remove", "--json").json["changed"] == ["AGENTS.md", f"{HOOK}.legacy"]


@pytest.mark.parametrize("is_installed_first", [False, True])
def test_the_check_stays_last_when_pre_commit_writes_its_hook_anew(project, without_us, is_installed_first):
    script(configure_pre_commit(with_history(project)), ".git/hooks/commit-msg", '#!/bin/sh\necho Seen >> "$1"\n')
    if is_installed_first:
        under_pre_commit(project)
    project.forge("init")
    project.commit()
    assert "message is kept" not in commit(project, AUTH).stderr  # so it came before the editor
    under_pre_commit(project, "-t", "pre-commit", "-t", "commit-msg")
    assert_both_have_their_say(project, without_us)
    assert_the_check_comes_last(project)
    assert "message is kept in .git/COMMIT_EDITMSG" in commit(project, AUTH).stderr
    assert commit(project, AUTH, TEST).returncode == 0 and "Seen" in (project.root / ".git/COMMIT_EDITMSG").read_text()
    project.stage({AUTH: "alone\n"}).git("commit", "--no-verify", "-m", "x")
    assert project.forge("init", "--remove").status == 0
    assert not [hook for hook in (project.root / ".git/hooks").iterdir() if b"foreknow:" in hook.read_bytes()]


def test_the_status_of_a_failing_hook_is_kept_and_the_check_stays_quiet(project):
    script(with_history(project), HOOK, "#!/bin/sh\necho once\nexit 7\n")
    project.forge("init")
    done = project.stage({AUTH: "alone\n"}).run(project.root / HOOK)
    assert done == (7, "once\n", "")


@pytest.mark.parametrize("command", ["init", "sync"])
@pytest.mark.parametrize("is_under_pre_commit", [False, True])
def test_the_hook_of_the_first_release_is_flagged_and_upgraded(project, command, is_under_pre_commit, without_us):
    with_history(project).forge("init")
    script(project, HOOK, f"#!/bin/sh\n{FORMER_BLOCK}" + ("" if is_under_pre_commit else f"{BOTH}\n"))
    if is_under_pre_commit:
        under_pre_commit(project)
    project.commit()

    def status():
        return next(
            one["status"] for one in project.forge("doctor", "--json").json["checks"] if "commit" in one["name"]
        )

    assert (status(), project.forge(command).status, status()) == ("warn", 0, "ok")
    assert_both_have_their_say(project, without_us)
    assert_the_check_comes_last(project)


def test_an_upgrade_respects_a_block_that_the_user_has_edited_or_moved(project):
    edited = "#!/bin/sh\n" + FORMER_BLOCK.replace("forgot check", "forgot check --warn-only")
    script(project, HOOK, edited)
    assert HOOK not in project.forge("init", "--json").json["changed"]
    script(project, HOOK, f"#!/bin/sh\n. .venv/bin/activate\n{FORMER_BLOCK}lint\n")
    assert project.forge("init", "--json").json["changed"] == [HOOK]
    lines = (project.root / HOOK).read_text().splitlines()
    assert (lines[1], lines[-1], len(lines)) == (". .venv/bin/activate", "lint", 6) and "--version" in lines[3]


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
