"""Helpers for tests of set-up: a machine without coding tools, and a way to see that no file changed."""

import os
import shutil
import stat

from tests.support.projects import SCRIPTS


def snapshot(folder, skip=(".git",)):
    """Every file, link and folder, with its bytes and mode."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if name.parts[0] not in skip:
            content = os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
            found[name.as_posix()] = content, stat.S_IMODE(path.lstat().st_mode)
    return found


def hide_coding_tools(tmp_path, monkeypatch):
    """Leaves foreknow and the basics on PATH. Returns the PATH of a teammate who lacks foreknow."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("git", "sh", "bash", "env", "dirname", "basename", "cat", "sed", "uname", "tr", "node"):
        if found := shutil.which(program):
            (folder / program).symlink_to(found)
    monkeypatch.setenv("PATH", f"{SCRIPTS}{os.pathsep}{folder}")
    return str(folder)
