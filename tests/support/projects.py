"""Real temporary repositories, and the real commands run in them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import schemas

SCRIPTS = Path(sys.executable).parent
START = 1_600_000_000
DAY = 86_400


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.clock = START

    def init(self):
        self.git("init", "-q", "-b", "main")
        return self

    def git(self, *args, env=None, check=True):
        done = subprocess.run(
            ["git", *args], cwd=self.root, env=os.environ | (env or {}), input=b"", capture_output=True
        )
        assert not (check and done.returncode), done.stderr.decode(errors="replace")
        return os.fsdecode(done.stdout).strip()

    def write(self, files):
        """Takes text or bytes for each path; None deletes it."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def stage(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        return self

    def commit(self, files=None, message="change", days=1):
        """Commits everything, `days` after the last commit, and returns the commit's id."""
        self.stage(files)
        self.clock += int(days * DAY)
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{self.clock} +0000")
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message, env=dates)
        return self.git("rev-parse", "HEAD")

    def run(self, program, *args, cwd="", env=None, feed=""):
        done = subprocess.run(
            [SCRIPTS / program, *args],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            input=feed,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        if "--json" in args and done.stdout.startswith("{"):
            schemas.check(Path(program).name, args, json.loads(done.stdout))
        return Outcome(done.returncode, done.stdout, done.stderr)

    def forgot(self, *args, **options):
        return self.run("forgot", *args, **options)

    def forge(self, *args, **options):
        return self.run("forge", *args, **options)


def needed(program):
    """The path of a tool. Without it a test skips on a developer's machine and fails in CI."""
    path = shutil.which(program)
    if not path:
        _missing(f"{program} is not installed")
    return path


def use_reftable_git(monkeypatch):
    """Puts first on PATH a git that can keep refs in a reftable, and makes that the format of new repositories.

    It is PATH's own git if that is 2.45 or later, else the one in the folder that FOREKNOW_TEST_NEW_GIT names. Call it
    before the repository is made. Without such a git a test skips or fails, as with `needed`.
    """
    for folder in (None, os.environ.get("FOREKNOW_TEST_NEW_GIT")):
        path = shutil.which("git", path=folder)
        if path and _git_version(path) >= (2, 45):
            if folder:
                monkeypatch.setenv("PATH", folder, prepend=os.pathsep)
            monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
            return
    _missing("git 2.45 or later is neither on PATH nor in the folder that FOREKNOW_TEST_NEW_GIT names")


def _git_version(git):
    output = subprocess.run([git, "--version"], capture_output=True, text=True, check=True).stdout
    return tuple(map(int, re.findall(r"\d+", output)[:2]))


def _missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def listing_modules(program):
    """A script that runs `forge` or `forgot`, and then prints the modules that were loaded."""
    return f"import atexit, sys; from foreknow.cli.{program} import main; main(); print(*sys.modules)"
