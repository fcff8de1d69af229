import json

from tests.domain.hosts.agents.driver import SERVER, TEXT, HookTests, HostCase


def payload(event, **more):
    return {"hook_event_name": event, "session_id": "s1", "cwd": "/project", **more}


CASE = HostCase(
    "kiro",
    written={
        ".kiro/settings/mcp.json": {"mcpServers": {"forge-cortex": SERVER}},
        ".kiro/hooks/foreknow.json": "foreknow hook kiro",
    },
    existing={
        ".kiro/steering/product.md": "# Product\n",
        ".kiro/hooks/lint.json": '{"version": "v1", "hooks": []}\n',
        ".kiro/settings/mcp.json": '{\n  "mcpServers": {\n    // ours\n    "db": {"command": "db-mcp"},\n  }\n}\n',
    },
    untouched=(".kiro/steering/product.md", ".kiro/hooks/lint.json"),
    # Written from its documentation, not recorded.
    payloads=(
        payload("SessionStart"),
        payload("userPromptSubmit", prompt="make the auth better"),
        payload(
            "postToolUse", tool_name="fs_write", tool_input={"command": "create", "path": "/project/src/tokens.py"}
        ),
        payload("postToolUse", tool_name="execute_bash", tool_input={"command": "echo 'x = 1' >> src/login.py"}),
        payload("stop"),
    ),
    advisory=TEXT,
    finding=TEXT,
    refusal=TEXT,
    sent_back=None,
)


class TestKiro(HookTests):
    case = CASE

    def test_all_its_hooks_stand_in_one_list(self, project):
        project.forge("sync", "--tools", "kiro")
        written = json.loads((project.root / ".kiro/hooks/foreknow.json").read_text())
        triggers = [hook["trigger"] for hook in written["hooks"] if hook["action"]["type"] == "command"]
        assert (written["version"], triggers) == ("v1", ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"])
