"""The real clients after `forge init`, each talking to a scripted model."""

import re
import shlex
from pathlib import Path

import pytest

from foreknow.domain.hosts import agents
from tests.clients import scripts
from tests.clients.scripts import ADVISORY, ANSWER, ASKING, GATE, NEW_CODE, NEW_FILE, QUESTION, RULES, editing, set_up

pytestmark = pytest.mark.clients

REPOSITORY = Path(__file__).parents[2]
COMMANDS = {client: [*command, "make the auth better"] for client, command in scripts.COMMANDS.items()}
# Without a terminal, Droid and Cline run no hook for the prompt.
WITH_PROMPT_HOOK = [client for client in COMMANDS if client not in ("droid", "cline")]


def assert_a_whole_session(project, run, steps):
    """The model asks, edits with no test, and then says "Done." however often it is sent back."""
    assert run.status == 0, run.err
    first, *_, said_done, sent_back = turns = run.turns
    assert len(turns) == len(steps) + 2
    assert ADVISORY in first and sent_back.count(ADVISORY) == 1
    assert ANSWER not in first and ANSWER in said_done
    assert (project.root / NEW_FILE).read_text() == NEW_CODE
    assert GATE not in said_done and NEW_FILE in sent_back.rpartition(GATE)[2] and GATE in sent_back


@pytest.mark.parametrize(
    ("client", "tools"),
    # With both wired, Copilot runs Claude Code's hooks as well as its own.
    [*((client, client) for client in WITH_PROMPT_HOOK), ("copilot", "claude,copilot"), ("claude", "all")],
)
def test_the_advisory_arrives_mcp_answers_and_the_gate_sends_back_once(project, sandbox, client, tools):
    set_up(project, tools)
    steps = [*ASKING[client], editing(client, project)]
    run = sandbox.run(client, COMMANDS[client], steps)
    assert_a_whole_session(project, run, steps)
    assert RULES in run.turns[0]


@pytest.mark.parametrize(
    ("client", "env"), [("claude", {"ENABLE_TOOL_SEARCH": "true"}), ("codex", {}), ("copilot", {})]
)
def test_the_main_tools_are_offered_with_no_search(project, sandbox, client, env):
    set_up(project, client)
    offered = str(sandbox.run(client, COMMANDS[client], env=env).requests[-1]["tools"])
    assert all(name in offered for name in ("substrate_check", "predict_impact", "check_commit"))
    assert ("reuse_mint" in offered) == (client != "claude")


def test_droid_has_the_rules_mcp_answers_and_the_gate_sends_back_once_beside_the_users_hooks(project, sandbox):
    hooks = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo >> .git/stops"}]}]}}'
    set_up(project.write({".factory/settings.json": hooks}), "droid")
    steps = [*ASKING["droid"], editing("droid", project)]
    run = sandbox.run("droid", COMMANDS["droid"], steps)
    first, *_, said_done, sent_back = run.turns
    assert (run.status, len(run.turns), (project.root / ".git/stops").read_text()) == (0, len(steps) + 2, "\n\n")
    assert ANSWER in re.sub(r"n? +", "", said_done)  # it indents the JSON
    assert RULES in first and GATE not in said_done and GATE in sent_back


def test_cline_has_the_rules_and_mcp_answers_after_the_manual_step(project, sandbox):
    set_up(project, "cline")
    assert sandbox.run("cline", shlex.split(agents.load("cline").manual_step.partition(": ")[2])).status == 0
    run = sandbox.run("cline", COMMANDS["cline"], ASKING["cline"])
    assert run.status == 0 and RULES in run.turns[0] and ANSWER in run.conversation


def test_opencode_finds_the_server_beside_those_in_its_newer_form(project, sandbox):
    settings = '{"mcp": {"servers": {"mine": {"type": "local", "command": ["foreknow", "cortex-mcp"]}}}}'
    set_up(project.write({"opencode.jsonc": settings}), "opencode")
    [(tool, ours)] = ASKING["opencode"]
    theirs = {"code": ours["code"].replace("forge-cortex", "mine")}
    assert sandbox.run("opencode", COMMANDS["opencode"], [(tool, ours), (tool, theirs)]).conversation.count(ANSWER) == 2


@pytest.mark.parametrize("client", COMMANDS)
def test_a_teammate_without_foreknow_works_undisturbed(project, sandbox, client):
    set_up(project, "all")
    run = sandbox.run(client, COMMANDS[client], [editing(client, project)], installed=False)
    assert (run.status, len(run.turns)) == (0, 2), run.err
    assert (project.root / NEW_FILE).read_text() == NEW_CODE
    assert ADVISORY not in run.conversation


@pytest.mark.parametrize("client", WITH_PROMPT_HOOK)
def test_the_enforce_gate_refuses_a_vague_task(project, sandbox, client):
    set_up(project, client)
    run = sandbox.run(client, COMMANDS[client], env={"FORGE_ENFORCE": "1"})
    assert run.status == 0, run.err
    if client in ("copilot", "opencode"):  # they let no hook stop a prompt, so the refusal goes to the model
        assert "foreknow: enforce gate" in run.turns[0]
    else:
        assert not run.turns


@pytest.mark.parametrize("client", ["codex", "copilot"])
def test_doctor_sees_whether_the_client_has_been_told_to_trust_the_hooks(project, sandbox, client):
    def status():
        checks = project.forge("doctor", "--json", env={"HOME": str(sandbox.home.root)}).json["checks"]
        return next(check["status"] for check in checks if check["name"] == f"{client} hooks")

    set_up(project, client)
    sandbox.run(client, COMMANDS[client])
    assert status() == "ok"
    sandbox.home.write({".codex/config.toml": 'model = "a"\n', ".copilot/config.json": "{}"})
    assert status() == "warn"


@pytest.mark.parametrize("tools", ["", "claude"], ids=["alone", "beside init"])
def test_the_plugin_does_the_same_in_claude_code(project, sandbox, tools):
    set_up(project, tools)
    server = "forge-cortex" if tools else "plugin_foreknow_forge-cortex"
    steps = [(f"mcp__{server}__predict_impact", QUESTION), editing("claude", project)]
    run = sandbox.run("claude", [*COMMANDS["claude"], "--plugin-dir", REPOSITORY / "plugin"], steps)
    assert_a_whole_session(project, run, steps)
    assert "foreknow:foreknow" in run.turns[0]  # the skill


@pytest.mark.parametrize("folder", [REPOSITORY / "plugin", REPOSITORY], ids=["plugin", "marketplace"])
def test_claude_code_finds_the_manifest_valid(sandbox, folder):
    run = sandbox.run("claude", ["claude", "plugin", "validate", "--strict", folder])
    assert run.status == 0 and "Validation passed" in run.out, run.out + run.err


def test_the_plugin_installs_from_the_repository_as_a_marketplace(project, sandbox):
    set_up(project, "")
    for command in (["marketplace", "add", REPOSITORY], ["install", "foreknow@foreknow"]):
        run = sandbox.run("claude", ["claude", "plugin", *command])
        assert run.status == 0, run.out + run.err
    assert ADVISORY in sandbox.run("claude", COMMANDS["claude"]).turns[0]
