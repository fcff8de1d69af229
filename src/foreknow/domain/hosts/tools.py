"""The coding tools: how each shows itself, and which files it reads."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from foreknow.base.process import programs
from foreknow.domain.hosts import agent_hooks, files, jsonc, rules
from foreknow.domain.hosts.blocks import Markdown, WholeFile
from foreknow.domain.hosts.entries import Entry, InJson, InToml
from foreknow.domain.hosts.reversible_edits import HOOKS, MCP, RULES, LeftAlone, Target
from foreknow.domain.hosts.yamlfile import Listed

SERVER = "forge-cortex"
_COMMAND = "cortex-mcp"
_IMPORT = r"(?<!\S)@(\./)?AGENTS\.md(?!\S)"
_ZED_READS_FIRST = (
    ".rules",
    ".cursorrules",
    ".windsurfrules",
    ".clinerules",
    ".github/copilot-instructions.md",
    "AGENT.md",
)
_CONTINUE_SERVER = f"""\
name: {SERVER}
version: 1.0.0
schema: v1
mcpServers:
  - name: {SERVER}
    command: foreknow
    args: [{_COMMAND}]
"""


class Tool(NamedTuple):
    name: str
    title: str
    in_project: str  # each of these three lists words
    in_home: str
    programs: str
    targets: Sequence[Target]
    copies: Callable[[str], list[str]] = lambda root: []  # the files that need the rules, as AGENTS.md is not read
    step: str = ""  # what only the user can do


def server(*under: str) -> Entry:
    return Entry((*under, SERVER), {"command": "foreknow", "args": [_COMMAND]}, f"(?=.*(foreknow|forge)).*{_COMMAND}")


def _mcp(path: str, key: str = "mcpServers", takes_comments: bool = True) -> Target:
    return Target(path, MCP, InJson(server(*key.split(".")), takes_comments))


def _present(root: str, paths: Iterable[str]) -> list[str]:
    return [path for path in paths if files.is_file(root, path)]


def _gemini_reads(root: str) -> list[str]:
    named = None
    with suppress(LeftAlone):
        named = jsonc.value_at(files.text_of(root, ".gemini/settings.json"), ["context", "fileName"])
    names = [name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str)]
    if rules.FILE in names:
        return []
    return [name for name in names if name.lower().endswith((".md", ".txt")) and name.isprintable()][:1] or [
        "GEMINI.md"
    ]


_SHARED_MCP = _mcp(".mcp.json", takes_comments=False)
TOOLS = (
    Tool(
        "claude",
        "Claude Code",
        "CLAUDE.md CLAUDE.local.md .claude",
        ".claude .claude.json",
        "claude",
        [
            Target("CLAUDE.md", RULES, Markdown(f"@{rules.FILE}", needless_after=_IMPORT)),
            _SHARED_MCP,
            Target(".claude/settings.json", HOOKS, agent_hooks.CLAUDE),
        ],
        step=f"approve the {SERVER} server when it asks",
    ),
    Tool(
        "codex",
        "Codex",
        ".codex",
        ".codex",
        "codex",
        [
            Target(".codex/config.toml", MCP, InToml(server("mcp_servers"))),
            Target(".codex/hooks.json", HOOKS, agent_hooks.CODEX),
        ],
        lambda root: _present(root, ["AGENTS.override.md"]),
        "trust this project and approve each hook; until then it skips them in silence",
    ),
    Tool(
        "cursor",
        "Cursor",
        ".cursor .cursorrules .cursorignore",
        ".cursor",
        "cursor cursor-agent",
        [_mcp(".cursor/mcp.json"), Target(".cursor/hooks.json", HOOKS, agent_hooks.CURSOR)],
    ),
    Tool(
        "gemini",
        "Gemini CLI",
        "GEMINI.md .gemini",
        ".gemini",
        "gemini",
        [_mcp(".gemini/settings.json"), Target(".gemini/settings.json", HOOKS, agent_hooks.GEMINI)],
        _gemini_reads,
        "trust this folder when it asks",
    ),
    Tool(
        "aider",
        "Aider",
        ".aider.conf.yml .aiderignore .aider.chat.history.md",
        ".aider .aider.conf.yml",
        "aider",
        [Target(".aider.conf.yml", RULES, Listed("read", rules.FILE))],
        step="its own commits skip every git hook, unless you set `git-commit-verify: true`",
    ),
    Tool(
        "copilot",
        "Copilot",
        ".github/copilot-instructions.md .github/instructions .github/hooks .github/mcp.json",
        ".copilot",
        "copilot",
        [_SHARED_MCP, Target(".github/hooks/foreknow.json", HOOKS, agent_hooks.COPILOT)],
        step="trust this folder when it asks; until then it skips hooks and servers in silence",
    ),
    Tool("vscode", "VS Code", ".vscode", ".vscode .vscode-server", "code", [_mcp(".vscode/mcp.json", "servers")]),
    Tool(
        "windsurf",
        "Windsurf",
        ".windsurf .windsurfrules .devin",
        ".codeium/windsurf .windsurf .devin",
        "windsurf devin",
        [_mcp(".devin/mcp_config.json")],
    ),
    Tool(
        "zed",
        "Zed",
        ".zed",
        ".config/zed",
        "zed zeditor",
        [_mcp(".zed/settings.json", "context_servers")],
        lambda root: _present(root, _ZED_READS_FIRST)[:1],
    ),
    Tool(
        "continue",
        "Continue",
        ".continue .continuerules",
        ".continue",
        "",
        [Target(f".continue/mcpServers/{SERVER}.yaml", MCP, WholeFile(_CONTINUE_SERVER, _COMMAND))],
        lambda root: [".continue/rules/00-forge.md"],
    ),
    Tool("roo", "Roo Code", ".roo .roorules .roomodes", ".roo", "", [_mcp(".roo/mcp.json", takes_comments=False)]),
    Tool(
        "openclaw",
        "OpenClaw",
        ".openclaw",
        ".openclaw",
        "openclaw",
        [_mcp(".openclaw/mcp.json", "mcp.servers")],
        step=f"register the server once: openclaw mcp add {SERVER} --command foreknow --arg {_COMMAND}",
    ),
)
BY_NAME: Mapping[str, Tool] = {tool.name: tool for tool in TOOLS}


def named(words: Iterable[str]) -> tuple[str, ...]:
    """Tools as people type them, in the table's order. Raises ValueError for an unknown one."""
    spellings = {_plain(word): {tool.name} for tool in TOOLS for word in (tool.name, tool.title)}
    spellings |= {"all": set(BY_NAME), "none": set(), "": set()}
    chosen: set[str] = set()
    for word in words:
        if _plain(word) not in spellings:
            raise ValueError(f"{word!r} is not one of {', '.join(BY_NAME)}, all, none")
        chosen |= spellings[_plain(word)]
    return tuple(name for name in BY_NAME if name in chosen)


