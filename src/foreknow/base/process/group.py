"""Runs a command, such as a project's tests, so that nothing which it starts outlives it."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ProcessError
from foreknow.base.process import Finished, programs

_CHUNK = 1 << 16
_MOST_OUTPUT = 64 << 20  # bytes; the oldest are dropped, since runners sum up at the end
_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_GRACE = 1.0  # seconds between asking a group to end and killing it


class Ended(NamedTuple):
    status: int
    output: bytes  # standard output and error, as they were interleaved
    timed_out: bool
    seconds: float


class _Signalled(BaseException):
    pass


def run(argv: Sequence[str], folder: str, env: Mapping[str, str], seconds: float | None) -> Ended:
    start = time.monotonic()
    status, (output,) = _supervised(argv, folder, env, seconds, b"", None)
    return Ended(status or 0, output, status is None, time.monotonic() - start)


def run_apart(
    argv: Sequence[str], env: Mapping[str, str], folder: str, feed: bytes, deadline: Deadline, most_bytes: int
) -> Finished:
    """For a program whose output is an answer: its errors are kept apart, and too much output is a fault."""
    status, (out, err) = _supervised(argv, folder, env, deadline.remaining(), feed, most_bytes)
    if status is None:
        raise DeadlinePassed(f"out of time while waiting for {argv[0]}")
    if len(out) > most_bytes:
        raise ProcessError(f"{argv[0]} printed more than {most_bytes:,} bytes")
    return Finished(status, out, err)


def _supervised(
    argv: Sequence[str], folder: str, env: Mapping[str, str], seconds: float | None, feed: bytes, most: int | None
) -> tuple[int | None, list[bytes]]:
    """The exit status, or None if time ran out, and what came from each pipe."""
    status = None
    with ExitStack() as ending:
        with _undisturbed():
            watch = ending.enter_context(_guard())
            child = _spawn(argv, folder, env, bool(feed), most is not None)
            ending.callback(_end, child)
            watch(child.pid)
        received: dict[IO[bytes], deque[bytes]] = {pipe: deque() for pipe in (child.stdout, child.stderr) if pipe}
        threads = [threading.Thread(target=_drain, args=(child, *pair, most), daemon=True) for pair in received.items()]
        threads += [threading.Thread(target=_send, args=(child.stdin, feed), daemon=True)] if feed else []
        for thread in threads:
            thread.start()
        with suppress(subprocess.TimeoutExpired):
            status = child.wait(seconds)
    for thread in threads:
        thread.join(_GRACE)  # a daemon that left the group may hold a pipe open for ever
    return status, [b"".join(chunks.copy()) for chunks in received.values()]


def shell(line: str) -> list[str]:
    return [os.environ.get("COMSPEC", "cmd.exe"), "/c", line] if sys.platform == "win32" else ["/bin/sh", "-c", line]


@contextmanager
def unwinding() -> Iterator[None]:
    """Lets SIGTERM and SIGHUP run `finally` blocks, as Ctrl-C does, before they end the program."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [number for number in _ENDINGS if signal.getsignal(number) == signal.SIG_DFL]

    def interrupt(number: int, _: object) -> None:
        for each in numbers:
            signal.signal(each, signal.SIG_IGN)
        raise _Signalled(number)

    caught = 0
    try:
        for number in numbers:
            signal.signal(number, interrupt)
        yield
    except _Signalled as signalled:
        if not numbers:  # an outer block set the handlers
            raise
        caught = signalled.args[0]
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
    if caught:
        signal.raise_signal(caught)
        raise SystemExit(128 + caught)  # process 1 of a container is deaf to a signal without a handler


def _drain(child: "subprocess.Popen[bytes]", pipe: IO[bytes], chunks: deque[bytes], most: int | None) -> None:
    size = 0
    with pipe:
        while chunk := pipe.read(_CHUNK):
            chunks.append(chunk)
            size += len(chunk)
            if most is not None and size > most:
                child.kill()
                return
            while size > _MOST_OUTPUT:
                size -= len(chunks.popleft())


def _send(pipe: IO[bytes], feed: bytes) -> None:
    rest = memoryview(feed)
    with suppress(OSError), pipe:
        while rest:
            rest = rest[pipe.write(rest[:_CHUNK]) :]


def _spawn(
    argv: Sequence[str], folder: str, env: Mapping[str, str], is_fed: bool, keeps_errors_apart: bool
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            programs.resolved(argv, env.get("PATH")),
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE if is_fed else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if keeps_errors_apart else subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise ProcessError(f"cannot run {argv[0]}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def _undisturbed() -> Iterator[None]:
    """Puts off the handlers that raise. One that ran while a child starts would leave nobody to end it."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in (signal.SIGINT, *_ENDINGS) if is_main and callable(signal.getsignal(number))]
    caught: list[int] = []
    handlers = {number: signal.signal(number, lambda got, _: caught.append(got)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def _guard() -> Iterator[Callable[[int], None]]:
    """A shell waits on a pipe from us, and kills the group that it was told of if we are killed before we can."""
    if sys.platform == "win32":  # where \bin\sh is a folder that any user may fill
        yield lambda _: None
        return
    argv, quiet = ["/bin/sh", "-c", 'read group && { read done || kill -9 "-$group"; }'], subprocess.DEVNULL
    try:
        guard = subprocess.Popen(argv, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    except OSError:
        yield lambda _: None
        return

    def watch(group: int) -> None:
        if guard.stdin:
            guard.stdin.write(b"%d\n" % group)

    try:
        yield watch
    finally:
        guard.communicate(b"\n\n")


def _end(child: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        if child.poll() is None:
            taskkill = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
            subprocess.run([taskkill, "/T", "/F", "/PID", str(child.pid)], capture_output=True)
        child.wait()
        return
    strays = _descendants(child.pid) if child.poll() is None else []
    try:
        _signal(child.pid, strays, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE)
    finally:
        _signal(child.pid, strays, signal.SIGKILL)
        child.wait()


def _signal(group: int, strays: Sequence[int], number: int) -> None:
    for target in (-group, *strays):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, number)


def _descendants(ancestor: int) -> list[int]:
    """Where /proc tells. A test may have started a server in a group of its own."""
    children: dict[int, list[int]] = {}
    for name in os.listdir("/proc") if os.path.isdir("/proc") else ():
        with suppress(OSError, ValueError, IndexError), open(f"/proc/{int(name)}/stat", "rb") as file:
            children.setdefault(int(file.read().rpartition(b")")[2].split()[1]), []).append(int(name))
    found = [ancestor]
    for parent in found:
        found += children.pop(parent, [])
    return found[1:]
