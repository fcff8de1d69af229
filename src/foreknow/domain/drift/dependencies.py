"""Finds the run-time packages that a change adds to a manifest. Development and local packages are left out."""

import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from foreknow.base import paths
from foreknow.base.records import FileChange
from foreknow.domain.drift.parsed_goal import ParsedGoal
from foreknow.search import terms

_FOR_DEVELOPERS = r"(?i)dev|test|lint|doc|bench|typ(?:e|ing)|example|\bci\b"
_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*)\s*(?:$|[\[<>=!~;@(#,])"
_FILLERS = frozenset({"go", "js", "py", "python", "node", "core", "lib", "api", "the", "to", "is", "in", "of"})
_ABOUT_PACKAGES = frozenset({"dependency", "dependencies", "dep", "deps", "bump", "upgrade", "scaffold"})
_PATTERNS_BY_FILE = {
    "go.mod": r"(?m)^(?:require)?[ \t]+([\w.-]+\.\w+/\S+) v\S+[ \t]*$",
    "gradle": r"(?m)^\s*(?:api|implementation|compile|runtimeOnly)\b[ (]*[\"']([\w.-]+:[\w.-]+)",
    "gemspec": r"add(?:_runtime)?_dependency[ (]*[\"']([\w.-]+)",
    "csproj": r"<PackageReference\s+Include=\"([\w.-]+)\"(?![^>]*PrivateAssets)",
    "package.swift": r"\.package\([^)]*?url:\s*\"[^\"]*/([\w.-]+?)(?:\.git)?\"",
}


def added_packages(change: FileChange, lines: Sequence[str], removed: str) -> list[str]:
    """The packages that the change adds to a manifest, whose new text is `lines`.

    `removed` has the lines that all manifests lost. Raises ValueError for a manifest that cannot be read.
    """
    added = "\n".join(line for hunk in change.hunks for line in hunk.added)
    if not added or not lines:
        return []
    try:
        listed = set(_package_names(change.path, "\n".join(lines)))
    except (AttributeError, RecursionError, TypeError) as error:
        raise ValueError("it has an unusual shape") from error
    added_numbers = {
        number for hunk in change.hunks for number in range(hunk.new_start, hunk.new_start + len(hunk.added))
    }
    kept = "\n".join(line for number, line in enumerate(lines, 1) if number not in added_numbers)
    return sorted(name for name in listed if _mentions(added, name) and not _mentions(f"{removed}\n{kept}", name))


def is_requested(goal: ParsedGoal, name: str) -> bool:
    """Whether the goal names the package, or is about dependencies in general."""
    pieces = set(terms.pieces(_unversioned(name).rpartition(":")[2].rpartition("/")[2])) - _FILLERS
    is_within = any(len(word) > 4 and word in piece for word in goal.keywords.values() for piece in pieces)
    return is_within or not goal.words.isdisjoint(pieces | _ABOUT_PACKAGES | {name.lower()})


def _mentions(text: str, name: str) -> bool:
    spelled = re.sub(r"\\-|_", "[-_]", re.escape(_unversioned(name)))
    return re.search(rf"(?i)(?<![\w-]){spelled}(?![\w-])", text) is not None


def _unversioned(name: str) -> str:
    """The name without the major version that Go puts in a module's path."""
    return re.sub(r"[/.]v\d+$", "", name)


def _package_names(path: str, text: str) -> Iterable[str]:
    name = paths.basename(path).lower()
    if pattern := _PATTERNS_BY_FILE.get(name) or _PATTERNS_BY_FILE.get(paths.suffix(name.removesuffix(".kts"))):
        return re.findall(pattern, text)
    if name in ("package.json", "composer.json"):
        tables = map(json.loads(text).get, ("dependencies", "optionalDependencies", "require"))
        listed = [entry for table in tables for entry in (table or {}).items() if entry[0] != "php"]
        return [package for package, version in listed if not str(version).startswith(("workspace:", "file:", "link:"))]
    if name in ("pyproject.toml", "cargo.toml", "pipfile"):
        return _toml_package_names(tomllib.loads(text))
    if name == "pom.xml":
        blocks = re.findall(r"(?s)<dependency>(.*?)</dependency>", re.sub(r"(?s)<plugin>.*?</plugin>", "", text))
        return [
            package for block in blocks if ">test<" not in block for package in re.findall(r"<artifactId>(.+?)<", block)
        ]
    if name == "gemfile":
        ungrouped = re.sub(r"(?ms)^group\b.*?^end|^[^\n]*\bgroups?:[^\n]*", "", text)
        return re.findall(r"(?m)^gem[ (]*[\"']([\w.-]+)", ungrouped)
    if name == "setup.py":
        block = re.search(r"(?s)install_requires\s*=\s*\[(.*?[\"',\s])\]", text)
        return _requirement_names(re.findall(r"[\"']([^\"']+)[\"']\s*(?:,|$)", block[1]) if block else [])
    if name == "setup.cfg":
        block = re.search(r"(?m)^install_requires\s*=(.*(?:\n[ \t].*)*)", text)
        return _requirement_names(block[1].split("\n") if block else [])
    if name.endswith((".txt", ".in")) and "requirements" in path and not re.search(_FOR_DEVELOPERS, path):
        return _requirement_names(text.split("\n"))
    return []


def _toml_package_names(data: dict[str, Any]) -> Iterator[str]:
    project = data.get("project", {})
    yield from _requirement_names(project.get("dependencies", []))
    for extra, required in project.get("optional-dependencies", {}).items():
        yield from () if re.search(_FOR_DEVELOPERS, extra) else _requirement_names(required)
    sections = (
        data,
        data.get("workspace", {}),
        data.get("tool", {}).get("poetry", {}),
        *data.get("target", {}).values(),
    )
    for table in (data.get("packages", {}), *(section.get("dependencies", {}) for section in sections)):
        for name, version in table.items():
            if name != "python" and not (isinstance(version, dict) and version.keys() & {"path", "workspace"}):
                yield name


def _requirement_names(lines: Iterable[str]) -> list[str]:
    return [match[1] for line in lines if (match := re.match(_REQUIREMENT, line))]
