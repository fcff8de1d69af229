"""Real commits in a repository where the commit check has something to say."""

import os
import subprocess

from tests.histories import edit, record

AUTH, TEST = "src/auth.py", "tests/test_auth.py"
# The user's own hook, as a shell line: it refuses a commit while a file of this name exists.
THEIRS = "test ! -e refuse"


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


def assert_both_have_their_say(project, path_without_us):
    forgetful = commit(project, AUTH)
    assert forgetful.returncode and (forgetful.stdout + forgetful.stderr).count("may be missing") == 1
    assert commit(project, AUTH, TEST).returncode == 0
    assert commit(project, AUTH, PATH=path_without_us).returncode == 0
    project.write({"refuse": ""})
    assert commit(project, AUTH, TEST).returncode
    assert commit(project, AUTH, TEST, PATH=path_without_us).returncode
    project.write({"refuse": None})
