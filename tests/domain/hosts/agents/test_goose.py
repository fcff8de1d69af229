from tests.domain.hosts.agents.driver import HookTests, HostCase


def payload(event, **more):
    return {"event": event, "session_id": "s1", "working_dir": "/project", **more}


CASE = HostCase(
    "goose",
    written={
        ".agents/plugins/foreknow/plugin.json": '"name": "foreknow"',
        ".agents/plugins/foreknow/hooks/hooks.json": "foreknow hook goose",
    },
    existing={".goosehints": "Use tabs.\n", ".agents/plugins/audit/hooks/hooks.json": '{"hooks": {}}\n'},
    untouched=(".goosehints", ".agents/plugins/audit/hooks/hooks.json"),
    # Written from its documentation, not recorded. Nothing marks the second stop.
    payloads=(
        payload("SessionStart"),
        payload("PostToolUse", tool_name="developer__write", tool_input={"path": "/project/src/tokens.py"}),
        payload("PostToolUseFailure", tool_name="shell", tool_input={"command": "echo 'x = 1' >> src/login.py; false"}),
        payload("Stop"),
        payload("Stop"),
    ),
    finding=None,
    refusal=None,
)


class TestGoose(HookTests):
    case = CASE
