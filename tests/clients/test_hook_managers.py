"""The commit check beside the real husky, lefthook and prek."""

import os
import subprocess

import pytest

from tests.support.commits import (
    GENERATES,
    assert_a_broken_install_stops_nothing,
    assert_both_have_their_say,
    assert_the_check_comes_last,
    with_history,
)
from tests.support.commits import THEIRS as REFUSES
from tests.support.host_configs import hide_coding_tools, snapshot

pytestmark = pytest.mark.clients

THEIRS = "sh own.sh"
PREK_HOOK = f"{{id: mine, name: mine, entry: {THEIRS}, language: system, pass_filenames: false}}"
LEFTHOOK = ["lefthook", "install"]
MANAGERS = {
    "husky": (["husky"], ".husky/pre-commit", f"{THEIRS}\necho fine\n"),
    "husky below the root": (["husky", "web/.husky"], "web/.husky/pre-commit", f"#!/bin/sh\n{THEIRS}\n"),
    "lefthook jobs": (LEFTHOOK, "lefthook.yml", f"pre-commit:\n  parallel: true\n  jobs:\n    - run: {THEIRS}\n"),
    "lefthook commands": (LEFTHOOK, ".lefthook.yaml", f"pre-commit:\n  commands:\n    mine:\n      run: {THEIRS}\n"),
    "lefthook with commit-msg": (
        LEFTHOOK,
        "lefthook.yml",
        f"pre-commit:\n  commands:\n    mine:\n      run: {THEIRS}\ncommit-msg:\n  jobs:\n    - run: cat {{1}}\n",
    ),
    "lefthook toml": (LEFTHOOK, "lefthook.toml", f'[pre-commit.commands.mine]\nrun = "{THEIRS}"\n'),
    "lefthook json": (LEFTHOOK, "lefthook.json", f'{{"pre-commit": {{"jobs": [{{"run": "{THEIRS}"}}]}}}}\n'),
    "prek": (["prek", "install"], ".pre-commit-config.yaml", f"repos:\n- repo: local\n  hooks:\n  - {PREK_HOOK}\n"),
}


@pytest.mark.parametrize(
    ("manager", "is_installed_first"),
    [*((name, True) for name in MANAGERS), ("husky", False), ("lefthook jobs", False), ("prek", False)],
)
def test_both_keep_their_verdict(project, npm_programs, tmp_path, monkeypatch, manager, is_installed_first):
    without_us = hide_coding_tools(tmp_path, monkeypatch)
    (program, *arguments), path, content = MANAGERS[manager]
    (tmp_path / "bin" / program).symlink_to(npm_programs / program)
    monkeypatch.delenv("CI", raising=False)

    def install():
        subprocess.run([program, *arguments], cwd=project.root, check=True, capture_output=True)

    with_history(project).commit({path: content, "own.sh": f"{GENERATES}\n{REFUSES}\n"})
    before = snapshot(project.root)
    if is_installed_first:
        install()
    assert project.forge("init").status == 0
    project.commit()
    install()  # as every `npm install` does again
    assert_both_have_their_say(project, without_us)
    assert_the_check_comes_last(project)
    assert_a_broken_install_stops_nothing(project, tmp_path / "broken")
    assert project.forge("doctor").status == 0
    assert project.forge("init", "--remove").status == 0
    assert {name: entry for name, entry in snapshot(project.root).items() if ".husky/_" not in name} == before
    hooks = project.root / ".git/hooks"
    assert not [name for name in os.listdir(hooks) if b"foreknow:" in (hooks / name).read_bytes()]
