"""Child processes on Windows: cmd's quoting, deadlines, and where programs come from."""

import json
import os
import random
import shutil
import sys

import pytest

from foreknow.base import process
from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ProcessError
from foreknow.base.process import group, system_shell
from tests.support.projects import SCRIPTS

ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
WORDS = [
    "a and b",
    "tests/my test[1].py",
    "café",
    "it's",
    "a&b|c",
    "<x>",
    "(x)",
    "^",
    "a,b;c=d",
    "",
    "C:\\a b\\",
    'say "x"',
]


@pytest.fixture
def echo(tmp_path):
    """A command that prints its arguments, in a folder whose name needs quotes."""
    (script := tmp_path / "my tools (x86)" / "echo.py").parent.mkdir()
    script.write_text(ECHO)
    return [sys.executable, str(script)]


def printed(command):
    done = group.run(command, ".", os.environ, 20)
    assert done.status == 0, done.output
    return json.loads(done.output)


def test_a_line_reaches_cmd_as_it_was_typed(echo):
    assert printed(system_shell.command(f'"{echo[0]}" "{echo[1]}" -k "a and b"')) == ["-k", "a and b"]


def test_cmd_reads_joined_words_as_they_were(echo):
    chance = random.Random(1)
    words = [*WORDS, *("".join(chance.choices("a é&|<>^()[]'\\,;=", k=6)) for _ in range(40))]
    assert printed(system_shell.command(system_shell.join([*echo, *words]))) == words


def test_a_name_with_percent_signs_is_not_expanded(echo):
    assert printed(system_shell.command(system_shell.join([*echo, "a%OS%b", "100%"]))) == ["a%OS%b", "100%"]


def test_a_batch_file_passes_on_its_arguments(echo, tmp_path):
    (batch := tmp_path / "my tools (x86)" / "npm.cmd").write_text(f'@"{echo[0]}" "{echo[1]}" %*\n')
    assert printed([str(batch), *WORDS]) == WORDS
    with pytest.raises(ProcessError, match="line break"):
        printed([str(batch), "a\nb"])


def test_what_came_before_a_deadline_is_kept():
    slow = [sys.executable, "-c", "import time; print('first', flush=True); time.sleep(600)"]
    kept = []
    with pytest.raises(DeadlinePassed):
        for chunk in process.Child(slow, os.environ, deadline=Deadline(5)).chunks():
            kept.append(chunk)
    assert b"".join(kept).strip() == b"first"
    done = group.run(slow, ".", os.environ, 5)
    assert (done.timed_out, done.output.strip()) == (True, b"first")


def test_large_input_and_output_pass_byte_for_byte():
    data = random.Random(1).randbytes(1 << 20)
    copy = [sys.executable, "-c", "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.exit('done')"]
    done = process.run(copy, os.environ, data)
    assert (done.status, done.out == data, done.err.strip()) == (1, True, b"done")


def test_the_repositorys_own_git_is_not_run(project):
    project.commit({"a.py": "x = 1\n"})
    shutil.copy(SCRIPTS / "forge.exe", project.root / "git.exe")  # it would fail on git's arguments
    done = project.forgot("check", "--json", "a.py")
    assert (done.status, done.json.get("error")) == (0, None)
    assert "git" not in json.dumps(done.json["degraded"])
