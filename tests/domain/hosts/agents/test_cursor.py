from foreknow.domain.hosts import agents
from foreknow.hooks import events
from tests.domain.hosts.agents.driver import SERVER, TEXT, HookTests, HostCase


def payload(event, **more):
    about = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.20.17"}
    return {"hook_event_name": event, **about, "workspace_roots": ["/project"], **more}


CASE = HostCase(
    "cursor",
    written={
        ".cursor/mcp.json": {"mcpServers": {"forge-cortex": SERVER}},
        ".cursor/hooks.json": "foreknow hook cursor",
    },
    existing={
        ".cursorrules": "Réponds en français.\n".encode("latin-1"),
        ".cursor/mcp.json": '{\n\t"mcpServers": {\n\t}\n}',
        ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "./audit.sh" }]\n  }\n}\n',
    },
    untouched=(".cursorrules",),
    # Written from Cursor's documentation, not recorded.
    payloads=(
        payload("sessionStart"),
        payload("beforeSubmitPrompt", prompt="make the auth better", attachments=[]),
        payload("postToolUse", tool_name="Write", tool_input={"file_path": "/project/src/tokens.py"}),
        payload("postToolUse", tool_name="Shell", tool_input={"command": "echo 'x = 1' >> src/login.py"}),
        payload("stop", status="completed", loop_count=0),
        payload("stop", status="completed", loop_count=1),
    ),
    advisory={"continue": True, "additional_context": TEXT},
    finding={"additional_context": TEXT},
    refusal={"continue": False, "user_message": TEXT},
    sent_back={"followup_message": TEXT},
)


class TestCursor(HookTests):
    case = CASE

    def test_an_agent_that_the_user_interrupted_is_not_sent_back(self):
        stops = [payload("stop", status=status, loop_count=0) for status in ("completed", "aborted")]
        assert [events.read(stop, agents.load("cursor")).kind for stop in stops] == ["stop", ""]

    def test_its_event_for_one_file_is_an_edit(self):
        edit = {"hook_event_name": "afterFileEdit", "file_path": "a.py", "edits": []}
        assert events.read(edit, agents.load("cursor")).files == ("a.py",)
