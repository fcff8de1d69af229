"""Windsurf, which also goes by the name Devin. The hooks are those of its Devin agent, not of the older Cascade."""

from foreknow.domain.hosts.description import HostWithHooks


class Windsurf(HostWithHooks):
    name = "windsurf"
    title = "Windsurf"
    project_markers = (".windsurf", ".windsurfrules", ".devin")
    home_markers = (".codeium/windsurf", ".windsurf", ".devin")
    programs = ("windsurf", "devin")

    mcp_file = ".devin/mcp_config.json"

    hooks_file = ".devin/hooks.v1.json"
    windows_command = "foreknow hook {}"  # for cmd and PowerShell alike
    hooks_key = ""
    hooks_allow_comments = True
    edit_matcher = "^(write|edit|apply_patch|notebook_edit|exec)$"
    shell_tools = ("exec",)


HOST = Windsurf()
