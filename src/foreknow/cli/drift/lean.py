"""`forge lean`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, whole_number
from foreknow.cli.shared.task_options import open_task
from foreknow.render.drift import lean as render
from foreknow.usecases.drift.lean import lean


def run(args: SimpleNamespace) -> Reply:
    with open_task(args.repo, args.task) as (project, text):
        result = lean(project, text if args.task else None)
    return Reply(render.as_json(result, args.limit), render.as_text(result, args.limit))


COMMAND = Command(
    "lean",
    "Flag a diff far larger than its task, abstractions and dependencies nobody asked for, and repeated code.",
    'forge lean "Fix the rounding in computeTax"',
    (
        Option("task", "the task (default: the stored goal; `-` reads standard input)", metavar="TASK", nargs="*"),
        Option("--limit", "cut each list to this many entries; 0 for all", whole_number, 15, "N"),
        JSON,
        REPO,
    ),
    run,
)
