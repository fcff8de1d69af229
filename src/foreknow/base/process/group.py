"""Runs a command, such as a project's tests, in its own process group, and kills all that it leaves running."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

from foreknow.base.deadline import Deadline
from foreknow.base.errors import DeadlinePassed, ProcessError
from foreknow.base.named_tuple import NamedTuple
from foreknow.base.process import ProcessResult, programs, system_shell
from foreknow.base.process.threaded import send

_CHUNK = 1 << 16
_MOST_OUTPUT = 64 << 20  # bytes; the oldest are dropped, since test runners print their summary last
_TERMINATION_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_GRACE = 1.0  # seconds between asking a group to end and killing it


class CommandResult(NamedTuple):
    """The result of `run`."""

    status: int
    output: bytes  # standard output and error, as they were interleaved
    timed_out: bool
    seconds: float


class _Signalled(BaseException):
    pass


def run(argv: Sequence[str], folder: str, env: Mapping[str, str], seconds: float | None) -> CommandResult:
    """Runs a command in `folder` for at most `seconds`. It keeps the last 64 MB of output."""
    start = time.monotonic()
    status, (output,) = _run_supervised(argv, folder, env, seconds, b"", None)
    return CommandResult(status or 0, output, status is None, time.monotonic() - start)


def run_separating_stderr(
    argv: Sequence[str], env: Mapping[str, str], folder: str, feed: bytes, deadline: Deadline, most_bytes: int
) -> ProcessResult:
    """Runs a command, and keeps its standard output and error separate.

    Raises DeadlinePassed if time runs out, and ProcessError if it prints more than `most_bytes`.
    """
    status, (out, err) = _run_supervised(argv, folder, env, deadline.remaining(), feed, most_bytes)
    if status is None:
        raise DeadlinePassed(f"out of time while waiting for {argv[0]}")
    if len(out) > most_bytes:
        raise ProcessError(f"{argv[0]} printed more than {most_bytes:,} bytes")
    return ProcessResult(status, out, err)


def _run_supervised(
    argv: Sequence[str], folder: str, env: Mapping[str, str], seconds: float | None, feed: bytes, most_bytes: int | None
) -> tuple[int | None, list[bytes]]:
    """The exit status, or None if time ran out, and what came from each pipe."""
    with ExitStack() as cleanup:
        with _signals_deferred():
            watch = cleanup.enter_context(_watchdog())
            child = _spawn(argv, folder, env, bool(feed), most_bytes is not None)
            cleanup.callback(_terminate, child)
            watch(child.pid)
        received: dict[IO[bytes], deque[bytes]] = {pipe: deque() for pipe in (child.stdout, child.stderr) if pipe}
        threads = [
            threading.Thread(target=_drain, args=(child, *pair, most_bytes), daemon=True) for pair in received.items()
        ]
        threads += [threading.Thread(target=send, args=(child.stdin, feed), daemon=True)] if feed else []
        for thread in threads:
            thread.start()
        # With a timeout, `wait` would poll, and notice the end up to 50 ms late.
        waiter = threading.Thread(target=child.wait, daemon=True)
        waiter.start()
        waiter.join(seconds)
        status = child.returncode
    for thread in threads:
        thread.join(_GRACE)  # a daemon that left the group may hold a pipe open for ever
    return status, [b"".join(chunks.copy()) for chunks in received.values()]


@contextmanager
def cleanup_on_signal() -> Iterator[None]:
    """Lets SIGTERM and SIGHUP run `finally` blocks, as Ctrl-C does, before they end the program."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [number for number in _TERMINATION_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]

    def interrupt(number: int, _: object) -> None:
        for handled in numbers:
            signal.signal(handled, signal.SIG_IGN)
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


def _drain(child: "subprocess.Popen[bytes]", pipe: IO[bytes], chunks: deque[bytes], most_bytes: int | None) -> None:
    size = 0
    with pipe:
        while chunk := pipe.read(_CHUNK):
            chunks.append(chunk)
            size += len(chunk)
            if most_bytes is not None and size > most_bytes:
                child.kill()
                return
            while size > _MOST_OUTPUT:
                size -= len(chunks.popleft())


def _spawn(
    argv: Sequence[str], folder: str, env: Mapping[str, str], has_input: bool, keeps_errors_apart: bool
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            system_shell.for_popen(programs.resolved(argv, env.get("PATH"))),
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE if has_input else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if keeps_errors_apart else subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise ProcessError(f"cannot run {argv[0]}: {getattr(error, 'strerror', None) or error}") from error


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Delays signal handlers until the block ends. One that raised while a child starts would leave it running."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [
        number for number in (signal.SIGINT, *_TERMINATION_SIGNALS) if is_main and callable(signal.getsignal(number))
    ]
    caught: list[int] = []
    handlers = {
        number: signal.signal(number, lambda received_signal, _: caught.append(received_signal)) for number in numbers
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


@contextmanager
def _watchdog() -> Iterator[Callable[[int], None]]:
    """Yields a function that takes a process group's id. A helper shell kills that group if this process is killed."""
    if sys.platform == "win32":  # where \bin\sh is a folder that any user may fill
        yield lambda _: None
        return
    argv, quiet = ["/bin/sh", "-c", 'read group && { read done || kill -9 "-$group"; }'], subprocess.DEVNULL
    try:
        watchdog = subprocess.Popen(argv, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    except OSError:
        yield lambda _: None
        return

    def watch(group: int) -> None:
        if watchdog.stdin:
            watchdog.stdin.write(b"%d\n" % group)

    try:
        yield watch
    finally:
        watchdog.communicate(b"\n\n")


def _terminate(child: "subprocess.Popen[bytes]") -> None:
    """Ends the child, its group and its descendants: by SIGTERM, and after `_GRACE` by SIGKILL."""
    if sys.platform == "win32":
        if child.poll() is None:
            taskkill = os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", "taskkill.exe")
            subprocess.run([taskkill, "/T", "/F", "/PID", str(child.pid)], capture_output=True)
            child.kill()  # taskkill may have been refused
        child.wait()
        return
    descendants = _descendants(child.pid) if child.poll() is None else []
    try:
        _send_signal(child.pid, descendants, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            child.wait(_GRACE)
    finally:
        _send_signal(child.pid, descendants, signal.SIGKILL)
        child.wait()


def _send_signal(group: int, descendants: Sequence[int], number: int) -> None:
    for target in (-group, *descendants):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(target, number)


def _descendants(ancestor: int) -> list[int]:
    """The ids of a process's descendants; empty without /proc. A test may start a server in a group of its own."""
    children: dict[int, list[int]] = {}
    for name in os.listdir("/proc") if os.path.isdir("/proc") else ():
        with suppress(OSError, ValueError, IndexError), open(f"/proc/{int(name)}/stat", "rb") as file:
            children.setdefault(int(file.read().rpartition(b")")[2].split()[1]), []).append(int(name))
    family = [ancestor]
    for parent in family:
        family += children.pop(parent, [])
    return family[1:]
