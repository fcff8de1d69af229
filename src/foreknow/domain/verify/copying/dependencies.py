"""Tells whether two versions of a manifest or lock file ask for different dependencies."""

import fnmatch
import json
import tomllib
from typing import Any

from foreknow.base import paths, textfile

# Not Go, Rust, Java or .NET, whose tools fetch what the manifest names each time that they run.
_MANIFESTS = {
    "javascript": "package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb",
    "python": "pyproject.toml setup.py setup.cfg *requirements*.txt *requirements*.in constraints*.txt Pipfile "
    "Pipfile.lock poetry.lock uv.lock pdm.lock pylock.toml environment.y*ml",
    "ruby": "Gemfile Gemfile.lock *.gemspec",
    "php": "composer.json composer.lock",
}
_KEYS = ("dependenc", "require", "overrides", "resolutions")


def dependency_language(path: str) -> str:
    """Returns the language whose dependencies this file lists, or an empty string."""
    name = "requirements.txt" if paths.basename(paths.folder(path)) == "requirements" else paths.basename(path)
    pairs = ((language, pattern) for language, names in _MANIFESTS.items() for pattern in names.split())
    return next((language for language, pattern in pairs if fnmatch.fnmatchcase(name, pattern)), "")


def differ(path: str, old: bytes, new: bytes) -> bool:
    """Whether the two contents of a file ask for different dependencies."""
    return _requirements(path, old) != _requirements(path, new)


def _requirements(path: str, data: bytes) -> object:
    """Returns the dependency sections of a manifest, or all of its contents if it cannot be parsed."""
    text, name = textfile.decode(data), paths.basename(path)
    if text is None or name not in ("package.json", "composer.json", "pyproject.toml"):
        return text or data
    try:
        return _dependency_sections(tomllib.loads(text) if name.endswith(".toml") else json.loads(text or "{}"))
    except (ValueError, RecursionError):
        return text


def _dependency_sections(table: Any) -> dict[str, Any]:
    """Returns the entries, at any depth, whose keys are about dependencies."""
    pairs = table.items() if isinstance(table, dict) else ()
    parts = {
        key: value if any(word in key.lower() for word in _KEYS) else _dependency_sections(value)
        for key, value in pairs
    }
    return {key: part for key, part in parts.items() if part}
