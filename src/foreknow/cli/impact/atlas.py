"""`forge atlas`."""

from types import SimpleNamespace

from foreknow.base.errors import UsageError
from foreknow.cli.shared.command import JSON, REPO, Command, Option, Reply, one_of, whole_number
from foreknow.render.impact import atlas as render
from foreknow.render.shared.progress import ProgressBar
from foreknow.usecases.impact import atlas
from foreknow.usecases.shared.project import open_project


def run(args: SimpleNamespace) -> Reply:
    if (args.action == "build") == bool(args.name):
        raise UsageError("`atlas build` takes no name" if args.name else f"`atlas {args.action}` needs a name")
    with ProgressBar() as bar:
        project = open_project(args.repo, bar)
        if args.action == "build":
            summary = atlas.build_graph(project)
            return Reply(render.summary_json(summary), render.summary_text(summary))
        matches = (atlas.find_definitions if args.action == "has" else atlas.search_definitions)(project, args.name)
    status = int(args.action == "has" and not matches.symbols)
    return Reply(
        render.matches_json(args.name, matches, args.limit), render.matches_text(args.name, matches, args.limit), status
    )


COMMAND = Command(
    "atlas",
    "Build the code graph, search its definitions, or ask whether a name is defined.",
    "forge atlas has verifyToken",
    (
        Option(
            "action",
            "`build`; `query` lists the definitions that contain NAME; `has` exits 1 unless NAME is defined",
            one_of("build", "query", "has"),
            "build",
            "ACTION",
            "?",
        ),
        Option("name", "the name or text to look for", metavar="NAME", nargs="?"),
        Option("--limit", "list at most this many definitions; 0 for all", whole_number, 30, "N"),
        JSON,
        REPO,
    ),
    run,
)
