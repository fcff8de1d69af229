"""Where git stores other bytes or modes than the disk has, a commit must still keep the stamp."""

import hashlib

import pytest

from foreknow.base.git.repo import open_repo
from foreknow.base.git.state import code_state
from tests.support.hook_runs import Agent
from tests.support.suites import UNITTEST, WITH_PYTEST


def state_of(project):
    return code_state(str(project.root), open_repo(str(project.root)))


def assert_kept_by_a_commit(project):
    before = state_of(project).digest
    assert state_of(project.stage()).digest == before
    project.commit()
    assert state_of(project).digest == before
    return before


CONVERSIONS = {
    "autocrlf": ({"core.autocrlf": "true"}, ""),
    "input": ({"core.autocrlf": "input"}, ""),
    "text": ({}, "* text\n"),
    "auto": ({}, "* text=auto\n"),
    "eol": ({}, "*.txt eol=crlf\n"),
    "ident": ({}, "*.txt ident\n"),
    "filter": ({"filter.upper.clean": "tr a-z A-Z", "filter.upper.required": "true"}, "*.txt filter=upper\n"),
}


@pytest.mark.parametrize("older", [b"one\n", b"one\r\n", b"one\r\ntwo\n"])
@pytest.mark.parametrize("kind", CONVERSIONS)
def test_converted_content_keeps_the_digest_until_an_edit(project, kind, older):
    settings, attributes = CONVERSIONS[kind]
    project.commit({"old.txt": older})
    for key, value in settings.items():
        project.git("config", key, value)
    text = b"$Id: 12 $\r\nsome text\r\n"
    project.write({".gitattributes": attributes, "old.txt": text, 'new "é"\n.txt': text})
    stamped = assert_kept_by_a_commit(project)
    assert state_of(project.write({"old.txt": text + b"more\r\n"})).digest != stamped


def test_no_filter_is_run(project, tmp_path):
    project.commit({"a.bin": "1", ".gitattributes": "*.bin filter=spy\n"})
    project.git("config", "filter.spy.clean", f"touch '{tmp_path}/ran'; cat")
    assert list(state_of(project.write({"a.bin": "2", "b.bin": "3"})).changed) == ["a.bin", "b.bin"]
    assert not (tmp_path / "ran").exists()


def test_modes_that_git_is_told_to_overlook_keep_the_digest(project):
    project.write({"run.sh": "1", "plain.py": "1"})
    (project.root / "run.sh").chmod(0o755)
    (project.root / "link").symlink_to("run.sh")
    project.commit()
    project.git("config", "core.fileMode", "false")
    project.git("config", "core.symlinks", "false")
    project.write({"link": None}).write({"link": "plain.py", "run.sh": "2", "plain.py": "2", "new.py": "2"})
    for name, mode in {"run.sh": 0o644, "plain.py": 0o755, "new.py": 0o755}.items():
        (project.root / name).chmod(mode)
    assert_kept_by_a_commit(project)


def test_the_digest_of_an_ordinary_repository_is_that_of_the_first_release(project):
    project.commit({"a.py": "1\n", "b.bat": b"1\r\n", ".gitattributes": "*.bat eol=crlf\n"})
    project.write({"a.py": "2\n", "c.py": b"3\r\n"})
    names = [".gitattributes", "a.py", "b.bat", "c.py"]
    listing = "".join(f"100644 {project.git('hash-object', name)} {name}\0" for name in names)
    assert state_of(project).digest == hashlib.sha256(listing.encode()).hexdigest()


def test_under_autocrlf_the_gate_accepts_a_pass_from_before_the_commit(project):
    project.git("config", "core.autocrlf", "true")
    project.commit(UNITTEST.files)
    agent = Agent(project).start()
    agent.edit({path: text.replace("\n", "\r\n") for path, text in UNITTEST.with_add("b + a").items()})
    assert project.forge("verify", env=WITH_PYTEST).status == 0
    project.commit()
    assert agent.stop() == ""
    agent.edit(UNITTEST.with_add("b + a + 0"))
    assert "forge verify" in agent.stop()