def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, word.lower()))


def in_project(root: str) -> dict[str, str]:
    """Each tool that the project shows, with the sign of it."""
    found = {}
    for tool in TOOLS:
        if signs := [path for path in tool.in_project.split() if os.path.lexists(os.path.join(root, path))]:
            found[tool.name] = signs[0]
    # Copilot shares this file, so our own entry in it shows no Claude Code.
    with suppress(LeftAlone):
        if _SHARED_MCP.piece.remove(files.text_of(root, _SHARED_MCP.path)):
            found.setdefault("claude", _SHARED_MCP.path)
    return found


def on_machine() -> dict[str, str]:
    found = {}
    for tool in TOOLS:
        signs = [f"~/{path}" for path in tool.in_home.split() if os.path.exists(os.path.expanduser(f"~/{path}"))]
        if signs := signs + [f"{program} on PATH" for program in tool.programs.split() if programs.find(program)]:
            found[tool.name] = signs[0]
    return found


def targets(root: str, tool: Tool, text: str) -> list[Target]:
    """All that a tool needs besides AGENTS.md."""
    copies = [Target(path, RULES, Markdown(text, needless_after=_import_in(path))) for path in tool.copies(root)]
    shared = files.identity(root, rules.FILE)
    return [one for one in (*copies, *tool.targets) if files.identity(root, one.path) != shared]


def _import_in(path: str) -> str:
    return _IMPORT if path == "GEMINI.md" else ""


def former_copies() -> list[Target]:
    """Where the rules may have been put before the project changed."""
    return [Target(path, RULES, Markdown("")) for path in (*_ZED_READS_FIRST, "GEMINI.md")]


def hidden_from_zed(root: str) -> str:
    """The user's rules file that Zed stops reading once AGENTS.md exists for our block alone."""

    def has_own_text(path: str) -> bool:
        with suppress(LeftAlone):
            return bool(Markdown("").remove(files.text_of(root, path)).strip())
        return True

    if _present(root, _ZED_READS_FIRST) or has_own_text(rules.FILE):
        return ""
    return next(filter(has_own_text, ("CLAUDE.md", "GEMINI.md")), "")
