"""The environments of tox's default list that run tests, on one version of Python."""

import os
import re
import sys

from foreknow.domain.verify.declared import programs, tox_config
from foreknow.domain.verify.declared.tox_config import Config, Environment
from foreknow.domain.verify.recipe import Line, Recipe, Task
from foreknow.domain.verify.tree import Tree

FILES = tox_config.FILES

_INTERPRETER = re.compile(r"(?:py|pypy|cpython|graalpy)[\d.]*t?|3\.\d+t?")
_OWN_LIBRARIES = frozenset({"deps", "dependencygroups", "extras"})


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """None if tox declares no tests there. Environments for style, docs and other versions of Python are left out."""
    if name != "test" or not (config := tox_config.read(tree, folder)):
        return None
    asked = map(config.environment, filter(None, os.environ.get("TOXENV", "").split(",")))
    ours = _names_of_our_python(tree, folder)
    chosen = list(filter(_runs_tests, asked)) or _testing(config, config.default_names(), ours)
    chosen = chosen or _testing(config, ["py", "test", "tests"], ours)[:1]
    if not chosen:
        return None
    has_plain = any(_INTERPRETER.fullmatch(one.name) for one in chosen)
    lines = []
    for one in chosen:
        is_variant = has_plain and not _INTERPRETER.fullmatch(one.name) and _names_runner(one)
        is_optional = is_variant and (not one.own_keys or bool(one.own_keys & _OWN_LIBRARIES))
        env = {key: value for key, value in one.env.items() if tox_config.OWN_FOLDER not in value}
        place, owner = tree.resolve(folder, one.folder), f"tox's {one.name} environment"
        for text in one.commands:
            why = "a leading `-`" if text.startswith("-") else ""
            lines.append(Line(text.lstrip("-! "), place, env, owner, why, True, is_optional))
    command = ["tox", "-e", ",".join(one.name for one in chosen)]
    return Recipe(Task("tox", folder, name), command, f"the test environments of {config.path}", lines)


def _testing(config: Config, names: list[str], ours: list[str]) -> list[Environment]:
    every = [one for one in map(config.environment, dict.fromkeys(names)) if _runs_tests(one)]
    unpinned = [one for one in every if "basepython" not in one.own_keys] or every[:1]
    here = [one for one in unpinned if all(factor in ours for factor in _interpreters(one.name))]
    if any(_interpreters(one.name) for one in here):
        return here
    # The list names only other versions, and `py` stands for whichever tox runs on.
    versioned = [one.name for one in unpinned if _interpreters(one.name) and "commands" not in one.own_keys]
    swapped = [name.replace(_interpreters(name)[0], "py") for name in versioned]
    return [*filter(_runs_tests, map(config.environment, dict.fromkeys(swapped))), *here] or unpinned[-1:]


def _names_of_our_python(tree: Tree, folder: str) -> list[str]:
    """tox's factors for the version in the project's virtual environment, or else for the one that runs this."""
    found = re.search(r"(?m)^version(?:_info)? = (\d+)\.(\d+)", tree.text(folder, ".venv", "pyvenv.cfg"))
    version = found.groups() if found else sys.version_info[:2]
    return ["py", "py3", *(form.format(*version) for form in ("py{}{}", "py{}.{}", "{}.{}"))]


def _interpreters(name: str) -> list[str]:
    return list(filter(_INTERPRETER.fullmatch, name.split("-")))


def _names_runner(environment: Environment) -> bool:
    return any(programs.runner(command.split()) for command in environment.commands)


def _runs_tests(environment: Environment) -> bool:
    if "commands" not in environment.own_keys and re.match(r"docs?|lint|style|typing|format", environment.name):
        return False  # a plugin of tox defines it
    is_named_so = _INTERPRETER.fullmatch(environment.name) or programs.TEST_NAME.fullmatch(environment.name)
    inherits = "commands" not in environment.own_keys and _interpreters(environment.name)
    return _names_runner(environment) or bool(environment.commands and (is_named_so or inherits))
