import os
import signal
import subprocess
import sys
import time

import pytest

from foreknow.base import process
from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.errors import DeadlinePassed, ProcessError
from foreknow.base.process import group, system_shell, workers
from tests.support.projects import needed


def eventually(condition):
    end = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < end, "it never happened"
        time.sleep(0.02)


def is_gone(pid):
    state = subprocess.run([needed("ps"), "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] in ("", "Z")


def test_a_time_out_ends_a_grandchild_that_ignores_sigterm_or_left_the_group(tmp_path):
    ended = group.run(
        system_shell.command("trap '' TERM; sleep 99 & echo $!; setsid sleep 99 & echo $!; wait"),
        tmp_path,
        os.environ,
        1,
    )
    assert ended.timed_out
    first, second = ended.output.split()
    eventually(lambda: is_gone(int(first)) and is_gone(int(second)))


def test_what_a_finished_command_left_running_is_ended(tmp_path):
    ended = group.run(system_shell.command("sleep 99 & echo $! >&2; exit 3"), tmp_path, os.environ, None)
    assert (ended.status, ended.timed_out) == (3, False)
    eventually(lambda: is_gone(int(ended.output)))


def test_the_group_does_not_outlive_a_killed_parent(tmp_path):
    line = "sleep 99 & echo $! > started; mv started pid; wait"
    code = (
        f"import os; from foreknow.base.process import group, system_shell; "
        f"group.run(system_shell.command({line!r}), '.', os.environ, None)"
    )
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) as parent:
        eventually((tmp_path / "pid").exists)
        time.sleep(0.2)
        parent.kill()
    eventually(lambda: is_gone(int((tmp_path / "pid").read_text())))


def test_an_answer_is_fed_kept_apart_from_errors_and_bounded(tmp_path):
    def ask(line, deadline=NEVER):
        return group.run_separating_stderr(
            system_shell.command(line), os.environ, tmp_path, b"x" * 200_000, deadline, 300_000
        )

    assert ask("cat; echo oops >&2") == (0, b"x" * 200_000, b"oops\n")
    with pytest.raises(ProcessError, match="more than 300,000 bytes"):
        ask("yes")
    with pytest.raises(DeadlinePassed):
        ask("sleep 99", Deadline(0.05))


def test_a_signal_while_the_child_starts_still_ends_it(tmp_path, monkeypatch):
    spawn, children = group._spawn, []

    def interrupted(*arguments):
        children.append(spawn(*arguments))
        signal.raise_signal(signal.SIGINT)
        return children[0]

    monkeypatch.setattr(group, "_spawn", interrupted)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        group.run(["sleep", "99"], tmp_path, os.environ, None)
    signal.signal(signal.SIGINT, before)
    assert children[0].returncode == -signal.SIGTERM


KILLED_BEFORE_ITS_WORKERS_START = """
import os, signal, time
from foreknow.base.process import workers

def jobs():
    yield 1
    os.kill(os.getpid(), signal.SIGKILL)

os.register_at_fork(after_in_child=lambda: time.sleep(0.3))
list(workers.parallel_map(abs, jobs()))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_workers_end_though_their_parent_was_killed_before_they_started():
    # The output is closed only when the workers have gone too.
    ended = subprocess.run([sys.executable, "-c", KILLED_BEFORE_ITS_WORKERS_START], capture_output=True, timeout=30)
    assert ended.returncode == -signal.SIGKILL


@pytest.mark.parametrize("can_fork", [True, False])
def test_a_script_without_a_main_guard_runs_once(tmp_path, can_fork):
    script = tmp_path / "script.py"
    script.write_text(f"""
import multiprocessing, os
from foreknow.base.process import workers
multiprocessing.set_start_method("spawn", force=True)
if not {can_fork}:
    vars(os).pop("fork", None)
print(list(workers.parallel_map(abs, [-1, -2])))
""")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "[1, 2]\n"


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
def test_this_process_takes_the_jobs_that_a_busy_worker_cannot(monkeypatch, tmp_path):
    parent, jobs = os.getpid(), range(20)

    def work(job):
        if job == jobs[-1]:
            (tmp_path / "last").touch()
        while os.getpid() != parent and not (tmp_path / "last").exists():
            time.sleep(0.01)
        return job, os.getpid() == parent

    monkeypatch.setattr(process, "cores", lambda: 2)
    done = list(workers.map_with_one_worker(work, jobs))
    assert done == [(job, job >= 3) for job in jobs]
