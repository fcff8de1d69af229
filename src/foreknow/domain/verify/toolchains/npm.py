"""Reads a JavaScript package: its package.json, its package manager and the members of its workspace."""

import json
from typing import Any

from foreknow.base import paths
from foreknow.base.documents import as_dict, parse_json
from foreknow.base.workspaces import matching_folders, npm_workspace_patterns
from foreknow.domain.verify.tree import Tree, upwards

MANAGERS = ("npm", "pnpm", "yarn", "bun")
QUIET_ENV = {"npm_config_update_notifier": "false"}

_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}


def manifest(tree: Tree, folder: str) -> dict[str, Any] | None:
    """Returns a folder's package.json, or None if it is not a valid JSON object."""
    try:
        document = json.loads(tree.text(folder, "package.json") or "{}")
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def scripts(tree: Tree, folder: str) -> dict[str, str]:
    """Returns a package's scripts, without empty ones and the placeholder that `npm init` writes."""
    listed = as_dict(as_dict(manifest(tree, folder)).get("scripts")).items()
    return {
        name: line for name, line in listed if isinstance(line, str) and line.strip() and "no test spec" not in line
    }


def manager(tree: Tree, folder: str) -> str:
    """Returns the package manager that the nearest `packageManager` field or lock file names. The default is npm."""
    for above in upwards(folder):
        declared = str((manifest(tree, above) or {}).get("packageManager", "")).partition("@")[0]
        locked = [name for lock, name in _LOCKS.items() if tree.has(above, lock)]
        if candidates := [declared] * (declared in MANAGERS) + locked:
            return candidates[0]
    return "pnpm" if any(tree.has(above, "pnpm-workspace.yaml") for above in upwards(folder)) else "npm"


def is_installed(tree: Tree, folder: str) -> bool:
    """False for a package that has dependencies, if neither it nor its workspace has them installed."""
    package = manifest(tree, folder) or {}
    if not (package.get("dependencies") or package.get("devDependencies")):
        return True
    roots = [folder, *(above for above in paths.ancestors(folder) if folder in members(tree, above))]
    return any(tree.has(root, name) for root in roots for name in ("node_modules", ".pnp.cjs"))


def members(tree: Tree, folder: str) -> list[str]:
    """Returns the packages that a folder declares as its workspace."""
    lerna, pnpm = parse_json(tree.text(folder, "lerna.json")), tree.text(folder, "pnpm-workspace.yaml")
    patterns = npm_workspace_patterns(manifest(tree, folder) or {}, lerna, pnpm)
    return matching_folders(folder, patterns, tree.folders_with("package.json")) if patterns else []
