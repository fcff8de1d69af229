"""`forge diagnose`."""

from types import SimpleNamespace

from foreknow.cli.shared import task_options
from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply
from foreknow.render.verify import diagnose as render
from foreknow.usecases.shared.project import open_project
from foreknow.usecases.verify.diagnose import diagnose


def run(args: SimpleNamespace) -> Reply:
    error = task_options.read_text_argument(args.error) if args.error else None
    task = task_options.read_text_argument([args.task]) if args.task else ""
    diagnosis = diagnose(open_project(args.repo), error, args.file or "", args.symbol or "", task)
    return Reply(render.as_json(diagnosis), render.as_text(diagnosis))


COMMAND = Command(
    "diagnose",
    "Count how often an error has come back, and say when to stop and which tier to escalate to.",
    'forge diagnose "TypeError: token is undefined" --file src/auth.js',
    (
        Option(
            "error",
            "its text; `-` reads standard input; without it, show what has failed most",
            metavar="ERROR",
            nargs="*",
        ),
        Option("--file", "where it happens", metavar="PATH"),
        Option("--symbol", "the function or the test in which it happens", metavar="NAME"),
        Option("--task", "what you are trying to do, which sets the tier to escalate from", metavar="TASK"),
        JSON,
        REPO,
    ),
    run,
)
