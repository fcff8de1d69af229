"""`forge imagine`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, switch, whole_number
from foreknow.cli.shared.task_options import TASK, open_task
from foreknow.render.briefing import imagine as render
from foreknow.render.shared.progress import print_progress
from foreknow.usecases.briefing.imagine import imagine


def run(args: SimpleNamespace) -> Reply:
    with open_task(args.repo, args.task) as (project, task):
        prediction = imagine(project, task, args.run, print_progress)
    data = render.as_json(prediction, args.limit)
    status = 2 if not prediction.targets else int(args.run and not data["dryRun"]["ok"])
    return Reply(data, render.as_text(prediction, args.limit), status)


COMMAND = Command(
    "imagine",
    "Predict what a task breaks, the fewest tests that cover it, and what no test covers.",
    'forge imagine "Change verifyToken in src/auth.js to require length > 20" --run',
    (
        TASK,
        switch("--run", "run those tests on the current change, in a temporary copy of the work tree"),
        switch(
            "--allow-dirty", "accepted for scripts that were written for Forge; uncommitted work is always included"
        ),
        Option("--limit", "cut each list to this length; 0 for all", whole_number, 15, "N"),
        JSON,
        REPO,
    ),
    run,
)
