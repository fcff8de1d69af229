"""A hook fails open, ends on time and leaves no process behind."""

import json
import os
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from foreknow.base.deadline import Deadline
from foreknow.hooks import guard
from tests.support.hook_runs import AUTH, FILES, WIDE, Agent, hook
from tests.support.projects import SCRIPTS

SOON = {"FORGE_DEADLINE_MS": "300"}


@pytest.fixture
def agent(project):
    project.commit(FILES)
    return Agent(project)


@pytest.fixture
def stuck_git(tmp_path):
    """A git that never ends, ignores polite signals and has a child. Both hold a pipe open for as long as they live."""
    folder = tmp_path / "bin"
    folder.mkdir()
    os.mkfifo(folder / "alive")
    (folder / "git").write_text(f"#!/bin/sh\ntrap '' TERM HUP\nexec 9> {folder}/alive\nsleep 100 &\necho >&9\nwait\n")
    (folder / "git").chmod(0o755)
    alive = os.open(folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
    yield {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}, alive
    os.close(alive)


def comes_to_read(pipe, wanted):
    end = time.monotonic() + 30
    while time.monotonic() < end:
        try:
            if os.read(pipe, 1) == wanted:
                return True
        except BlockingIOError:
            pass
        time.sleep(0.01)
    return False


def started(agent, env):
    command, pipes = [SCRIPTS / "foreknow", "hook", "claude"], dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    return subprocess.Popen(command, cwd=agent.project.root, env=os.environ | env, **pipes)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, None], ids=["killed", "terminated", "late"])
def test_no_child_outlives_the_hook(agent, stuck_git, ending):
    env, alive = stuck_git
    with started(agent, env | ({} if ending else {"FORGE_DEADLINE_MS": "3000"})) as running:
        running.stdin.write(json.dumps(agent.payload("UserPromptSubmit", prompt=WIDE)).encode())
        running.stdin.close()
        assert comes_to_read(alive, b"\n")
        if ending:
            running.send_signal(ending)
        assert running.wait(30) == (-ending if ending else 0) and running.stdout.read() == b""
    assert comes_to_read(alive, b""), "a child is still running"


def test_input_that_never_ends_does_not_hold_the_hook(agent):
    with started(agent, SOON) as running:
        assert running.wait(30) == 0


@pytest.mark.parametrize(("index", "task"), [("atlas", WIDE), ("terms", "Stop short passwords from being accepted")])
def test_a_locked_index_does_not_hold_the_hook(agent, index, task):
    agent.start()
    with closing(sqlite3.connect(next(agent.project.root.glob(f".git/forge/{index}*.sqlite")))) as other:
        other.execute("BEGIN EXCLUSIVE")
        found = hook(agent.project, "claude", agent.payload("UserPromptSubmit", prompt=task), "--json", env=SOON)
    assert (found["reply"], found["degraded"][0]["code"]) == (None, "deadline")


@pytest.mark.parametrize("can_fork", [True, False])
def test_late_work_is_given_up_with_or_without_fork(monkeypatch, can_fork):
    if not can_fork:
        monkeypatch.delattr(os, "fork")
    assert guard.answer_in_time(lambda: b"x" * 200_000 + b"\n", Deadline()) == b"x" * 200_000 + b"\n"
    assert guard.answer_in_time(lambda: time.sleep(5) or b"late\n", Deadline(0.05)) == b""


def test_a_worker_that_crashes_means_silence():
    assert guard.answer_in_time(lambda: os.kill(os.getpid(), signal.SIGKILL), Deadline()) == b""


@pytest.mark.parametrize(
    "feed",
    ["", "not json", "[]", "[" * 100_000, '{"hook_event_name": 3}', '{"hook_event_name": "Stop", "cwd": "\\u0000"}'],
    ids=lambda feed: feed[:20],
)
def test_a_bad_payload_means_silence(agent, feed):
    assert agent.project.run("foreknow", "hook", "claude", feed=feed) == (0, "", "")


@pytest.mark.parametrize("words", [[], ["vim"], ["claude", "--nope"]])
def test_misuse_is_explained_and_still_exits_0(project, words):
    done = project.run("foreknow", "hook", *words, feed="{}")
    assert (done.status, done.out) == (0, "") and "forge hook --help" in done.err


def test_a_fault_means_silence_also_when_enforcing_and_json_names_it(agent, tmp_path):
    payload, env = agent.payload("UserPromptSubmit", prompt="make it better"), {"FORGE_ENFORCE": "1"}

    def gap(payload, env):
        found = hook(agent.project, "claude", payload, "--json", env=env)
        assert found["reply"] is None
        return found["degraded"][0]["detail"]

    assert hook(agent.project, "claude", payload, env=env)["decision"] == "block"
    assert "no git repository" in gap(payload | {"cwd": str(tmp_path)}, env)
    assert "no git repository" in gap(payload, env | {"PATH": ""})
    agent.project.write({".forge/forge.config.json": "{"})
    assert "forge.config.json" in gap(payload, env)


def test_hooks_that_fire_at_once_answer_once_and_write_nothing_in_the_work_tree(agent):
    agent.start().project.write({"src/auth.js": AUTH.replace("verifyToken", "checkToken")})
    for payload in (
        agent.payload("UserPromptSubmit", prompt="make the auth better"),
        agent.payload("PostToolUse", tool_name="Write", tool_input={"file_path": "src/auth.js"}),
        agent.payload("Stop"),
    ):
        with ThreadPoolExecutor() as pool:
            replies = list(pool.map(hook, [agent.project] * 2, ["claude"] * 2, [payload] * 2))
        assert sum(map(bool, replies)) == 1, payload
    assert agent.project.git("status", "--short", "--ignored") == "M src/auth.js"
