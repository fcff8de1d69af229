"""`foreknow hook` with flags or from a terminal. cli/forge.py runs a host's plain `hook HOST` without this module."""

import sys
from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.base.records import Degraded
from foreknow.cli.shared.command import REPO, Command, Option, Reply, one_of, switch
from foreknow.domain.hosts import agents
from foreknow.domain.hosts.description import HostWithHooks
from foreknow.hooks.run import outcome, printed
from foreknow.render.shared.text import degraded_lines

_HOSTS = {host.name: host for host in agents.load_all() if isinstance(host, HostWithHooks)}


def run(args: SimpleNamespace) -> Reply:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("a coding tool runs this, with its JSON on standard input; `forge init` sets that up")
    result = outcome(_HOSTS[args.host], None if args.repo == REPO.default else args.repo)
    gaps = degraded_lines(Degraded(**entry) for entry in result["degraded"])
    return Reply(result, "" if result["reply"] is None else printed(result["reply"]), note="\n".join(gaps))


COMMAND = Command(
    "hook",
    "Answer one event of a coding tool, read as JSON from standard input. It always exits 0.",
    "forge hook claude",
    (
        Option("host", ", ".join(_HOSTS), one_of(*_HOSTS), metavar="HOST"),
        switch("--json", "print the event, the reply and whatever went wrong, as one JSON object"),
        REPO,
    ),
    run,
)
