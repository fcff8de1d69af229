"""Past each limit in docs/limits.md comes a clear refusal or a counted skip, under a cap on memory."""

import json
import os
import subprocess

import pytest

from tests.support import shop
from tests.support.histories import codes
from tests.support.projects import SCRIPTS, Outcome

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs resource limits")]

MEMORY_KB = 600_000
GIGABYTE = "head -c 1000000000 /dev/zero | tr '\\0' a"
NESTED = "[" * 200_000


@pytest.fixture
def capped(project):
    project.commit(shop.FILES)

    def run(line, feed=""):
        env = os.environ | {"PATH": f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"}
        command = ["sh", "-c", f"ulimit -v {MEMORY_KB}; {line}"]
        done = subprocess.run(command, cwd=project.root, env=env, input=feed, capture_output=True, text=True)
        assert "MemoryError" not in done.stdout + done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run


def test_a_huge_file_is_counted_and_skipped(project, capped):
    with open(project.root / "dump.py", "wb") as file:
        file.truncate(1 << 30)
    done = capped("forge substrate 'Make redirect default to 303' --json")
    assert done.json["okToProceed"]
    assert "dump.py (large)" in json.dumps(done.json["degraded"])
    assert "error" not in codes(capped("forgot --worktree --json"))
    for command in ("anchor redirect", "lean redirect", "verify --affected"):
        assert "error" not in capped(f"forge {command} --json").json


def test_a_huge_task_is_refused(capped):
    done = capped(f"{GIGABYTE} 2>/dev/null | forge substrate - --json")
    assert (done.status, "longer than 8,000,000 characters" in done.json["error"]) == (2, True)


def test_a_huge_diff_is_refused_and_blocks_no_commit(project, capped):
    project.stage({f"data/{number}.txt": f"row {number} of many\n" * 100_000 for number in range(60)})
    check = capped("forgot --json")
    assert (check.status, codes(check)) == (0, ["error"])
    assert "over 32 MB" in check.json["degraded"][0]["detail"]
    for command, status in (("impact --diff", 2), ("anchor redirect", 2), ("verify --deep", 1)):
        done = capped(f"forge {command} --json")
        assert (done.status, "over 32 MB" in done.out) == (status, True), command
    assert capped("forge substrate 'Make redirect default to 303' --json").json["okToProceed"]


@pytest.mark.parametrize(("content", "cause"), [(NESTED, "nested too deeply"), (" " * (2 << 20), "over 1 MB")], ids=len)
def test_unreadable_settings_are_refused(project, capped, content, cause):
    project.write({".forge/forge.config.json": content})
    done = capped("forge impact redirect")
    assert (done.status, cause in done.err) == (2, True)


def test_a_hook_is_silent_on_huge_or_deep_input(capped):
    assert "over 32 MB" in capped(f"{GIGABYTE} | forge hook claude --json").out
    assert codes(capped("forge hook claude --json", NESTED)) == ["usage"]
    assert capped("forge hook claude", NESTED) == (0, "", "")


def test_the_server_refuses_a_huge_or_deep_line_and_goes_on(capped):
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    done = capped(f"({GIGABYTE}; echo; cat) | forge cortex-mcp", f"{NESTED}\n{ping}\n")
    huge, deep, pong = map(json.loads, done.out.splitlines())
    assert (huge["error"]["code"], deep["error"]["code"], pong["result"]) == (-32600, -32700, {})
