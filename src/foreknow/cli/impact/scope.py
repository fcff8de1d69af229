"""`forge scope`."""

from types import SimpleNamespace

from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, whole_number
from foreknow.render.impact.scope import scope_json, scope_text
from foreknow.render.shared.progress import ProgressBar
from foreknow.usecases.impact.scope import scope
from foreknow.usecases.shared.project import open_project


def run(args: SimpleNamespace) -> Reply:
    with ProgressBar() as bar:
        result = scope(open_project(args.repo, bar), args.files)
    return Reply(scope_json(result, args.limit), scope_text(result, args.limit), 2 if result.unknown else 0)


COMMAND = Command(
    "scope",
    "Split files into groups that can be worked on apart, with the coupled files that were not named.",
    "forge scope src/auth.js src/login.js src/report.js",
    (
        Option("files", "a file, or a folder for the files in it", metavar="FILE", nargs="+"),
        Option("--limit", "cut each list of coupled files to this length; 0 for all", whole_number, 10, "N"),
        JSON,
        REPO,
    ),
    run,
)
