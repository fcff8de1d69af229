"""`forge cortex-mcp`."""

import os
import sys
from contextlib import redirect_stdout, suppress
from types import SimpleNamespace

from foreknow import __version__
from foreknow.base.errors import UsageError
from foreknow.cli.shared import command_runner
from foreknow.cli.shared.command import REPO, Command, Reply, switch
from foreknow.mcp import server, tools


def run(args: SimpleNamespace) -> Reply:

    folder = _folder(args.repo)
    if args.json:
        listed = [tool.listing(is_structured=True) for tool in tools.TOOLS.values()]
        return Reply({"name": server.NAME, "protocolVersions": server.VERSIONS, "tools": listed, "degraded": []})
    if sys.stdin is None or sys.stdout is None:
        raise UsageError("the server needs standard input and output")
    if sys.stdin.isatty():
        print("forge: waiting for an MCP client on standard input. `forge init` registers it.", file=sys.stderr)
    mcp_server = server.Server(folder, __version__, lambda error: command_runner.describe_error(error)[1])
    # Nothing but replies may reach the client, which may leave at any time.
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as out, redirect_stdout(sys.stderr):
        for reply in mcp_server.replies(server.lines_of(sys.stdin.buffer)):
            out.write(reply)
            out.flush()
    return Reply({})


def _folder(repo_flag: str) -> str:
    folder = repo_flag if repo_flag != REPO.default else os.environ.get("FORGE_ROOT") or repo_flag
    if not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder")
    return os.path.abspath(folder)


COMMAND = Command(
    "cortex-mcp",
    "Serve the checks to a coding tool, as MCP tools on standard input and output.",
    "forge cortex-mcp",
    (switch("--json", "list the tools and their schemas as one JSON object, and do not serve"), REPO),
    run,
)
