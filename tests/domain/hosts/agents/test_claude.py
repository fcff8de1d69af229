from foreknow.domain.hosts import agents
from foreknow.hooks import events
from tests.domain.hosts.agents import test_copilot, test_cursor, test_gemini
from tests.domain.hosts.agents.driver import SERVER, HookTests, HostCase, nested_context, recorded

CASE = HostCase(
    "claude",
    written={
        "CLAUDE.md": "\n@AGENTS.md\n",
        ".mcp.json": {"mcpServers": {"forge-cortex": SERVER}},
        ".claude/settings.json": "foreknow hook claude",
    },
    existing={
        "CLAUDE.md": "# Notes\r\n\r\n- Prefer small commits.\r\n",
        ".mcp.json": '{"mcpServers":{"db":{"command":"db-mcp","env":{"PORT":5432.0,"NAME":"caf\\u00e9"}}}}',
        ".claude/settings.json": """\
{
    "permissions": { "allow": ["Bash(npm test)"], "deny": [] },
    "hooks": {
        "PostToolUse": [
            { "matcher": "Edit", "hooks": [{ "type": "command", "command": "./format.sh" }] },
            { "matcher": "Write", "hooks": [{ "type": "command", "command": "./lint.sh" }] },
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "./log.sh" }] }
        ],
        "Stop": []
    }
}
""",
    },
    payloads=recorded("claude"),
    advisory=nested_context("UserPromptSubmit"),
)


class TestClaude(HookTests):
    case = CASE

    def test_other_tools_that_run_its_hooks_are_told_by_their_marks(self, monkeypatch):
        claude, own = agents.load("claude"), CASE.payloads[0]
        gemini, copilot = test_gemini.CASE.payloads[0], test_copilot.CASE.payloads[0]
        assert claude.real_caller(test_cursor.CASE.payloads[0]) == "cursor"
        monkeypatch.setenv("COPILOT_CLI", "1")
        monkeypatch.setenv("GEMINI_SESSION_ID", gemini["session_id"])
        monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", own["session_id"])
        assert list(map(claude.real_caller, (own, gemini, copilot))) == ["claude", "gemini", "copilot"]

    def test_the_notice_of_a_background_task_is_no_prompt(self):
        payload = {"hook_event_name": "UserPromptSubmit", "prompt": "<task-notification>Fix a.py</task-notification>"}
        assert events.read(payload, agents.load("claude")).kind == ""
