"""OpenCode. It has plugins in place of hooks: opencode.js turns its events into payloads of the common form."""

import os

from foreknow.domain.hosts.description import MCP_COMMAND, HostWithHooks, Payload

_SUBAGENT_PREFIX = "You are a subagent spawned by another session."


class OpenCode(HostWithHooks):
    name = "opencode"
    title = "OpenCode"
    project_markers = (".opencode", "opencode.json", "opencode.jsonc")
    home_markers = (".config/opencode", ".opencode")
    programs = ("opencode",)

    # The form of version 1, which version 2 reads too.
    mcp_file = "opencode.json"
    mcp_other_files = ("opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
    mcp_key = "mcp"
    mcp_server = {"type": "local", "command": ["foreknow", MCP_COMMAND]}

    command_keys = (*HostWithHooks.command_keys, "patchText")
    can_refuse_prompt = False
    marks_repeated_stop = False

    def hook_scripts(self) -> dict[str, str]:
        with open(os.path.join(os.path.dirname(__file__), "opencode.js"), encoding="utf-8") as plugin:
            return {".opencode/plugins/foreknow.js": plugin.read()}

    def user_prompt(self, payload: Payload) -> str:
        """`opencode run` puts quotes around a prompt that has spaces."""
        prompt = super().user_prompt(payload).removeprefix(_SUBAGENT_PREFIX).strip()
        return prompt[1:-1].replace('\\"', '"') if prompt[:1] == prompt[-1:] == '"' else prompt


HOST = OpenCode()
