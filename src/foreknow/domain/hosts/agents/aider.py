"""Aider. It has no MCP client and no hooks."""

from foreknow.domain.hosts.description import Host


class Aider(Host):
    name = "aider"
    title = "Aider"
    project_markers = (".aider.conf.yml", ".aiderignore", ".aider.chat.history.md")
    home_markers = (".aider", ".aider.conf.yml")
    programs = ("aider",)

    rules_yaml_setting = (".aider.conf.yml", "read")
    manual_step = "its own commits skip every git hook, unless you set `git-commit-verify: true`"


HOST = Aider()
