"""Reads a child's pipes with threads, for Windows, which has neither `posix_spawn` nor a poll for pipes."""

import queue
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed
from foreknow.base.process import programs

_CHUNK = 1 << 16


class ThreadedProcess:
    """A running program whose output is collected as it comes, so that a deadline loses none of it."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], feed: bytes) -> None:
        pipe = subprocess.PIPE
        self._name = argv[0]
        self._child = subprocess.Popen(programs.resolved(argv, env.get("PATH")), 0, None, pipe, pipe, pipe, env=env)
        self._out: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._err: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=send, args=(self._child.stdin, feed), daemon=True).start()
        threading.Thread(target=_collect, args=(self._child.stdout, self._out), daemon=True).start()
        threading.Thread(target=_collect, args=(self._child.stderr, self._err), daemon=True).start()

    def output(self, deadline: Deadline) -> Iterator[bytes]:
        """Yields standard output. Past the deadline it yields what has already come, and then raises DeadlinePassed."""
        return self._until_closed(self._out, deadline)

    def finish(self, deadline: Deadline) -> tuple[int, bytes]:
        """The exit status and standard error, once `output` has ended."""
        err = b"".join(self._until_closed(self._err, deadline))
        return self._child.wait(), err

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()

    def _until_closed(self, chunks: "queue.SimpleQueue[bytes]", deadline: Deadline) -> Iterator[bytes]:
        with suppress(queue.Empty):
            while not deadline.passed():
                if not (chunk := chunks.get(timeout=deadline.remaining())):
                    return
                yield chunk
        for _ in range(chunks.qsize()):
            if not (chunk := chunks.get()):
                return
            yield chunk
        raise DeadlinePassed(f"out of time while waiting for {self._name}")


def send(pipe: IO[bytes], feed: bytes) -> None:
    """Writes all of `feed` and closes the pipe. A reader that has gone away is no error."""
    rest = memoryview(feed)
    with suppress(OSError), pipe:
        while rest:
            rest = rest[pipe.write(rest[:_CHUNK]) :]


def _collect(pipe: IO[bytes], chunks: "queue.SimpleQueue[bytes]") -> None:
    with suppress(OSError), pipe:
        while chunk := pipe.read(_CHUNK):
            chunks.put(chunk)
    chunks.put(b"")
