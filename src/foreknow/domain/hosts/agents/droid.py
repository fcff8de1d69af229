"""Factory's Droid."""

from contextlib import suppress
from typing import TYPE_CHECKING

from foreknow.base.errors import ForeknowError
from foreknow.domain.hosts.description import HookObstacle, HostWithHooks, hooks_switched_off

if TYPE_CHECKING:
    from foreknow.domain.hosts.project_view import ProjectView

_OLDER_FILE, _SETTINGS = ".factory/hooks/hooks.json", ".factory/settings.json"


class Droid(HostWithHooks):
    name = "droid"
    title = "Factory Droid"
    project_markers = (".factory",)
    home_markers = (".factory",)
    programs = ("droid",)

    mcp_file = ".factory/mcp.json"

    hooks_file = ".factory/hooks.json"
    windows_command = "foreknow hook {}"  # for cmd and PowerShell alike
    hooks_key = ""
    possible_hooks_files = (_OLDER_FILE, _SETTINGS)
    hooks_allow_comments = True
    edit_matcher = "Create|Edit|MultiEdit|ApplyPatch|Execute"
    shell_tools = ("execute",)

    def hooks_place(self, project: "ProjectView") -> tuple[str, str]:
        """Droid reads only the first of three places, so a new hooks.json would switch off the user's hooks."""
        if existing := project.existing([self.hooks_file, _OLDER_FILE]):
            return existing[0], ""
        with suppress(ForeknowError):
            if not project.json_value(_SETTINGS, "hooks"):
                return self.hooks_file, ""
        return _SETTINGS, "hooks"

    def hook_obstacle(self, project: "ProjectView") -> HookObstacle | None:
        return hooks_switched_off(project, [".factory/settings.local.json", _SETTINGS], "hooksDisabled", True)


HOST = Droid()
