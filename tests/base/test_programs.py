"""Windows' way of finding a program, simulated with shell scripts that have its extensions."""

import os
import shutil
from pathlib import Path

import pytest

from foreknow.base.errors import NoRepository, ProcessError
from foreknow.base.git.repo import open_repo
from foreknow.base.process import group, programs


def script(path, line):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)


@pytest.fixture
def installed(project, tmp_path, monkeypatch):
    """A folder on PATH that holds git. The current folder comes before it, and has programs of its own."""
    folder = tmp_path / "programs"
    script(folder / "git.exe", f'exec "{shutil.which("git")}" "$@"')
    for name in ("git", "git.exe", "lint", "lint.exe", "lint.cmd"):
        script(project.root / name, f': > "{tmp_path}/ran"')
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", f'"{folder}"']))
    monkeypatch.setattr(programs, "_IS_WINDOWS", True)
    monkeypatch.delattr(os, "posix_spawnp")
    yield folder
    assert not (tmp_path / "ran").exists()


def test_git_comes_from_path_or_not_at_all(project, installed):
    assert Path(open_repo().root) == project.root
    (installed / "git.exe").unlink()
    with pytest.raises(NoRepository, match="cannot run git: it is not on PATH"):
        open_repo()


def test_so_does_a_supervised_command(installed):
    with pytest.raises(ProcessError, match="not on PATH"):
        group.run(["lint"], ".", os.environ, None)
    script(installed / "lint.exe", "echo installed")
    assert group.run(["lint"], ".", os.environ, None).output == b"installed\n"


def test_a_search_tries_each_ending_and_takes_a_path_as_it_is(project, installed):
    assert programs.find("lint") is None
    script(installed / "lint.cmd", "")
    assert programs.find("lint") == programs.find("lint.cmd") == str(installed / "lint.cmd")
    assert programs.find("lint", path="") is None
    assert programs.find(str(project.root / "lint")) == str(project.root / "lint.exe")
