"""An installation that cannot start stops no commit, prompt or stop."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

import foreknow
from foreknow.domain.hosts import agents
from foreknow.domain.hosts.commit_hook.scripts import FORMER_LINE
from foreknow.domain.hosts.description import HostWithHooks
from tests.support.commits import AUTH, BROKEN, commit, script, with_history
from tests.support.host_configs import hide_coding_tools
from tests.support.projects import SCRIPTS, Project, needed

HOSTS = [host for host in agents.load_all() if isinstance(host, HostWithHooks)]


@pytest.fixture
def paths(tmp_path, monkeypatch):
    """A PATH for each fault."""
    without_us = hide_coding_tools(tmp_path, monkeypatch)
    for fault, content in BROKEN.items():
        for program in ("forgot", "foreknow"):
            script(Project(tmp_path / fault), program, content)
    return {fault: f"{tmp_path / fault}{os.pathsep}{without_us}" for fault in BROKEN}


def test_the_git_hook_stops_a_commit_only_for_a_finding(project, paths):
    with_history(project).forge("init")
    assert commit(project, AUTH).returncode == 1
    for fault, path in paths.items():
        assert commit(project, AUTH, PATH=path).returncode == 0, fault


@pytest.mark.parametrize("lost", ["base/config.py", "render/shared/text.py", "usecases/commit/check.py"])
def test_a_lost_module_passes_the_hook_of_the_first_release_too(project, tmp_path, paths, lost):
    script(with_history(project), ".git/hooks/pre-commit", f"#!/bin/sh\n{FORMER_LINE}\n")
    damaged = shutil.copytree(Path(foreknow.__file__).parent, tmp_path / "site/foreknow")
    assert commit(project, AUTH, PYTHONPATH=str(damaged.parent)).returncode == 1
    (damaged / lost).unlink()
    assert commit(project, AUTH, PYTHONPATH=str(damaged.parent)).returncode == 0


@pytest.mark.parametrize("host", HOSTS, ids=lambda host: host.name)
def test_an_agents_hook_exits_0_and_gives_no_reply(host, paths):
    command = host.hook_command()
    for fault, path in paths.items():
        done = subprocess.run(["sh", "-c", command], env={"PATH": path}, input=b"{}", capture_output=True)
        assert (done.returncode, done.stdout) == (0, b""), fault


@pytest.mark.slow
def test_claude_codes_hook_does_the_same_under_powershell(project, monkeypatch):
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    command = [needed("pwsh"), "-NoProfile", "-Command", agents.load("claude").hook_command()]
    project.commit({"a.py": "x = 1\n"})
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "make it better", "cwd": str(project.root)})
    others = [folder for folder in os.get_exec_path() if not shutil.which("foreknow", path=folder)]
    with_us, without_us = ({"PATH": os.pathsep.join(folders)} for folders in ([str(SCRIPTS), *others], others))
    assert project.run(*command, feed=payload, env=with_us).json["hookSpecificOutput"]["additionalContext"]
    absent = project.run(*command, feed=payload, env=without_us)
    assert (absent.status, absent.out) == (0, "")


def test_an_agents_hook_still_refuses(project, paths):
    project.commit({"a.py": "x = 1\n"})
    payload = {"hook_event_name": "UserPromptSubmit", "prompt": "make it better", "cwd": str(project.root)}
    command = agents.load("claude").handler()["command"]
    done = project.run(shutil.which("sh"), "-c", command, feed=json.dumps(payload), env={"FORGE_ENFORCE": "1"})
    assert done.json["decision"] == "block"


def test_the_agents_hooks_of_the_first_release_are_flagged_and_upgraded_as_tuned(project, paths):
    project.forge("init", "--tools", "claude")
    settings = project.root / ".claude/settings.json"
    former = "command -v foreknow >/dev/null 2>&1 || exit 0; exec foreknow hook claude"
    tuned = settings.read_text().replace('"timeout": 10', '"timeout": 25')
    settings.write_text(tuned.replace(agents.load("claude").hook_command(), former))
    doctor, check = project.forge("doctor", "--json"), project.forge("sync", "--check", "--json")
    assert [one["name"] for one in doctor.json["checks"] if one["status"] == "warn"] == ["claude hooks"]
    assert (doctor.status, check.status, check.json["degraded"][0]["code"]) == (0, 0, "older")
    assert project.forge("sync", "--json").json["changed"] == [".claude/settings.json"]
    assert settings.read_text() == tuned
