"""Reads the scripts of composer.json as recipes."""

import re
from collections.abc import Sequence

from foreknow.base import paths
from foreknow.base.documents import as_dict, parse_json
from foreknow.domain.verify.recipe import Recipe, RecipeLine, TaskId
from foreknow.domain.verify.tree import Tree

TOOLS = ("composer",)
FILES = ("composer.json",)


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """Returns a script's recipe, or None if there is no such script."""
    script = _scripts(tree, folder).get(name)
    steps = [step for step in (script if isinstance(script, list) else [script]) if isinstance(step, str)]
    if not steps:
        return None
    lines, env = [], dict[str, str]()
    for step in steps:
        if variable := re.fullmatch(r"@putenv (\w+)=(.*)", step):
            env = {**env, variable[1]: variable[2]}
        elif not step.startswith("Composer\\Config::"):
            # `@php` and `@composer` stand for those programs, and any other `@name` for a script.
            text = re.sub(r"^@", "composer ", re.sub(r"^@(?=(?:php|composer) )", "", step))
            lines.append(RecipeLine(re.sub(r" @(?:no_)?additional_args", "", text), folder, env, f"the {name} script"))
    source = f"the `{name}` script of {paths.join(folder, 'composer.json')}"
    # `composer check` would be taken for a short form of one of Composer's own commands.
    command = ["composer", *["run-script"] * (name == "check"), name]
    return Recipe(TaskId("composer", folder, name), command, source, lines)


def tasks_called(tree: Tree, folder: str, words: Sequence[str]) -> list[TaskId]:
    """Returns the script that a command line runs. Empty for a command such as `composer install`."""
    names = [word for word in words[1:] if not word.startswith("-") and word not in ("run", "run-script")]
    return [TaskId("composer", folder, name) for name in names[:1] if name in _scripts(tree, folder)]


def _scripts(tree: Tree, folder: str) -> dict[str, object]:
    return as_dict(parse_json(tree.text(folder, "composer.json")).get("scripts"))
