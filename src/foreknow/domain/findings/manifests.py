"""The dependencies that a package manifest declares, and the lock files that record them."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from foreknow.base import paths
from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.diff.file_diff import FileDiff

Dependencies = dict[str, str]  # by package: the version or source that is asked for


class ManifestKind(NamedTuple):
    language: str
    read: Callable[[str], Dependencies]
    locks: Mapping[str, str]  # by file name: the command that brings it up to date


def kind_of(path: str) -> ManifestKind | None:
    name = paths.basename(path)
    if name.endswith(".in") and "requirements" in path:
        return ManifestKind("python", _requirements, {f"{paths.stem(path)}.txt": "pip-compile"})
    return _KINDS.get(name) or _KINDS.get(f"*.{paths.suffix(path)}")


def both_versions(diff: FileDiff) -> tuple[Dependencies, Dependencies]:
    """The dependencies before and after a change. Both are empty if either version cannot be read."""
    old, new = (_read(diff.path, text or "") for text in (diff.old_text, diff.new_text))
    return ({}, {}) if old is None or new is None else (old, new)


def declared(path: str, text: str) -> Dependencies:
    """A manifest's dependencies; none if it cannot be read."""
    return _read(path, text) or {}


def _read(path: str, text: str) -> Dependencies | None:
    try:
        return kind.read(text) if (kind := kind_of(path)) else None
    except (ValueError, TypeError, AttributeError, RecursionError):  # not the format, or not its shape
        return None


def _json(text: str) -> Dependencies:
    import json

    sections = ("dependencies", "devDependencies", "optionalDependencies", "require", "require-dev")
    document = json.loads(text)
    return {name: str(wanted) for section in sections for name, wanted in document.get(section, {}).items()}


def _toml(text: str) -> Dependencies:
    import tomllib

    return dict(_toml_dependencies(tomllib.loads(text)))


def _toml_dependencies(table: Mapping[str, Any], is_list: bool = False) -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        names_a_list = key.endswith(("dependencies", "dependency-groups")) or key == "dev-packages"
        if isinstance(value, list) and (is_list or names_a_list):
            yield from _requirements("\n".join(entry for entry in value if isinstance(entry, str))).items()
        elif is_list:
            yield key, str(value.get("version") or value.get("rev") or "") if isinstance(value, dict) else str(value)
        elif isinstance(value, dict) and key not in ("hatch", "tox", "pixi", "metadata"):
            yield from _toml_dependencies(value, names_a_list or (key == "packages" and "source" in table))


def _requirements(text: str) -> Dependencies:
    return {name.lower(): "".join(wanted.split()) for name, wanted in re.findall(r"(?m)^(\w[\w.-]*)([^#\n]*)", text)}


def _by_pattern(pattern: str) -> Callable[[str], Dependencies]:
    return lambda text: dict(re.findall(pattern, text, re.MULTILINE))


_NPM_LOCKS = {
    "package-lock.json": "npm install",
    "npm-shrinkwrap.json": "npm install",
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
}
_GEM = r"""^\s*(?:gem|pod|\w+\.add_\w*dependency)[ (]+["']([^"']+)["']((?:,\s*["'][^"']*["'])*)"""
_KINDS = {
    "package.json": ManifestKind("javascript", _json, _NPM_LOCKS),
    "composer.json": ManifestKind("php", _json, {"composer.lock": "composer update --minimal-changes"}),
    "pyproject.toml": ManifestKind(
        "python", _toml, {"uv.lock": "uv lock", "poetry.lock": "poetry lock", "pdm.lock": "pdm lock"}
    ),
    "Pipfile": ManifestKind("python", _toml, {"Pipfile.lock": "pipenv lock"}),
    "Cargo.toml": ManifestKind("rust", _toml, {"Cargo.lock": "cargo update --workspace"}),
    "go.mod": ManifestKind(
        "go", _by_pattern(r"^(?:require )?\s*([\w./~-]+) (v\d\S*)(?!.*=>)"), {"go.sum": "go mod tidy"}
    ),
    "Gemfile": ManifestKind("ruby", _by_pattern(_GEM), {"Gemfile.lock": "bundle install"}),
    "*.gemspec": ManifestKind("ruby", _by_pattern(_GEM), {"Gemfile.lock": "bundle install"}),
    "Podfile": ManifestKind("swift", _by_pattern(_GEM), {"Podfile.lock": "pod install"}),
    "Package.swift": ManifestKind(
        "swift",
        _by_pattern(r'^\s*\.package\(.*url: *"[^"]*/([^"/]+?)(?:\.git)?"(.*?),?$'),
        {"Package.resolved": "swift package resolve"},
    ),
    "*.csproj": ManifestKind(
        "csharp",
        _by_pattern(r'^\s*<PackageReference Include="([^"]+)"(?: Version="([^"]*)")?'),
        {"packages.lock.json": "dotnet restore"},
    ),
    **dict.fromkeys(
        ("build.gradle", "build.gradle.kts"),
        ManifestKind(
            "java",
            _by_pattern(r"""^\s*\w+[ (]["']([\w.-]+:[\w.-]+):([^"']+)["']"""),
            {"gradle.lockfile": "gradle dependencies --write-locks"},
        ),
    ),
    "mix.exs": ManifestKind("elixir", _by_pattern(r'^\s*\{:(\w+), *"([^"]*)"'), {"mix.lock": "mix deps.get"}),
}
