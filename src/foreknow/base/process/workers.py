"""Runs a function on many jobs in worker processes. multiprocessing is imported only when a pool starts."""

import os
import sys
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

from foreknow.base import process
from foreknow.base.errors import ProcessError

Job = TypeVar("Job")
Result = TypeVar("Result")

_OUR_COMMANDS = ("forge", "forgot", "foreknow")


def can_fork() -> bool:
    """Whether `parallel_map` has several workers, and forks them, so that they start with this process's memory."""
    return process.cores() > 1 and _start_method() == "fork"


def parallel_map(work: Callable[[Job], Result], jobs: Iterable[Job], most: int = 8) -> Generator[Result, None, None]:
    """Like `map`, on up to `most` worker processes. Only a few jobs are in flight, which bounds memory.

    If `can_fork`, `work` may be a closure, and each worker keeps its own copy of it from one job to the next.
    """
    if process.cores() == 1 or not (method := _start_method()):
        yield from map(work, jobs)
        return
    import multiprocessing
    from collections import deque
    from concurrent.futures import Future, ProcessPoolExecutor
    from concurrent.futures.process import BrokenProcessPool

    count = min(process.cores(), most)
    try:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _init_worker, (work,))
    except (OSError, NotImplementedError):  # a sandbox without semaphores
        yield from map(work, jobs)
        return
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(_run_job, job))
            if len(pending) > 3 * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise ProcessError("a worker process died") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_method() -> str | None:
    """How to start workers, or None. A spawned one reruns the main script, which only ours are sure to survive."""
    if hasattr(os, "fork"):
        return "fork"
    return "spawn" if os.path.splitext(os.path.basename(sys.argv[0]))[0] in _OUR_COMMANDS else None


_work: Callable[[Any], Any]  # set in a worker only


def _init_worker(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    _end_with_parent()


def _run_job(job: Any) -> Any:
    return _work(job)


def _end_with_parent() -> None:
    """Makes this worker exit when its parent does. Otherwise it would wait for its next job for ever."""
    import multiprocessing
    import threading

    # Not by its id: the parent may have gone before this runs.
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
