"""The MCP server, through the official SDK's client and as bare lines."""

import asyncio
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import pytest

from foreknow.mcp.server import HANDSHAKE_VERSIONS, VERSIONS, Server
from tests.support import shop
from tests.support.projects import SCRIPTS, Project

TASK = "Change redirect in src/shop/helpers.py to default to status 303"
# Each tool, its arguments, and the command that must give the same answer.
CALLS = [
    ("substrate_check", {"task": TASK}, ["forge", "substrate", TASK]),
    ("predict_impact", {"target": "send_file", "threshold": 1}, ["forge", "impact", "send_file", "--threshold", "1"]),
    ("predict_impact", {"target": "App"}, ["forge", "impact", "App"]),
    ("route_task", {"task": TASK, "failed_checks": 1}, ["forge", "route", TASK, "--failed-checks", "1"]),
    ("scope_files", {"files": ["src/shop/app.py", "README.md"]}, ["forge", "scope", "src/shop/app.py", "README.md"]),
    ("check_commit", {"worktree": True}, ["forgot", "check", "--worktree"]),
    ("task_context", {"task": TASK, "budget": 200}, ["forge", "context", TASK, "--budget", "200"]),
]


@pytest.fixture
def store(project):
    project.commit(shop.FILES)
    return project


def request(method, params=None, number=1):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def call(name, **arguments):
    return request("tools/call", {"name": name, "arguments": arguments})


def replies(project, *messages):
    lines = [one if isinstance(one, bytes) else json.dumps(one).encode() for one in messages]
    return [json.loads(line) for line in Server(str(project.root), "1", str).replies(lines)]


