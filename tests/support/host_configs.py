"""Coding tools' configuration as people really keep it, and a way to see that none of it changed."""

import os
import shutil
import stat

from tests.support.projects import SCRIPTS

EXISTING = {
    "AGENTS.md": "# Working here\n\nRun `make check`. Prices are in €.",
    "CLAUDE.md": "# Notes\r\n\r\n- Prefer small commits.\r\n",
    "GEMINI.md": "Use tabs.\n\n\n",
    ".cursorrules": "Réponds en français.\n".encode("latin-1"),
    ".mcp.json": '{"mcpServers":{"db":{"command":"db-mcp","env":{"PORT":5432.0,"NAME":"caf\\u00e9"}}}}',
    ".claude/settings.json": """\
{
    "permissions": { "allow": ["Bash(npm test)"], "deny": [] },
    "hooks": {
        "PostToolUse": [
            { "matcher": "Edit", "hooks": [{ "type": "command", "command": "./format.sh" }] },
            { "matcher": "Write", "hooks": [{ "type": "command", "command": "./lint.sh" }] },
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "./log.sh" }] }
        ],
        "Stop": []
    }
}
""",
    ".codex/config.toml": """\
# Shared by the team.
model = "large"   # not the default

[mcp_servers.docs]
command = 'docs-mcp'

[sandbox_workspace_write]
network_access = false""",
    ".codex/hooks.json": '{"hooks": {}}\n',
    ".cursor/mcp.json": '{\n\t"mcpServers": {\n\t}\n}',
    ".cursor/hooks.json": '{\n  "version": 1,\n  "hooks": {\n    "stop": [{ "command": "./audit.sh" }]\n  }\n}\n',
    ".gemini/settings.json": """\
// Project settings.
{
  "ui": { "theme": "GitHub" }, /* light */
  "mcpServers": {
    "wiki": { "httpUrl": "https://wiki.example.com/mcp" } // read-only
  }
}
""",
    ".aider.conf.yml": "# Aider\nauto-commits: false\nread: CONVENTIONS.md  # house style\n",
    ".github/copilot-instructions.md": "Write tests first.\n",
    ".github/hooks/audit.json": '{"version": 1, "hooks": {}}\n',
    ".vscode/mcp.json": '\ufeff{\r\n  "inputs": [],\r\n  "servers": {\r\n    // none yet\r\n  },\r\n}\r\n',
    ".devin/mcp_config.json": "",
    ".zed/settings.json": '// Folder-specific settings\n{\n  "tab_size": 2,\n  "languages": {"Go": {},},\n}\n',
    ".continue/rules/style.md": "Keep functions short.\n",
    ".roo/mcp.json": '{\n  "mcpServers": {}\n}\n'.encode("utf-16"),
    ".openclaw/mcp.json": "{}",
}


def snapshot(folder, skip=(".git",)):
    """Every file, link and folder, with its bytes and mode."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if name.parts[0] not in skip:
            content = os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
            found[name.as_posix()] = content, stat.S_IMODE(path.lstat().st_mode)
    return found


def hide_coding_tools(tmp_path, monkeypatch):
    """Leaves foreknow and the basics on PATH. Returns the PATH of a teammate who lacks foreknow."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("git", "sh", "bash", "env", "dirname", "basename", "cat", "sed", "uname", "tr", "node"):
        if found := shutil.which(program):
            (folder / program).symlink_to(found)
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{folder}")
    return str(folder)
