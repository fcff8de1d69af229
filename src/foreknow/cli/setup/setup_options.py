"""The flags that `forge init` and `forge sync` share, and their reply."""

from foreknow.cli.shared.command import Option, Reply, switch
from foreknow.domain.hosts import agents, detection
from foreknow.render.setup import install as render
from foreknow.usecases.setup.install import SetupResult


def _parse_tools(text: str) -> tuple[str, ...]:

    if not text.strip(", "):
        raise ValueError("name at least one tool, or `none`")
    return detection.parse_names(text.split(","))


*_FIRST_NAMES, _LAST_NAME = agents.TABLE
TOOLS = Option(
    "--tools",
    f"`all`, `none`, or some of {', '.join(_FIRST_NAMES)} and {_LAST_NAME}, with commas between "
    "(default: those that the project or this machine shows)",
    _parse_tools,
    metavar="LIST",
)
DRY_RUN = switch("--dry-run", "show the diff and write nothing")


def reply(result: SetupResult) -> Reply:
    """The command's reply for a result. It exits 1 if a file was left alone, or `--check` found one out of date."""

    return Reply(render.as_json(result), render.as_text(result), int(not result.ok))
