import json
import subprocess

from tests.domain.hosts.agents.driver import FILES, SERVER, TEXT, HookTests, HostCase, recorded, text_in
from tests.support.projects import needed

EVENTS = ("TaskStart", "UserPromptSubmit", "PostToolUse", "TaskComplete")
CONTEXT = {"cancel": False, "contextModification": TEXT}
START, *REST = recorded("cline")
# Only its editor fires this event, so it is written from the documentation.
PROMPT = START | {"hookName": "UserPromptSubmit", "userPromptSubmit": {"prompt": "make the auth better"}}
CASE = HostCase(
    "cline",
    written={
        ".cline/mcp.json": {"mcpServers": {"forge-cortex": SERVER}},
        **{f".cline/hooks/{event}.cjs": '["hook", "cline"]' for event in EVENTS},
    },
    existing={
        ".clinerules/style.md": "Use tabs.\n",
        ".cline/hooks/PostToolUse": "#!/bin/sh\n./format.sh\n",
        ".cline/mcp.json": '{"mcpServers": {"db": {"command": "db-mcp", "disabled": false, "autoApprove": []}}}\n',
    },
    untouched=(".clinerules/style.md", ".cline/hooks/PostToolUse"),
    payloads=(START, PROMPT, *REST),
    advisory=CONTEXT,  # with the first tool's result
    finding=CONTEXT,
    refusal=CONTEXT,
    sent_back=None,
)


class TestCline(HookTests):
    case = CASE

    def test_its_scripts_pass_on_the_payload_and_the_reply(self, project):
        project.commit(FILES)
        project.forge("sync", "--tools", "cline")
        for event, payload in zip(EVENTS[:3], CASE.payloads_in(project.root), strict=False):
            command = [needed("node"), project.root / f".cline/hooks/{event}.cjs"]
            out = subprocess.check_output(command, input=json.dumps(payload), text=True)
        assert 'What does "better" mean' in text_in(json.loads(out), CONTEXT)

    def test_a_script_of_the_users_is_neither_replaced_nor_removed(self, project):
        mine = project.write({".cline/hooks/TaskStart.cjs": "audit();\n"}).root / ".cline/hooks/TaskStart.cjs"
        done = project.forge("sync", "--tools", "cline")
        assert "TaskStart.cjs" in done.out + done.err and mine.read_text() == "audit();\n"
        project.forge("init", "--remove")
        assert list(mine.parent.iterdir()) == [mine]
