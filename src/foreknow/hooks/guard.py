"""Runs a hook's work in a child process, so that it ends on time and leaves nothing running.

The worker gets its own process group, which also holds every git that it starts. The hook only waits, and then kills
that group. If the host kills the hook first, the worker sees its lifeline pipe close and kills the group itself.
"""

import _thread
import os
import select
from collections.abc import Callable
from typing import NoReturn

from foreknow.base.deadline import Deadline

Job = Callable[[], bytes]  # returns one line, with its end

_SIGKILL = 9


def answer_in_time(job: Job, deadline: Deadline) -> bytes:
    """What `job` returns, or no bytes if it dies or misses the deadline."""
    if not hasattr(os, "fork"):
        return _in_a_thread(job, deadline)
    (result_pipe, worker_end), (lifeline, lifeline_end) = os.pipe(), os.pipe()
    if not (worker := os.fork()):
        os.close(result_pipe)
        os.close(lifeline_end)
        _work_and_exit(job, worker_end, lifeline)
    os.close(worker_end)
    os.close(lifeline)
    received = b""
    try:
        while not received.endswith(b"\n") and select.select([result_pipe], [], [], deadline.remaining())[0]:
            if not (chunk := os.read(result_pipe, 1 << 16)):
                break
            received += chunk
    finally:
        _kill_group(worker)
        os.close(result_pipe)
        os.close(lifeline_end)
    return received if received.endswith(b"\n") else b""


def _work_and_exit(job: Job, result_pipe: int, lifeline: int) -> NoReturn:
    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(0, _SIGKILL)

    try:
        os.setpgid(0, 0)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a stray line there would reach the model
        _thread.start_new_thread(watch, ())
        os.write(result_pipe, job())
    finally:
        os._exit(0)


def _kill_group(worker: int) -> None:
    # Kill the worker first, as it may not have made its group yet. Its id cannot be reused until it is waited for.
    os.kill(worker, _SIGKILL)
    try:
        os.killpg(worker, _SIGKILL)
    except (ProcessLookupError, PermissionError):  # nobody is left in it
        return
    finally:
        os.waitpid(worker, 0)


def _in_a_thread(job: Job, deadline: Deadline) -> bytes:
    """The fallback for systems without `fork`. Each child process then ends by its own, earlier deadline."""
    import threading

    lines: list[bytes] = []
    thread = threading.Thread(target=lambda: lines.append(job()), daemon=True)
    thread.start()
    thread.join(deadline.remaining())
    return lines[0] if lines else b""
