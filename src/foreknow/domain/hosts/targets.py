"""Turns a host's description into targets: the files that it needs, each with the editor that adds our part."""

from collections.abc import Iterator

from foreknow.domain.hosts import agents
from foreknow.domain.hosts.description import MCP_COMMAND, MCP_SERVER, RULES_FILE, Host, HostWithHooks
from foreknow.domain.hosts.editing import files
from foreknow.domain.hosts.editing.blocks import MarkdownBlock, WholeFile
from foreknow.domain.hosts.editing.entries import JsonEntryEditor, SettingsEntry, TomlEntryEditor
from foreknow.domain.hosts.editing.reversible_edits import HOOKS, MCP, RULES, EditTarget, ReversibleEdit
from foreknow.domain.hosts.editing.yamlfile import YamlListItem
from foreknow.domain.hosts.hook_config import HooksEditor
from foreknow.domain.hosts.project_view import ProjectView

_RULES_IMPORT = r"(?<!\S)@(\./)?AGENTS\.md(?!\S)"


def for_host(root: str, host: Host, rules_text: str) -> list[EditTarget]:
    """All that a tool needs besides AGENTS.md. A file that is only a link to AGENTS.md is left out."""
    shared = files.canonical_path(root, RULES_FILE)
    declared = _declared(ProjectView(root), host, rules_text)
    return [target for target in declared if files.canonical_path(root, target.path) != shared]


def possible_rules_copies() -> list[EditTarget]:
    """The files that may hold a copy of the rules from before the project changed."""
    return [
        EditTarget(path, RULES, MarkdownBlock("")) for host in agents.load_all() for path in host.possible_rules_copies
    ]


def mcp_editor(host: Host) -> ReversibleEdit:
    if host.mcp_file_content:
        return WholeFile(host.mcp_file_content, MCP_COMMAND)
    entry = server_entry(*host.mcp_key.split("."))
    return (
        TomlEntryEditor(entry) if host.mcp_file.endswith(".toml") else JsonEntryEditor(entry, host.mcp_allows_comments)
    )


def server_entry(*parent_keys: str) -> SettingsEntry:
    server = {"command": "foreknow", "args": [MCP_COMMAND]}
    return SettingsEntry((*parent_keys, MCP_SERVER), server, f"(?=.*(foreknow|forge)).*{MCP_COMMAND}")


def _declared(project: ProjectView, host: Host, rules_text: str) -> Iterator[EditTarget]:
    for path in host.rules_copies(project):
        equivalent = _RULES_IMPORT if path in host.follows_imports_in else ""
        yield EditTarget(path, RULES, MarkdownBlock(rules_text, equivalent=equivalent))
    if host.rules_import_file:
        yield EditTarget(host.rules_import_file, RULES, MarkdownBlock(f"@{RULES_FILE}", equivalent=_RULES_IMPORT))
    if host.rules_yaml_setting:
        path, key = host.rules_yaml_setting
        yield EditTarget(path, RULES, YamlListItem(key, RULES_FILE))
    if host.mcp_file:
        yield EditTarget(host.mcp_file, MCP, mcp_editor(host))
    if isinstance(host, HostWithHooks):
        yield EditTarget(host.hooks_file, HOOKS, HooksEditor(host))
