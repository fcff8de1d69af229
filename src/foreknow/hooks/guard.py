"""Runs a hook's work so that it ends on time and leaves nothing running, whatever it is stuck in and whoever is killed.

The work gets a process group of its own, which also holds every git that it starts. The hook itself only waits, and
ends that group. Should the host kill the hook first, the worker sees its lifeline close and ends the group itself.
"""

import _thread
import os
import select
from collections.abc import Callable
from typing import NoReturn

from foreknow.base.deadline import Deadline

Work = Callable[[], bytes]  # returns one line, with its end

_SIGKILL = 9


def answer_in_time(work: Work, deadline: Deadline) -> bytes:
    """What `work` returns, or nothing if it dies or is late."""
    if not hasattr(os, "fork"):
        return _in_a_thread(work, deadline)
    (answers, their_answers), (lifeline, held) = os.pipe(), os.pipe()
    if not (worker := os.fork()):
        os.close(answers)
        os.close(held)
        _work_and_exit(work, their_answers, lifeline)
    os.close(their_answers)
    os.close(lifeline)
    received = b""
    try:
        while not received.endswith(b"\n") and select.select([answers], [], [], deadline.remaining())[0]:
            if not (chunk := os.read(answers, 1 << 16)):
                break
            received += chunk
    finally:
        _end(worker)
        os.close(answers)
        os.close(held)
    return received if received.endswith(b"\n") else b""


def _work_and_exit(work: Work, answers: int, lifeline: int) -> NoReturn:
    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, _SIGKILL)

    try:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a stray line there would reach the model
        _thread.start_new_thread(watch, ())
        os.write(answers, work())
    finally:
        os._exit(0)


def _end(worker: int) -> None:
    # The worker first: it may not have made its group yet. Until it is waited for, no other process can get its id.
    os.kill(worker, _SIGKILL)
    try:
        os.killpg(worker, _SIGKILL)
    except (ProcessLookupError, PermissionError):  # nobody is left in it
        return
    finally:
        os.waitpid(worker, 0)


def _in_a_thread(work: Work, deadline: Deadline) -> bytes:
    """Without process groups, each child is ended by its own deadline, which is earlier than this one."""
    import threading

    lines: list[bytes] = []
    thread = threading.Thread(target=lambda: lines.append(work()), daemon=True)
    thread.start()
    thread.join(deadline.remaining())
    return lines[0] if lines else b""
