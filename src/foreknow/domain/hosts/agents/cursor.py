"""Cursor."""

from typing import Any

from foreknow.domain.hosts.description import (
    COMPACT,
    EDIT,
    HOOK_TIMEOUT,
    PROMPT,
    START,
    STOP,
    HostWithHooks,
    Payload,
    first_folder,
)


class Cursor(HostWithHooks):
    name = "cursor"
    title = "Cursor"
    project_markers = (".cursor", ".cursorrules", ".cursorignore")
    home_markers = (".cursor",)
    programs = ("cursor", "cursor-agent")

    mcp_file = ".cursor/mcp.json"

    hooks_file = ".cursor/hooks.json"
    hooks_allow_comments = True
    groups_handlers = False
    hooks_header = {"version": 1}
    hook_events = {
        "sessionStart": START,
        "beforeSubmitPrompt": PROMPT,
        "postToolUse": EDIT,
        "stop": STOP,
        "postToolUseFailure": EDIT,
        "preCompact": COMPACT,
    }
    windows_command = "foreknow hook {}; exit 0"  # for PowerShell
    edit_matcher = "Write|Delete|Shell"
    session_keys = ("session_id", "conversation_id")
    turn_keys = ("generation_id", "timestamp")

    def handler(self) -> dict[str, Any]:
        return {"command": self.hook_command(), "timeout": HOOK_TIMEOUT}

    def event_kind(self, event_name: str) -> str:
        return EDIT if event_name.lower() == "afterfileedit" else super().event_kind(event_name)

    def working_folder(self, payload: Payload) -> str:
        return super().working_folder(payload) or first_folder(payload, "workspace_roots")

    def must_stop(self, payload: Payload) -> bool:
        """Cursor counts how often the agent was sent back, and also fires a stop when the user interrupts it."""
        was_interrupted = payload.get("status", "completed") != "completed"
        return bool(super().must_stop(payload) or payload.get("loop_count") or was_interrupted)

    def add_context(self, event_name: str, text: str) -> Payload:
        return {"additional_context": text} | ({"continue": True} if self.event_kind(event_name) == PROMPT else {})

    def refuse_prompt(self, text: str) -> Payload:
        return {"continue": False, "user_message": text}

    def block_stop(self, event_name: str, text: str) -> Payload:
        return {"followup_message": text}


HOST = Cursor()
