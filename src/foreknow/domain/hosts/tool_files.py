"""Tells the files that configure coding tools and hook managers from the project's own."""

from functools import cache

from foreknow.base import paths, roles
from foreknow.domain.hosts import agents
from foreknow.domain.hosts.description import HostWithHooks

_SHARED_RULES_FILES = ("AGENT.md", "AGENTS.")
_NOT_OF_ONE_TOOL = (".forge/", ".forgotignore", ".husky/", "lefthook.", ".lefthook.", ".config/lefthook.")


def is_tool_config(path: str) -> bool:
    """Whether the file configures a coding tool, a hook manager or foreknow, as those of `forge init` do."""
    if roles.role_of(path) == roles.SOURCE:
        return path.startswith(".") and path in _hook_scripts()
    if path.startswith(_SHARED_RULES_FILES + _NOT_OF_ONE_TOOL):
        return True
    # Most paths are ruled out here, without loading every tool's description.
    may_be = path.startswith(".") or "/" not in path
    return may_be and not _paths_of_tools().isdisjoint((path, *paths.ancestors(path)))


def is_rules_file(path: str) -> bool:
    """Whether a file holds instructions for an agent, in any folder and in any case."""
    name = paths.basename(path).lower()
    return name.endswith(".md") and (name in ("agent.md", "agents.md") or name in map(str.lower, _paths_of_tools()))


@cache
def _paths_of_tools() -> frozenset[str]:
    return frozenset(path for host in agents.load_all() for path in host.project_paths())


@cache
def _hook_scripts() -> frozenset[str]:
    return frozenset(
        path for host in agents.load_all() if isinstance(host, HostWithHooks) for path in host.hook_scripts()
    )
