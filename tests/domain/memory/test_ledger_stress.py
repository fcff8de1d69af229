"""No acknowledged record is lost to other writers, or to SIGKILL."""

import json
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.ledgers import forge, reply

pytestmark = pytest.mark.slow

_WRITERS, _KILLS = 8, 200
# Adds claims through the command's own code until it is killed, so that the kill lands in a write and not in start-up.
_WRITER = """
import sys
from foreknow.cli import forge
name = sys.argv[1]
for number in range(10**6):
    assert forge.main(["ledger", "add", f"claim {name} number {number}", "--json"]) == 0
"""


def held(project):
    return {row["id"] for row in forge(project, "ledger", "at", "now", "--limit", "0")["rows"]}


def test_eight_writers_at_once_lose_nothing(project):
    project.commit({"a.py": "def a(): ...\n"})

    def write(writer):
        ids = []
        for number in range(12):
            ids.append(project.forge("ledger", "add", f"rule {writer} {number}", "--symbol", "a", "--json").json["id"])
            assert project.forge("ledger", "ratify", ids[-1]).status == 0
        return ids

    with ThreadPoolExecutor(_WRITERS) as pool:
        acknowledged = {claim for ids in pool.map(write, range(_WRITERS)) for claim in ids}
    audit = forge(project, "ledger", "verify")
    assert (audit["claims"], audit["outcomes"], held(project)) == (96, 96, acknowledged)


def test_killed_writers_lose_nothing_that_was_acknowledged(project):
    project.commit({"a.py": ""})

    def write_and_die(number):
        command = [sys.executable, "-c", _WRITER, str(number)]
        with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE) as writer:
            first = writer.stdout.readline()
            time.sleep(random.Random(number).uniform(0, 0.15))
            writer.kill()
            said = first + writer.stdout.read()
        assert writer.returncode == -9
        return [json.loads(line)["id"] for line in said.split(b"\n")[:-1]]

    with ThreadPoolExecutor(_WRITERS) as pool:
        acknowledged = {claim for ids in pool.map(write_and_die, range(_KILLS)) for claim in ids}
    assert len(acknowledged) >= _KILLS and acknowledged <= (indexed := held(project))
    audit = reply(project, "ledger", "verify").data
    assert audit["claims"] == len(indexed)
    assert all(issue["problem"] == "the line is cut short" for issue in audit["issues"])
    assert project.forge("ledger", "add", "afterwards").status == 0
