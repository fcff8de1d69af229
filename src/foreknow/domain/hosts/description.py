"""The base classes that describe a coding tool (a "host"). Each module in agents/ subclasses one of them.

A hook loads its host's description on every prompt, so this module and those in agents/ import no editing code. A
description only says where things are; targets.py turns it into edits. Paths are from the project's root, with `/`.
"""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from foreknow.base.named_tuple import NamedTuple

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView

RULES_FILE = "AGENTS.md"
MCP_SERVER, MCP_COMMAND = "forge-cortex", "cortex-mcp"
HOOK_TIMEOUT = 10  # seconds
# Exits 0 even if foreknow is absent or cannot start, since hosts take status 2, and some also 127, as a block.
POSIX_COMMAND = "command -v foreknow >/dev/null 2>&1 || exit 0; foreknow hook {} || exit 0"
# The same for sh and PowerShell alike. To sh the target is /dev/null; to PowerShell it is an unset variable, so $null.
SH_OR_POWERSHELL_COMMAND = "foreknow hook {} 2>${{null-/dev/null}}; exit 0"

# The kinds of hook event. A subagent's start and stop are START and STOP, with its id in the payload.
START, PROMPT, EDIT, STOP, COMPACT = "start", "prompt", "edit", "stop", "compact"
BASIC_EVENTS = {"SessionStart": START, "UserPromptSubmit": PROMPT, "PostToolUse": EDIT, "Stop": STOP}
FAILED_TOOL_EVENT = {"PostToolUseFailure": EDIT}  # a command that fails may have edited first
SUBAGENT_EVENTS = {"SubagentStart": START, "SubagentStop": STOP}
COMPACT_EVENT = {"PreCompact": COMPACT}  # for a tool that does not fire its start event again afterwards

Payload = dict[str, Any]
Reply = Payload | str  # a text is printed as it is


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
    mcp_other_files: Sequence[str] = ()  # other names of that file; one that exists is used in its place
    mcp_server: Mapping[str, Any] = {"command": "foreknow", "args": [MCP_COMMAND]}
    mcp_options: Mapping[str, Any] = {}  # more keys of the entry, which the user may change
    mcp_key = "mcpServers"  # the table of servers in it, with dots between nested keys
    mcp_allows_comments = True  # False if the tool ignores a JSON file with a comment or a trailing comma
    mcp_file_content = ""  # the whole file, for a tool that takes one file per server
    mcp_file_is_marker = False  # whether the file shows the tool once it holds more than our entry

    manual_step = ""  # what the user must still do after `forge init`
    session_variables: Sequence[str] = ()  # environment variables that hold the id of the agent's session

    def project_paths(self) -> list[str]:
        """The tool's own files and folders in a project."""
        return list(filter(None, (*self.project_markers, self.rules_import_file, self.mcp_file, *self.mcp_other_files)))

    def rules_copies(self, project: "ProjectView") -> list[str]:
        """The files that need a full copy of the rules, because the tool reads them in place of AGENTS.md."""
        return []

    def setup_warning(self, project: "ProjectView") -> str:
        """Like `manual_step`, but only for a project that needs it."""
        return ""


