"""Finds which coding tools are meant: those that a user names, and those in use in a project or on this machine."""

import os
from collections.abc import Iterable
from contextlib import suppress

from foreknow.base.process import programs
from foreknow.domain.hosts import agents, targets
from foreknow.domain.hosts.editing import files
from foreknow.domain.hosts.editing.reversible_edits import LeftAlone


def parse_names(words: Iterable[str]) -> tuple[str, ...]:
    """The table's names, in its order, for names or titles as people type them. Raises ValueError if one is unknown."""
    spellings = {_normalize(word): {host.name} for host in agents.load_all() for word in (host.name, host.title)}
    spellings |= {"all": set(agents.TABLE), "none": set(), "": set()}
    chosen: set[str] = set()
    for word in words:
        if _normalize(word) not in spellings:
            raise ValueError(f"{word!r} is not one of {', '.join(agents.TABLE)}, all, none")
        chosen |= spellings[_normalize(word)]
    return tuple(name for name in agents.TABLE if name in chosen)


def in_project(root: str) -> dict[str, str]:
    """The name of each tool that the project uses, with the path that shows it."""
    hosts, detected = agents.load_all(), {}
    for host in hosts:
        if markers := [path for path in host.project_markers if os.path.lexists(os.path.join(root, path))]:
            detected[host.name] = markers[0]
    for host in hosts:
        with suppress(LeftAlone):
            if host.mcp_file_is_marker and targets.mcp_editor(host).remove(files.read_text(root, host.mcp_file)):
                detected.setdefault(host.name, host.mcp_file)
    return detected


def on_machine() -> dict[str, str]:
    """The name of each tool that is installed here, with the path or program that shows it."""
    detected = {}
    for host in agents.load_all():
        markers = [f"~/{path}" for path in host.home_markers if os.path.exists(os.path.expanduser(f"~/{path}"))]
        markers += [f"{program} on PATH" for program in host.programs if programs.find(program)]
        if markers:
            detected[host.name] = markers[0]
    return detected


def _normalize(word: str) -> str:
    return "".join(filter(str.isalnum, word.lower()))
