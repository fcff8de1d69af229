"""`forge route`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, one_of, switch, whole_number
from foreknow.cli.shared.task_options import TASK, open_task
from foreknow.domain.task.policy import RouteRequest
from foreknow.domain.task.settings import MODES
from foreknow.render.task import route as render
from foreknow.usecases.llm.reviewed_route import reviewed_route


def run(args: SimpleNamespace) -> Reply:
    request = RouteRequest(args.mode or "", args.read_only, args.allow_top, args.failed_checks)
    with open_task(args.repo, args.task) as (project, task):
        routing = reviewed_route(project, task, request)
    return Reply(render.as_json(routing), render.as_text(routing))


COMMAND = Command(
    "route",
    "Pick the tier of model to start a task on.",
    'forge route "Fix the deadlock in ConnectionPool.close"',
    (
        TASK,
        Option(
            "--mode",
            "`unattended` adds the floors and the top-tier gate to `conservative`",
            one_of(*MODES),
            metavar="MODE",
        ),
        switch("--read-only", "the task writes no code, so that floor does not hold"),
        switch("--allow-top", "let an unattended task have the top tier"),
        Option("--failed-checks", "go up a tier for each attempt whose check failed", whole_number, 0, "N"),
        JSON,
        REPO,
    ),
    run,
)
