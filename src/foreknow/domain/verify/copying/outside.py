"""Finds what a project uses outside its own folder: siblings, node_modules above it, and virtual environments."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress

from foreknow.base import roles
from foreknow.base.errors import ProcessError
from foreknow.base.process import group
from foreknow.domain.verify.copying.mirror import Mirror
from foreknow.domain.verify.copying.survey import FileEntry, listing, survey
from foreknow.graph.files.file_types import language_of

_UPWARDS = re.compile(rb"(?<![\w./])(?:\./)?((?:\.\./)+)([\w@][\w.@-]*)")
# These find a project's environment by the project's path, unless one is active.
_ENVIRONMENT_QUERIES = {"poetry.lock": ("poetry", "env", "info", "--path"), "Pipfile": ("pipenv", "--venv")}


def siblings(root: str, path: str, data: bytes) -> set[str]:
    """Returns the files and folders beside the project that one of its files names by a relative path."""
    is_tooling = path.startswith(".") and not path.startswith((".cargo/", ".env"))
    parent = os.path.dirname(root)
    if b"../" not in data or is_tooling or roles.is_doc(path) or parent == os.path.dirname(parent):
        return set()
    # From the file's folder or from the root, where tests run. JavaScript's imports mean only the first.
    steps = {path.count("/") + 1, *[1] * (language_of(path) != "javascript")}
    names = {os.fsdecode(name) for up, name in _UPWARDS.findall(data) if len(up) // 3 in steps}
    return {place for name in names if (place := os.path.join(parent, name)) != root and os.path.lexists(place)}


def modules_above(folder: str) -> Iterator[str]:
    """Yields the node_modules folders above a folder, where Node also looks for packages."""
    while folder != (folder := os.path.dirname(folder)):
        if os.path.isdir(modules := os.path.join(folder, "node_modules")):
            yield modules


def enclosing_node_modules(path: str) -> str:
    """Returns the node_modules folder that contains a path, since a package needs its neighbours. Else the path."""
    head, separator, _ = (path + os.sep).rpartition(f"{os.sep}node_modules{os.sep}")
    return os.path.join(head + os.sep, "node_modules") if separator else path


def active_environments() -> list[str]:
    """Returns the virtual environments that `pip install` in a recipe would write to."""
    named = [os.environ.get(name, "") for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")]
    named += [os.path.dirname(os.path.normpath(folder)) for folder in os.get_exec_path()]
    return [folder for folder in dict.fromkeys(named) if os.path.isabs(folder) and is_environment(folder)]


def managed_environment(root: str) -> str:
    """Returns the environment that Poetry or Pipenv keeps for the project, or an empty string."""
    for mark, argv in _ENVIRONMENT_QUERIES.items():
        if os.path.isfile(os.path.join(root, mark)) and (program := shutil.which(argv[0])):
            with suppress(ProcessError):
                output = os.fsdecode(group.run([program, *argv[1:]], root, os.environ, 60).output)
                return next((line for line in output.splitlines() if os.path.isabs(line) and is_environment(line)), "")
    return ""


def is_environment(folder: str) -> bool:
    return os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def overlay_environment(mirror: Mirror, environment: str, root: str, changed: Iterable[str]) -> list[FileEntry]:
    """Creates a virtual environment in the copy that reads the packages of an outside one, and installs into itself.

    Returns the entries copied from those packages: links to the project, and installed copies of the changed code.
    """
    lib_folders = (glob.glob(os.path.join(glob.escape(environment), *lib)) for lib in (("lib", "*"), ("Lib",)))
    folders = [
        site for libs in lib_folders for lib in libs if os.path.isdir(site := os.path.join(lib, "site-packages"))
    ]
    mirror.relocation.add(environment, mirror.path_of(environment))
    mirror.taken.add(environment)
    os.makedirs(mirror.path_of(environment), exist_ok=True)
    for entry in survey(environment, sys.maxsize, [root, *folders]).entries:
        mirror.put(entry)
    tails = {path.split("/", cut)[-1] for path in changed if path.endswith(".py") for cut in range(path.count("/") + 1)}
    taken = []
    for folder in folders:
        os.makedirs(mirror.path_of(folder), exist_ok=True)
        with open(os.path.join(mirror.path_of(folder), "!original.pth"), "wb") as file:  # read first, by its name
            file.write(os.fsencode(folder) + b"\nimport sys; sys.dont_write_bytecode = True\n")
        names = {name for name in listing(folder) if name.endswith(".pth") or name.startswith("__editable__")}
        names |= {tail.partition("/")[0] for tail in tails if os.path.isfile(os.path.join(folder, tail))}
        for entry in (entry for name in names for entry in survey(os.path.join(folder, name), sys.maxsize).entries):
            taken.append(entry._replace(is_installed=True))
            mirror.put(taken[-1])
    return taken
