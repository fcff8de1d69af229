"""Why a tool would skip hooks that are in place. The user's own settings are only read, and never shown."""

import os
import tomllib
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from foreknow.domain.hosts import files, jsonc
from foreknow.domain.hosts.entries import dig
from foreknow.domain.hosts.reversible_edits import LeftAlone


class Obstacle(NamedTuple):
    detail: str
    fix: str
    is_certain: bool  # trust may also be given in ways that no file shows


def obstacle(root: str, tool: str) -> Obstacle | None:
    with suppress(LeftAlone, ValueError):
        return _FINDERS[tool](root) if tool in _FINDERS else None
    return None


def _switch(root: str, paths: list[str], key: list[str], off: bool) -> Obstacle | None:
    """The first file that sets the key decides."""
    for path in paths:
        if (value := jsonc.value_at(files.text_of(root, path), key)) is not None:
            found = Obstacle(f"{'.'.join(key)} in {path} turns every hook off", "remove that key", True)
            return found if value is off else None
    return None


def _personal(variable: str, folder: str, name: str) -> str:
    """Empty on a machine where the tool has never run."""
    return files.decoded(files.read(os.path.join(os.environ.get(variable) or os.path.expanduser(folder), name))).text


def _covers(folders: Any, root: str) -> bool:
    return any(isinstance(one, str) and files.is_within(root, os.path.realpath(one)) for one in folders)


def _codex(root: str) -> Obstacle | None:
    if not (settings := tomllib.loads(_personal("CODEX_HOME", "~/.codex", "config.toml"))):
        return None
    approved = dig(settings, ["hooks", "state"])
    # Each key is a file, then the place of one hook in it.
    if isinstance(approved, dict) and any(key.startswith(os.path.join(root, ".codex", "")) for key in approved):
        return None
    return Obstacle("Codex skips the hooks until they are approved", "start `codex` here and approve them", False)


def _copilot(root: str) -> Obstacle | None:
    text = _personal("COPILOT_HOME", "~/.copilot", "config.json")
    trusted = jsonc.value_at(text, ["trustedFolders"])
    if not text or (isinstance(trusted, list) and _covers(trusted, root)):
        return None
    return Obstacle(
        "Copilot skips hooks and servers in a folder that it does not trust", "start `copilot` here and trust it", False
    )


_FINDERS: dict[str, Callable[[str], Obstacle | None]] = {
    "claude": lambda root: _switch(
        root, [".claude/settings.local.json", ".claude/settings.json"], ["disableAllHooks"], True
    ),
    "gemini": lambda root: _switch(root, [".gemini/settings.json"], ["hooksConfig", "enabled"], False),
    "codex": _codex,
    "copilot": _copilot,
}
