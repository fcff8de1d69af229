"""`foreknow hook`, as a person runs it. A host's plain `hook HOST` is dispatched before the commands are loaded."""

import json
import sys
from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.base.records import Degraded
from foreknow.cli.shared.command import REPO, Command, Option, Reply, one_of, switch
from foreknow.hooks.hosts import HOSTS
from foreknow.render.shared.text import degraded_lines


def run(args: SimpleNamespace) -> Reply:
    from foreknow.hooks.run import outcome

    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("a coding tool runs this, with its JSON on standard input; `forge init` sets that up")
    found = outcome(args.host, None if args.repo == REPO.default else args.repo)
    gaps = degraded_lines(Degraded(**entry) for entry in found["degraded"])
    return Reply(found, json.dumps(found["reply"]) if found["reply"] else "", note="\n".join(gaps))


COMMAND = Command(
    "hook",
    "Answer one event of a coding tool, read as JSON from standard input. It always exits 0.",
    "forge hook claude",
    (
        Option("host", ", ".join(HOSTS), one_of(*HOSTS), value="HOST"),
        switch("--json", "print the event, the reply and whatever went wrong, as one JSON object"),
        REPO,
    ),
    run,
)
