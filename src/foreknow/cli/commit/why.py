"""`forgot why`."""

from types import SimpleNamespace

from foreknow.cli.commit import model_options
from foreknow.cli.shared.command import Command, Option, Reply, switch, whole_number
from foreknow.render.commit import why as render
from foreknow.usecases.commit.why import UnknownPath, why


def run(args: SimpleNamespace) -> Reply:
    scope = model_options.scope_from(args, args.given or ())
    explanation = why(model_options.options_from(args), args.changed, args.other, args.limit, scope)
    if isinstance(explanation, UnknownPath):
        return Reply(render.unknown_json(explanation), status=2, note=render.unknown_text(explanation))
    return Reply(render.as_json(explanation), render.as_text(explanation))


COMMAND = Command(
    "why",
    "Show all the evidence that one file goes with another, and their common commits",
    "forgot why src/auth.py tests/test_auth.py",
    (
        Option("changed", "the file that you changed", metavar="A"),
        Option("other", "the file that may go with it", metavar="B"),
        Option("--limit", "list at most this many commits; 0 for all", whole_number, 10, "N"),
        Option("--base", "explain a finding of `check --base`", metavar="REF"),
        switch("--worktree", "explain a finding of `check --worktree`"),
        switch("--amend", "explain a finding of `check --amend`"),
        Option("--given", "explain a finding of `check PATH...`; once for each path", metavar="PATH", repeats=True),
        *model_options.SHARED,
    ),
    run,
)
