"""Follows a recipe through the tasks and shell scripts that it starts, down to single commands. Nothing is run."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from foreknow.base import paths
from foreknow.domain.verify.declared import (
    composer,
    justfile,
    makefile,
    nox,
    package_json,
    programs,
    shell,
    taskfile,
    tox,
)
from foreknow.domain.verify.recipe import UNKNOWN, Recipe, RecipeCall, RecipeLine, TaskId
from foreknow.domain.verify.tree import Tree

# Where a folder has several, the earlier one's test command is used.
FORMATS = {
    "make": makefile,
    "just": justfile,
    "task": taskfile,
    "npm": package_json,
    "composer": composer,
    "tox": tox,
    "nox": nox,
}

_SHELLS = ("sh", "bash", "zsh", "dash")
_KEYWORDS = frozenset({"if", "then", "else", "elif", "while", "until", "do", "!", "{", "fi", "done", "esac"})
_VARIABLE = re.compile(r"\$(?:\{([\w@*]+)(?::?-([^{}]*))?\}|(\w+|[@*]))")
_MAX_FOLLOWED = 500
_MAX_DEPTH = 12


def calls(tree: Tree, recipe: Recipe) -> list[RecipeCall]:
    """Returns the commands that a recipe runs, in order. A task that is started twice is followed once."""
    start = RecipeCall((), programs.TASK, recipe.task.folder, {}, True, ())
    return list(_RecipeWalker(tree, {recipe.task}).follow_lines(recipe.lines, start))


class _RecipeWalker:
    """Follows recipes and scripts recursively, with limits on their depth and number."""

    def __init__(self, tree: Tree, seen: set[TaskId]) -> None:
        self._tree, self._seen = tree, seen
        self._followed = 0

    def follow_lines(self, lines: Sequence[RecipeLine], caller: RecipeCall) -> Iterator[RecipeCall]:
        self._followed += 1
        for line in lines:
            env = {**caller.env, **line.env}
            yield from self._follow_line(
                RecipeCall((), programs.OTHER, line.folder, env, caller.is_certain, (*caller.lines, line))
            )

    def _follow_line(self, state: RecipeCall) -> Iterator[RecipeCall]:
        """Yields the calls of one line. `state` has the folder and the variables, which `cd` and `export` change."""
        line = state.lines[-1]
        text = re.sub(r"\$\(pwd\)|`pwd`", "${PWD}", line.text)
        steps = shell.steps(text)
        if not steps and re.search(r"(?m)^\s*[^#\s]", text):
            yield state._replace(words=text.split(), is_certain=False, runner=programs.find_runner(text.split()))
        # A subshell may undo a `cd` or an `export`.
        state = state._replace(is_certain=state.is_certain and not re.search(r"(?:^|[\s;&])\(", text))
        local: dict[str, str] = {}
        for step in filter(lambda step: step.words, steps):
            if step.words[0] in (*_KEYWORDS, "for", "case"):
                state = state._replace(is_certain=False)
            if step.words[0] in ("for", "case", "if", "elif", "[", "[["):
                step = step._replace(words=step.words if programs.find_runner(step.words) else [])
            given = [self._expand_variables(word, state, local) for word in step.words if word not in _KEYWORDS]
            words, env = programs.unwrapped([word for word in given if word])
            if not words:
                local |= env
            elif words[0] == "export":
                named = (word.partition("=") for word in words[1:])
                exported = {name: value if equals else local.get(name, "") for name, equals, value in named}
                state = state._replace(env={**state.env, **exported})
            elif words[0] in ("cd", "pushd", "popd"):
                state = state._replace(folder=self._change_folder(state.folder, line.folder, "".join(words[1:2])))
            else:
                env = {**state.env, **env}
                is_known = state.folder is not None and not re.search(r"[$`]", " ".join([*words, *env.values()]))
                yield from self._follow_call(
                    state._replace(words=words, env=env, is_certain=state.is_certain and is_known)
                )

    def _expand_variables(self, word: str, state: RecipeCall, local: Mapping[str, str]) -> str:
        place = UNKNOWN if state.folder is None else os.path.normpath(os.path.join(self._tree.root, state.folder))
        known = {"PYTHONPATH": "", **os.environ, "@": "", "*": "", "PWD": place, **state.env, **local}

        def value(used: re.Match[str]) -> str:
            name, default = used[1] or used[3], used[2]
            return known.get(name, used[0]) if default is None else known.get(name) or default

        return _VARIABLE.sub(value, word)

    def _change_folder(self, folder: str | None, first: str | None, given: str) -> str | None:
        """Returns the folder after a `cd`. After `(cd a && x)`, the next `cd` starts from the line's `first` folder."""
        places = (self._tree.resolve(start, given) for start in (folder, first) if start is not None and given)
        return next((place for place in places if place is not None and self._tree.has(place)), None)

    def _follow_call(self, call: RecipeCall) -> Iterator[RecipeCall]:
        if call.words[0] in (".", "source") and call.words[-1].endswith("/activate"):
            return
        tasks, lines = self._started_by(call)
        if (tasks or lines) and len(call.lines) < _MAX_DEPTH and self._followed < _MAX_FOLLOWED:
            yield call._replace(kind=programs.TASK, tasks=tasks)
            # A file that is sourced changes the variables of the commands after it.
            yield from [call._replace(is_certain=False)] * (call.words[0] in (".", "source"))
            has_arguments = bool(tasks) and any(word == "--" or "=" in word for word in call.words)
            yield from self.follow_lines(lines, call._replace(is_certain=call.is_certain and not has_arguments))
        else:
            is_tool = call.words[0] in ("yarn", "pnpm") and programs.kind(call.words[1:]) != programs.INSTALL
            words = call.words[1:] if is_tool and programs.kind(call.words[1:]) != programs.OTHER else call.words
            yield call._replace(words=words, kind=programs.kind(words), runner=programs.find_runner(words))

    def _started_by(self, call: RecipeCall) -> tuple[list[TaskId], list[RecipeLine]]:
        """Returns the tasks that a call starts, and the lines of those or of a shell script.

        Both are empty otherwise.
        """
        name, rest = paths.basename(call.words[0]), call.words[1:]
        outer = call.lines[-1]._replace(folder=call.folder, env={}, ignored_by="", stops_at_errors=False)
        if name in _SHELLS and len(rest) > 1 and re.fullmatch(r"-\w*c", rest[0]):
            return [], [outer._replace(text=rest[1], stops_at_errors="e" in rest[0])]
        if call.folder is None:
            return [], []
        tasks = [TaskId(name, call.folder, "test")] if name in ("tox", "nox") else []
        for module in (makefile, justfile, taskfile, package_json, composer):
            tasks += module.tasks_called(self._tree, call.folder, call.words) if name in module.TOOLS else []
        if tasks:
            recipes = {task: FORMATS[task.tool].recipe(self._tree, task.folder, task.name) for task in tasks}
            if not all(recipes.values()):
                return [], []
            new = [recipe for task, recipe in recipes.items() if task not in self._seen]
            self._seen.update(tasks)
            return tasks, [line for recipe in new for line in recipe.lines]
        is_given = name in (*_SHELLS, ".", "source")
        script = next((word for word in rest if not word.startswith("-")), "") if is_given else call.words[0]
        path = self._tree.resolve(call.folder, script) if is_given or "/" in script else None
        text = self._tree.text(path) if path else ""
        if text and (is_given or re.match(r"#!.*\b(?:ba|z|da)?sh\b", text)) and name not in programs.WRAPPERS:
            stops = re.match(r"#!.* -\w*e", text) or (is_given and any(re.match(r"-\w*e", word) for word in rest))
            return [], [outer._replace(text=text, owner=path or "", stops_at_errors=bool(stops))]
        return [], []
