"""`forge verify`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, switch, whole_number
from foreknow.render.shared.progress import print_progress
from foreknow.render.verify import verify as render
from foreknow.render.verify import verify_plan as render_plan
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.verify.verify import verify
from foreknow.usecases.verify.verify_plan import VerifyOptions, plan


def run(args: SimpleNamespace) -> Reply:
    project, options = open_project(args.repo), VerifyOptions(args.affected, args.baseline, args.deep, args.base)
    if args.plan:
        planned = plan(project, options)
        return Reply(
            render_plan.as_json(planned, args.limit), render_plan.as_text(planned, args.limit), int(not planned.steps)
        )
    result = verify(project, options, print_progress)
    data = render.as_json(result, args.limit)
    return Reply(data, render.as_text(result, args.limit), 0 if data["ok"] else 1)


COMMAND = Command(
    "verify",
    "Run the project's own tests and build, name what fails, and stamp the result with the state of the code.",
    "forge verify --affected",
    (
        switch("--plan", "print what would run, where and why, and run nothing"),
        switch("--affected", "run only the tests that the change reaches; the result is partial"),
        switch("--baseline", "run the failing tests on HEAD too, to tell the new failures from the old"),
        switch("--deep", "also look for forgotten files, stale docs, deleted or skipped tests, and secrets"),
        Option("--base", "measure the change from where HEAD branched from this commit, not from HEAD", metavar="REF"),
        Option("--limit", "cut each list to this length; 0 for all", whole_number, 10, "N"),
        JSON,
        REPO,
    ),
    run,
)
