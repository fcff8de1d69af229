"""Runs one hook, from the host's payload to its reply. On any fault the hook prints nothing and exits 0."""

import json
import os
import sys
from typing import Any

from foreknow.base import config
from foreknow.base.deadline import Deadline
from foreknow.base.errors import ForeknowError, UsageError
from foreknow.base.records import LARGEST_MESSAGE
from foreknow.domain.hosts import agents
from foreknow.domain.hosts.description import PROMPT, HostWithHooks, Reply
from foreknow.hooks import events, guard

_GRACE_SECONDS = 0.25  # past the deadline, to store what has been indexed


def find_host(name: str) -> HostWithHooks | None:
    """The coding tool of this name, or None if it is unknown or has no hooks."""
    host = agents.load(name) if name in agents.TABLE else None
    return host if isinstance(host, HostWithHooks) else None


def main(host: HostWithHooks) -> None:
    """Reads the payload from standard input, and writes the reply, if any, to standard output."""
    result = outcome(host)
    try:
        if result["reply"] is not None:
            os.write(1, printed(result["reply"]).encode("utf-8", "replace") + b"\n")
        if result["degraded"] and config.debugging():
            print(f"foreknow: {result['degraded']!a}", file=sys.stderr)
    except OSError:  # the host has stopped listening
        return


def printed(reply: Reply) -> str:
    """The reply as the host reads it."""
    return reply if isinstance(reply, str) else json.dumps(reply)


def outcome(host: HostWithHooks, folder: str | None = None) -> dict[str, Any]:
    """Handles the payload on standard input. Returns `event`, `reply` and `degraded`, as `hook --json` prints them."""
    seconds = config.deadline_seconds(config.hooks_may_use_model())
    deadline = Deadline(seconds)

    def work() -> bytes:
        try:
            result = _handle_input(host, folder, deadline)
        except Exception as error:
            result = _error_result(error)
        return json.dumps(result).encode() + b"\n"

    try:
        line = guard.answer_in_time(work, Deadline(seconds and seconds + _GRACE_SECONDS))
    except (OSError, KeyboardInterrupt) as error:
        return _error_result(error)
    failure = ("deadline", "out of time") if deadline.passed() else ("error", "the hook's worker died")
    return json.loads(line) if line else _empty_result(*failure)


def _handle_input(host: HostWithHooks, folder: str | None, deadline: Deadline) -> dict[str, Any]:
    payload = events.parse_payload(_read_input())
    host = find_host(host.real_caller(payload)) or host
    event = events.read(payload, host)
    nothing = host.empty_reply if host.event_kind(event.name) else None
    result: dict[str, Any] = {"event": event.kind or None, "reply": nothing, "degraded": []}
    if event.kind:
        from foreknow.hooks import handlers

        reply = handlers.handle(event._replace(folder=folder or event.folder), deadline)
        result["reply"] = _format_reply(host, event, reply.text, reply.blocks) if reply.text else nothing
        result["degraded"] = [entry._asdict() for entry in reply.degraded]
    return result


def _format_reply(host: HostWithHooks, event: events.Event, text: str, blocks: bool) -> Reply:
    text = events.MESSAGE_PREFIX + text
    if not blocks:
        return host.add_context(event.name, text)
    return host.refuse_prompt(text) if event.kind == PROMPT else host.block_stop(event.name, text)


def _error_result(error: BaseException) -> dict[str, Any]:
    if config.debugging():
        import traceback

        traceback.print_exception(error)
    if isinstance(error, ForeknowError):
        return _empty_result(error.code, str(error))
    return _empty_result("error", f"{type(error).__name__}: {error}")


def _empty_result(code: str, detail: str) -> dict[str, Any]:
    return {"event": None, "reply": None, "degraded": [{"code": code, "detail": detail}]}


def _read_input() -> bytes:
    """Standard input. An oversized payload is still read to its end, so that the host's write does not fail."""
    data = bytearray()
    while chunk := os.read(0, 1 << 20):
        data += chunk if len(data) <= LARGEST_MESSAGE else b""
    if len(data) > LARGEST_MESSAGE:
        raise UsageError(f"standard input is over {LARGEST_MESSAGE >> 20} MB")
    return bytes(data)
