"""The table of coding tools. Each has a module of its name here, whose `HOST` describes it (see description.py)."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from foreknow.domain.hosts.description import Host

# Each name, with the prefix of the tool's `session_variables` ("" if it has none). The prefix lets a command find its
# session without loading every module. The order is that of the output, and of the record that AGENTS.md keeps.
TABLE = {
    "claude": "CLAUDE_",
    "codex": "CODEX_",
    "cursor": "",
    "gemini": "GEMINI_",
    "aider": "",
    "copilot": "COPILOT_",
    "vscode": "",
    "windsurf": "",
    "zed": "",
    "continue": "",
    "roo": "",
    "openclaw": "",
    "opencode": "",
    "droid": "",
    "cline": "",
    "antigravity": "",
    "kiro": "",
    "goose": "",
}


def load(name: str) -> "Host":
    """The description of one tool of the table. No other tool's module is imported."""
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def load_all() -> list["Host"]:
    return [load(name) for name in TABLE]