class HostWithHooks(Host):
    """A coding tool that also runs `foreknow hook NAME`. The defaults are the hook format that most tools share."""

    hook_events: Mapping[str, str] = BASIC_EVENTS  # those to register, each with its kind
    edit_matcher = ""  # a pattern for the tools whose use fires an EDIT event; empty for all
    command = POSIX_COMMAND  # `{}` stands for the tool's name
    windows_command = ""  # written in its place on Windows, for a tool whose one command then goes to another shell

    # The JSON file that registers the hooks. A tool that runs scripts or plugins has only `hook_scripts`.
    hooks_file = ""
    hooks_key = "hooks"  # the table of events in it; empty if they stand at the top
    hooks_header: Mapping[str, Any] = {}  # keys that the file must have
    hooks_allow_comments = False
    groups_handlers = True  # False if handlers stand directly under their event
    possible_hooks_files: Sequence[str] = ()  # all others that `hooks_place` can return; a removal cleans each

    # What a hook can do.
    takes_context_at: Sequence[str] = (START, PROMPT, EDIT)  # a text for another kind of event waits for one of these
    can_refuse_prompt = True  # if not, the agent is told why the prompt would have been refused
    can_block_stop = True
    marks_repeated_stop = True  # whether `must_stop` can tell that the agent has been sent back
    empty_reply: Payload | None = None  # for a tool that expects JSON even if there is nothing to say

    # The payload. Of several keys, the first that is present counts. One tool may run the hooks of another, so the
    # defaults accept all common spellings.
    event_key = "hook_event_name"
    session_keys: Sequence[str] = ("session_id",)
    turn_keys: Sequence[str] = ("prompt_id", "turn_id", "timestamp")
    path_keys: Sequence[str] = ("file_path", "path", "notebook_path", "filePath")  # in `tool_input`, or its lists
    command_keys: Sequence[str] = ("command", "cmd", "input", "patch")  # in `tool_input`: a shell line, or a patch
    command_folder_keys: Sequence[str] = ("workdir", "dir_path", "cwd", "Cwd")  # in `tool_input`
    write_tool_words: Sequence[str] = ("write", "edit", "replace", "patch", "create", "delete")  # in a tool's name
    shell_tools: Sequence[str] = ("bash", "shell", "powershell", "exec_command", "run_in_terminal")  # in lower case

    def project_paths(self) -> list[str]:
        return list(filter(None, (*super().project_paths(), self.hooks_file, *self.possible_hooks_files)))

    def hook_command(self) -> str:
        """The shell line that starts the hook."""
        return (self.windows_command if os.name == "nt" and self.windows_command else self.command).format(self.name)

    def handler(self) -> dict[str, Any]:
        """What runs at each event."""
        return {"type": "command", "command": self.hook_command(), "timeout": HOOK_TIMEOUT}

    def hooks_place(self, project: "ProjectView") -> tuple[str, str]:
        """`hooks_file` and `hooks_key`, or where this project keeps its hooks instead."""
        return self.hooks_file, self.hooks_key

    def hook_entry(self, event_name: str) -> tuple[list[str], dict[str, Any]]:
        """The keys of an event's list below `hooks_key`, and our item in that list."""
        matcher = {"matcher": self.edit_matcher} if self.hook_events[event_name] == EDIT and self.edit_matcher else {}
        item = {**matcher, "hooks": [self.handler()]} if self.groups_handlers else self.handler() | matcher
        return [event_name], item

    def hook_scripts(self) -> dict[str, str]:
        """The files that are wholly ours, by path. Each must mention foreknow."""
        return {}

    def hook_obstacle(self, project: "ProjectView") -> HookObstacle | None:
        """Why the tool would skip the installed hooks, for `forge doctor`. It must not quote the user's settings."""
        return None

    def real_caller(self, payload: Payload) -> str:
        """The name of the tool that sent the payload, which differs where other tools run this one's hooks."""
        return self.name

    def event_name(self, payload: Payload) -> str:
        return first_text(payload, self.event_key)

    def event_kind(self, event_name: str) -> str:
        """One of the kinds, or "" for any other event. The names that most tools share are always understood too."""
        known = {**BASIC_EVENTS, **FAILED_TOOL_EVENT, **SUBAGENT_EVENTS, **COMPACT_EVENT, **self.hook_events}
        return next((kind for name, kind in known.items() if name.lower() == event_name.lower()), "")

    def session_id(self, payload: Payload) -> str:
        """The id of the user's session, also in an event of a subagent."""
        return first_text(payload, *self.session_keys)

    def subagent_id(self, payload: Payload) -> str:
        """The id of the subagent that the event is of, or "" for the main agent."""
        agent = first_text(payload, "agent_id")
        return "" if agent == self.session_id(payload) else agent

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

    def add_context(self, event_name: str, text: str) -> Reply:
        """The reply that shows the text to the agent."""
        return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

    def refuse_prompt(self, text: str) -> Payload:
        return {"decision": "block", "reason": text}

    def block_stop(self, event_name: str, text: str) -> Payload:
        """The reply that sends the agent back to work."""
        return {"decision": "block", "reason": text}


def object_at(payload: Payload, key: str) -> Payload:
    """The key's value if it is an object, else an empty one."""
    return value if isinstance(value := payload.get(key), dict) else {}


def first_folder(payload: Payload, key: str) -> str:
    """The first of a list of workspace folders, or ""."""
    folders = payload.get(key)
    folder = folders[0] if isinstance(folders, list) and folders and isinstance(folders[0], str) else ""
    return folder[1:] if os.name == "nt" and folder[2:3] == ":" else folder  # editors write /c:/folder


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
