"""No query, and no run in a copy, changes a byte of the work tree, ignored files included."""

import json
import os
import random
import re
import subprocess
import sys

import pytest

from foreknow.cli.catalog import MODULES
from foreknow.mcp.server import Server
from foreknow.mcp.tools import TOOLS
from tests.support.hook_runs import Agent
from tests.support.projects import Project
from tests.support.suites import configured

TASK = "Change price in shop.py to return cents"
QUERIES = [
    *([name, TASK] for name in ("substrate", "preflight", "route", "context", "imagine", "anchor", "lean")),
    ["impact", "--diff"],
    ["scope", "shop.py", "till.py"],
    ["diagnose", "KeyError: price", "--file", "shop.py"],
    ["uicheck", "fingerprint"],
    ["ledger", "query", "price"],
    ["recall", "list"],
    ["cortex", "why", "price"],
    ["reuse", "query", "the price"],
    ["init", "--dry-run", "--tools", "claude"],
    ["sync", "--check"],
    ["doctor"],
    ["atlas", "build"],
    ["eval"],
    ["completion", "bash"],
]
OF_FORGOT = [["check"], ["check", "--worktree"], ["why", "shop.py", "till.py"], ["eval"], ["cache", "--clear"]]
IGNORED = ["node_modules/a", "web/node_modules/.gen", "vendor/b", "build", "dist", ".cache", ".tox/py", "data"]
# In a copy, it writes to all that it can reach: through links, and by the paths that files and variables name.
SCRIBBLE = """import os, pathlib, subprocess, sys, unittest
from shop import price

def scribble():
    named = [pathlib.Path(name).read_text() for name in ("build/place.txt", "place.txt")]
    files = set()
    for top in [".", sys.prefix, os.environ["DATA_FOLDER"], *named]:
        for folder, folders, names in os.walk(top, followlinks=True):
            folders[:] = [name for name in folders if name != ".git"]
            files.update(os.path.join(folder, name) for name in [*names, "new.dat"] if name.endswith(".dat"))
    for path in files:
        with open(path, "a") as file:
            file.write("scribble")
        os.chmod(path, 0o600)
    subprocess.run("git add -Af && git tag -f scribbled", shell=True, check=True)
    return len(files)

class Case(unittest.TestCase):
    def test_price(self):
        if os.getcwd() != bytes.fromhex("ROOT").decode():
            with open(os.environ["SCRIBBLE_LOG"], "a") as log:
                print(scribble(), file=log)
        self.assertEqual(price(), 5)
"""


@pytest.fixture(params=range(3))
def messy(request, tmp_path, monkeypatch):
    """A project with random ignored files, links of every kind, and a change that is partly staged."""
    chance = random.Random(request.param)
    project, beside = Project(tmp_path / "all/project").init(), Project(tmp_path / "all/beside")
    root = project.root
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / ".venv"], check=True)
    beside.write({"shared/x.dat": "1", "y.dat": "2"})
    folders = [*IGNORED, ".venv/lib", "assets"]
    files = [f"{folder}/{'deep/' * chance.randrange(2)}{n}.dat" for folder in folders for n in range(2)]
    project.write({path: chance.randbytes(chance.choice([0, 9, 70_000])) for path in files})
    targets = [*(root / path for path in chance.sample(files, 3)), beside.root / "y.dat", beside.root / "absent.dat"]
    for n, target in enumerate([*targets, beside.root / "shared"]):
        link = root / chance.choice(folders) / f"link{n}{target.suffix}"
        link.symlink_to(chance.choice([target, os.path.relpath(target, link.parent)]))
    ignored = [*(folder.split("/")[0] for folder in IGNORED), ".venv"]
    project.write({name: str(root / chance.choice(folders)) for name in ("build/place.txt", "place.txt")})
    project.write({".gitignore": "\n".join(ignored), "test_shop.py": SCRIBBLE.replace("ROOT", bytes(root).hex())})
    project.write(configured(command=f"{root}/.venv/bin/python -B -m unittest test_shop") | {"a.css": "a{color:red}"})
    for n in range(3):
        project.commit({"shop.py": f"def price():\n    return 5  # {n}\n", "till.py": f"import shop\nN = {n}\n"})
    project.stage({"shop.py": "def price():\n    return 6\n"})
    project.write({chance.choice(["till.py", "new.py"]): "from shop import price\n", files[-1]: None})
    monkeypatch.setenv("DATA_FOLDER", str(root / "data"))
    monkeypatch.setenv("SCRIBBLE_LOG", str(tmp_path / "log"))
    return project


def snapshot(project):
    """Every entry of the project and its neighbour with its mode, time and bytes, and git's index and refs."""
    found = {"refs": project.git("show-ref"), "index": (project.root / ".git/index").read_bytes()}
    for path in project.root.parent.rglob("*"):
        if ".git" not in path.parts:
            content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[path] = (path.lstat().st_mode, path.lstat().st_mtime_ns, content)
    return found


def test_no_run_in_a_copy_changes_the_work_tree(messy, tmp_path):
    before = snapshot(messy)
    assert messy.forge("imagine", TASK, "--run", "--json").json["dryRun"]["status"] == "FAIL"
    assert snapshot(messy) == before
    assert messy.forge("verify", "--baseline", "--json").json["baseline"]["new"] == ["test_shop.Case.test_price"]
    assert snapshot(messy) == before
    written = list(map(int, (tmp_path / "log").read_text().split()))
    assert len(written) == 3 and min(written) > 2 * len(IGNORED)


def test_every_command_is_asked():
    assert {words[0] for words in QUERIES} | {"verify", "hook", "cortex-mcp"} == set(MODULES)


@pytest.mark.parametrize("messy", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))], indirect=True)
def test_no_query_changes_the_work_tree(messy):
    before = snapshot(messy)
    for program, words in [*(("forge", words) for words in QUERIES), *(("forgot", words) for words in OF_FORGOT)]:
        done = messy.run(program, *words)
        assert done.status < 2 or re.search("commits", done.err), (words, done)  # `eval` wants a longer history
        assert snapshot(messy) == before, words
    for name, tool in TOOLS.items():
        given = {"task": TASK, "files": ["shop.py"]}
        call = {"name": name, "arguments": {key: given.get(key, "price") for key in tool.required}}
        if not tool.writes:
            line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).encode()
            [reply] = Server(str(messy.root), "1", str).replies([line])
            assert not json.loads(reply)["result"].get("isError"), reply
            assert snapshot(messy) == before, name
    agent = Agent(messy).start()
    assert agent.prompt(TASK).degraded == []
    assert agent.prompt("make it better").text
    assert snapshot(messy) == before
    messy.write({"shop.py": "def cost():\n    return 7\n"})
    before = snapshot(messy)
    agent.fire("PostToolUse", tool_name="Edit", tool_input={"file_path": "shop.py"})
    agent.fire("PostToolUse", tool_name="Bash", tool_input={"command": "rm -r build && cat shop.py"})
    assert agent.stop()
    assert snapshot(messy) == before
