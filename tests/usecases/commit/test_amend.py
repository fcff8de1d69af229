"""A commit that amends or follows up another is not blocked for a file that the other has."""

import os
import subprocess

import pytest

from foreknow.base.git import invocation
from foreknow.base.git.invocation import CommitInvocation
from foreknow.base.git.repo import open_repo
from tests.support.awkward import clone, install_hook
from tests.support.check_reports import check
from tests.support.histories import edit, named, record, touch
from tests.support.projects import SCRIPTS, needed

SCHEMA, CLIENT = "schema.graphql", "web/types.txt"


@pytest.fixture
def short(project):
    """The last commit changed the schema without the client, which had always gone with it."""
    record(project, [[SCHEMA, CLIENT], ["README.md"]] * 20 + [[SCHEMA]])
    install_hook(project, "forgot || exit")
    return project


def git(project, *args):
    return subprocess.run(["git", *args], cwd=project.root, capture_output=True, text=True)


@pytest.mark.parametrize(
    "command",
    [
        ["commit", "--amend", "--no-edit"],
        ["commit", "-a", "--amen", "--reset-author", "-m", "both"],
        ["-c", "alias.oops=commit --amend --no-edit", "oops"],
    ],
)
def test_an_amend_that_adds_the_forgotten_file_passes_in_silence(short, command):
    done = git(edit(short, CLIENT).stage(), *command)
    assert (done.returncode, done.stderr) == (0, "")
    assert short.git("show", "--format=", "--name-only").split() == [SCHEMA, CLIENT]


def test_an_amend_is_seen_through_a_hook_manager(short, tmp_path):
    hook = {"id": "forgot", "name": "forgot", "language": "system", "pass_filenames": False, "verbose": True}
    config = {"repos": [{"repo": "local", "hooks": [hook | {"entry": f"{SCRIPTS / 'forgot'} --json"}]}]}
    (tmp_path / "hooks.yaml").write_text(str(config))
    manager = needed(SCRIPTS / "pre-commit")
    install_hook(short, f"'{manager}' run --config '{tmp_path / 'hooks.yaml'}'")
    done = git(edit(short, CLIENT).stage(), "commit", "--amend", "--no-edit")
    assert (done.returncode, '"missing": []' in done.stderr, '"amend": true' in done.stderr) == (0, True, True)


def test_the_amended_commit_is_judged_whole(short):
    assert git(short, "commit", "--amend", "-m", "reworded").returncode == 0
    done = git(edit(short, SCHEMA).stage(), "commit", "--amend", "--no-edit")
    assert (done.returncode, f"forgot why {SCHEMA} {CLIENT} --amend" in done.stderr) == (1, True)
    assert short.forgot("why", SCHEMA, CLIENT, "--amend", "--json").json["held_back"] == []


@pytest.mark.parametrize("is_root", [True, False])
def test_an_amend_may_not_break_what_the_commit_itself_brought(project, is_root):
    if not is_root:
        touch(project, "README.md")
    project.commit({"tax.py": "def vat(): ...\n", "bill.py": "from tax import vat\nvat()\n"})
    install_hook(project.stage({"tax.py": "def levy(): ...\n"}), "forgot || exit")
    done = git(project, "commit", "--amend", "--no-edit")
    assert (done.returncode, "bill.py:2  vat()" in done.stderr) == (1, True)


def test_without_the_parent_only_what_is_staged_is_judged(short):
    shallow = edit(clone(short, "--depth", "1"), CLIENT).stage()
    assert check(shallow, "--amend").json["staged"] == [CLIENT]


@pytest.mark.parametrize("model", ["ranked", "classic"])
def test_a_follow_up_is_not_blocked_even_after_a_push(short, model):
    short.git("update-ref", "refs/remotes/origin/main", "HEAD")
    touch(short, "README.md")
    outcome = check(edit(short, CLIENT).stage(), "--model", model, "--fail-under", "0.2")
    assert (outcome.status, named(outcome)[0]) == (0, SCHEMA)


def test_a_fixup_is_not_blocked_for_the_files_of_its_target(short):
    target = short.git("rev-parse", "HEAD")
    install_hook(record(short, [["README.md"]] * 8), "forgot --fail-under 0.2 || exit")
    edit(short, CLIENT).stage()
    assert git(short, "commit", "-m", "much later").returncode == 1
    assert git(short, "commit", "--fixup", target).returncode == 0


def test_the_last_commits_changelog_entry_is_no_excuse(project):
    record(project, [["a.py", "CHANGES.md"], ["b.py", "CHANGES.md"]] * 20)
    outcome = check(edit(project, "a.py").stage(), "--fail-under", "0.2")
    assert (outcome.status, named(outcome)[0]) == (1, "CHANGES.md")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("-am x --amend", CommitInvocation(True)),
        ("-m --amend", CommitInvocation()),
        ("--message --amend", CommitInvocation()),
        ("-mm --amend", CommitInvocation(True)),
        ("-Sm --amend", CommitInvocation(True)),
        ("--amend --no-amend", CommitInvocation()),
        ("-- --amend", CommitInvocation()),
        ("--fixup=amend:HEAD~2", CommitInvocation(False, "HEAD~2")),
        ("--squash main", CommitInvocation(False, "main")),
    ],
)
def test_gits_arguments_are_read_as_git_reads_them(arguments, expected):
    assert invocation.parse(arguments.split()) == expected


def test_where_no_process_can_be_seen_the_kept_date_tells(short, monkeypatch):
    monkeypatch.setattr(os, "getppid", lambda: 0)
    for seconds, amends in ((short.clock, True), (short.clock + 1, False)):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"@{seconds} +0000")
        assert invocation.current_invocation(open_repo(short.root)).amends == amends


def test_amend_goes_with_no_other_scope(short):
    outcome = short.forgot("--amend", "--worktree")
    assert (outcome.status, "--amend checks what is staged" in outcome.err) == (2, True)
