"""`forge substrate`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, whole_number
from foreknow.cli.shared.task_options import TASK, open_task
from foreknow.render.briefing import substrate as render
from foreknow.usecases.briefing.substrate import substrate


def run(args: SimpleNamespace) -> Reply:
    with open_task(args.repo, args.task) as (project, task):
        result = substrate(project, task)
    limit = render.USUAL_LIMIT if args.limit is None else args.limit
    return Reply(render.as_json(result, args.limit), render.as_text(result, limit))


COMMAND = Command(
    "substrate",
    "Check a task before the edit: the files to change, proceed or ask, the tier, the tests to run.",
    'forge substrate "Change verifyToken in src/auth.js to require length > 20; update tests"',
    (
        TASK,
        Option(
            "--limit",
            "cut each list to this many entries; 0 for all (default: up to 15, within 8 KB)",
            whole_number,
            metavar="N",
        ),
        JSON,
        REPO,
    ),
    run,
)
