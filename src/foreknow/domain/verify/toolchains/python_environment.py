"""The Python environment that a project's developers work in."""

import os
import sys
from typing import NamedTuple

from foreknow.base.errors import ProcessError
from foreknow.base.process import group
from foreknow.domain.verify.suite import installed
from foreknow.domain.verify.tree import Tree, upwards

_PROGRAMS, _PYTHON = ("Scripts", "python.exe") if sys.platform == "win32" else ("bin", "python")
# Bytecode is keyed by the second of the last edit, so a quick edit of equal length would run the old code.
_NO_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "1"}


class Environment(NamedTuple):
    env: dict[str, str]
    python: str = ""  # the interpreter of a virtual environment
    launcher: tuple[str, ...] = ()  # such as `uv run`, where there is none


def virtual(tree: Tree, folder: str) -> Environment:
    """The nearest virtual environment, activated. Without one, nothing is activated."""
    places = (os.path.join(tree.home, up, name) for up in upwards(folder) for name in (".venv", "venv", "env"))
    found = next((place for place in places if os.path.lexists(os.path.join(place, _PROGRAMS, _PYTHON))), "")
    return _activated(os.path.normpath(found)) if found else Environment(dict(_NO_BYTECODE))


def of(tree: Tree, folder: str) -> Environment:
    """As `virtual`, or else the environment of uv or Poetry if the project uses one of them."""
    if (found := virtual(tree, folder)).python:
        return found
    if any(tree.has(up, "uv.lock") for up in upwards(folder)) and installed("uv"):
        return Environment({**found.env, "UV_FROZEN": "1"}, launcher=("uv", "run"))
    is_locked = any(tree.has(up, "poetry.lock") for up in upwards(folder))
    if (is_locked or "[tool.poetry" in tree.text(folder, "pyproject.toml")) and installed("poetry"):
        python = _poetrys_python(os.path.join(tree.home, folder)) if tree.is_copy else ""
        return (
            _activated(os.path.dirname(os.path.dirname(python)))
            if python
            else found._replace(launcher=("poetry", "run"))
        )
    return found


def _activated(venv: str) -> Environment:
    programs = os.path.join(venv, _PROGRAMS)
    env = {**_NO_BYTECODE, "VIRTUAL_ENV": venv, "PATH": os.pathsep.join([programs, os.environ.get("PATH", os.defpath)])}
    return Environment(env, os.path.join(programs, _PYTHON))


def _poetrys_python(project: str) -> str:
    """Poetry finds an environment by the project's path, so a copy has to ask in the original."""
    try:
        asked = group.run(["poetry", "env", "info", "--executable"], project, os.environ, 60)
    except ProcessError:
        return ""
    python = os.fsdecode(asked.output).strip().rpartition("\n")[2]
    return python if os.path.isfile(python) else ""
