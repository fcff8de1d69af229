"""Where the check goes in lefthook's settings. tests/clients runs the real lefthook."""

import json

import pytest
import yaml

from foreknow.domain.hosts.commit_hook import lefthook
from foreknow.domain.hosts.commit_hook.scripts import FORMER_LINE
from tests.support.commits import script

LINT = {"commands": {"lint": {"run": "lint"}}}
BUILD = {"commands": {"build": {"run": "build"}}}


@pytest.fixture
def installed(project):
    script(project, ".git/hooks/pre-commit", '#!/bin/sh\ncall_lefthook run "pre-commit" "$@"\n')
    return project


@pytest.mark.parametrize(
    ("settings", "is_last"),
    [
        ({"pre-commit": BUILD}, True),
        ({"pre-commit": {"jobs": [{"run": "lint"}]}}, True),
        ({"pre-commit": {"commands": {"lint": {"run": "lint", "priority": 1}}}}, True),
        ({"pre-commit": LINT}, False),
        ({"pre-commit": {**BUILD, "parallel": True}}, False),
        ({"pre-commit": {"scripts": {"make.sh": {"runner": "sh"}}}}, False),
        ({"pre-commit": {"jobs": [{"run": "make {all_files}", "stage_fixed": True}]}}, False),
        ({"extends": ["shared.yml"]}, False),
    ],
)
def test_commit_msg_takes_over_where_a_job_may_run_after_ours(installed, settings, is_last):
    done = installed.write({"lefthook.yml": yaml.dump(settings)}).forge("init", "--tools", "none", "--json")
    assert done.json["changed"] == ["AGENTS.md", "lefthook.yml", *[".git/hooks/commit-msg"] * (not is_last)]


@pytest.mark.parametrize("name", ["lefthook.yml", "lefthook.json", "lefthook.toml"])
def test_the_job_of_the_first_release_moves_to_a_commit_msg_that_lefthook_has(installed, name):
    hooks = {"pre-commit": LINT, "commit-msg": LINT}
    own = {
        "lefthook.yml": "".join(yaml.dump({hook: LINT}) for hook in hooks),
        "lefthook.json": json.dumps(hooks, indent=2),
        "lefthook.toml": "".join(f'[{hook}.commands.lint]\nrun = "lint"\n' for hook in hooks),
    }[name]
    form = next(target.editor.entry_editor for target in lefthook.TARGETS if target.path == name)
    former = form(lefthook.BEFORE_MESSAGE._replace(value={"run": FORMER_LINE})).add(own)
    for upgrades in (False, True):
        installed.write({name: former})
        if upgrades:
            assert name in installed.forge("sync", "--json").json["changed"]
            settings = form.load((installed.root / name).read_text())
            assert [hook for hook in hooks if "forgot" in settings[hook]["commands"]] == ["commit-msg"]
            assert installed.forge("sync", "--json").json["changed"] == []
        assert installed.forge("init", "--remove").status == 0
        assert (installed.root / name).read_text() == own


def test_a_job_that_the_user_has_tuned_is_upgraded_where_it_stands(installed):
    jobs = {**LINT["commands"], "forgot": {"run": FORMER_LINE, "glob": "*.py"}}
    installed.write({"lefthook.json": json.dumps({"pre-commit": {"commands": jobs}, "commit-msg": LINT})}).forge("init")
    settings = json.loads((installed.root / "lefthook.json").read_text())
    assert settings["pre-commit"]["commands"]["forgot"] == {**lefthook.BEFORE_MESSAGE.value, "glob": "*.py"}
    assert settings["commit-msg"] == LINT
