"""Measures the time and memory of whole processes. Compare only runs that took turns on one machine."""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Run(NamedTuple):
    wall: float  # seconds
    cpu: float  # user and system seconds, with those of the children that it waited for
    peak_mb: float  # of the largest single process
    status: int
    out: str
    err: str


def measure(command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None) -> Run:
    """Runs a command to its end. `env` adds to this process's environment."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        environment = {**os.environ, **(env or {})}
        began = time.perf_counter()
        child = subprocess.Popen(command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        texts = (stream.read().decode(errors="replace") for stream in (out, err))
        return Run(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, child.returncode, *texts)


def measure_checked(command: Sequence[str], cwd: Path, is_complete: Callable[[str], object] = lambda out: True) -> Run:
    """Like `measure`, but a failure or an incomplete output ends the benchmark: it must not count as a fast run."""
    run = measure(command, cwd)
    if run.status or not is_complete(run.out):
        raise SystemExit(f"{' '.join(command)} gave no full answer: {(run.out + run.err)[:2000]}")
    return run


def measure_with_workers(
    command: Sequence[str], cwd: Path, is_complete: Callable[[str], object] = lambda out: True
) -> Run:
    """Like `measure_checked`, but the peak memory is that of all the command's processes together."""
    with _sampled_memory() as samples:
        run = measure_checked(command, cwd, is_complete)
    return run._replace(peak_mb=max(run.peak_mb, *samples))


@contextmanager
def _sampled_memory() -> Iterator[list[float]]:
    """Yields a list that gains, four times a second, the megabytes in use by all descendants of this process."""
    samples, has_ended = [0.0], threading.Event()

    def sample() -> None:
        while not has_ended.wait(0.25):
            samples.append(_megabytes_under(Path("/proc/self")))

    threading.Thread(target=sample, daemon=True).start()
    try:
        yield samples
    finally:
        has_ended.set()


def _megabytes_under(process: Path) -> float:
    """The memory of all descendants, with shared pages counted once. Linux only."""
    total = 0.0
    try:
        for child in (pid for listed in process.glob("task/*/children") for pid in listed.read_text().split()):
            shares = Path("/proc", child, "smaps_rollup").read_text().partition("Pss:")[2].split()
            total += int(shares[0]) / 1024 + _megabytes_under(Path("/proc", child)) if shares else 0
    except OSError:  # it ended meanwhile
        pass
    return total


def medians(runs: Iterable[Run]) -> tuple[float, float]:
    """The median wall and CPU seconds."""
    walls, cpus = zip(*((run.wall, run.cpu) for run in runs), strict=True)
    return median(walls), median(cpus)
