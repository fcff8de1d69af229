"""Runs short-lived programs, such as git, and collects their output. Only this package starts processes.

Children are started with `posix_spawn` where there is one: importing `subprocess` costs more than running git. No child
inherits standard input, and none is left running when its deadline passes. `group` runs commands that start others,
`workers` runs Python code on several cores, `programs` finds executables, and `system_shell` quotes for sh and cmd.
"""

import os
import select
from collections.abc import Generator, Mapping, Sequence
from typing import TYPE_CHECKING

from foreknow.base.deadline import NEVER, Deadline
from foreknow.base.errors import DeadlinePassed, ProcessError
from foreknow.base.named_tuple import NamedTuple

if TYPE_CHECKING:
    from foreknow.base.process.threaded import ThreadedProcess

_SIGKILL = 9
_SIGPIPE = 13
_CHUNK = 1 << 16


class ProcessResult(NamedTuple):
    """The exit status and the output of a program that has ended."""

    status: int
    out: bytes
    err: bytes


def run(argv: Sequence[str], env: Mapping[str, str], feed: bytes = b"", deadline: Deadline = NEVER) -> ProcessResult:
    """Runs a program to its end, with `feed` as its standard input."""
    return Child(argv, env, feed, deadline).finish()


class Child:
    """A program that starts at once, and runs in the background until `finish`, `chunks` or `stop` is called."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], feed: bytes = b"", deadline: Deadline = NEVER):
        self.status: int | None = None
        self.err = b""
        self._name = argv[0]
        self._deadline = deadline
        self._feed = memoryview(feed)
        self._pid = 0
        self._open_pipes: list[int] = []
        self._threaded: ThreadedProcess | None = None
        try:
            if hasattr(os, "posix_spawnp"):
                self._spawn(argv, env)
            else:
                from foreknow.base.process import threaded

                self._threaded = threaded.ThreadedProcess(argv, env, feed)
        except (OSError, ValueError) as error:
            self.stop()
            raise ProcessError(f"cannot run {self._name}: {error}") from error

    def finish(self) -> ProcessResult:
        out = b"".join(self.chunks())
        return ProcessResult(self.status or 0, out, self.err)

    def chunks(self) -> Generator[bytes, None, None]:
        """Standard output as it arrives. `status` and `err` are set once it ends."""
        try:
            for _, chunk in stream_outputs([self]):
                yield chunk
        finally:
            self.stop()

    def stop(self) -> None:
        if self._threaded:
            self._threaded.stop()
            self._threaded = None
        while self._open_pipes:
            os.close(self._open_pipes.pop())
        if self._pid:
            os.kill(self._pid, _SIGKILL)
            os.waitpid(self._pid, 0)
            self._pid = 0

    __del__ = stop

    def _spawn(self, argv: Sequence[str], env: Mapping[str, str]) -> None:
        (child_in, self._stdin), (self._stdout, child_out), (self._stderr, child_err) = os.pipe(), os.pipe(), os.pipe()
        self._open_pipes = [self._stdin, self._stdout, self._stderr]
        child_ends = (child_in, child_out, child_err)
        try:
            actions = [(os.POSIX_SPAWN_DUP2, pipe, number) for number, pipe in enumerate(child_ends)]
            # Python ignores SIGPIPE. The child must not, or it would outlive a killed parent.
            self._pid = os.posix_spawnp(argv[0], list(argv), env, file_actions=actions, setsigdef=[_SIGPIPE])
        finally:
            for pipe in child_ends:
                os.close(pipe)
        os.set_blocking(self._stdin, False)
        self._write()

    def _transfer(self, pipe: int) -> bytes:
        """Reads or writes a pipe that is ready, and returns what came from standard output."""
        output = b""
        if pipe == self._stdin:
            self._write()
        elif not (data := os.read(pipe, _CHUNK)):
            self._close(pipe)
        elif pipe == self._stdout:
            output = data
        else:
            self.err += data
        if not self._open_pipes:
            self.status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
            self._pid = 0
        return output

    def _write(self) -> None:
        try:
            self._feed = self._feed[os.write(self._stdin, self._feed[:_CHUNK]) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._feed = self._feed[:0]
        if not self._feed:
            self._close(self._stdin)

    def _close(self, pipe: int) -> None:
        self._open_pipes.remove(pipe)
        os.close(pipe)


def stream_outputs(children: Sequence[Child]) -> Generator[tuple[int, bytes], None, None]:
    """Yields (index, chunk) as standard output arrives from any of the children, so that none waits on a full pipe."""
    try:
        yield from _threaded_outputs(children)
        while index_by_pipe := {pipe: index for index, child in enumerate(children) for pipe in child._open_pipes}:
            poller = select.poll()
            for pipe, index in index_by_pipe.items():
                poller.register(pipe, select.POLLOUT if pipe == children[index]._stdin else select.POLLIN)
            running = [child for child in children if child._open_pipes]
            for child in running:
                child._deadline.check(f"waiting for {child._name}")
            waits = [wait * 1000 for child in running if (wait := child._deadline.remaining()) is not None]
            for pipe, _ in poller.poll(min(waits, default=None)):
                if data := children[index_by_pipe[pipe]]._transfer(pipe):
                    yield index_by_pipe[pipe], data
    finally:
        for child in children:
            child.stop()


def _threaded_outputs(children: Sequence[Child]) -> Generator[tuple[int, bytes], None, None]:
    """Reads one child after the other, while threads drain them all. A deadline is raised after the last one."""
    late = None
    for index, child in enumerate(children):
        try:
            if child._threaded:
                yield from ((index, chunk) for chunk in child._threaded.output(child._deadline))
                child.status, child.err = child._threaded.finish(child._deadline)
        except DeadlinePassed as error:
            late = error
    if late:
        raise late


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
