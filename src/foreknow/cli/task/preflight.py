"""`forge preflight`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, whole_number
from foreknow.cli.shared.task_options import TASK, open_task
from foreknow.render.task import preflight as render
from foreknow.usecases.llm.reviewed_preflight import reviewed_preflight


def run(args: SimpleNamespace) -> Reply:
    with open_task(args.repo, args.task) as (project, task):
        checked = reviewed_preflight(project, task)
    return Reply(render.as_json(checked, args.limit), render.as_text(checked, args.limit))


COMMAND = Command(
    "preflight",
    "Say whether a task is clear enough to start, and which of its names exist.",
    'forge preflight "fix the thing in authManager so it works properly"',
    (
        TASK,
        Option("--limit", "list at most this many names; 0 for all", whole_number, render.MOST_NAMES, "N"),
        JSON,
        REPO,
    ),
    run,
)
