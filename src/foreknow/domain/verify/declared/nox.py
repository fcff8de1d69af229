"""The default sessions of a noxfile that run tests. The file is parsed, never imported."""

import ast
import shlex
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from foreknow.domain.verify.declared import programs
from foreknow.domain.verify.recipe import UNKNOWN, Line, Recipe, Task
from foreknow.domain.verify.tree import Tree

FILES = ("noxfile.py",)


class _Session(NamedTuple):
    name: str
    is_default: bool
    lines: list[Line]


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """None if no session runs tests."""
    if name != "test" or not (path := tree.first_file(folder, FILES)):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(tree.text(path))
        every, listed = list(_sessions(module, folder)), _listed(module)
    except (SyntaxError, ValueError, RecursionError):  # nox itself will say what is wrong with it
        every, listed = [_Session("tests", True, [Line(UNKNOWN, folder)])], None
    testing = [
        one
        for one in every
        if programs.TEST_NAME.fullmatch(one.name) or any(programs.runner(line.text.split()) for line in one.lines)
    ]
    chosen = [one for one in testing if (one.is_default if listed is None else one.name in listed)]
    chosen = chosen or [one for one in testing if one.name in ("test", "tests")]
    if not chosen:
        return None
    lines = [line for one in chosen for line in one.lines]
    command = ["nox", "-s", *(one.name for one in chosen)]
    return Recipe(Task("nox", folder, name), command, f"the test sessions of {path}", lines)


def _listed(module: ast.Module) -> set[str] | None:
    """The names in `nox.options.sessions`, if it is set to a plain list."""
    for node in module.body:
        is_option = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).endswith("options.sessions")
        if is_option and isinstance(node, ast.Assign) and isinstance(node.value, ast.List | ast.Tuple):
            return {_text(one).partition("-3")[0].partition("(")[0] for one in node.value.elts}
    return None


def _sessions(module: ast.Module, folder: str) -> Iterator[_Session]:
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    for function in functions.values():
        for mark in function.decorator_list:
            if ast.unparse(mark.func if isinstance(mark, ast.Call) else mark).endswith("session"):
                options = {one.arg: one.value for one in mark.keywords} if isinstance(mark, ast.Call) else {}
                name = _text(options["name"]) if "name" in options else function.name
                is_default = "default" not in options or _text(options["default"]) != "False"
                lines = _lines(function, functions, Line("", folder, {}, f"the {name} session", "", True))
                yield _Session(name, is_default, list(lines) or [Line(UNKNOWN, folder)])


def _lines(function: ast.FunctionDef, helpers: dict[str, ast.FunctionDef], base: Line) -> Iterator[Line]:
    source = ast.unparse(function)
    if ".chdir(" in source or ".cd(" in source:
        base = base._replace(folder=None)
    if ".env[" in source or ".env.update(" in source:
        base = base._replace(env={"SESSION": UNKNOWN})
    calls = sorted((node for node in ast.walk(function) if isinstance(node, ast.Call)), key=lambda node: node.lineno)
    for call in calls:
        if isinstance(call.func, ast.Attribute) and call.func.attr == "run":
            words = [_text(one) for one in call.args if not ast.unparse(one).endswith(".posargs")]
            given = next((one.value for one in call.keywords if one.arg == "env"), ast.Dict([], []))
            pairs = zip(given.keys, given.values, strict=True) if isinstance(given, ast.Dict) else [(given, given)]
            env = {**base.env, **{_text(key): _text(value) for key, value in pairs}}
            yield base._replace(text=shlex.join(words), env=env)
        elif isinstance(call.func, ast.Name) and call.func.id in helpers:
            others = {name: one for name, one in helpers.items() if name not in (call.func.id, function.name)}
            yield from _lines(helpers[call.func.id], others, base)


def _text(node: ast.expr | None) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else UNKNOWN
