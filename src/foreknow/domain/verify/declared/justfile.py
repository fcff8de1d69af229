"""Reads a justfile for what a recipe runs."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from foreknow.base import paths
from foreknow.domain.verify.recipe import UNKNOWN, Recipe, RecipeLine, TaskId
from foreknow.domain.verify.tree import Tree

TOOLS = ("just",)
FILES = ("justfile", "Justfile", ".justfile", "JUSTFILE")

_QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*')"""
_RECIPE = re.compile(
    rf"(?m)^(?P<attributes>(?:\[.*\n)*)@?(?P<name>[\w-]+)(?P<parameters>(?:{_QUOTED}|[^:'\"\n])*):(?!=)(?P<needs>.*)\n?"
    r"(?P<body>(?:[ \t].*\n?|\n)*)"
)
_PARAMETER = re.compile(rf"([*+]?)(\$?)([\w-]+)(?:=({_QUOTED}|\(.*?\)|\S+))?")


def recipe(tree: Tree, folder: str, name: str) -> Recipe | None:
    """Returns a justfile's recipe, or None if it does not exist or cannot run without arguments."""
    if not (path := tree.first_file(folder, FILES)):
        return None
    text = tree.text(path)
    text += "".join(
        f"\n{tree.text(folder, other[1:-1])}" for other in re.findall(rf"(?m)^import\?? +({_QUOTED})", text)
    )
    recipes = {match["name"]: match for match in _RECIPE.finditer(text)}
    match = recipes.get(dict(re.findall(r"(?m)^alias +(\S+) *:= *(\S+)", text)).get(name, name))
    if not match or any(mark != "*" and not value for mark, _, _, value in _PARAMETER.findall(match["parameters"])):
        return None
    place = os.path.join(tree.root, folder)
    assigned = re.findall(r"(?m)^(export +)?([\w-]+) *:= *(.*?)(?: +#.*)?$", text)
    values = {"justfile_directory()": place} | {key: _literal(value) for _, key, value in assigned}
    env = {key: values[key] for export, key, _ in assigned if export or re.search(r"(?m)^set export\b", text)}
    if re.search(r"(?m)^set dotenv-", text):
        env["DOTENV"] = UNKNOWN
    moved = re.search(rf"(?m)^set working-directory *:= *({_QUOTED})", text)
    start = tree.resolve(folder, moved[1][1:-1]) if moved else folder
    lines = list(_lines(recipes, match["name"], values, RecipeLine("", start, env), set()))
    return Recipe(TaskId("just", folder, name), ["just", name], f"the `{name}` recipe of {path}", lines)


def tasks_called(tree: Tree, folder: str, words: Sequence[str]) -> list[TaskId]:
    """Returns the recipe that a `just` command line runs. Empty if that cannot be determined."""
    if len(words) < 2 or words[1].startswith("-"):
        return []
    return [TaskId("just", paths.join(folder, paths.folder(words[1])), paths.basename(words[1]))]


def _lines(
    recipes: Mapping[str, re.Match[str]], name: str, values: Mapping[str, str], base: RecipeLine, seen: set[str]
) -> Iterator[RecipeLine]:
    if name in seen or name not in recipes or len(seen) > 500:
        return
    seen.add(name)
    match = recipes[name]
    before, _, after = re.sub(rf"{_QUOTED}|#.*", "", match["needs"]).partition("&&")
    for need in re.findall(r"[\w-]+", before):
        yield from _lines(recipes, need, values, base, seen)
    variables, env = dict(values), dict(base.env)
    for mark, export, parameter, default in _PARAMETER.findall(match["parameters"]):
        variables[parameter] = _literal(default) if default else "" if mark == "*" else UNKNOWN
        env |= {parameter: variables[parameter]} if export else {}
    body = re.sub(r"\{\{\s*(.*?)\s*\}\}", lambda used: variables.get(used[1], UNKNOWN), match["body"]).strip()
    env |= {"ATTRIBUTE": UNKNOWN} if "env" in match["attributes"] else {}
    folder = None if "working-directory" in match["attributes"] else base.folder
    line = RecipeLine("", folder, env, f"the {name} recipe")
    if body.startswith("#!"):
        yield line._replace(text=body if re.match(r"#!.*\b(?:ba|z|da)?sh\b", body) else UNKNOWN)
    else:
        for marks, text in re.findall(r"(?m)^\s*([@-]*)(.+)", body.replace("\\\n", " ")):
            yield line._replace(text=text, ignored_by="a leading `-`" * ("-" in marks))
    for need in re.findall(r"[\w-]+", after):
        yield from _lines(recipes, need, values, base, seen)


def _literal(expression: str) -> str:
    return expression[1:-1] if re.fullmatch(_QUOTED, expression) else UNKNOWN
