"""Finds programs. Windows looks in the current folder before PATH, which would run a repository's own `git.exe`."""

import os
import sys
from collections.abc import Sequence

_IS_WINDOWS = sys.platform == "win32"


def find(name: str, path: str | None = None) -> str | None:
    """As `shutil.which`, but on Windows a bare name is looked for only in the absolute folders of PATH."""
    if _IS_WINDOWS:
        endings = (os.environ.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")
        return _find_on_windows(name, path, list(filter(None, endings)))
    import shutil

    return shutil.which(name, path=path)


def resolved(argv: Sequence[str], path: str | None = None) -> list[str]:
    """The command to hand to the system. On Windows it names the program by its path, or raises FileNotFoundError."""
    if not _IS_WINDOWS or os.path.dirname(argv[0]):
        return list(argv)
    # Windows itself adds no other ending, and a batch file would have cmd read the arguments anew.
    if not (program := _find_on_windows(argv[0], path, [".exe"])):
        raise FileNotFoundError("it is not on PATH")
    return [program, *argv[1:]]


def _find_on_windows(name: str, path: str | None, endings: list[str]) -> str | None:
    has_ending = name.lower().endswith((*endings, ".com", ".bat", ".cmd"))
    names = [name] if has_ending else [name + ending for ending in endings]
    path_entries = (os.environ.get("PATH", "") if path is None else path).split(os.pathsep)
    folders = [""] if os.path.dirname(name) else filter(os.path.isabs, (folder.strip('"') for folder in path_entries))
    return next(
        filter(os.path.isfile, (os.path.join(folder, file_name) for folder in folders for file_name in names)), None
    )
