"""Real commits in a repository where the commit check has something to say."""

import os
import subprocess
import sys

from tests.support.histories import edit, record
from tests.support.projects import Project

AUTH, TEST = "src/auth.py", "tests/test_auth.py"
# The user's own hook, as a shell line: it refuses a commit while a file of this name exists.
THEIRS = "test ! -e refuse"
# Another: it edits and stages the partner while a file named `generate` exists.
GENERATES = f"test ! -e generate || {{ echo made >> {TEST} && git add {TEST}; }}"
# Programs that stand for an installation which cannot do its work.
BROKEN = {
    "lost package": f"#!{sys.executable} -S\nfrom foreknow.cli.forgot import main\n",
    "lost script": f'#!/bin/sh\nexec "{sys.executable}" /gone/script.py\n',
    "lost interpreter": "#!/gone/python\n",
    "killed": "#!/bin/sh\nkill -9 $$\n",
}


def script(project, path, content):
    (project.write({path: content}).root / path).chmod(0o755)


def with_history(project):
    return record(project, [[AUTH, TEST], ["README.md"]] * 20)


def commit(project, *names, **variables):
    """Edits and commits these files. A commit that went through is undone, so each attempt starts alike."""
    edit(project, *names).git("add", *names)
    done = subprocess.run(
        ["git", "commit", "-qm", "x"], cwd=project.root, env=os.environ | variables, capture_output=True, text=True
    )
    project.git("reset", "-q", "--hard", "HEAD" if done.returncode else "HEAD~")
    return done


def assert_the_check_comes_last(project):
    assert commit(project.write({"generate": ""}), AUTH).returncode == 0
    project.write({"generate": None})


def assert_a_broken_install_stops_nothing(project, folder):
    script(Project(folder), "forgot", BROKEN["lost package"])
    done = commit(project, AUTH, PATH=f"{folder}{os.pathsep}{os.environ['PATH']}")
    assert done.returncode == 0 and "ModuleNotFoundError" in done.stdout + done.stderr


def assert_both_have_their_say(project, path_without_us):
    forgetful = commit(project, AUTH)
    assert forgetful.returncode and (forgetful.stdout + forgetful.stderr).count("may be missing") == 1
    assert commit(project, AUTH, TEST).returncode == 0
    assert commit(project, AUTH, PATH=path_without_us).returncode == 0
    project.write({"refuse": ""})
    assert commit(project, AUTH, TEST).returncode
    assert commit(project, AUTH, TEST, PATH=path_without_us).returncode
    project.write({"refuse": None})
