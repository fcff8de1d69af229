"""Applies the maps from specifiers to paths: `exports` and `imports` in package.json, and `paths` in tsconfig.json."""

from collections.abc import Mapping
from typing import Any

from foreknow.base.documents import as_dict
from foreknow.base.named_tuple import NamedTuple


class ImportMode(NamedTuple):
    typed: bool = False  # the importer is TypeScript
    required: bool = False


def split_package_name(spec: str) -> tuple[str, str]:
    """Splits a specifier into the package's name and the path inside the package."""
    segments = spec.split("/")
    size = 2 if spec.startswith("@") else 1
    return "/".join(segments[:size]), "/".join(segments[size:])


def export_targets(manifest: dict[str, Any], subpath: str, mode: ImportMode) -> list[str]:
    """The paths that a package's `exports` gives for a subpath, best first."""
    exports = manifest.get("exports")
    if not any(key.startswith(".") for key in as_dict(exports)):
        exports = {".": exports}
    return map_specifier(
        {key: conditional_targets(value, mode) for key, value in as_dict(exports).items()},
        f"./{subpath}" if subpath else ".",
    )


def conditional_targets(value: object, mode: ImportMode) -> list[str]:
    """The paths in a conditional export.

    Those whose conditions do not hold come last, since a project may set its own.
    """
    conditions = {"source", "development", "node", "default", "require" if mode.required else "import"}
    conditions.update(["types"] if mode.typed else [])
    targets, stack = [], [value]
    while stack:
        value = stack.pop()
        if isinstance(value, dict):
            stack += [value[key] for key in sorted(value, key=lambda key: key not in conditions)[::-1]]
        elif isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, str):
            targets.append(value)
    return targets


def map_specifier(patterns: Mapping[str, list[str]], spec: str) -> list[str]:
    """The targets of the exact key, or else of the `*` pattern with the longest prefix."""
    if spec in patterns:
        return patterns[spec]
    for pattern in sorted(patterns, key=lambda pattern: (-pattern.find("*"), -len(pattern))):
        before, star, after = pattern.partition("*")
        if star and spec.startswith(before) and spec[len(before) :].endswith(after):
            return [target.replace("*", spec[len(before) : len(spec) - len(after)]) for target in patterns[pattern]]
    return []