@contextmanager
def serving(project, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([SCRIPTS / "forge", "cortex-mcp"], **{"cwd": project.root, **options}, **pipes) as server:

        def ask(message):
            server.stdin.write(json.dumps(message).encode() + b"\n")
            server.stdin.flush()
            return json.loads(server.stdout.readline())["result"]

        try:
            yield server, ask
        finally:
            server.kill()


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_official_client_gets_the_answers_of_the_command_line(store, mode, version):
    import mcp

    store.write({"src/shop/app.py": "class Application: ...\nclass App: ...\n"})

    async def talk():
        command = mcp.StdioServerParameters(
            command=str(SCRIPTS / "forge"), args=["cortex-mcp"], cwd=store.root, env=dict(os.environ)
        )
        async with mcp.Client(command, mode=mode) as client:
            assert (client.protocol_version, client.server_info.name) == (version, "forge-cortex")
            tools = (await client.list_tools()).tools
            # The client holds each structured result to the tool's output schema.
            results = [await client.call_tool(name, arguments) for name, arguments, _ in CALLS]
            return tools, results, await client.call_tool("assumption_gate", {"task": "make the auth better"})

    tools, results, gate = asyncio.run(talk())
    reading = {tool.name for tool in tools if tool.annotations.read_only_hint and tool.output_schema}
    assert reading >= {"assumption_gate", *(name for name, *_ in CALLS)}
    for (name, _, command), result in zip(CALLS, results, strict=True):
        assert not result.is_error, name
        assert result.structured_content == json.loads(result.content[0].text) == store.run(*command, "--json").json
    printed = store.forge("preflight", "make the auth better", "--json").json
    assert gate.structured_content == printed["assumption"] | {"llm": printed["llm"], "degraded": []}
    assert gate.structured_content["shouldAsk"]


def test_every_schema_is_valid(project):
    from jsonschema import Draft202012Validator

    [listed] = replies(project, request("tools/list"))
    for tool in listed["result"]["tools"]:
        Draft202012Validator.check_schema(tool["inputSchema"])
        Draft202012Validator.check_schema(tool["outputSchema"])
        assert "degraded" in tool["outputSchema"]["required"]


@pytest.mark.parametrize("asked", [*VERSIONS, "1999-01-01", "2099-01-01", None, ["x"]])
def test_a_known_version_is_agreed_and_any_other_gets_the_newest(store, asked):
    hello, listed, called = replies(
        store, request("initialize", {"protocolVersion": asked}), request("tools/list"), call("route_task", task="yes")
    )
    agreed = hello["result"]["protocolVersion"]
    assert agreed == (asked if asked in HANDSHAKE_VERSIONS else "2025-11-25")
    is_structured = agreed not in ("2024-11-05", "2025-03-26")
    assert ("outputSchema" in listed["result"]["tools"][0]) == is_structured
    assert ("structuredContent" in called["result"]) == is_structured
    assert json.loads(called["result"]["content"][0]["text"])["tier"] == "simple"


@pytest.mark.parametrize(
    ("message", "code", "number"),
    [
        (b"{not json", -32700, None),
        (b"\xff\xfe", -32700, None),
        (b"[" * 100_000, -32700, None),
        (b"[]", -32600, None),
        (b"7", -32600, None),
        ({"id": 4, "method": "ping"}, -32600, 4),
        (request("ping", number=None), -32600, None),
        (request(["ping"]), -32600, 1),
        (request("resources/list", number=0), -32601, 0),
        (request("tools/call", [1], number="a"), -32602, "a"),
        (request("tools/call", {"name": ["x"]}), -32602, 1),
        (request("tools/call", {"name": "route_task", "arguments": "x"}), -32602, 1),
        (request("tools/list", {"_meta": 3}), -32602, 1),
        (call("no_such_tool"), -32602, 1),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_message_gets_its_error_and_the_server_goes_on(project, message, code, number):
    refusal, pong = replies(project, message, request("ping", number=9))
    assert (refusal["error"]["code"], refusal["id"]) == (code, number)
    assert pong == {"jsonrpc": "2.0", "id": 9, "result": {}}


def stateless(message, version="2026-07-28"):
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    return message | {"params": {**(message["params"] or {}), "_meta": meta}}


def test_a_stateless_request_needs_no_handshake_and_leaves_an_older_session_alone(store):
    asked = [request("server/discover"), request("tools/list"), call("route_task", task="yes")]
    hello = request("initialize", {"protocolVersion": "2024-11-05"})
    _, found, listed, called, older = (one["result"] for one in replies(store, hello, *map(stateless, asked), asked[2]))
    assert found["supportedVersions"] == list(VERSIONS) and "tools" in found["capabilities"]
    assert [one["resultType"] for one in (found, listed, called)] == ["complete"] * 3
    assert all(one["ttlMs"] > 0 and one["cacheScope"] == "public" for one in (found, listed))
    assert "ttlMs" not in called and called["structuredContent"]["tier"] == "simple"
    assert older.keys() == {"content", "isError"}


@pytest.mark.parametrize("version", ["2099-01-01", 7, ["x"]])
def test_an_unknown_version_in_a_request_gets_the_list_to_choose_from(project, version):
    [reply] = replies(project, stateless(request("server/discover"), version))
    assert reply["error"]["code"] == -32022
    assert reply["error"]["data"] == {"supported": list(VERSIONS), "requested": str(version)}


def test_only_the_main_tools_ask_not_to_be_hidden_and_all_take_a_repo(project):
    tools = replies(project, request("tools/list"))[0]["result"]["tools"]
    shown = [tool["name"] for tool in tools if tool.get("_meta") == {"anthropic/alwaysLoad": True}]
    assert shown == ["substrate_check", "predict_impact", "check_commit"]
    assert all("repo" in tool["inputSchema"]["properties"].keys() - tool["inputSchema"]["required"] for tool in tools)


@pytest.mark.parametrize("place", ["../linked", ".claude/worktrees/task"])
def test_a_call_follows_the_agent_into_a_work_tree(store, place):
    store.git("worktree", "add", "-q", "--detach", place)
    linked = Project((store.root / place).resolve())
    linked.write({"src/shop/helpers.py": "def other(): ...\n"}).git("add", "-A")
    folders = [None, "", str(linked.root), place, f"{place}/src"]
    answers = replies(store, *(call("check_commit", repo=folder) for folder in folders))
    assert [bool(one["result"]["structuredContent"]["findings"]) for one in answers] == [False, False, True, True, True]
    [back] = replies(linked, call("predict_impact", target="send_file", repo=str(store.root)))
    assert back["result"]["structuredContent"]["found"]


def test_no_folder_outside_the_served_repository_is_opened(store, tmp_path):
    store.git("worktree", "add", "-q", "--detach", "../replaced")
    shutil.rmtree(replaced := store.root.parent / "replaced")
    for other in (tmp_path / "other", store.root / "vendor/inner", replaced):
        store.git("clone", "-q", ".", str(other))
    (store.root / "link").symlink_to(tmp_path / "other")
    claims_it = Project(tmp_path / "claims").write({".git": f"gitdir: {store.root}/.git\n"}).root
    for folder in ("/", "..", "absent", "README.md", "link", "vendor/inner", tmp_path / "other", replaced, claims_it):
        [reply] = replies(store, call("ledger_add", text="The shop closes at six.", repo=str(folder)))
        assert "repo must be a work tree" in reply["result"]["content"][0]["text"], folder
    assert replies(store, call("check_commit", repo=".git"))[0]["result"]["isError"]
    assert not list(tmp_path.rglob(".forge"))


def test_a_server_outside_git_serves_only_its_folder(store, tmp_path):
    plain = Project(tmp_path / "plain").write({"a.py": "def f(): ...\n"})
    own, other = replies(plain, *(call("predict_impact", target="f", repo=str(one.root)) for one in (plain, store)))
    assert not own["result"]["isError"] and "in no git repository" in other["result"]["content"][0]["text"]


def test_only_requests_are_answered_also_in_a_batch(project):
    note = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    response = {"jsonrpc": "2.0", "id": 3, "result": {}}
    assert replies(project, note, b"\r\n", response, [note], [note, request("ping", number=3)]) == [[response]]


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (call("substrate_check"), "'task' is required"),
        (call("substrate_check", task=" "), "the task is empty"),
        (call("substrate_check", task=3), "task must be of type string, not integer"),
        (call("substrate_check", task="x", folder="/"), "unknown argument 'folder'"),
        (call("substrate_check", task="x", limit=True), "limit must be of type integer, not boolean"),
        (call("task_context", task="x", budget=-1), "budget must be 0 or more"),
        (call("predict_impact", target="App", threshold=2), "from 0 to 1"),
        (call("route_task", task="x", mode="fast"), "conservative or unattended"),
        (call("scope_files", files=[]), "at least one file"),
        (call("scope_files", files=[1]), "each of files must be of type string"),
        (call("check_commit", base="--output=x"), "is not a commit"),
        (call("check_commit", files=["a"], worktree=True), "not both"),
    ],
)
def test_a_bad_argument_is_an_error_that_the_model_can_read(store, message, complaint):
    [reply] = replies(store, message)
    assert reply["result"]["isError"] and complaint in reply["result"]["content"][0]["text"]


def test_a_server_that_starts_in_the_home_folder_says_so_and_indexes_nothing():
    home = Project(os.environ["HOME"])
    [reply] = replies(home, call("predict_impact", target="x"))
    assert reply["result"]["isError"] and "set FORGE_ROOT" in reply["result"]["content"][0]["text"]
    assert not list(home.root.iterdir())


def test_null_whole_floats_and_broken_text_are_taken_as_meant(store):
    [reply] = replies(store, call("route_task", task="Rename send_file\0 to \ud83d", mode=None, failed_checks=1.0))
    assert reply["result"]["structuredContent"]["tier"] == "medium"


def test_an_unknown_target_is_an_error_with_near_names(store):
    [reply] = replies(store, call("predict_impact", target="send_fil"))
    answer = reply["result"]["structuredContent"]
    assert reply["result"]["isError"] and not answer["found"] and "send_file" in answer["near"]


def test_control_characters_and_bad_bytes_do_not_reach_the_model(store):
    user = "from shop.helpers import send_file\ndef f():\n\tsend_file('\x1b[2J')\n"
    store.write({"src/a\x1b[31m\nb\u202e.py": user, os.fsdecode(b"src/caf\xe9.py"): user})
    impact, context = (
        reply["result"]
        for reply in replies(
            store, call("predict_impact", target="send_file"), call("task_context", task="Drop send_file")
        )
    )
    assert {r"src/a\x1b[31m\nb\u202e.py", r"src/caf\xe9.py"} <= set(impact["structuredContent"]["impactedFiles"])
    assert impact["content"][0]["text"].isprintable()
    assert any("\n\tsend_file('\\x1b[2J')" in piece["text"] for piece in context["structuredContent"]["selection"])


def test_an_idle_server_holds_no_lock_sees_edits_and_ends_with_its_input(store, tmp_path):
    with serving(store, cwd=tmp_path, env={**os.environ, "FORGE_ROOT": str(store.root)}) as (server, ask):
        assert "late.py" not in ask(call("predict_impact", target="send_file"))["structuredContent"]["impactedFiles"]
        ask(call("substrate_check", task=TASK))
        caches = list((store.root / ".git").rglob("*.sqlite"))
        assert len(caches) >= 3
        for cache in caches:
            with closing(sqlite3.connect(cache, timeout=0)) as connection:
                connection.execute("BEGIN EXCLUSIVE")
        store.write({"late.py": "from shop.helpers import send_file\nsend_file('x')\n"})
        assert "late.py" in ask(call("predict_impact", target="send_file"))["structuredContent"]["impactedFiles"]
        assert server.communicate(timeout=60) == (b"", b"") and server.returncode == 0


def test_the_server_ends_quietly_when_nobody_reads(store):
    with serving(store) as (server, _):
        server.stdout.close()
        server.stdin.write(json.dumps(request("ping")).encode() + b"\n")
        server.stdin.flush()
        assert server.wait(60) == 0 and server.stderr.read() == b""


def test_git_does_not_inherit_the_servers_input(store, tmp_path):
    """This git reads its input to the end first. Given the server's, it would never start."""
    wrapper = tmp_path / "bin" / "git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\ncat > "$0.$$"\nexec {shutil.which("git")} "$@" < "$0.$$"\n')
    wrapper.chmod(0o755)
    lines = "".join(
        json.dumps(one) + "\n" + " " * 70_000 for one in (call("predict_impact", target="App"), request("ping"))
    )
    done = store.forge("cortex-mcp", feed=lines, env={"PATH": f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"})
    impact, pong = map(json.loads, done.out.splitlines())
    assert impact["result"]["structuredContent"]["found"] and pong["result"] == {}
    assert list(wrapper.parent.glob("git.*"))
