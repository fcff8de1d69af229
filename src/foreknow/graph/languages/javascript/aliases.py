"""Applies the aliases of a bundler's configuration, which the convention `files.aliases` has read."""

from collections.abc import Iterator

from foreknow.base import paths
from foreknow.graph.resolve.workspace import Workspace

ALIAS = "bundler alias"  # as a `Registration.key`; its value is the alias and the path that it stands for


def aliased_paths(ws: Workspace, package: str, spec: str) -> Iterator[str]:
    """The paths that a specifier may stand for in a package, by the longest alias first."""
    fitting = [
        (config, *entry.value)
        for config, entry in ws.registered(ALIAS)
        if f"{spec}/".startswith(f"{entry.value[0]}/") and _is_configuration(config)
    ]
    for config, alias, target in sorted(fitting, key=lambda entry: (-len(entry[1]), -entry[0].count("/"))):
        folder = paths.folder(config)
        home = next((above for above in paths.ancestors(config) if ws.exists(paths.join(above, "package.json"))), "")
        if not home or f"{package}/".startswith(f"{home}/"):
            yield from (paths.join(start, target, spec[len(alias) :]) for start in dict.fromkeys((folder, home)))


def _is_configuration(path: str) -> bool:
    return any(word in path.lower() for word in ("conf", "webpack", "vite", "rollup", "babel", "alias", ".storybook"))
