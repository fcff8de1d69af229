from tests.domain.hosts.agents.driver import SERVER, HookTests, HostCase, nested_context


def payload(event, **more):
    return {"hook_event_name": event, "session_id": "s1", "prompt_id": "p1", "cwd": "/project", **more}


CASE = HostCase(
    "windsurf",
    written={
        ".devin/mcp_config.json": {"mcpServers": {"forge-cortex": SERVER}},
        ".devin/hooks.v1.json": "foreknow hook windsurf",
    },
    existing={
        ".devin/mcp_config.json": "",
        ".devin/hooks.v1.json": '{ // ours\n  "Stop": [{"hooks": [{"type": "command", "command": "./audit"}]}]}',
    },
    # Written from the documentation of its Devin agent, not recorded.
    payloads=(
        payload("SessionStart", source="startup"),
        payload("UserPromptSubmit", prompt="make the auth better"),
        payload("PostToolUse", tool_name="write", tool_input={"file_path": "/project/src/tokens.py"}),
        payload("PostToolUse", tool_name="exec", tool_input={"command": "echo 'x = 1' >> src/login.py"}),
        payload("Stop", stop_hook_active=False),
        payload("Stop", stop_hook_active=True),
    ),
    advisory=nested_context("UserPromptSubmit"),
)


class TestWindsurf(HookTests):
    case = CASE
