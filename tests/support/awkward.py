"""Odd file names, clones and plain git hooks, for the tests of the commit check."""

import subprocess

from tests.support.projects import SCRIPTS, Project

ODD_NAMES = [
    "a b.py",
    'it\'s "so".py',
    "two\nlines",
    "-rf",
    "数据/é.py",
    "caf\udce9",
    "[id].py",
    ":x",
    "$(id)*",
    "\x1b[2J",
]


def clone(project, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", *options, project.root.as_uri(), "../clone")
    return Project(project.root.parent / "clone")


def install_hook(project, script):
    project.write({".git/hooks/pre-commit": f"#!/bin/sh\nPATH='{SCRIPTS}':$PATH\n{script}\n"})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)


def commit(project, *args, cwd=""):
    return subprocess.run(["git", "commit", "-qm", "x", *args], cwd=project.root / cwd, capture_output=True, text=True)
