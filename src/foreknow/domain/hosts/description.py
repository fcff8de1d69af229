"""The base classes that describe a coding tool (a "host"). Each module in agents/ subclasses one of them.

A hook loads its host's description on every prompt, so this module and those in agents/ import no editing code. A
description only says where things are; targets.py turns it into edits. Paths are from the project's root, with `/`.
"""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from foreknow.base.named_tuple import NamedTuple

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView

RULES_FILE = "AGENTS.md"
MCP_SERVER, MCP_COMMAND = "forge-cortex", "cortex-mcp"
HOOK_TIMEOUT = 10  # seconds
# Exits 0 even if foreknow is absent or cannot start, since hosts take status 2, and some also 127, as a block.
POSIX_COMMAND = "command -v foreknow >/dev/null 2>&1 || exit 0; foreknow hook {} || exit 0"
START, PROMPT, EDIT, STOP = "start", "prompt", "edit", "stop"  # the kinds of hook event

Payload = dict[str, Any]


class HookObstacle(NamedTuple):
    """A reason why a tool would skip hooks that are installed."""

    detail: str
    fix: str
    is_certain: bool  # False where trust may also be given in a way that no file shows


class Host:
    """A coding tool that gets the rules and the MCP server. Only `name` and `title` are required."""

    name: str  # as in the table of agents/, and the module's own name
    title: str  # as its maker writes it

    # Detection: any one of these shows that the tool is in use.
    project_markers: Sequence[str] = ()  # files and folders
    home_markers: Sequence[str] = ()  # files and folders, from the home folder
    programs: Sequence[str] = ()  # on PATH

    # Rules. A tool that reads AGENTS.md by itself needs none of these, nor `rules_copies`.
    rules_import_file = ""  # a Markdown file that gets the line `@AGENTS.md`
    rules_yaml_setting: tuple[str, str] | None = None  # a YAML file, and its top-level key that lists files to read
    follows_imports_in: Sequence[str] = ()  # those of `rules_copies` that need no copy if they have `@AGENTS.md`
    possible_rules_copies: Sequence[str] = ()  # all that `rules_copies` can return; a removal cleans each

    # The MCP server.
    mcp_file = ""  # TOML if it ends in .toml, else JSON
    mcp_key = "mcpServers"  # the table of servers in it, with dots between nested keys
    mcp_allows_comments = True  # False if the tool ignores a JSON file with a comment or a trailing comma
    mcp_file_content = ""  # the whole file, for a tool that takes one file per server
    mcp_file_is_marker = False  # whether the file shows the tool once it holds more than our entry

    manual_step = ""  # what the user must still do after `forge init`
    session_variables: Sequence[str] = ()  # environment variables that hold the id of the agent's session

    def project_paths(self) -> list[str]:
        """The tool's own files and folders in a project."""
        return list(filter(None, (*self.project_markers, self.rules_import_file, self.mcp_file)))

    def rules_copies(self, project: "ProjectView") -> list[str]:
        """The files that need a full copy of the rules, because the tool reads them in place of AGENTS.md."""
        return []

    def setup_warning(self, project: "ProjectView") -> str:
        """Like `manual_step`, but only for a project that needs it."""
        return ""


