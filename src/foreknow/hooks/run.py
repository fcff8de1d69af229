"""One run of a hook, from the host's payload to its reply. Whatever goes wrong, the reply is silence and status 0."""

import json
import os
import sys
from typing import Any

from foreknow.base import config
from foreknow.base.deadline import Deadline
from foreknow.base.errors import ForeknowError, UsageError
from foreknow.base.records import LARGEST_MESSAGE
from foreknow.hooks import events, guard, hosts

_GRACE = 0.25  # seconds past the deadline, to store what has been indexed


def main(host: str) -> None:
    found = outcome(host)
    try:
        if found["reply"]:
            os.write(1, json.dumps(found["reply"]).encode() + b"\n")
        if found["degraded"] and config.debugging():
            print(f"foreknow: {found['degraded']!a}", file=sys.stderr)
    except OSError:  # the host has stopped listening
        return


def outcome(host: str, folder: str | None = None) -> dict[str, Any]:
    """The reply for the host, and what went wrong on the way to it."""
    seconds = config.deadline_seconds(config.is_ambient())
    deadline = Deadline(seconds)

    def work() -> bytes:
        try:
            found = _handled(host, folder, deadline)
        except Exception as error:
            found = _failed(error)
        return json.dumps(found).encode() + b"\n"

    try:
        line = guard.answer_in_time(work, Deadline(seconds and seconds + _GRACE))
    except (OSError, KeyboardInterrupt) as error:
        return _failed(error)
    late = ("deadline", "out of time") if deadline.passed() else ("error", "the hook's worker died")
    return json.loads(line) if line else _silence(*late)


def _handled(named: str, folder: str | None, deadline: Deadline) -> dict[str, Any]:
    payload = events.payload_of(_input())
    event, host = events.read(payload), hosts.caller(named, payload)
    found: dict[str, Any] = {"event": event.kind or None, "reply": None, "degraded": []}
    if event.kind:
        from foreknow.hooks import handlers

        said = handlers.handle(event._replace(folder=folder or event.folder), deadline)
        shape = hosts.HOSTS[host].block if said.blocks else hosts.HOSTS[host].advise
        found["reply"] = shape(event, events.OWN_WORDS + said.text) if said.text else None
        found["degraded"] = [entry._asdict() for entry in said.degraded]
    return found


def _failed(error: BaseException) -> dict[str, Any]:
    if config.debugging():
        import traceback

        traceback.print_exception(error)
    if isinstance(error, ForeknowError):
        return _silence(error.code, str(error))
    return _silence("error", f"{type(error).__name__}: {error}")


def _silence(code: str, detail: str) -> dict[str, Any]:
    return {"event": None, "reply": None, "degraded": [{"code": code, "detail": detail}]}


def _input() -> bytes:
    """Read to its end, so that the host's write does not fail, and kept only as far as shows it to be too large."""
    data = bytearray()
    while chunk := os.read(0, 1 << 20):
        data += chunk if len(data) <= LARGEST_MESSAGE else b""
    if len(data) > LARGEST_MESSAGE:
        raise UsageError(f"standard input is over {LARGEST_MESSAGE >> 20} MB")
    return bytes(data)
