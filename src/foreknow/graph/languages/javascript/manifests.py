"""Reads package.json, tsconfig.json and workspace lists. Anything malformed is read as empty."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from foreknow.base import paths
from foreknow.graph.resolve.workspace import Workspace

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*")|,(?=\s*[}\]])')
_PNPM_PACKAGES = re.compile(r"""^["']?packages["']?[ \t]*:(.*(?:\n(?:[ \t#-].*)?$)*)""", re.MULTILINE)
_YAML_ITEM = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|([^\s,\[\]-][^\s,\]]*)""")
_GLOB_PART = re.compile(r"\*\*/?|\*|\?|\{[^{}]*\}|[^*?{]+|\{")
_CONFIG_DIR = "${configDir}"
_PATH_OPTIONS = ("baseUrl", "outDir", "declarationDir", "rootDir", "rootDirs")


class TsConfig(NamedTuple):
    """A tsconfig merged with all that it extends. Paths are relative to the repository's root."""

    path: str
    places: dict[str, list[str]]  # baseUrl, include, outDir and the like
    aliases: dict[str, list[str]]  # `paths`
    aliases_home: str
    references: list[str]

    def place(self, option: str) -> str | None:
        """The first path of an option, or None if it is not set."""
        return next(iter(self.places.get(option, ())), None)

    def covers(self, path: str) -> bool:
        """Whether `files`, `include` and `exclude` put a file in this project."""
        everything = [] if "files" in self.places else [paths.folder(self.path)]
        included = is_under(path, self.places.get("include", everything))
        return path in self.places.get("files", ()) or (included and not is_under(path, self.places.get("exclude", ())))


def read_json(ws: Workspace, path: str) -> dict[str, Any]:
    return ws.remember(("js document", path), lambda: parsed(ws.text(path)), {})


def package_json(ws: Workspace, folder: str) -> dict[str, Any]:
    return read_json(ws, paths.join(folder, "package.json"))


def table(value: object) -> dict[str, Any]:
    """The value if it is a dict, or else an empty one."""
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """The strings of a setting that may be one string or a list, with backslashes turned into slashes."""
    return [
        item.replace("\\", "/") for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def merge_config(path: str, document: dict[str, Any], bases: Iterable[TsConfig]) -> TsConfig:
    """Applies a tsconfig on top of its bases.

    `${configDir}` is left in its paths, since it means the folder of the last config to extend this one.
    """
    folder, options = paths.folder(path), table(document.get("compilerOptions"))
    places: dict[str, list[str]] = {}
    aliases: dict[str, list[str]] = {}
    aliases_home = folder
    for base in bases:
        places.update(base.places)
        aliases, aliases_home = (base.aliases, base.aliases_home) if base.aliases else (aliases, aliases_home)
    settings = {name: options[name] for name in _PATH_OPTIONS if name in options}
    settings.update((name, document[name]) for name in ("files", "include", "exclude") if name in document)
    for name, value in settings.items():
        places[name] = [place if _CONFIG_DIR in place else paths.join(folder, place) for place in strings(value)]
    if "paths" in options:
        aliases, aliases_home = {alias: strings(targets) for alias, targets in table(options["paths"]).items()}, folder
    listed = document.get("references")
    references = [table(entry).get("path") for entry in listed] if isinstance(listed, list) else []
    return TsConfig(path, places, aliases, aliases_home, [paths.join(folder, place) for place in strings(references)])


def finalize_config(config: TsConfig) -> TsConfig:
    """Expands `${configDir}`, and makes the targets of `paths` relative to the repository's root."""

    def resolve(home: str, place: str) -> str:
        _, mark, rest = place.partition(_CONFIG_DIR)
        return paths.join(paths.folder(config.path), rest) if mark else paths.join(home, place)

    config = config._replace(
        places={name: [resolve("", path) for path in values] for name, values in config.places.items()}
    )
    base = config.place("baseUrl")
    home = config.aliases_home if base is None else base
    return config._replace(
        aliases={alias: [resolve(home, path) for path in values] for alias, values in config.aliases.items()}
    )


def workspace_folders(ws: Workspace, root: str) -> list[str]:
    """The folders of the packages that npm, Yarn, pnpm or Lerna would link under `root`."""
    lerna, pnpm = read_json(ws, paths.join(root, "lerna.json")), ws.text(paths.join(root, "pnpm-workspace.yaml"))
    patterns = workspace_patterns(package_json(ws, root), lerna, pnpm)
    return matching(root, patterns, map(paths.folder, ws.called("package.json"))) if patterns else []


def workspace_patterns(manifest: dict[str, Any], lerna: dict[str, Any], pnpm_workspace: str) -> list[str]:
    """The workspace globs in a package.json, a lerna.json and the text of a pnpm-workspace.yaml."""
    listed = manifest.get("workspaces")
    patterns = strings(table(listed).get("packages", listed)) + strings(lerna.get("packages"))
    if block := _PNPM_PACKAGES.search(pnpm_workspace):
        patterns += filter(None, map("".join, _YAML_ITEM.findall(block[1])))
    return patterns


def matching(root: str, patterns: list[str], folders: Iterable[str]) -> list[str]:
    """The folders that match some pattern and no `!` pattern. Patterns are relative to `root`."""
    wanted = [compile_glob(paths.join(root, pattern)) for pattern in patterns if pattern[:1] != "!"]
    unwanted = [compile_glob(paths.join(root, pattern[1:])) for pattern in patterns if pattern[:1] == "!"]
    return [
        folder
        for folder in folders
        if any(pattern.fullmatch(folder) for pattern in wanted)
        and not any(pattern.fullmatch(folder) or pattern.fullmatch(f"{folder}/") for pattern in unwanted)
    ]


def is_under(path: str, patterns: Iterable[str]) -> bool:
    return any(
        compile_glob(pattern).fullmatch(place) for pattern in patterns for place in (path, *paths.ancestors(path))
    )


def compile_glob(pattern: str) -> re.Pattern[str]:
    """Compiles a glob. `*` stays within a folder, `**` does not, and `{a,b}` matches either."""

    def translated(part: str) -> str:
        if part[0] == "{" and part[-1] == "}":
            return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(part) or re.escape(part)

    return re.compile("".join(map(translated, _GLOB_PART.findall(pattern))))


def parsed(text: str) -> dict[str, Any]:
    """The object in a JSON text, which may have comments and trailing commas; empty if it cannot be parsed."""
    for is_strict in (True, False) if text else ():
        try:
            relaxed = text if is_strict else _TRAILING_COMMA.sub(r"\1", _STRING_OR_COMMENT.sub(r"\1", text))
            return table(json.loads(relaxed, strict=False))
        except (ValueError, RecursionError):
            continue
    return {}
