"""How each real client is started, and what its tools are called."""

from tests.clients.model import SUBAGENT_TASK

RULES, ADVISORY, GATE = "Know what a change touches", "foreknow: before the edit", "foreknow: completion gate"
SOURCES = {
    "src/auth.py": "def verify_token(token):\n    return bool(token)\n",
    "src/login.py": "from auth import verify_token\n\n\ndef login(token):\n    return verify_token(token)\n",
    "tests/test_login.py": "from login import login\n\n\ndef test_login():\n    assert login('a')\n",
}
QUESTION = {"target": "verify_token"}
ANSWER = '"predictedTests":["tests/test_login.py"]'
NEW_FILE, NEW_CODE = "src/tokens.py", "LIFETIME = 60\n"

# The permissions are the test's own: set-up grants none. The prompt follows.
_CLAUDE_TOOLS = "Write,Bash,Agent,mcp__forge-cortex,mcp__plugin_foreknow_forge-cortex"
COMMANDS = {
    "claude": ["claude", "--allowedTools", _CLAUDE_TOOLS, "-p"],
    "codex": ["codex", "exec", "--sandbox", "workspace-write"],
    "gemini": ["gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p"],
    "copilot": ["copilot", "--allow-all-tools", "-p"],
    "opencode": ["opencode", "run", "--standalone", "--auto"],
    "droid": ["droid", "exec", "-m", "custom:mock", "--auto", "high"],
    "cline": ["cline", "--act", "--auto-approve", "true"],
}
ASKING = {
    "claude": [("mcp__forge-cortex__predict_impact", QUESTION)],
    "codex": [("mcp__forge_cortex.predict_impact", QUESTION)],
    "gemini": [("mcp_forge-cortex_predict_impact", QUESTION)],
    "copilot": [("forge-cortex-predict_impact", QUESTION)],
    "opencode": [
        (
            "execute",
            {"code": 'return JSON.stringify(await tools["forge-cortex"].predict_impact({target: "verify_token"}))'},
        )
    ],
    "droid": [
        ("ToolSearch", {"query": "select:forge-cortex___predict_impact"}),
        ("forge-cortex___predict_impact", QUESTION),
    ],
    "cline": [("forge-cortex__predict_impact", QUESTION)],
}
_TASK = {"description": "Half", "prompt": SUBAGENT_TASK}
# Droid's subagents need its daemon, which does not start offline.
DELEGATING = {
    "claude": [("Agent", {**_TASK, "subagent_type": "general-purpose", "run_in_background": False})],
    "codex": [("tool_search", {"query": "spawn_agent"}), ("multi_agent_v1.spawn_agent", {"message": SUBAGENT_TASK})],
    "gemini": [("invoke_agent", {"agent_name": "generalist", "prompt": SUBAGENT_TASK})],
    "copilot": [("task", {**_TASK, "name": "half", "agent_type": "general-purpose", "mode": "sync"})],
    "opencode": [("subagent", {**_TASK, "agent": "general"})],
    "cline": [("spawn_agent", {"systemPrompt": "You edit code.", "task": SUBAGENT_TASK})],
}


def editing(client, project):
    path = str(project.root / NEW_FILE)
    return {
        "claude": ("Write", {"file_path": path, "content": NEW_CODE}),
        "codex": ("apply_patch", f"*** Begin Patch\n*** Add File: {NEW_FILE}\n+{NEW_CODE}*** End Patch\n"),
        "gemini": ("write_file", {"file_path": path, "content": NEW_CODE}),
        "copilot": ("create", {"path": path, "file_text": NEW_CODE}),
        "opencode": ("write", {"path": path, "content": NEW_CODE}),
        "droid": ("Create", {"file_path": path, "content": NEW_CODE}),
        "cline": ("editor", {"path": path, "new_text": NEW_CODE}),
    }[client]


def running(client, command):
    return {
        "claude": ("Bash", {"command": command}),
        "codex": ("exec_command", {"cmd": command}),
        "gemini": ("run_shell_command", {"command": command}),
        "copilot": ("bash", {"command": command, "description": "Edit"}),
        "opencode": ("shell", {"command": command}),
        "droid": ("Execute", {"command": command, "summary": "Edit", "riskLevel": "low", "riskLevelReason": "Local"}),
        "cline": ("run_commands", {"commands": [command]}),
    }[client]


def set_up(project, tools):
    project.commit(SOURCES)
    if tools:
        assert project.forge("init", "--tools", tools).status == 0
        project.commit()
