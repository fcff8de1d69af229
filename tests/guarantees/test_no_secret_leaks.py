"""A secret appears in nothing that a command stores, and in no output that did not ask for its file."""

import json
import random
import string
from pathlib import Path

import pytest

from foreknow.cli.catalog import MODULES
from foreknow.mcp.server import Server
from foreknow.mcp.tools import TOOLS
from tests.support import llm_servers
from tests.support.hook_runs import Agent
from tests.support.suites import WITH_PYTEST

server = llm_servers.server
TASK = "Change connect in db.py to retry with DB_PASSWORD and the api token from the settings, secrets and credentials"
PLAIN = "the database password, deploy token and local credentials are read wrongly"
PIECE = 10  # characters in a row that count as a leak, since runners shorten what they print
# Each %s takes a secret of its own.
TRACKED = {
    "config/secrets.yml": "production:\n  db_password: %s\n",
    "compose.yaml": "services:\n  db:\n    environment:\n      POSTGRES_PASSWORD: %s\n",
    "settings.py": 'API_TOKEN = "%s"\nRETRIES = 1\n',
    "web/client.js": "export function call(apiKey = '%s') {\n  return { password: '%s' };\n}\n",
    "cmd/deploy.go": 'package main\n\nconst deploySecret = "%s"\n',
    "README.md": "# Shop\n\nCall `connect` with postgres://app:%s@db/shop\n",
}
UNTRACKED = {
    ".env.local": "DB_PASSWORD=%s\nexport DEPLOY_TOKEN='%s'\n",
    "credentials.json": '{"client_secret": "%s"}',
    "scratch.py": 'from db import connect\n\nconnect(password="%s")\n',
}
IGNORED = {".env": "DB_PASSWORD=%s\n", "local/app.ini": "[db]\npassword = %s\n", "local/.pgpass": "db:5432:*:app:%s\n"}
DB = 'import settings\n\n\ndef connect(password="%s"):\n    return open(".env").read().split("=")[1].strip()\n'
TEST = """import os
from db import connect

def test_connect():
    print(open("local/app.ini").read(), open("local/.pgpass").read(), os.environ["SERVICE_API_KEY"])
    print("made on the spot: ghp_" + bytes.fromhex("%s").decode())
    assert connect() == "ok", open(".env.local").read()

def test_each():
    assert {"a" * 40: connect()} == {"a" * 40: "ok"}
"""
WHILE_BROKEN = [
    *([name, task] for name in ("substrate", "preflight", "route", "context", "lean") for task in (TASK, PLAIN)),
    ["anchor", "set", TASK],
    ["anchor"],
    ["impact", "--diff"],
    ["impact", "connect", "--html", "../out/impact.html"],
    ["scope", "db.py", "settings.py"],
    ["imagine", TASK, "--run"],
    ["verify", "--plan"],
    ["verify", "--baseline", "--deep"],
    ["diagnose"],
    ["atlas", "build"],
    ["atlas", "query", "c"],
    ["uicheck", "fingerprint", "--mint"],
    ["eval"],
]
ONCE_MENDED = [
    ["verify"],
    ["reuse", "mint", "connect to the database", "--file", "db.py"],
    ["reuse", "query", "call with an api key"],
    ["cortex", "why", "connect"],
    ["ledger", "query", "connect"],
    ["recall", "list"],
    ["substrate", TASK],
    ["context", TASK],
    ["init", "--tools", "claude"],
    ["sync"],
    ["doctor"],
    ["completion", "bash"],
]
OF_FORGOT = [["check", "--min-confidence", "0"], ["check", "--worktree"], ["why", "db.py", "compose.yaml"], ["cache"]]


class Planted:
    """A project with secrets of many shapes, which checks all that commands print and store for them."""

    def __init__(self, project, seed):
        self.project, self.chance, self.secrets = project, random.Random(seed), []

    def secret(self, size=0):
        size = size or self.chance.choice([14, 20, 32, 48])
        kinds = [string.ascii_lowercase, string.digits, string.ascii_uppercase]
        self.secrets.append("".join(self.chance.choice(kinds[n % 3]) for n in range(size)))
        return self.secrets[-1]

    def fill(self, files):
        return {path: text % tuple(self.secret() for _ in range(text.count("%s"))) for path, text in files.items()}

    def leaked(self, data):
        text = (data.decode("latin-1") if isinstance(data, bytes) else data).lower()
        pieces = (one[at : at + PIECE].lower() for one in self.secrets for at in range(len(one) - PIECE + 1))
        return [text[max(0, text.index(piece) - 80) :][:160] for piece in pieces if piece in text][:1]

    def run(self, program, *words):
        for flags in (["--json"], []) if words[0] != "completion" else ([],):
            done = self.project.run(program, *words, *flags, env=WITH_PYTEST)
            assert done.status < 2 or "commits" in done.err, (words, done)  # `eval` wants a longer history
            assert not self.leaked(done.out + done.err), words

    def stored(self):
        root = self.project.root
        tops = [root / ".git/forge", root / ".git/forgot", root / ".forge", root.parent / "out", Path.home()]
        return {path: path.read_bytes() for top in tops for path in top.rglob("*") if path.is_file()}

    def assert_none_is_stored(self):
        assert {path: found for path, data in self.stored().items() if (found := self.leaked(data))} == {}


