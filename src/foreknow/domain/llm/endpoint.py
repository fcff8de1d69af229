"""The back end for any server with an OpenAI-compatible chat completions API, such as Ollama or llama.cpp."""

import http.client
import json
import os
import threading
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from foreknow.base.deadline import Deadline
from foreknow.base.errors import SettingsError
from foreknow.base.redact import redact
from foreknow.domain.llm.schema import ReplyToken, parse_json
from foreknow.domain.llm.settings import Backend
from foreknow.domain.llm.votes import NoProposal

# Large, since some servers list twenty alternatives for each token.
_MOST_BYTES = 4 << 20
_OPTIONAL_PARAMETERS = {"temperature": 0, "max_tokens": 2000, "logprobs": True}


def ask(
    backend: Backend, system: str, user: str, schema: dict[str, Any], deadline: Deadline
) -> tuple[str, list[ReplyToken]]:
    """The model's reply and its tokens' log probabilities, if given. Raises `NoProposal` if there is no reply."""
    request = {
        **({"model": backend.model} if backend.model else {}),
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "votes", "strict": True, "schema": schema}},
    }
    url = _completions_url(backend.url)
    status, body = _post(url, request | _OPTIONAL_PARAMETERS, deadline)
    # Reasoning models reject the optional parameters before doing any work, so a retry is cheap.
    if status in (400, 422) and any(name.encode() in body for name in _OPTIONAL_PARAMETERS):
        status, body = _post(url, request, deadline)
    if status != 200:
        raise NoProposal("rate-limited" if status == 429 else "error", f"HTTP {status}{_error_suffix(body)}")
    try:
        choice = parse_json(body)["choices"][0]
        finish_reason, refusal, text = choice.get("finish_reason"), *map(choice["message"].get, ("refusal", "content"))
    except (LookupError, TypeError, AttributeError):
        raise NoProposal("malformed", "the reply is not a chat completion") from None
    if refusal or finish_reason == "content_filter":
        raise NoProposal("refused", "the model refused")
    if finish_reason == "length":
        raise NoProposal("cut-off", "the reply ends at the server's limit of tokens")
    if not isinstance(text, str):
        raise NoProposal("malformed", "the reply has no text")
    return text, _tokens(choice)


def _completions_url(given: str) -> str:
    try:
        parts = urlsplit(given)
        is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_valid = False
    if not is_valid:
        raise SettingsError("the endpoint must look like http://HOST:PORT/v1; a key goes in FORGE_LLM_API_KEY")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") if parts.path.strip("/") else "/v1"
    return parts._replace(path=f"{path}/chat/completions").geturl()


def _post(url: str, request: dict[str, Any], deadline: Deadline) -> tuple[int, bytes]:
    """The response's status and body. It runs in a thread, since a socket timeout is per read and excludes DNS."""
    outcome: list[tuple[int, bytes] | Exception] = []

    def exchange() -> None:
        try:
            outcome.append(_exchange(url, json.dumps(request).encode(), deadline))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=exchange, daemon=True)
    thread.start()
    thread.join(deadline.remaining())
    result = outcome[0] if outcome else TimeoutError()
    if not isinstance(result, Exception):
        return result
    cause = getattr(result, "reason", result)
    if isinstance(cause, TimeoutError):
        raise NoProposal("timeout", "the endpoint did not answer in time")
    if isinstance(cause, http.client.IncompleteRead):
        raise NoProposal("cut-off", "the connection closed in the middle of the reply")
    if isinstance(cause, OSError | http.client.HTTPException):
        raise NoProposal("error", f"cannot reach the endpoint: {str(cause)[:200]}")
    raise result


def _exchange(url: str, data: bytes, deadline: Deadline) -> tuple[int, bytes]:
    headers = {"Content-Type": "application/json", "User-Agent": "foreknow"}
    if key := os.environ.get("FORGE_LLM_API_KEY", "").strip():
        if not (key.isascii() and key.isprintable()):
            raise SettingsError("FORGE_LLM_API_KEY holds a character that a key cannot have")
        headers["Authorization"] = f"Bearer {key}"
    with _opener(url).open(urllib.request.Request(url, data, headers), timeout=deadline.remaining()) as reply:
        body = bytearray()
        while chunk := reply.read1(1 << 16):
            deadline.check("reading the reply")
            body += chunk
            if len(body) > _MOST_BYTES:
                raise NoProposal("oversized", f"the reply is larger than {_MOST_BYTES >> 20} MB")
        if reply.length:
            raise http.client.IncompleteRead(b"")
        return reply.status, bytes(body)


def _opener(url: str) -> urllib.request.OpenerDirector:
    """An opener that follows no redirects, so the text and key go only to the given URL. Loopback skips proxies."""
    opener = urllib.request.OpenerDirector()
    parts = urlsplit(url)
    host = parts.hostname or ""
    if host not in ("localhost", "::1", "0.0.0.0") and not host.startswith("127."):
        opener.add_handler(urllib.request.ProxyHandler())
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    if parts.scheme == "https":
        opener.add_handler(urllib.request.HTTPSHandler())
    return opener


def _error_suffix(body: bytes) -> str:
    try:
        error = parse_json(body)["error"]
        return ": " + redact(str(error["message"] if isinstance(error, dict) else error))[:200]
    except (NoProposal, LookupError, TypeError):
        return ""


def _tokens(choice: dict[str, Any]) -> list[ReplyToken]:
    try:
        tokens = [(entry["token"], float(entry["logprob"])) for entry in choice["logprobs"]["content"]]
    except (LookupError, TypeError, ValueError, OverflowError):
        return []
    return tokens if all(isinstance(text, str) and logprob < 1e-3 for text, logprob in tokens) else []
