"""Cline. It runs each script in .cline/hooks/ that is named for an event."""

from typing import Any

from foreknow.domain.hosts.description import (
    EDIT,
    MCP_COMMAND,
    MCP_SERVER,
    PROMPT,
    START,
    STOP,
    HostWithHooks,
    Payload,
    first_folder,
    first_text,
    object_at,
)

# For Node, with which Cline is installed: a shell script would not start on Windows.
_SCRIPT = """\
// Written by `forge init`: hands Cline's event to foreknow. Without foreknow it does nothing.
require("node:child_process").spawnSync("foreknow", ["hook", "cline"], {
  stdio: ["inherit", "inherit", "ignore"],
  windowsHide: true,
});
"""
# The names that a payload has for the events.
_KINDS = {"agent_start": START, "prompt_submit": PROMPT, "tool_result": EDIT, "agent_end": STOP}


class Cline(HostWithHooks):
    name = "cline"
    title = "Cline"
    project_markers = (".cline", ".clinerules", ".clineignore")
    home_markers = (".cline",)
    programs = ("cline",)

    mcp_file = ".cline/mcp.json"
    mcp_allows_comments = False
    manual_step = f"register the server once: cline mcp install {MCP_SERVER} --yes -- foreknow {MCP_COMMAND}"

    hook_events = {"TaskStart": START, "UserPromptSubmit": PROMPT, "PostToolUse": EDIT, "TaskComplete": STOP}
    takes_context_at = (EDIT,)
    can_refuse_prompt = can_block_stop = False
    event_key = "hookName"
    command_keys = ("commands", "command", "input", "patch")
    shell_tools = ("run_commands", "execute_command", "bash")

    def hook_scripts(self) -> dict[str, str]:
        return {f".cline/hooks/{event}.cjs": _SCRIPT for event in self.hook_events}

    def event_kind(self, event_name: str) -> str:
        return _KINDS.get(event_name) or super().event_kind(event_name)

    def session_id(self, payload: Payload) -> str:
        return first_text(object_at(payload, "sessionContext"), "rootSessionId") or first_text(payload, "taskId")

    def subagent_id(self, payload: Payload) -> str:
        """The main agent has an id too."""
        return super().subagent_id(payload) if payload.get("parent_agent_id") else ""

    def working_folder(self, payload: Payload) -> str:
        return first_folder(payload, "workspaceRoots")

    def user_prompt(self, payload: Payload) -> str:
        return first_text(object_at(payload, "userPromptSubmit"), "prompt")

    def tool_call(self, payload: Payload) -> tuple[str, Any]:
        """`tool_result` has the arguments as they are; `postToolUse` turns a list of commands into one JSON text."""
        call = object_at(payload, "postToolUse")
        return first_text(call, "toolName"), object_at(payload, "tool_result").get("input") or call.get("parameters")

    def add_context(self, event_name: str, text: str) -> Payload:
        return {"cancel": False, "contextModification": text}


HOST = Cline()