@pytest.fixture(params=[0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))])
def planted(request, project, monkeypatch):
    made = Planted(project, request.param)
    (project.root.parent / "out").mkdir()
    monkeypatch.setenv("SERVICE_API_KEY", made.secret())
    project.write({".gitignore": ".env\nlocal/\n", "a.css": "a{color:red}", "pytest.ini": "[pytest]\n"})
    project.write({"test_db.py": TEST % made.secret(36).encode().hex()})
    for _ in range(3):  # so that the history holds secrets that no file has now
        project.commit(made.fill(TRACKED | {"db.py": DB}), message=f"Set password={made.secret()}")
    project.stage(made.fill({"db.py": DB + "# again\n", "settings.py": TRACKED["settings.py"]}))
    project.write(made.fill(UNTRACKED | IGNORED))
    return made


def test_every_command_is_asked():
    assert {words[0] for words in WHILE_BROKEN + ONCE_MENDED} | {"hook", "cortex-mcp"} == set(MODULES)


def test_the_watch_sees_a_piece_of_a_secret(planted):
    (Path.home() / "notes").write_text(planted.secrets[0][2:13].upper())
    with pytest.raises(AssertionError, match="notes"):
        planted.assert_none_is_stored()


def test_no_command_prints_or_stores_a_secret(planted):
    project = planted.project
    for words in WHILE_BROKEN:
        planted.run("forge", *words)
    for words in OF_FORGOT:
        planted.run("forgot", *words)
    planted.assert_none_is_stored()

    project.write({"db.py": (project.root / "db.py").read_text().replace("return open", 'return "ok" or open')})
    for words in ONCE_MENDED:
        planted.run("forge", *words)
    lessons = project.forge("cortex", "--json").json["lessons"]
    assert any("test_connect" in one["text"] and "[redacted]" in one["text"] for one in lessons)
    for one in lessons:
        planted.run("forge", "cortex", "promote", one["id"])
        planted.run("forge", "ledger", "blame", one["id"])
    assert "test_connect" in (told := Agent(project).start().prompt(TASK).text)
    assert not planted.leaked(told)
    planted.assert_none_is_stored()
    assert {".sqlite", ".jsonl", ".json", ".html"} <= {path.suffix for path in planted.stored()}


def test_a_secret_that_is_typed_is_not_stored(planted):
    text = f"connect fails with {planted.secrets[-1]} and with password={planted.secret()}"
    for words in (["anchor", "set"], ["diagnose"], ["ledger", "add"], ["recall", "add", "db"], ["substrate"]):
        assert planted.project.forge(*words, text, env={"FORGE_SESSION_ID": "one"}).status < 2
    Agent(planted.project).start().prompt(text)
    assert "connect fails with" in planted.project.forge("anchor", "show").out
    planted.assert_none_is_stored()


def test_no_tool_hook_or_request_to_a_model_has_a_secret(planted, server, monkeypatch):
    monkeypatch.setenv("FORGE_LLM_AMBIENT", "1")
    project, agent = planted.project, Agent(planted.project).start()
    project.forge("anchor", "set", "Round the prices")
    given = {"task": TASK, "files": ["db.py"], "file": "db.py"}
    for name, tool in TOOLS.items():
        call = {"name": name, "arguments": {key: given.get(key, "connect") for key in tool.required}}
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).encode()
        [reply] = Server(str(project.root), "1", str).replies([line])
        assert not json.loads(reply)["result"].get("isError"), reply
        assert not planted.leaked(reply), name
    said = agent.edit(planted.fill(UNTRACKED | {"db.py": DB.replace("connect", "link")}))
    said += agent.prompt(TASK).text + agent.prompt(PLAIN).text + agent.stop()
    assert "scratch.py" in said
    assert not planted.leaked(said)
    assert any(request.shown.get("goalAnchor") for request in server.requests)
    assert not planted.leaked(json.dumps([request.body for request in server.requests]))
    planted.assert_none_is_stored()
