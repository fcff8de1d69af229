"""`forge context`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, whole_number
from foreknow.cli.shared.task_options import TASK, open_task
from foreknow.domain.task.packing import DEFAULT_BUDGET
from foreknow.render.briefing import context as render
from foreknow.usecases.briefing.context import context


def run(args: SimpleNamespace) -> Reply:
    with open_task(args.repo, args.task) as (project, task):
        result = context(project, task, args.budget)
    return Reply(render.as_json(result), render.as_text(result), 0 if result.is_complete else 1)


COMMAND = Command(
    "context",
    "Print what a task needs to be read: the definitions to edit, their callers and their tests.",
    'forge context "Make redirect default to status 303" --budget 2000',
    (TASK, Option("--budget", "print at most this many tokens of it", whole_number, DEFAULT_BUDGET, "N"), JSON, REPO),
    run,
)
