"""The maps from specifiers to places: `exports` and `imports` in package.json, and `paths` in tsconfig.json."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from foreknow.graph.languages.javascript.manifests import table


class Mode(NamedTuple):
    typed: bool = False  # the importer is TypeScript
    required: bool = False


def split_name(spec: str) -> tuple[str, str]:
    """A package's name, and the path inside it."""
    steps = spec.split("/")
    size = 2 if spec.startswith("@") else 1
    return "/".join(steps[:size]), "/".join(steps[size:])


def exported_as(manifest: dict[str, Any], rest: str, mode: Mode) -> list[str]:
    exports = manifest.get("exports")
    if not any(key.startswith(".") for key in table(exports)):
        exports = {".": exports}
    return mapped({key: targets_of(value, mode) for key, value in table(exports).items()}, f"./{rest}" if rest else ".")


def targets_of(value: object, mode: Mode) -> list[str]:
    """The targets under the conditions that hold, then under the others, since a project may set its own."""
    holding = {"source", "development", "node", "default", "require" if mode.required else "import"}
    holding.update(["types"] if mode.typed else [])
    found, waiting = [], [value]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += [value[key] for key in sorted(value, key=lambda key: key not in holding)[::-1]]
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, str):
            found.append(value)
    return found


def mapped(patterns: Mapping[str, list[str]], spec: str) -> list[str]:
    """The targets of the exact key, or else of the `*` pattern with the longest prefix."""
    if spec in patterns:
        return patterns[spec]
    for pattern in sorted(patterns, key=lambda pattern: (-pattern.find("*"), -len(pattern))):
        before, star, after = pattern.partition("*")
        if star and spec.startswith(before) and spec[len(before) :].endswith(after):
            return [target.replace("*", spec[len(before) : len(spec) - len(after)]) for target in patterns[pattern]]
    return []
