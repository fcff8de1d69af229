"""Goose. Its hooks can add nothing to the conversation, so the agent hears only the completion gate."""

from foreknow.domain.hosts.description import (
    EDIT,
    FAILED_TOOL_EVENT,
    MCP_COMMAND,
    START,
    STOP,
    HostWithHooks,
    Payload,
    first_text,
)

_PLUGIN = ".agents/plugins/foreknow"
_MANIFEST = """\
{
  "name": "foreknow",
  "version": "1.0.0",
  "description": "Sends the agent back for a forgotten file. Written by `forge init`."
}
"""


class Goose(HostWithHooks):
    name = "goose"
    title = "Goose"
    project_markers = (".goosehints", ".gooseignore", ".goose", _PLUGIN)
    home_markers = (".config/goose",)  # a `goose` on PATH is more often the tool for database migrations

    manual_step = f"add the server once, with `goose configure`: a command-line extension, `foreknow {MCP_COMMAND}`"

    hooks_file = f"{_PLUGIN}/hooks/hooks.json"
    hook_events = {"SessionStart": START, "PostToolUse": EDIT, "Stop": STOP} | FAILED_TOOL_EVENT
    edit_matcher = "(shell|write|edit|text_editor)$"
    takes_context_at = ()
    marks_repeated_stop = False
    event_key = "event"
    shell_tools = ("shell", "developer__shell")

    def hook_scripts(self) -> dict[str, str]:
        return {f"{_PLUGIN}/plugin.json": _MANIFEST}

    def working_folder(self, payload: Payload) -> str:
        return first_text(payload, "working_dir")


HOST = Goose()
