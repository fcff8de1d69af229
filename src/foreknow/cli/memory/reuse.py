"""`forge reuse`."""

from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.cli.memory.actions import Action, command_from_actions
from foreknow.cli.shared.command import Option, Reply, whole_number
from foreknow.render.memory import reuse as render
from foreknow.usecases.memory import reuse
from foreknow.usecases.shared.project import Project


def _stats(project: Project, _: SimpleNamespace) -> Reply:
    stats = reuse.stats(project)
    return Reply(render.stats_json(stats), render.stats_text(stats))


def _mint(project: Project, args: SimpleNamespace, description: str) -> Reply:
    if not args.file and not args.symbol:
        raise UsageError("`reuse mint` needs --file or --symbol")
    minted = reuse.mint(project, description, args.file or (), args.symbol or (), args.ref or "")
    return Reply(render.minted_json(minted), render.minted_text(minted))


def _query(project: Project, args: SimpleNamespace, description: str) -> Reply:
    answer = reuse.query(project, description, args.limit)
    return Reply(render.answer_json(answer), render.answer_text(answer))


COMMAND = command_from_actions(
    "reuse",
    "Find code that passed `verify`, or a function that already exists, from a description.",
    'forge reuse query "turn a title into a URL slug"',
    {
        "stats": Action(_stats),
        "mint": Action(_mint, "TEXT", ("--file", "--symbol", "--ref")),
        "query": Action(_query, "TEXT", ("--limit",)),
    },
    Option("--file", "the file to mint", metavar="FILE", repeats=True),
    Option("--symbol", "the definition to mint", metavar="NAME", repeats=True),
    Option("--ref", "a commit or a CI run to keep with it; only `forge verify` proves it", metavar="REF"),
    Option("--limit", "offer at most this many unproven functions; 0 for all", whole_number, 5, "N"),
)
