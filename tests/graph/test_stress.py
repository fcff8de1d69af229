"""Whatever happens to an indexing run, the next answer equals a fresh build's, and no commit is blocked for it."""

import json
import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from tests.support import graphs
from tests.support.histories import record
from tests.support.projects import SCRIPTS

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")]

MODULES = 60  # enough for indexing to start its workers
QUESTIONS = (
    ("forge", "impact", "app/m3.py", "--json"),
    ("forge", "substrate", "Make step5 reject zero", "--json"),
    ("forgot", "check", "--json"),
    ("forge", "atlas", "build", "--json"),
)


def module(number, version=0):
    uses = sorted({max(0, number - 1 - version % 3), number // 2} - {number})
    imports = "".join(f"from app.m{one} import step{one}\n" for one in uses)
    return f"{imports}def step{number}(x):\n    return [{', '.join(f'step{one}(x)' for one in uses)}], {version}\n"


@pytest.fixture
def app(project):
    """A complete change is staged, so any block is a fault."""
    project.commit({f"app/m{number}.py": module(number) for number in range(MODULES)})
    record(project, [[f"app/m{number}.py", f"notes/{number}.md"] for number in range(10)] * 2)
    return project.stage({"NEWS.md": "Steps\n"})


def clear(project):
    for cache in ("forge", "forgot"):
        shutil.rmtree(project.root / ".git" / cache, ignore_errors=True)


def start(project, question, **options):
    program, *args = question
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([SCRIPTS / program, *args], cwd=project.root, stdin=subprocess.DEVNULL, **pipes, **options)


def answers(project):
    return [(done.status, done.json) for done in (project.run(*question) for question in QUESTIONS)]


def fresh_answers(project):
    clear(project)
    return answers(project)


@pytest.mark.parametrize("seed", range(4))
def test_indexing_killed_at_random_points(app, seed):
    chooser = random.Random(seed)
    began = time.monotonic()
    fresh_answers(app)
    span = (time.monotonic() - began) / 2
    kills = 0
    while kills < 50:
        if chooser.random() < 0.4:
            clear(app)
        version = chooser.randrange(1000)
        app.write({f"app/m{number}.py": module(number, version) for number in chooser.sample(range(MODULES), 45)})
        run = start(app, chooser.choice(QUESTIONS), start_new_session=True)
        time.sleep(chooser.uniform(0, span))
        if run.poll() is None:
            (os.killpg if chooser.random() < 0.5 else os.kill)(run.pid, signal.SIGKILL)
        run.communicate(timeout=60)  # returns only when its workers have gone too
        if run.returncode != -signal.SIGKILL:
            span *= 0.9
            continue
        kills += 1
        span *= 1.03
        if kills % 10 == 0:
            assert answers(app) == fresh_answers(app)
        elif kills % 2:
            assert graphs.refreshed(app.root) == graphs.fresh(app.root)
        else:
            assert app.forgot().status == 0


@pytest.mark.parametrize("stored", [False, True])
def test_sixteen_commands_at_once(app, stored):
    if stored:
        answers(app)
        app.write({f"app/m{number}.py": module(number, 1) for number in range(0, MODULES, 2)})
    runs = [start(app, question) for question in QUESTIONS * 4]
    got = [(json.loads(run.communicate(timeout=300)[0]), run.returncode)[::-1] for run in runs]
    after = answers(app)
    assert got == after * 4
    assert after == fresh_answers(app)


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize("room", [0, 5000, 60_000, 150_000])
def test_a_full_disk(app, room, stored):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    if stored:
        answers(app)
        app.write({f"app/m{number}.py": module(number, 2) for number in range(MODULES)})
    got = []
    for question in QUESTIONS:
        run = start(app, question, preexec_fn=limit)
        got.append((json.loads(run.communicate(timeout=120)[0]), run.returncode)[::-1])
    after = answers(app)
    assert got == after
    assert after == fresh_answers(app)
