"""Reads the default test sessions of a noxfile. The file is parsed, never imported."""

import ast
import shlex
import warnings
from collections.abc import Iterator

from foreknow.base.named_tuple import NamedTuple
from foreknow.domain.verify.declared import programs
from foreknow.domain.verify.recipe import UNKNOWN, Recipe, RecipeLine, TaskId
from foreknow.domain.verify.tree import Tree

FILES = ("noxfile.py",)


class _Session(NamedTuple):
    name: str
    is_default: bool
    lines: list[RecipeLine]


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """Returns one recipe for all of the test sessions, or None if no session runs tests."""
    if name != "test" or not (path := tree.first_file(folder, FILES)):
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(tree.text(path))
        sessions, listed = list(_sessions(module, folder)), _default_names(module)
    except (SyntaxError, ValueError, RecursionError):  # nox itself will say what is wrong with it
        sessions, listed = [_Session("tests", True, [RecipeLine(UNKNOWN, folder)])], None
    testing = [
        session
        for session in sessions
        if programs.TEST_NAME.fullmatch(session.name)
        or any(programs.find_runner(line.text.split()) for line in session.lines)
    ]
    chosen = [session for session in testing if (session.is_default if listed is None else session.name in listed)]
    chosen = chosen or [session for session in testing if session.name in ("test", "tests")]
    if not chosen:
        return None
    lines = [line for session in chosen for line in session.lines]
    command = ["nox", "-s", *(session.name for session in chosen)]
    return Recipe(TaskId("nox", folder, name), command, f"the test sessions of {path}", lines)


def _default_names(module: ast.Module) -> set[str] | None:
    """Returns the names in `nox.options.sessions`, if it is set to a plain list."""
    for node in module.body:
        is_option = isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).endswith("options.sessions")
        if is_option and isinstance(node, ast.Assign) and isinstance(node.value, ast.List | ast.Tuple):
            return {_constant_text(element).partition("-3")[0].partition("(")[0] for element in node.value.elts}
    return None


def _sessions(module: ast.Module, folder: str) -> Iterator[_Session]:
    functions = {node.name: node for node in module.body if isinstance(node, ast.FunctionDef)}
    for function in functions.values():
        for decorator in function.decorator_list:
            if ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator).endswith("session"):
                options = (
                    {keyword.arg: keyword.value for keyword in decorator.keywords}
                    if isinstance(decorator, ast.Call)
                    else {}
                )
                name = _constant_text(options["name"]) if "name" in options else function.name
                is_default = "default" not in options or _constant_text(options["default"]) != "False"
                lines = _lines(function, functions, RecipeLine("", folder, {}, f"the {name} session", "", True))
                yield _Session(name, is_default, list(lines) or [RecipeLine(UNKNOWN, folder)])


def _lines(function: ast.FunctionDef, helpers: dict[str, ast.FunctionDef], base: RecipeLine) -> Iterator[RecipeLine]:
    source = ast.unparse(function)
    if ".chdir(" in source or ".cd(" in source:
        base = base._replace(folder=None)
    if ".env[" in source or ".env.update(" in source:
        base = base._replace(env={"SESSION": UNKNOWN})
    calls = sorted((node for node in ast.walk(function) if isinstance(node, ast.Call)), key=lambda node: node.lineno)
    for call in calls:
        if isinstance(call.func, ast.Attribute) and call.func.attr == "run":
            words = [
                _constant_text(argument) for argument in call.args if not ast.unparse(argument).endswith(".posargs")
            ]
            given = next((keyword.value for keyword in call.keywords if keyword.arg == "env"), ast.Dict([], []))
            pairs = zip(given.keys, given.values, strict=True) if isinstance(given, ast.Dict) else [(given, given)]
            env = {**base.env, **{_constant_text(key): _constant_text(value) for key, value in pairs}}
            yield base._replace(text=shlex.join(words), env=env)
        elif isinstance(call.func, ast.Name) and call.func.id in helpers:
            others = {name: helper for name, helper in helpers.items() if name not in (call.func.id, function.name)}
            yield from _lines(helpers[call.func.id], others, base)


def _constant_text(node: ast.expr | None) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else UNKNOWN
