from foreknow.domain.hosts import agents
from foreknow.hooks import events
from tests.domain.hosts.agents.driver import SERVER, TEXT, HookTests, HostCase


def payload(**more):
    return {"conversationId": "c1", "workspacePaths": ["/project"], **more}


def stop(reason="model_stop", is_idle=True):
    return payload(terminationReason=reason, fullyIdle=is_idle)


CASE = HostCase(
    "antigravity",
    written={
        ".agents/mcp_config.json": {"mcpServers": {"forge-cortex": SERVER}},
        ".agents/hooks.json": "foreknow hook antigravity",
    },
    existing={
        ".agents/rules/style.md": "Use tabs.\n",
        ".agents/hooks.json": '{\n  "audit": {\n    "Stop": [{"command": "./audit.sh"}]\n  }\n}\n',
    },
    untouched=(".agents/rules/style.md",),
    # Written from its documentation, not recorded.
    payloads=(
        payload(invocationNum=0),
        payload(toolCall={"name": "write_to_file", "args": {"TargetFile": "/project/src/tokens.py"}}),
        payload(toolCall={"name": "run_command", "args": {"CommandLine": "echo 'x = 1' >> src/login.py"}}),
        payload(invocationNum=1),
        stop(),
        stop(),
    ),
    finding={"injectSteps": [{"ephemeralMessage": TEXT}]},
    refusal=None,
    sent_back={"decision": "continue", "reason": TEXT},
)


class TestAntigravity(HookTests):
    case = CASE

    def test_a_stop_that_is_not_the_end_of_the_work_is_no_stop(self):
        stops = [stop(), stop(is_idle=False), stop("max_steps_exceeded"), stop("error")]
        assert [events.read(one, agents.load("antigravity")).kind for one in stops] == ["stop", "", "", ""]
