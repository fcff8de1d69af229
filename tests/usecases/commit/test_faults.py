"""No fault stops a commit: the check answers correctly, or exits 0 without a word."""

import contextlib
import os
import resource
import shutil
import sqlite3
import subprocess
import sys

import pytest

from foreknow.base.store.database import pack
from tests.support.histories import codes, counts, edit, named, paired, touch
from tests.support.projects import SCRIPTS, Project

AUTH, TEST = "src/auth.py", "tests/test_auth.py"
RIGHT = [(TEST, 6, 6)]
CHECK = [SCRIPTS / "forgot", "check"]


@pytest.fixture
def short(project):
    return edit(paired(project), AUTH).stage()


def stored(project):
    return project.root / ".git/forgot/history.sqlite"


def assert_fails_open(project, code, words, env=None, args=()):
    assert project.forgot(*args, env=env) == (0, "", "")
    outcome = project.forgot(*args, "--json", env=env)
    assert (outcome.status, outcome.err, named(outcome), codes(outcome)) == (0, "", [], [code])
    assert words in outcome.json["degraded"][0]["detail"]
    debugged = project.forgot(*args, env={"FORGE_DEBUG": "1", **(env or {})})
    assert debugged.status == 0
    assert words in debugged.err


def test_no_repository(tmp_path, model):
    assert_fails_open(Project(tmp_path), "error", "not a git repository", args=model)


def test_no_commit_yet(project, model):
    assert_fails_open(project.stage({"a": "a"}), "thin-history", "the history has", args=model)


def test_no_git(short, tmp_path, model):
    assert_fails_open(short, "error", "cannot run git", {"PATH": str(tmp_path)}, model)


def test_a_python_without_sqlite(short, tmp_path, model):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['_sqlite3'] = None")
    assert_fails_open(short, "error", "_sqlite3", {"PYTHONPATH": str(tmp_path)}, model)


def test_a_damaged_index(short, model):
    assert_fails_open(short.write({".git/index": "garbage"}), "error", "index", args=model)


def test_a_missing_object(short, model):
    sha = touch(short, AUTH)
    touch(short, AUTH)
    (short.root / ".git/objects" / sha[:2] / sha[2:]).unlink()
    assert_fails_open(short, "error", "git", args=model)


def slow_git(folder, command):
    """A PATH whose git hangs on one command."""
    script = f'#!/bin/sh\ncase "$*" in *{command}*) exec sleep 100;; esac\nexec "{shutil.which("git")}" "$@"\n'
    (folder / "git").write_text(script)
    (folder / "git").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


def test_git_hangs(short, tmp_path, model):
    env = {"PATH": slow_git(tmp_path, "rev-parse"), "FORGE_DEADLINE_MS": "100"}
    assert_fails_open(short, "deadline", "out of time", env, model)


def test_a_history_cut_short_by_the_deadline_never_blocks(project, tmp_path, check):
    check(paired(project), "--max-commits", "11")
    env = {"PATH": slow_git(tmp_path, "diff-tree"), "FORGE_DEADLINE_MS": "2000"}
    outcome = check(project, AUTH, env=env)
    assert (outcome.status, counts(outcome), codes(outcome)) == (0, [(TEST, 5, 5)], ["deadline"])
    assert counts(check(project, AUTH)) == RIGHT


def test_an_answer_survives_a_deadline_that_passes_while_its_state_is_read(short, tmp_path, check):
    env = {"PATH": slow_git(tmp_path, "diff-files"), "FORGE_DEADLINE_MS": "2000"}
    outcome = check(edit(short, TEST), env=env)
    assert (outcome.status, counts(outcome), codes(outcome)) == (0, RIGHT, ["deadline"])
    assert outcome.json["missing"][0]["state"] is None


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: b"{}" * 999])
def test_a_damaged_cache_file(short, damage, check):
    check(short)
    stored(short).write_bytes(damage(stored(short).read_bytes()))
    assert counts(check(short)) == RIGHT


@pytest.mark.parametrize(
    "script",
    [
        "PRAGMA user_version = 99",
        "DROP TABLE timelines",
        "UPDATE timelines SET data = 'text'",
        f"UPDATE timelines SET data = x'{pack((False, {'limits': ()})).hex()}'",
        f"DELETE FROM timelines; UPDATE commits SET data = x'{pack([1, 2]).hex()}'",
    ],
)
def test_a_cache_of_the_wrong_shape(short, script, check):
    check(short)
    with contextlib.closing(sqlite3.connect(stored(short))) as connection:
        connection.executescript(script)
    assert counts(check(short)) == RIGHT


def test_a_git_folder_that_cannot_hold_the_cache(short, check):
    # A file in the way stops root too, which permissions do not.
    short.write({".git/forgot": ""})
    (short.root / ".git").chmod(0o555)
    outcome = check(short)
    (short.root / ".git").chmod(0o755)
    assert counts(outcome) == RIGHT
    assert short.forgot("cache", "--json").json["path"].startswith(os.path.expanduser("~/.cache"))


def test_no_room_to_write(short, check, model):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([*CHECK, *model], cwd=short.root, env=env, preexec_fn=limit, capture_output=True, text=True)
    assert "6 of 6" in done.stderr
    assert counts(check(short)) == RIGHT


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_output_that_cannot_be_written(short, model):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*CHECK, *model, "--json"], cwd=short.root, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_run_killed_in_the_middle_of_a_write(short, check):
    check(short)
    script = """
import os, sqlite3, sys
connection = sqlite3.connect(sys.argv[1])
connection.execute("PRAGMA cache_size = 1")
connection.execute("UPDATE commits SET data = zeroblob(50000)")
os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", script, stored(short)]).returncode == -9
    assert stored(short).with_name("history.sqlite-journal").exists()
    assert counts(check(short, "--max-commits", "100")) == RIGHT


def test_several_runs_at_once(short, check, model):
    runs = [subprocess.Popen([*CHECK, *model], cwd=short.root, stderr=subprocess.PIPE, text=True) for _ in range(6)]
    assert ["6 of 6" in run.communicate()[1] for run in runs] == [True] * 6
    assert counts(check(short)) == RIGHT


def test_another_run_holds_the_cache(short, check, model):
    check(short)
    with contextlib.closing(sqlite3.connect(stored(short))) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        assert_fails_open(short, "deadline", "out of time", {"FORGE_DEADLINE_MS": "200"}, model)
