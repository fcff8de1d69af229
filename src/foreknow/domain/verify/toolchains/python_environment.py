"""Finds the Python environment that a project's developers work in."""

import os
import sys

from foreknow.base.errors import ProcessError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.process import group, programs
from foreknow.domain.verify.suite import is_on_path
from foreknow.domain.verify.tree import Tree, upwards

_PROGRAMS, _PYTHON = ("Scripts", "python.exe") if sys.platform == "win32" else ("bin", "python")
_INTERPRETERS = ("python", "py", "python3") if sys.platform == "win32" else ("python3", "python")
# Bytecode is keyed by the second of the last edit, so a quick edit of equal length would run the old code.
_NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}


class PythonEnvironment(NamedTuple):
    """How to start a project's Python."""

    env: dict[str, str]
    python: str = ""  # the interpreter of a virtual environment
    launcher: tuple[str, ...] = ()  # such as `uv run`, where there is none


def nearest_venv(tree: Tree, folder: str) -> PythonEnvironment:
    """Returns the nearest virtual environment, activated. Without one, nothing is activated."""
    places = (os.path.join(tree.original_root, up, name) for up in upwards(folder) for name in (".venv", "venv", "env"))
    venv = next((place for place in places if os.path.lexists(os.path.join(place, _PROGRAMS, _PYTHON))), "")
    return _activated(os.path.normpath(venv)) if venv else PythonEnvironment(dict(_NO_BYTECODE))


def for_project(tree: Tree, folder: str) -> PythonEnvironment:
    """Returns the nearest virtual environment, or else that of uv or Poetry if the project uses one of them."""
    if (environment := nearest_venv(tree, folder)).python:
        return environment
    if any(tree.has(up, "uv.lock") for up in upwards(folder)) and is_on_path("uv"):
        return PythonEnvironment({**environment.env, "UV_FROZEN": "1"}, launcher=("uv", "run"))
    is_locked = any(tree.has(up, "poetry.lock") for up in upwards(folder))
    if (is_locked or "[tool.poetry" in tree.text(folder, "pyproject.toml")) and is_on_path("poetry"):
        python = _poetry_interpreter(os.path.join(tree.original_root, folder)) if tree.is_copy else ""
        return (
            _activated(os.path.dirname(os.path.dirname(python)))
            if python
            else environment._replace(launcher=("poetry", "run"))
        )
    return environment


def system_python() -> str:
    """Returns the interpreter on PATH. An alias in `WindowsApps` comes last: it may only offer to install Python."""
    folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    others = os.pathsep.join(folder for folder in folders if "windowsapps" not in folder.lower())
    for name in _INTERPRETERS:
        if found := programs.find(name, others):
            return name if found == programs.find(name) else found
    return _INTERPRETERS[0]


def _activated(venv: str) -> PythonEnvironment:
    scripts = os.path.join(venv, _PROGRAMS)
    env = {**_NO_BYTECODE, "VIRTUAL_ENV": venv, "PATH": os.pathsep.join([scripts, os.environ.get("PATH", os.defpath)])}
    return PythonEnvironment(env, os.path.join(scripts, _PYTHON))


def _poetry_interpreter(project: str) -> str:
    """Asks Poetry for its interpreter. It must be asked in the original folder, since it goes by the project's path."""
    try:
        reply = group.run(["poetry", "env", "info", "--executable"], project, os.environ, 60)
    except ProcessError:
        return ""
    python = os.fsdecode(reply.output).strip().rpartition("\n")[2]
    return python if os.path.isfile(python) else ""
