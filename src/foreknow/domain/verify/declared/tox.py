"""Chooses the environments of tox's default list that run tests, on one version of Python."""

import os
import re
import sys

from foreknow.domain.verify.declared import programs, tox_config
from foreknow.domain.verify.declared.tox_config import ToxConfig, ToxEnvironment
from foreknow.domain.verify.recipe import Recipe, RecipeLine, TaskId
from foreknow.domain.verify.tree import Tree

FILES = tox_config.FILES

_INTERPRETER = re.compile(r"(?:py|pypy|cpython|graalpy)[\d.]*t?|3\.\d+t?")
_OWN_LIBRARIES = frozenset({"deps", "dependencygroups", "extras"})


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """Returns one recipe for the test environments, or None. Those for style, docs and other Pythons are left out."""
    if name != "test" or not (config := tox_config.read(tree, folder)):
        return None
    asked = map(config.environment, filter(None, os.environ.get("TOXENV", "").split(",")))
    ours = _names_of_our_python(tree, folder)
    chosen = list(filter(_runs_tests, asked)) or _test_environments(config, config.default_names(), ours)
    chosen = chosen or _test_environments(config, ["py", "test", "tests"], ours)[:1]
    if not chosen:
        return None
    has_plain = any(_INTERPRETER.fullmatch(environment.name) for environment in chosen)
    lines = []
    for environment in chosen:
        is_variant = has_plain and not _INTERPRETER.fullmatch(environment.name) and _names_runner(environment)
        is_optional = is_variant and (not environment.own_keys or bool(environment.own_keys & _OWN_LIBRARIES))
        env = {key: value for key, value in environment.env.items() if tox_config.OWN_FOLDER not in value}
        place, owner = tree.resolve(folder, environment.folder), f"tox's {environment.name} environment"
        for text in environment.commands:
            why = "a leading `-`" if text.startswith("-") else ""
            lines.append(RecipeLine(text.lstrip("-! "), place, env, owner, why, True, is_optional))
    command = ["tox", "-e", ",".join(environment.name for environment in chosen)]
    return Recipe(TaskId("tox", folder, name), command, f"the test environments of {config.path}", lines)


def _test_environments(config: ToxConfig, names: list[str], ours: list[str]) -> list[ToxEnvironment]:
    """Returns the named environments that run tests on our version of Python."""
    candidates = [
        environment for environment in map(config.environment, dict.fromkeys(names)) if _runs_tests(environment)
    ]
    unpinned = [environment for environment in candidates if "basepython" not in environment.own_keys] or candidates[:1]
    runnable = [
        environment for environment in unpinned if all(factor in ours for factor in _interpreters(environment.name))
    ]
    if any(_interpreters(environment.name) for environment in runnable):
        return runnable
    # The list names only other versions, and `py` stands for whichever tox runs on.
    versioned = [
        environment.name
        for environment in unpinned
        if _interpreters(environment.name) and "commands" not in environment.own_keys
    ]
    swapped = [name.replace(_interpreters(name)[0], "py") for name in versioned]
    return [*filter(_runs_tests, map(config.environment, dict.fromkeys(swapped))), *runnable] or unpinned[-1:]


def _names_of_our_python(tree: Tree, folder: str) -> list[str]:
    """Returns tox's factors for the Python of the project's virtual environment, or else for the running one."""
    match = re.search(r"(?m)^version(?:_info)? = (\d+)\.(\d+)", tree.text(folder, ".venv", "pyvenv.cfg"))
    version = match.groups() if match else sys.version_info[:2]
    return ["py", "py3", *(form.format(*version) for form in ("py{}{}", "py{}.{}", "{}.{}"))]


def _interpreters(name: str) -> list[str]:
    return list(filter(_INTERPRETER.fullmatch, name.split("-")))


def _names_runner(environment: ToxEnvironment) -> bool:
    return any(programs.find_runner(command.split()) for command in environment.commands)


def _runs_tests(environment: ToxEnvironment) -> bool:
    if "commands" not in environment.own_keys and re.match(r"docs?|lint|style|typing|format", environment.name):
        return False  # a plugin of tox defines it
    is_named_so = _INTERPRETER.fullmatch(environment.name) or programs.TEST_NAME.fullmatch(environment.name)
    inherits = "commands" not in environment.own_keys and _interpreters(environment.name)
    return _names_runner(environment) or bool(environment.commands and (is_named_so or inherits))
