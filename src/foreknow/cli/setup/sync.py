"""`forge sync`."""

from types import SimpleNamespace

from foreknow.cli.setup.setup_options import DRY_RUN, TOOLS, reply
from foreknow.cli.shared.command import JSON, REPO, Command, Reply, switch
from foreknow.usecases.setup import install
from foreknow.usecases.shared.project import open_project


def run(args: SimpleNamespace) -> Reply:

    project = open_project(args.repo)
    if args.check:
        return reply(install.check(project, args.tools))
    return reply(install.sync(project, install.SetupOptions(args.tools, args.dry_run)))


COMMAND = Command(
    "sync",
    "Bring each coding tool's rules, MCP server and hooks up to date from the one source.",
    "forge sync --check",
    (TOOLS, DRY_RUN, switch("--check", "write nothing, and exit 1 if a file is out of date; for CI"), JSON, REPO),
    run,
)
