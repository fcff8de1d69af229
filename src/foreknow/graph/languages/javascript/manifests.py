"""Reads package.json, tsconfig.json and workspace lists. Anything malformed is read as empty."""

from collections.abc import Iterable
from typing import Any

from foreknow.base import paths
from foreknow.base.documents import as_dict, as_strings, parse_json
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.workspaces import compile_glob, matching_folders, npm_workspace_patterns
from foreknow.graph.resolve.workspace import Workspace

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
    return ws.remember(("js document", path), lambda: parse_json(ws.text(path)), {})


def package_json(ws: Workspace, folder: str) -> dict[str, Any]:
    return read_json(ws, paths.join(folder, "package.json"))


def merge_config(path: str, document: dict[str, Any], bases: Iterable[TsConfig]) -> TsConfig:
    """Applies a tsconfig on top of its bases.

    `${configDir}` is left in its paths, since it means the folder of the last config to extend this one.
    """
    folder, options = paths.folder(path), as_dict(document.get("compilerOptions"))
    places: dict[str, list[str]] = {}
    aliases: dict[str, list[str]] = {}
    aliases_home = folder
    for base in bases:
        places.update(base.places)
        aliases, aliases_home = (base.aliases, base.aliases_home) if base.aliases else (aliases, aliases_home)
    settings = {name: options[name] for name in _PATH_OPTIONS if name in options}
    settings.update((name, document[name]) for name in ("files", "include", "exclude") if name in document)
    for name, value in settings.items():
        places[name] = [place if _CONFIG_DIR in place else paths.join(folder, place) for place in as_strings(value)]
    if "paths" in options:
        aliases, aliases_home = (
            {alias: as_strings(targets) for alias, targets in as_dict(options["paths"]).items()},
            folder,
        )
    listed = document.get("references")
    references = [as_dict(entry).get("path") for entry in listed] if isinstance(listed, list) else []
    return TsConfig(
        path, places, aliases, aliases_home, [paths.join(folder, place) for place in as_strings(references)]
    )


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
    patterns = npm_workspace_patterns(package_json(ws, root), lerna, pnpm)
    return matching_folders(root, patterns, map(paths.folder, ws.paths_named("package.json"))) if patterns else []


def is_under(path: str, patterns: Iterable[str]) -> bool:
    return any(
        compile_glob(pattern).fullmatch(place) for pattern in patterns for place in (path, *paths.ancestors(path))
    )
