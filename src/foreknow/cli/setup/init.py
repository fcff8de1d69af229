"""`forge init`."""

from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.cli.setup.setup_options import DRY_RUN, TOOLS, reply
from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, one_of, switch
from foreknow.render.shared.progress import ProgressBar
from foreknow.usecases.setup import install, wiring
from foreknow.usecases.shared.project import open_project


def run(args: SimpleNamespace) -> Reply:

    modes = [mode for mode in ("remove", "no_settings", "settings_only", "remove_settings") if getattr(args, mode)]
    if len(modes) > 1:
        raise UsageError(f"--{modes[0]} cannot go with --{modes[1]}".replace("_", "-"))
    if args.remove_settings and args.tools is not None:
        raise UsageError("--remove-settings takes out every tool's hooks; --remove --tools LIST takes out some tools")
    hooks_only = args.settings_only or args.remove_settings
    options = install.SetupOptions(args.tools, args.dry_run, not args.no_settings, hooks_only, args.profile)
    if args.remove and args.tools is None:
        return reply(install.remove(wiring.open_despite_settings(args.repo)[0], options))
    with ProgressBar() as bar:
        action = install.remove if args.remove or args.remove_settings else install.init
        return reply(action(open_project(args.repo, bar), options))


COMMAND = Command(
    "init",
    "Wire this project's coding tools (rules, MCP server, hooks), install the commit check and build the index.",
    "forge init --tools claude,codex --dry-run",
    (
        TOOLS,
        DRY_RUN,
        switch("--remove", "undo it all; with --tools, for those tools only"),
        Option(
            "--profile",
            "the rules: standard, or minimal for the three steps alone",
            one_of("minimal", "standard"),
            metavar="NAME",
        ),
        switch("--no-settings", "leave out the agents' hooks"),
        switch("--settings-only", "write the agents' hooks alone"),
        switch("--remove-settings", "take out the agents' hooks alone"),
        JSON,
        REPO,
    ),
    run,
)
