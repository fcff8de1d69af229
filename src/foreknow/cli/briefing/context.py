"""`forge context`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, whole_number
from foreknow.cli.shared.task_options import TASK, answer
from foreknow.domain.task.packing import DEFAULT_BUDGET
from foreknow.render.briefing import context as render
from foreknow.usecases.briefing.context import context


def run(args: SimpleNamespace) -> Reply:
    found = answer(lambda project, task: context(project, task, args.budget), args)
    return Reply(render.as_json(found), render.as_text(found), 0 if found.is_complete else 1)


COMMAND = Command(
    "context",
    "Print what a task needs to be read: the definitions to edit, their callers and their tests.",
    'forge context "Make redirect default to status 303" --budget 2000',
    (TASK, Option("--budget", "print at most this many tokens of it", whole_number, DEFAULT_BUDGET, "N"), JSON, REPO),
    run,
)
