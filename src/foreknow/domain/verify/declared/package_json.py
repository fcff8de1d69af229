"""Reads the scripts of package.json as recipes, and the command lines that start them."""

import fnmatch
import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.base.documents import as_dict
from foreknow.domain.verify.recipe import Recipe, RecipeLine, TaskId
from foreknow.domain.verify.runners.table import BY_COMMAND
from foreknow.domain.verify.toolchains.npm import MANAGERS, manager, manifest, members, scripts
from foreknow.domain.verify.tree import Tree, within

_IN_SEQUENCE = ("npm-run-all", "npm-run-all2", "run-s", "run-p")
_ORCHESTRATORS = ("turbo", "lerna", "nx", "rush")
TOOLS = (*MANAGERS, *_IN_SEQUENCE, *_ORCHESTRATORS, "node")

_EVERY_PACKAGE = frozenset({"--workspaces", "-ws", "--ws", "-r", "--recursive", "workspaces"})
_SOME_PACKAGES = ("--workspace", "-w", "--filter", "-F", "workspace", "--scope", "--include", "--projects")
_ELSEWHERE = ("--prefix", "-C", "--dir", "--cwd")
_NO_SCRIPT = frozenset({"run", "run-script", "run-many", "foreach", "recursive", "workspaces", "affected"})


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """Returns a script's recipe, which includes its `pre` and `post` scripts. None if there is no such script."""
    known = scripts(tree, folder)
    if name not in known:
        return None
    names = (script for script in (f"pre{name}", name, f"post{name}") if script in known)
    lines = [RecipeLine(known[script], folder, {}, f"the {script} script") for script in names]
    source = f"the `{name}` script of {paths.join(folder, 'package.json')}"
    return Recipe(TaskId("npm", folder, name), [manager(tree, folder), "run", name], source, lines)


def tasks_called(tree: Tree, folder: str, words: Sequence[str]) -> list[TaskId]:
    """Returns the scripts that a command line runs. Empty for a command that runs none, such as `npm ci`."""
    tool = paths.basename(words[0])
    if tool in _IN_SEQUENCE:
        patterns = [word.partition(" ")[0] for word in words[1:] if not word.startswith("-")]
        known = scripts(tree, folder)
        return [
            TaskId("npm", folder, name) for pattern in patterns for name in fnmatch.filter(known, pattern) or [pattern]
        ]
    if (tool == "node" and words[1:2] != ["--run"]) or " ".join(words[:2]) in BY_COMMAND:
        return []
    filters, names, is_each = [], [], tool in _ORCHESTRATORS
    rest = iter(words[1 : words.index("--") if "--" in words else None])
    for word in rest:
        flag, _, value = word.partition("=")
        is_each = is_each or flag in _EVERY_PACKAGE
        if flag in _SOME_PACKAGES and (tool, flag) != ("pnpm", "-w"):
            filters += (value or next(rest, "")).split(",")
        elif flag in _ELSEWHERE:
            if (inner := tree.resolve(folder, value or next(rest, ""))) is None:
                return []
            folder = inner
        elif flag in ("--target", "--targets", "-t") and value:
            names += value.split(",")
        elif not word.startswith("-") and word not in _NO_SCRIPT and not word.isdigit():
            names.append("test" if word == "t" else word)
    names = names if tool in _ORCHESTRATORS else names[:1]
    packages = _filter_packages(tree, folder, filters) if is_each or filters else [folder]
    return [TaskId("npm", package, name) for name in names for package in packages if name in scripts(tree, package)]


def _filter_packages(tree: Tree, folder: str, filters: Sequence[str]) -> list[str]:
    """Returns the workspace's packages that the filters select by name or folder, or all if there is no filter."""
    below = [package for package in tree.folders_with("package.json") if package != folder and within(package, folder)]

    def is_named(package: str, patterns: Sequence[str]) -> bool:
        spellings = (str(as_dict(manifest(tree, package)).get("name")), package[len(folder) :].lstrip("/"))
        bare = [re.sub(r"^(?:!|\.{3}|\{|\./)+|(?:\.{3}|[}/])+$", "", pattern) for pattern in patterns]
        return any(fnmatch.fnmatch(spelling, pattern) for spelling in spellings for pattern in bare)

    wanted, unwanted = (
        [pattern for pattern in filters if pattern.startswith("!") == negated] for negated in (False, True)
    )
    return [
        package
        for package in members(tree, folder) or below
        if (not wanted or is_named(package, wanted)) and not is_named(package, unwanted)
    ]
