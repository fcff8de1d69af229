"""Google's Antigravity. No hook of it sees the prompt, so there is no advisory."""

from typing import Any

from foreknow.domain.hosts.description import (
    EDIT,
    START,
    STOP,
    HostWithHooks,
    Payload,
    first_folder,
    first_text,
    object_at,
)


class Antigravity(HostWithHooks):
    name = "antigravity"
    title = "Antigravity"
    # Not .agents itself, where other tools keep skills and plugins.
    project_markers = (".agents/hooks.json", ".agents/mcp_config.json", ".agents/rules", ".agent/rules")
    home_markers = (".gemini/antigravity", ".gemini/antigravity-cli", ".antigravity")
    programs = ("agy", "antigravity")

    mcp_file = ".agents/mcp_config.json"
    mcp_allows_comments = False

    hooks_file = ".agents/hooks.json"
    windows_command = "foreknow hook {}"  # for cmd and PowerShell alike
    hooks_key = "foreknow"  # each set of hooks has a name
    hook_events = {"PreInvocation": START, "PostToolUse": EDIT, "Stop": STOP}  # the first precedes each model call
    edit_matcher = "write_to_file|replace_file_content|multi_replace_file_content|run_command"
    takes_context_at = (START,)
    marks_repeated_stop = False
    empty_reply = {}
    session_keys = ("conversationId",)
    path_keys = ("TargetFile",)
    command_keys = ("CommandLine",)
    shell_tools = ("run_command",)

    def hook_entry(self, event_name: str) -> tuple[list[str], dict[str, Any]]:
        """Only the events of tools group their handlers."""
        is_of_a_tool = self.hook_events[event_name] == EDIT
        return super().hook_entry(event_name) if is_of_a_tool else ([event_name], self.handler())

    def event_name(self, payload: Payload) -> str:
        """The payload does not name its event, but each event has a key of its own."""
        keys = {"toolCall": "PostToolUse", "terminationReason": "Stop", "invocationNum": "PreInvocation"}
        return next((name for key, name in keys.items() if key in payload), "")

    def working_folder(self, payload: Payload) -> str:
        return first_folder(payload, "workspacePaths")

    def tool_call(self, payload: Payload) -> tuple[str, Any]:
        call = object_at(payload, "toolCall")
        return first_text(call, "name"), call.get("args")

    def must_stop(self, payload: Payload) -> bool:
        """It also stops with work in flight, on an error, at its limit of steps and when the user cancels."""
        reason = first_text(payload, "terminationReason").lower()
        was_cut_short = any(word in reason for word in ("error", "max_", "cancel"))
        return payload.get("fullyIdle") is False or was_cut_short

    def add_context(self, event_name: str, text: str) -> Payload:
        return {"injectSteps": [{"ephemeralMessage": text}]}

    def block_stop(self, event_name: str, text: str) -> Payload:
        return {"decision": "continue", "reason": text}


HOST = Antigravity()
