"""Commands run in a sandbox where the git folder is read-only, and the hooks outside it."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from foreknow.base.store import private_temp, state_sync
from foreknow.base.store.state import LocalState, open_state, safe_name
from tests.support.hook_runs import Agent
from tests.support.projects import SCRIPTS, needed
from tests.support.suites import UNITTEST, WITH_PYTEST


@pytest.fixture
def temp(tmp_path, monkeypatch):
    (folder := tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture(params=["read-only home", "writable home"])
def sandboxed(request, project, temp):
    writable = [project.root, temp, *[Path.home()] * (request.param == "writable home")]
    mounts = [word for folder in writable for word in ("--bind", folder, folder)]
    start = [
        needed("bwrap"),
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        *mounts,
        "--ro-bind",
        *[project.root / ".git"] * 2,
    ]
    if subprocess.run([*start, "true"], capture_output=True).returncode:
        needed("a kernel that allows user namespaces")

    def forge(*args):
        env = os.environ | WITH_PYTEST | {"CODEX_THREAD_ID": "one"}
        done = subprocess.run([*start, SCRIPTS / "forge", *args, "--json"], cwd=project.root, env=env, stdout=-1)
        return json.loads(done.stdout)

    return forge


@pytest.mark.slow
def test_a_stamp_and_a_lesson_reach_the_hooks_and_the_session_reaches_the_sandbox(project, sandboxed):
    project.commit(UNITTEST.files)
    project.write({"older.py": "x = 1\n"})
    agent = Agent(project).start()
    agent.edit(UNITTEST.with_add())
    assert sandboxed("anchor", "Change add in calc/add.py")["scope"] == "session"
    assert sandboxed("verify")["status"] == "FAIL"
    assert "forge verify" in agent.stop()
    agent.edit(UNITTEST.with_add("b + a"))
    answer = sandboxed("verify")
    assert (answer["status"], answer["degraded"]) == ("PASS", [])
    assert agent.stop() == ""
    assert "failed until" in project.forge("cortex", "why", "add").out
    assert project.git("status", "--porcelain").split() == ["M", "calc/add.py", "??", "older.py"]


def stand_in_of(project, top):
    return LocalState(str(top / "projects" / safe_name(str(project.root)) / "state"))


def opened(project):
    return open_state(str(project.root), str(project.root / ".git"))


@pytest.mark.parametrize("flaw", ["", "open to others", "a link", "another user's"])
def test_only_a_private_folder_is_trusted(project, temp, flaw, monkeypatch):
    if flaw == "another user's":
        monkeypatch.setattr(os, "getuid", lambda uid=os.getuid: uid() + 1)
    top = Path(private_temp.candidates(str(project.root))[-1])
    if flaw == "a link":
        (temp / "elsewhere").mkdir(0o700)
        top.symlink_to(temp / "elsewhere")
    else:
        top.mkdir()
        top.chmod(0o777 if flaw == "open to others" else 0o700)
    stand_in_of(project, top).append("verify/runs.jsonl", {"n": 1})
    assert opened(project).records("verify/runs.jsonl") == ([] if flaw else [{"n": 1}])
    assert private_temp.make(str(top)) == (not flaw)


def test_a_temporary_folder_in_the_work_tree_is_not_used(project, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(project.root / "tmp"))
    assert not any(Path(one).is_relative_to(project.root) for one in private_temp.candidates(str(project.root)))


def test_what_an_earlier_run_left_in_the_users_folder_is_moved_in_but_for_the_journal(project):
    personal = open_state(str(project.root), None)
    personal.write("memory/failing.json", {"n": 1})
    personal.write("setup.json", {"n": 1})
    usual = opened(project)
    assert (usual.read("memory/failing.json"), usual.read("setup.json")) == ({"n": 1}, None)
    assert (personal.read("memory/failing.json"), personal.read("setup.json")) == (None, {"n": 1})


def test_merged_logs_lose_nothing_repeat_nothing_and_bring_back_nothing_that_was_cut(tmp_path):
    usual, fallback = LocalState(str(tmp_path / "usual")), LocalState(str(tmp_path / "stand-in"))
    os.mkdir(fallback.folder)
    for n in range(4):
        usual.append("a.jsonl", {"n": n})
    state_sync.copy_to_fallback(usual.folder, fallback.folder)
    usual.append("a.jsonl", {"n": 4}, keep=2)
    for _ in range(2):
        fallback.append("a.jsonl", {"n": 5})
        state_sync.merge_from_fallback(fallback.folder, usual.folder)
        state_sync.merge_from_fallback(fallback.folder, usual.folder)
    assert [record["n"] for record in usual.records("a.jsonl")] == [3, 4, 5, 5]
