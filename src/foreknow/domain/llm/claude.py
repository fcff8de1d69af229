"""The back end that runs `claude -p`, isolated from the repository: no hook, rule file, MCP server or tool."""

import json
import os
import shutil
import tempfile
from typing import Any

from foreknow.base.deadline import Deadline
from foreknow.base.process import group
from foreknow.base.redact import redact
from foreknow.domain.llm.schema import parse_json
from foreknow.domain.llm.settings import Backend
from foreknow.domain.llm.votes import NoProposal

DEFAULT_MODEL = "haiku"
_MOST_BYTES = 1 << 20
_ISOLATION_FLAGS = (
    "--safe-mode",
    "--tools",
    "",
    "--no-session-persistence",
    "--setting-sources",
    "user",
    "--max-turns",
    "1",
)
_ENVIRONMENT = {
    "FORGE_LLM": "0",  # prevents recursion, even if a hook does fire
    "FORGE_LLM_AMBIENT": "0",
    "ENABLE_TOOL_SEARCH": "false",
    "CLAUDE_CODE_MAX_RETRIES": "0",  # waiting out a 429 would only use up the time
    "MAX_THINKING_TOKENS": "0",
}
_STOP_REASON_CODES = {"refusal": "refused", "max_tokens": "cut-off"}


def ask(backend: Backend, system: str, user: str, schema: dict[str, Any], deadline: Deadline) -> str:
    """Runs the client once and returns the model's reply. Raises `NoProposal` if there is none."""
    argv = [
        *(_find_program(backend.command), "-p", "--model", backend.model or DEFAULT_MODEL, "--output-format", "json"),
        *(*_ISOLATION_FLAGS, "--system-prompt", system, "--json-schema", json.dumps(schema)),
    ]
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _ENVIRONMENT
    # Run in the repository, the client would read its settings, which can name programs and servers.
    with (
        group.cleanup_on_signal(),
        tempfile.TemporaryDirectory(prefix="foreknow-", ignore_cleanup_errors=True) as empty_folder,
    ):
        result = group.run_separating_stderr(
            argv, env | {"PWD": empty_folder}, empty_folder, user.encode(), deadline, _MOST_BYTES
        )
    if result.status and not result.out.lstrip().startswith((b"{", b"[")):
        message = redact((result.err or result.out).decode(errors="replace")).strip()[-200:]
        raise NoProposal(
            "error", f"{backend.command} exited with {result.status}" + (f": {message}" if message else "")
        )
    return _reply_text(parse_json(result.out), result.status)


def _find_program(command: str) -> str:
    """The command's absolute path. The current folder is never searched: a repository could plant a program there."""
    command = os.path.expanduser(command)
    folders = filter(os.path.isabs, os.get_exec_path()) if not os.path.dirname(command) else ()
    paths = [command] if os.path.isabs(command) else [os.path.join(folder, command) for folder in folders]
    endings = ["", *os.environ.get("PATHEXT", "").split(os.pathsep)] if os.name == "nt" else [""]
    path = next(filter(None, (shutil.which(base + ending) for base in paths for ending in reversed(endings))), None)
    if not path:
        raise NoProposal("error", f"{command} is neither a program on PATH nor the absolute path of one")
    return path


def _reply_text(output: Any, status: int) -> str:
    # With `verbose` in the user's settings, the result is the last of a list of messages.
    result = output[-1] if output and isinstance(output, list) else output
    if not isinstance(result, dict):
        raise NoProposal("malformed", "the client's output is not a result")
    if code := _STOP_REASON_CODES.get(str(result.get("stop_reason"))):
        raise NoProposal(code, f"the reply ended with {result['stop_reason']}")
    if result.get("subtype") in ("error_max_turns", "error_max_structured_output_retries"):
        raise NoProposal("malformed", "the reply does not keep to the schema")
    if status or result.get("is_error"):
        message = redact(str(result.get("result") or result.get("subtype") or "the client failed"))[:200]
        raise NoProposal("rate-limited" if result.get("api_error_status") == 429 else "error", message)
    if result.get("structured_output") is not None:
        return json.dumps(result["structured_output"], ensure_ascii=False)
    if not isinstance(result.get("result"), str):
        raise NoProposal("malformed", "the reply has no text")
    return str(result["result"])
