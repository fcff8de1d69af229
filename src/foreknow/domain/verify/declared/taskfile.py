"""Reads a Taskfile for what a task runs."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from foreknow.base.documents import as_dict
from foreknow.domain.verify.recipe import UNKNOWN, Recipe, RecipeLine, TaskId
from foreknow.domain.verify.tree import Tree

TOOLS = ("task",)
FILES = tuple(
    f"{name}{dist}.{end}" for dist in ("", ".dist") for name in ("Taskfile", "taskfile") for end in ("yml", "yaml")
)


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """Returns a task's recipe, or None if there is no such task."""
    if not (path := tree.first_file(folder, FILES)):
        return None
    # Slow to import, and few projects have a Taskfile.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        with warnings.catch_warnings(action="ignore"):
            document = as_dict(YAML(typ="safe", pure=True).load(tree.text(path)))
    except (YAMLError, ValueError, RecursionError):  # task itself will say what is wrong with it
        document = {"tasks": {name: UNKNOWN} if re.search(rf"(?m)^ +{re.escape(name)}:", tree.text(path)) else {}}
    if name not in as_dict(document.get("tasks")):
        return None
    lines = list(_lines(tree, folder, document, name, set()))
    # Without --force, a task whose sources have not changed runs nothing.
    return Recipe(TaskId("task", folder, name), ["task", name, "--force"], f"the `{name}` task of {path}", lines)


def tasks_called(tree: Tree, folder: str, words: Sequence[str]) -> list[TaskId]:
    """Returns the tasks that a `task` command line runs. Empty if they cannot be determined."""
    return [] if any(word.startswith("-") for word in words) else [TaskId("task", folder, name) for name in words[1:]]


def _lines(tree: Tree, folder: str, document: Mapping[str, Any], name: str, seen: set[str]) -> Iterator[RecipeLine]:
    if name in seen or len(seen) > 500:
        return
    seen.add(name)
    given = document["tasks"].get(name, UNKNOWN)
    task = given if isinstance(given, dict) else {"cmds": given}
    values = {"CLI_ARGS": "", **as_dict(document.get("vars")), **as_dict(task.get("vars"))}

    def expanded(value: Any) -> str:
        if not isinstance(value, str | int):
            return UNKNOWN
        known = {f".{key}": str(variable) for key, variable in values.items() if isinstance(variable, str | int)}
        text = re.sub(r"\{\{\s*(.*?)\s*\}\}", lambda used: known.get(used[1], UNKNOWN), str(value))
        return UNKNOWN if "{{" in text else text.lower() if isinstance(value, bool) else text

    env = {
        str(key): expanded(setting)
        for key, setting in (as_dict(document.get("env")) | as_dict(task.get("env"))).items()
    }
    env |= {"DOTENV": UNKNOWN} if "dotenv" in document or "dotenv" in task else {}
    place = tree.resolve(folder, expanded(task.get("dir", ".")))
    needs = [{"task": need} if isinstance(need, str) else need for need in _as_list(task.get("deps"))]
    for entry in (*needs, *_as_list(task.get("cmds", task.get("cmd")))):
        step = entry if isinstance(entry, dict) else {"cmd": entry}
        if "task" in step:
            yield from _lines(tree, folder, document, str(step["task"]), seen)
        elif "defer" not in step:
            why = "`ignore_error`" if step.get("ignore_error") or task.get("ignore_error") else ""
            yield RecipeLine(expanded(step.get("cmd")), place, env, f"the {name} task", why, True)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []
