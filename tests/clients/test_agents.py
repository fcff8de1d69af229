"""The four real clients after `forge init`, each talking to a scripted model."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.clients
each_client = pytest.mark.parametrize("client", ["claude", "codex", "gemini", "copilot"])

REPOSITORY = Path(__file__).parents[2]
VAGUE = "make the auth better"
RULES, ADVISORY, GATE = "Know what a change touches", "foreknow: before the edit", "foreknow: completion gate"
SOURCES = {
    "src/auth.py": "def verify_token(token):\n    return bool(token)\n",
    "src/login.py": "from auth import verify_token\n\n\ndef login(token):\n    return verify_token(token)\n",
    "tests/test_login.py": "from login import login\n\n\ndef test_login():\n    assert login('a')\n",
}
QUESTION = {"target": "verify_token"}
ANSWER = '"predictedTests":["tests/test_login.py"]'
NEW_FILE, NEW_CODE = "src/tokens.py", "LIFETIME = 60\n"
# The permissions are the test's own: set-up grants none.
COMMANDS = {
    "claude": ["claude", "-p", VAGUE, "--allowedTools", "Write,mcp__forge-cortex,mcp__plugin_foreknow_forge-cortex"],
    "codex": ["codex", "exec", "--sandbox", "workspace-write", VAGUE],
    "gemini": ["gemini", "-p", VAGUE, "-m", "gemini-2.5-flash", "--approval-mode", "yolo"],
    "copilot": ["copilot", "-p", VAGUE, "--allow-all-tools"],
}
ASKING = {
    "claude": [("mcp__forge-cortex__predict_impact", QUESTION)],
    "codex": [("tool_search", {"query": "predict_impact"}), ("mcp__forge_cortex.predict_impact", QUESTION)],
    "gemini": [("mcp_forge-cortex_predict_impact", QUESTION)],
    "copilot": [("forge-cortex-predict_impact", QUESTION)],
}


def editing(client, project):
    path = str(project.root / NEW_FILE)
    return {
        "claude": ("Write", {"file_path": path, "content": NEW_CODE}),
        "codex": ("apply_patch", f"*** Begin Patch\n*** Add File: {NEW_FILE}\n+{NEW_CODE}*** End Patch\n"),
        "gemini": ("write_file", {"file_path": path, "content": NEW_CODE}),
        "copilot": ("create", {"path": path, "file_text": NEW_CODE}),
    }[client]


def set_up(project, tools):
    project.commit(SOURCES)
    if tools:
        assert project.forge("init", "--tools", tools).status == 0
        project.commit()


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
    [*((client, client) for client in COMMANDS), ("copilot", "claude,copilot")],
)
def test_the_advisory_arrives_mcp_answers_and_the_gate_sends_back_once(project, sandbox, client, tools):
    set_up(project, tools)
    steps = [*ASKING[client], editing(client, project)]
    run = sandbox.run(client, COMMANDS[client], steps)
    assert_a_whole_session(project, run, steps)
    assert RULES in run.turns[0]


@each_client
def test_a_teammate_without_foreknow_works_undisturbed(project, sandbox, client):
    set_up(project, "all")
    run = sandbox.run(client, COMMANDS[client], [editing(client, project)], installed=False)
    assert (run.status, len(run.turns)) == (0, 2), run.err
    assert (project.root / NEW_FILE).read_text() == NEW_CODE
    assert ADVISORY not in run.conversation


@each_client
def test_the_enforce_gate_refuses_a_vague_task(project, sandbox, client):
    set_up(project, client)
    run = sandbox.run(client, COMMANDS[client], env={"FORGE_ENFORCE": "1"})
    assert run.status == 0, run.err
    if client == "copilot":  # it lets no hook stop a prompt, so the refusal goes to the model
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
