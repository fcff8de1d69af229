"""`forgot check`."""

import os
import sys
from types import SimpleNamespace

from foreknow.base import config
from foreknow.base.deadline import Deadline
from foreknow.base.errors import UsageError
from foreknow.base.records import Degraded
from foreknow.cli.commit import model_options
from foreknow.cli.shared import command_runner
from foreknow.cli.shared.command import Command, Option, Reply, one_of, switch
from foreknow.render.commit import check as render
from foreknow.render.shared.text import degraded_lines
from foreknow.usecases.commit.check import CheckReport, check, empty_report


def run(args: SimpleNamespace) -> Reply:
    if args.json and args.format not in (None, "json"):
        raise UsageError(f"--json cannot go with --format {args.format}")
    scope, options = model_options.scope_from(args, args.files), model_options.options_from(args)
    if variable := _skip_variable():
        return _reply(empty_report(options.model, scope, Degraded("skipped", f"{variable} turns the check off")), args)
    deadline = Deadline(config.deadline_seconds(for_branch=scope.base is not None))
    try:
        return _reply(check(options, scope, args.warn_only, deadline), args)
    except UsageError:
        raise
    except Exception as error:  # an internal error must not block a commit
        return _reply(empty_report(options.model, scope, Degraded(*command_runner.describe_error(error))), args)


def _skip_variable() -> str | None:
    """The environment variable that turns the check off, if any. pre-commit's SKIP works in a plain git hook too."""
    if os.environ.get("FORGOT_SKIP", "").strip().lower() not in ("", "0", "false", "no", "off"):
        return "FORGOT_SKIP"
    return "SKIP" if "forgot" in map(str.strip, os.environ.get("SKIP", "").split(",")) else None


def _reply(report: CheckReport, args: SimpleNamespace) -> Reply:
    if config.debugging():
        for line in degraded_lines(report.degraded):
            print(f"forgot: {line}", file=sys.stderr)
    reply = Reply(render.as_json(report), status=int(report.blocked))
    if args.format == "github":
        from foreknow.render.commit.github import as_commands

        return reply._replace(text=as_commands(report))
    if args.format == "sarif":
        from foreknow.render.commit.sarif import as_sarif

        return reply._replace(text=as_sarif(report))
    flags = model_options.as_flags(model_options.options_from(args))
    text = render.as_text(report, _shell_folder(), _wants_colour(args), _commits_named_paths(), flags)
    return reply._replace(note=text)


def _shell_folder() -> str:
    """The folder that the user's shell is in. Git runs a hook at the top of the work tree, and sets GIT_PREFIX."""
    return os.path.realpath(os.environ.get("GIT_PREFIX") or ".")


def _commits_named_paths() -> bool:
    """Whether this is a hook of `git commit PATH`, which git shows by the name of the temporary index."""
    return os.path.basename(os.environ.get("GIT_INDEX_FILE", "")).startswith("next-index-")


def _wants_colour(args: SimpleNamespace) -> bool:
    refused = args.no_color or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not refused and os.isatty(2)


_FORMATS = ("text", "json", "github", "sarif")
COMMAND = Command(
    "check",
    "Name the files that may be missing from what is staged, or that go with the given ones",
    "forgot check src/auth.py",
    (
        Option("files", "files or folders to ask about, in place of what is staged", metavar="PATH", nargs="*"),
        Option("--base", "check the commits since HEAD branched from this one, as one change", metavar="REF"),
        switch("--worktree", "check all uncommitted work, untracked files included"),
        switch("--amend", "check the last commit and what is staged as one change; a git hook needs no flag for it"),
        Option("--format", "text (the default), json, github or sarif", one_of(*_FORMATS), metavar="NAME"),
        model_options.FAIL_UNDER,
        switch("--warn-only", "never block"),
        switch("--no-color", "print no colour"),
        *model_options.SHARED,
    ),
    run,
)
