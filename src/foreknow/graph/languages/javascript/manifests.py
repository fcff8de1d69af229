"""Reads package.json, tsconfig.json and workspace lists. What is malformed reads as empty."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from foreknow.base import paths
from foreknow.graph.resolve.workspace import Workspace

_NOISE = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*")|,(?=\s*[}\]])')
_PNPM_PACKAGES = re.compile(r"""^["']?packages["']?[ \t]*:(.*(?:\n(?:[ \t#-].*)?$)*)""", re.MULTILINE)
_YAML_ITEM = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|([^\s,\[\]-][^\s,\]]*)""")
_GLOB_PART = re.compile(r"\*\*/?|\*|\?|\{[^{}]*\}|[^*?{]+|\{")
_CONFIG_DIR = "${configDir}"
_PLACES = ("baseUrl", "outDir", "declarationDir", "rootDir", "rootDirs")


class Config(NamedTuple):
    """A tsconfig with all that it extends. Places are relative to the repository's root."""

    path: str
    places: dict[str, list[str]]  # baseUrl, include, outDir and the like
    aliases: dict[str, list[str]]  # `paths`
    aliases_home: str
    references: list[str]

    def place(self, option: str) -> str | None:
        return next(iter(self.places.get(option, ())), None)

    def covers(self, path: str) -> bool:
        everything = [] if "files" in self.places else [paths.folder(self.path)]
        included = is_under(path, self.places.get("include", everything))
        return path in self.places.get("files", ()) or (included and not is_under(path, self.places.get("exclude", ())))


def document(ws: Workspace, path: str) -> dict[str, Any]:
    return ws.remember(("js document", path), lambda: parsed(ws.text(path)), {})


def package(ws: Workspace, folder: str) -> dict[str, Any]:
    return document(ws, paths.join(folder, "package.json"))


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    """A setting that may be one string or several."""
    return [
        item.replace("\\", "/") for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]


def extended(path: str, own: dict[str, Any], bases: Iterable[Config]) -> Config:
    """`${configDir}` stays in its places, since it means the folder of the last config to extend this one."""
    folder, options = paths.folder(path), table(own.get("compilerOptions"))
    places: dict[str, list[str]] = {}
    aliases: dict[str, list[str]] = {}
    home = folder
    for base in bases:
        places.update(base.places)
        aliases, home = (base.aliases, base.aliases_home) if base.aliases else (aliases, home)
    settings = {name: options[name] for name in _PLACES if name in options}
    settings.update((name, own[name]) for name in ("files", "include", "exclude") if name in own)
    for name, value in settings.items():
        places[name] = [place if _CONFIG_DIR in place else paths.join(folder, place) for place in strings(value)]
    if "paths" in options:
        aliases, home = {alias: strings(to) for alias, to in table(options["paths"]).items()}, folder
    listed = own.get("references")
    references = [table(entry).get("path") for entry in listed] if isinstance(listed, list) else []
    return Config(path, places, aliases, home, [paths.join(folder, place) for place in strings(references)])


def settled(config: Config) -> Config:
    """The config as its own files see it, with `paths` relative to the root."""

    def at(home: str, place: str) -> str:
        _, mark, rest = place.partition(_CONFIG_DIR)
        return paths.join(paths.folder(config.path), rest) if mark else paths.join(home, place)

    config = config._replace(places={name: [at("", one) for one in many] for name, many in config.places.items()})
    base = config.place("baseUrl")
    home = config.aliases_home if base is None else base
    return config._replace(aliases={alias: [at(home, one) for one in many] for alias, many in config.aliases.items()})


def workspace_folders(ws: Workspace, root: str) -> list[str]:
    """The packages that npm, Yarn, pnpm or Lerna would link under a folder."""
    lerna, pnpm = document(ws, paths.join(root, "lerna.json")), ws.text(paths.join(root, "pnpm-workspace.yaml"))
    patterns = workspace_patterns(package(ws, root), lerna, pnpm)
    return matching(root, patterns, map(paths.folder, ws.called("package.json"))) if patterns else []


def workspace_patterns(manifest: dict[str, Any], lerna: dict[str, Any], pnpm_workspace: str) -> list[str]:
    listed = manifest.get("workspaces")
    patterns = strings(table(listed).get("packages", listed)) + strings(lerna.get("packages"))
    if block := _PNPM_PACKAGES.search(pnpm_workspace):
        patterns += filter(None, map("".join, _YAML_ITEM.findall(block[1])))
    return patterns


def matching(root: str, patterns: list[str], folders: Iterable[str]) -> list[str]:
    """The folders that match a pattern, and none that starts with `!`. Patterns start from `root`."""
    wanted = [glob(paths.join(root, pattern)) for pattern in patterns if pattern[:1] != "!"]
    unwanted = [glob(paths.join(root, pattern[1:])) for pattern in patterns if pattern[:1] == "!"]
    return [
        folder
        for folder in folders
        if any(pattern.fullmatch(folder) for pattern in wanted)
        and not any(pattern.fullmatch(folder) or pattern.fullmatch(f"{folder}/") for pattern in unwanted)
    ]


def is_under(path: str, patterns: Iterable[str]) -> bool:
    return any(glob(pattern).fullmatch(place) for pattern in patterns for place in (path, *paths.ancestors(path)))


def glob(pattern: str) -> re.Pattern[str]:
    """`*` stays within a folder, `**` does not, and `{a,b}` is either."""

    def translated(part: str) -> str:
        if part[0] == "{" and part[-1] == "}":
            return f"(?:{'|'.join(map(re.escape, part[1:-1].split(',')))})"
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(part) or re.escape(part)

    return re.compile("".join(map(translated, _GLOB_PART.findall(pattern))))


def parsed(text: str) -> dict[str, Any]:
    for is_strict in (True, False) if text else ():
        try:
            relaxed = text if is_strict else _TRAILING_COMMA.sub(r"\1", _NOISE.sub(r"\1", text))
            return table(json.loads(relaxed, strict=False))
        except (ValueError, RecursionError):
            continue
    return {}
