"""Times whole processes. Only a ratio to a peer in the same run means much, so runs of the two take turns."""

import os
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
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
    """`env` adds to this process's environment."""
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


def medians(runs: Iterable[Run]) -> tuple[float, float]:
    """Wall and CPU seconds."""
    walls, cpus = zip(*((run.wall, run.cpu) for run in runs), strict=True)
    return median(walls), median(cpus)
