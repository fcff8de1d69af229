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


def for_removal(root: str, host: Host) -> list[EditTarget]:
    """As `for_host`, with the other files that may have been chosen for the server or the hooks in the past."""
    found = for_host(root, host, "")
    found += [EditTarget(path, MCP, mcp_editor(host)) for path in (host.mcp_file, *host.mcp_other_files) if path]
    if isinstance(host, HostWithHooks) and host.hooks_file:
        found += [EditTarget(path, HOOKS, HooksEditor(host)) for path in (host.hooks_file, *host.possible_hooks_files)]
    return found


def mcp_editor(host: Host) -> ReversibleEdit:
    if host.mcp_file_content:
        return WholeFile(host.mcp_file_content, MCP_COMMAND)
    entry = server_entry(*host.mcp_key.split("."))._replace(value=host.mcp_server)
    if host.mcp_file.endswith(".toml"):
        return TomlEntryEditor(entry, host.mcp_options)
    return JsonEntryEditor(entry, host.mcp_allows_comments, host.mcp_options)


def server_entry(*parent_keys: str) -> SettingsEntry:
    return SettingsEntry((*parent_keys, MCP_SERVER), Host.mcp_server, f"(?=.*(foreknow|forge)).*{MCP_COMMAND}")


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
        existing = project.existing([host.mcp_file, *host.mcp_other_files])
        yield EditTarget(existing[0] if existing else host.mcp_file, MCP, mcp_editor(host))
    if isinstance(host, HostWithHooks):
        if host.hooks_file:
            path, key = host.hooks_place(project)
            yield EditTarget(path, HOOKS, HooksEditor(host, key))
        for path, content in host.hook_scripts().items():
            yield EditTarget(path, HOOKS, WholeFile(content, "foreknow"))