class HostWithHooks(Host):
    """A coding tool that also runs `foreknow hook NAME`. The defaults are the hook format that most tools share."""

    # The JSON file that registers the hooks.
    hooks_file: str
    hooks_allow_comments = False
    groups_handlers = True  # False if handlers stand directly under their event, in a file with `"version": 1`
    command_key = "command"  # the key of `handler` that holds the shell command
    start_event = "SessionStart"
    prompt_event = "UserPromptSubmit"
    edit_event = "PostToolUse"
    stop_event = "Stop"
    edit_matcher = ""  # a pattern for the tools whose use fires `edit_event`; empty for all

    # The payload. Of several keys, the first that is present counts. One tool may run the hooks of another, so the
    # defaults accept all common spellings.
    event_key = "hook_event_name"
    session_keys: Sequence[str] = ("session_id",)
    turn_keys: Sequence[str] = ("prompt_id", "turn_id", "timestamp")
    path_keys: Sequence[str] = ("file_path", "path", "notebook_path", "filePath")  # in `tool_input`
    command_keys: Sequence[str] = ("command", "cmd", "input", "patch")  # in `tool_input`: a shell line, or a patch
    write_tool_words: Sequence[str] = ("write", "edit", "replace", "patch", "create", "delete")  # in a tool's name
    shell_tools: Sequence[str] = ("bash", "shell", "powershell", "exec_command", "run_in_terminal")  # in lower case

    def project_paths(self) -> list[str]:
        return [*super().project_paths(), self.hooks_file]

    @property
    def posix_command(self) -> str:
        return POSIX_COMMAND.format(self.name)

    @property
    def portable_command(self) -> str:
        """Works in both sh and PowerShell, but is not silent if foreknow is absent."""
        return f"foreknow hook {self.name}; exit 0"

    @property
    def native_command(self) -> str:
        """For a tool that has one command field for all systems, and gives it to PowerShell on Windows."""
        return self.portable_command if os.name == "nt" else self.posix_command

    def handler(self) -> dict[str, Any]:
        """The entry that `hooks_file` gets for each event."""
        return {"type": "command", "command": self.posix_command, "timeout": HOOK_TIMEOUT}

    def hook_obstacle(self, project: "ProjectView") -> HookObstacle | None:
        """Why the tool would skip the installed hooks, for `forge doctor`. It must not quote the user's settings."""
        return None

    def real_caller(self, payload: Payload) -> str:
        """The name of the tool that sent the payload, which differs where other tools run this one's hooks."""
        return self.name

    def event_kind(self, event_name: str) -> str:
        """START, PROMPT, EDIT or STOP, or "" for any other event. The default names are always understood too."""
        for names in (self, HostWithHooks):
            kinds = {
                names.start_event: START,
                names.prompt_event: PROMPT,
                names.edit_event: EDIT,
                names.stop_event: STOP,
            }
            for name, kind in kinds.items():
                if name.lower() == event_name.lower():
                    return kind
        return ""

    def working_folder(self, payload: Payload) -> str:
        return first_text(payload, "cwd")

    def user_prompt(self, payload: Payload) -> str:
        """What the user typed, without any text that the tool has added."""
        return first_text(payload, "prompt")

    def tool_call(self, payload: Payload) -> tuple[str, Any]:
        """The name and the arguments of the tool that the agent has used."""
        return first_text(payload, "tool_name"), payload.get("tool_input", payload)

    def must_stop(self, payload: Payload) -> bool:
        """Whether a stop must not be blocked. Some tools loop forever if the agent is sent back each time."""
        return bool(payload.get("stop_hook_active"))

    # The replies. No one shape suits all tools, and some fail a hook for an unknown key.

    def add_context(self, event_name: str, text: str) -> Payload:
        """The reply that shows the text to the agent, after a prompt or an edit."""
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

    def refuse_prompt(self, text: str) -> Payload:
        return {"decision": "block", "reason": text}

    def block_stop(self, text: str) -> Payload:
        """The reply that sends the agent back to work."""
        return {"decision": "block", "reason": text}


def first_text(payload: Payload, *keys: str) -> str:
    """The first of these keys' values that is a non-empty string, or ""."""
    return next((value for key in keys if isinstance(value := payload.get(key), str) and value), "")


def hooks_switched_off(project: "ProjectView", paths: Sequence[str], key: str, off: bool) -> HookObstacle | None:
    """The obstacle if a JSON setting (a dotted key) has the value `off`. The first file that sets the key decides."""
    for path in paths:
        if (value := project.json_value(path, key)) is not None:
            obstacle = HookObstacle(f"{key} in {path} turns every hook off", "remove that key", True)
            return obstacle if value is off else None
    return None
