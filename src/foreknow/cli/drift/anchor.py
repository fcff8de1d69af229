"""`forge anchor`."""

from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, whole_number
from foreknow.cli.shared.task_options import open_task
from foreknow.domain.drift import goal
from foreknow.render.drift import anchor as render
from foreknow.usecases.drift import anchor
from foreknow.usecases.llm.reviewed_anchor import reviewed_anchor
from foreknow.usecases.shared.project import open_project


def run(args: SimpleNamespace) -> Reply:
    action, *rest = args.goal or [""]
    if action == "set":
        if not rest:
            raise UsageError('`anchor set` needs the goal, as in `forge anchor set "Fix the login timeout"`')
        with open_task(args.repo, rest, is_stored=True) as (project, text):
            stored = anchor.store_goal(project, text)
        return Reply(render.goal_json(stored), render.goal_saved_text(stored))
    if action == "show" and not rest:
        stored = anchor.read_goal(open_project(args.repo))
        return Reply(render.goal_json(stored), render.goal_text(stored))
    if action == "clear" and not rest:
        existed = goal.clear(open_project(args.repo).root)
        text = "the goal is cleared" if existed else "no goal was stored"
        return Reply(render.goal_json(anchor.StoredGoal("", [])) | {"cleared": existed}, text)
    with open_task(args.repo, args.goal) as (project, text):
        result = reviewed_anchor(project, text if args.goal else None)
    return Reply(render.as_json(result, args.limit), render.as_text(result, args.limit))


COMMAND = Command(
    "anchor",
    "Flag the changed files that a goal does not explain; or store, show or clear the goal.",
    'forge anchor "Make verifyToken reject tokens under 20 characters"',
    (
        Option(
            "goal",
            "the goal (default: the stored one; `-` reads standard input), or `set GOAL`, `show` or `clear`",
            metavar="GOAL",
            nargs="*",
            completions=("set", "show", "clear"),
        ),
        Option("--limit", "cut each list to this many entries; 0 for all", whole_number, render.USUAL_LIMIT, "N"),
        JSON,
        REPO,
    ),
    run,
)
