import json

import pytest

from foreknow.domain.hosts import agents
from foreknow.hooks import events
from tests.domain.hosts.agents.driver import (
    RULES,
    HookTests,
    HostCase,
    nested_context,
    recorded,
)

CASE = HostCase(
    "gemini",
    written={"GEMINI.md": RULES, ".gemini/settings.json": "foreknow hook gemini"},
    existing={
        "GEMINI.md": "Use tabs.\n\n\n",
        ".gemini/settings.json": """\
// Project settings.
{
  "ui": { "theme": "GitHub" }, /* light */
  "mcpServers": {
    "wiki": { "httpUrl": "https://wiki.example.com/mcp" } // read-only
  }
}
""",
    },
    payloads=recorded("gemini"),
    finding=nested_context("AfterTool"),
    advisory=nested_context("BeforeAgent"),
)


class TestGemini(HookTests):
    case = CASE

    @pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
    def test_a_prompt_is_read_without_the_start_hooks_output_as_windows_sends_it(self, encoding):
        payload = {"hook_event_name": "BeforeAgent", "prompt": "<hook_context>Fix it all</hook_context>\n\nFix é"}
        parsed = events.parse_payload(json.dumps(payload, ensure_ascii=False).encode(encoding))
        assert events.read(parsed, agents.load("gemini")).task == "Fix é"
