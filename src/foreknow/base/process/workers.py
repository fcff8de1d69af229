"""Runs a function on many jobs in worker processes. multiprocessing is imported only when a pool starts."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from foreknow.base import process
from foreknow.base.errors import ProcessError

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Job = TypeVar("Job")
Result = TypeVar("Result")

_OUR_COMMANDS = ("forge", "forgot", "foreknow")
_MOST_WORKERS = 8
_JOBS_PER_WORKER = 3


def can_fork() -> bool:
    """Whether `parallel_map` has several workers, and forks them, so that they start with this process's memory."""
    return process.cores() > 1 and _start_method() == "fork"


def parallel_map(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
    """Like `map`, on a worker process for each core. Only a few jobs are in flight, which bounds memory.

    If `can_fork`, `work` may be a closure, and each worker keeps its own copy of it from one job to the next.
    """
    count = min(process.cores(), _MOST_WORKERS)
    with _pool(work, count) as pool:
        if pool is None:
            yield from map(work, jobs)
            return
        pending: deque[Future[Result]] = deque()
        for job in jobs:
            pending.append(pool.submit(_run_job, job))
            if len(pending) > _JOBS_PER_WORKER * count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def map_with_one_worker(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Generator[Result, None, None]:
    """Like `parallel_map`, but with a single worker. This process does the next job itself whenever that is busy."""
    from concurrent.futures import Future

    with _pool(work, 1) as pool:
        pending: deque[Future[Result]] = deque()
        for job in jobs:
            if pool and sum(not future.done() for future in pending) < _JOBS_PER_WORKER:
                pending.append(pool.submit(_run_job, job))
            else:
                pending.append(Future())
                pending[-1].set_result(work(job))
            while pending and pending[0].done():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def _pool(work: Callable[[Any], Any], count: int) -> Iterator["Executor | None"]:
    """Yields a pool whose workers run `work`, or None where there can be none. Raises ProcessError if one dies."""
    if process.cores() == 1 or not (method := _start_method()):
        yield None
        return
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    try:
        pool = ProcessPoolExecutor(count, multiprocessing.get_context(method), _init_worker, (work,))
    except (OSError, NotImplementedError):  # a sandbox without semaphores
        yield None
        return
    try:
        yield pool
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
